"""`tag`: a bag of batches mapped into Parquet parts. A second run does only what is missing."""

import hashlib
import posixpath
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict

import pyarrow as pa

from l1seg.errors import InputError
from l1seg.io import store
from l1seg.io.batches import Batch
from l1seg.io.folder import Folder, is_shared
from l1seg.io.lock import locked
from l1seg.io.reading import Reader
from l1seg.io.store import Corpus, Part
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import batches_of, over_batches, tagged
from l1seg.pipelines.tally import TALLIED, Tally
from l1seg.pipelines.tasks import WithFiles
from l1seg.text.settings import TAGGER_VERSION, TagSettings

_PENDING = "_pending"  # Parquet readers pass over a folder whose name starts with _
Finished = tuple[str, pa.Table]
"""A part's path in the folder, and the columns of it that are tallied."""


def write_corpus(cluster: Cluster, reader: Reader, settings: TagSettings, folder: Folder) -> Corpus:
    """Tag the reader's documents into `folder`, in place of any corpus that is there."""
    with locked(folder):
        folder.claim("corpus", f"({_PENDING}/)?{store.PART_NAMES}")
        cluster.will_write(folder)
        before, paths, tally = folder.own_files(), list[str](), Tally()
        finished = _finished_parts(cluster, reader, settings, folder, before)
        try:
            for path, rows in finished:
                tally.add_table(rows)
                paths.append(path)
            tally.close()
        except InputError:
            finished.close()
            folder.keep_only(before)  # bad input leaves an earlier corpus as it was
            raise
        names = _publish(folder, paths)
        folder.write_manifest(
            "corpus",
            store.FORMAT_VERSION,
            settings=asdict(settings),
            counts=tally.counts,
            parts=names,
        )
    return Corpus(folder.url)


def _finished_parts(
    cluster: Cluster, reader: Reader, settings: TagSettings, folder: Folder, before: set[str]
) -> Generator[Finished, None, None]:
    """Yield a part for each batch: an intact one of an earlier run, or else a new one."""
    earlier = {posixpath.basename(path): path for path in sorted(before, reverse=True)}
    # New parts wait beside old ones, so that a reader never sees rows of both.
    prefix = f"{_PENDING}/" if any(name.endswith(".parquet") for name in earlier) else ""
    # Whoever is nearer checks an earlier part: this process on its disk, else the workers.
    for_client, for_workers = ({}, earlier) if is_shared(folder.fs) else (earlier, {})
    reused: list[Finished] = []

    def unfinished() -> Iterator[Batch]:
        for batch in batches_of(cluster, reader):
            if part := _if_finished(batch, settings, folder.url, for_client):
                reused.append(part)
            else:
                yield batch

    shared = settings, folder.url, for_workers, prefix
    yield from over_batches(
        cluster, _tag_part, unfinished(), *shared, title="Tagging", size=reader.size, into=folder
    )
    yield from reused


def _part_name(batch: Batch, settings: TagSettings) -> str:
    """Name a part. The number orders parts for other readers; the hash says what it holds."""
    key = hashlib.sha256(repr((TAGGER_VERSION, settings)).encode() + batch.content_key())
    return f"part-{batch.number:06}-{key.hexdigest()[:32]}.parquet"


def _if_finished(
    batch: Batch, settings: TagSettings, url: str, earlier: Mapping[str, str]
) -> Finished | None:
    path = earlier.get(_part_name(batch, settings)) if earlier else None
    table = Part(url, path).if_intact() if path else None
    return None if path is None or table is None else (path, table.select(TALLIED))


def _tag_part(
    batch: Batch, settings: TagSettings, url: str, earlier: Mapping[str, str], prefix: str
) -> WithFiles[Finished]:
    if part := _if_finished(batch, settings, url, earlier):
        return WithFiles(part, {})
    table, path = tagged(batch, settings), prefix + _part_name(batch, settings)
    return WithFiles((path, table.select(TALLIED)), {path: store.to_parquet(table)})


def _publish(folder: Folder, paths: list[str]) -> list[str]:
    """Delete the old parts, then move the new ones into view, and return their names."""
    folder.keep_only(paths)
    for path in paths:
        if path.startswith(_PENDING):
            folder.fs.mv(f"{folder.root}/{path}", f"{folder.root}/{posixpath.basename(path)}")
    if folder.is_local:
        with suppress(OSError):  # there is none, or the user has put something in it
            folder.fs.rmdir(f"{folder.root}/{_PENDING}")
    return sorted(map(posixpath.basename, paths))
