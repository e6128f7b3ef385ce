"""A whole labelled corpus on each worker, with only its catalogue on the client."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa

from l1seg.arrays import Array
from l1seg.io.batches import Batch
from l1seg.io.reading import Reader
from l1seg.io.store import Part, to_parquet
from l1seg.model.catalogue import Catalogue, entries_of
from l1seg.model.results import Outcome
from l1seg.parallel import Later
from l1seg.pipelines.documents import over_batches, stored_or_tagged
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.tally import Roll, Tally
from l1seg.text.settings import TagSettings
from l1seg.text.texts import COLUMNS, Texts


class Loaded(NamedTuple):
    catalogue: Catalogue
    texts: Later[Texts]
    fingerprint: str  # changes with anything that a study could see
    unread: list[Outcome]


def _list_batch(settings: TagSettings, batch: Batch) -> tuple[Part, pa.Table, bytes]:
    """Where to find the batch's tokens, its entries for the catalogue, and a digest of both."""
    table, is_stored = stored_or_tagged(settings, batch)
    if batch.part and is_stored:
        part = Part(batch.part.folder, batch.part.name)
    else:
        part = Part("", f"batch {batch.number}", to_parquet(table.select(COLUMNS)))
    texts = Texts.from_table(table)
    entries = entries_of(table, texts)
    return part, entries, texts.digest(repr(entries.to_pydict()))


def _join(parts: Iterable[Part], kept: Array, with_offsets: bool) -> Texts:
    def pieces() -> Iterable[Texts]:
        done = 0
        for part in parts:
            table = part.table(COLUMNS)
            own = kept[done : done + len(table)]
            done += len(table)
            yield Texts.from_table(table if own.all() else table.filter(own))

    return Texts.join(pieces(), with_offsets)


def load(
    runner: Runner, reader: Reader, settings: TagSettings, with_offsets: bool = True
) -> Loaded:
    feed, tally, digest, entries = runner.feed(), Tally(), hashlib.sha256(), []
    batches = reader.batches(runner)
    for part, own, key in over_batches(
        runner, _list_batch, settings, batches, "Tagging", reader.size
    ):
        tally.add(Roll.of_table(own))
        feed.add(part)
        digest.update(key)
        entries.append(own)
    tally.close()
    catalogue, kept = Catalogue.from_entries(pa.concat_tables(entries), settings.tokens == "raw")
    digest.update(kept.tobytes())
    return Loaded(
        catalogue, Later(_join, feed, kept, with_offsets), digest.hexdigest(), tally.unjudged
    )
