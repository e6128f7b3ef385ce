"""Writing a tagged corpus part by part, so that a second run does only what is missing."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict

from l1seg.errors import InputError
from l1seg.io import store
from l1seg.io.batches import Batch
from l1seg.io.folder import Folder, is_shared
from l1seg.io.reading import Reader
from l1seg.io.store import Corpus, Part
from l1seg.pipelines.documents import over_batches, tagged
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.tally import Roll, Tally
from l1seg.pipelines.tasks import WithFiles
from l1seg.text.settings import TAGGER_VERSION, TagSettings


def _part_name(settings: TagSettings, batch: Batch) -> str:
    """The number orders the parts for other readers; only the hash says that one is finished."""
    key = hashlib.sha256(repr((TAGGER_VERSION, settings)).encode() + batch.content_key())
    return f"part-{batch.number:06}-{key.hexdigest()[:32]}.parquet"


def _roll_of(part: Part) -> Roll | None:
    table = part.if_intact()
    return None if table is None else Roll.of_table(table)


def _tag_part(
    shared: tuple[TagSettings, str, set[str]], batch: Batch
) -> WithFiles[tuple[str, Roll]]:
    settings, out, to_check = shared
    name = _part_name(settings, batch)
    if name in to_check and (roll := _roll_of(Part(out, name))):
        return WithFiles((name, roll), {})
    table = tagged(settings, batch)
    return WithFiles((name, Roll.of_table(table)), {name: store.to_parquet(table)})


def write_corpus(runner: Runner, reader: Reader, settings: TagSettings, folder: Folder) -> Corpus:
    folder.claim("corpus", store.PART_NAMES)
    runner.will_write(folder)
    finished, names, tally = folder.own_files(), list[str](), Tally()
    for_workers = finished if is_shared(folder.fs) else set()
    for_client = finished - for_workers

    def unfinished() -> Iterator[Batch]:
        for batch in reader.batches(runner):
            name = _part_name(settings, batch) if for_client else ""
            if name in for_client and (roll := _roll_of(Part(folder.url, name))):
                tally.add(roll)
                names.append(name)
            else:
                yield batch

    shared = (settings, folder.url, for_workers)
    try:
        for name, roll in over_batches(
            runner, _tag_part, shared, unfinished(), "Tagging", reader.size, into=folder
        ):
            tally.add(roll)
            names.append(name)
        tally.close()
    except InputError:
        runner.settle()
        folder.keep_only(finished)  # bad input leaves an earlier corpus as it was
        raise
    folder.write_manifest(
        "corpus",
        store.FORMAT_VERSION,
        settings=asdict(settings),
        counts=tally.counts,
        parts=sorted(names),
    )
    folder.keep_only(names)
    return Corpus(folder.url)
