"""Writing a tagged corpus part by part, so that a second run does only what is missing."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict

from l1seg.corpus import store
from l1seg.corpus.batches import Batch, batched
from l1seg.corpus.folder import CLAIM, Folder, is_shared
from l1seg.corpus.reading import Reader
from l1seg.corpus.store import Corpus, Part
from l1seg.errors import InputError
from l1seg.model.results import Outcome
from l1seg.pipelines.documents import Tally, outcomes_of, over_batches, tagged
from l1seg.pipelines.runner import Runner
from l1seg.tagging.settings import TAGGER_VERSION, TagSettings


def _part_name(settings: TagSettings, batch: Batch) -> str:
    """The number orders the parts for other readers; only the hash says that one is finished."""
    key = hashlib.sha256(repr((TAGGER_VERSION, settings)).encode() + batch.content_key())
    return f"part-{batch.number:06}-{key.hexdigest()[:32]}.parquet"


def _tag_part(
    shared: tuple[TagSettings, str | None], batch: Batch
) -> tuple[str, list[Outcome], bytes | None]:
    """Workers write to shared storage themselves, and hand anything else back."""
    settings, out = shared
    name, table = _part_name(settings, batch), tagged(settings, batch)
    data = store.to_parquet(table)
    if out:
        Folder(out).write(name, data)
    return name, outcomes_of(table), None if out else data


def write_corpus(runner: Runner, reader: Reader, settings: TagSettings, folder: Folder) -> Corpus:
    folder.claim("corpus", store.PART_NAMES)
    out = folder.url if is_shared(folder.fs) else None
    runner.storage += [folder.url_of(CLAIM)] if out else []
    finished, names, tally = folder.own_files(), list[str](), Tally()

    def unfinished() -> Iterator[Batch]:
        for batch in batched(reader):
            name, table = _part_name(settings, batch), None
            if name in finished:
                with suppress(InputError):  # a damaged part is made again
                    table = Part(folder.url, name).table()
            if table is None:
                yield batch
            else:
                tally.add(outcomes_of(table))
                names.append(name)

    try:
        parts = over_batches(
            runner, _tag_part, (settings, out), unfinished(), "Tagging", reader.size
        )
        for name, outcomes, data in parts:
            if data:
                folder.write(name, data)
            tally.add(outcomes)
            names.append(name)
        tally.close()
    except InputError:
        folder.keep_only(finished)  # bad input leaves an earlier corpus as it was
        raise
    counts = {status: tally.counts[status] for status in ("ok", "skipped", "failed")}
    folder.write_manifest(
        "corpus",
        store.FORMAT_VERSION,
        settings=asdict(settings),
        counts=counts,
        parts=sorted(names),
    )
    folder.keep_only(names)
    return Corpus(folder.url)
