"""Inputs, through tagging, to whatever is done with each batch."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa

from l1seg.io.batches import BATCH_BYTES, Batch, batched, read_documents
from l1seg.io.folder import Folder
from l1seg.io.reading import Reader
from l1seg.io.store import SCHEMA, documents_of
from l1seg.model.results import Outcome
from l1seg.pipelines.isolating import read_in_time, repairs
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.tally import Roll, Tally
from l1seg.text.settings import TagSettings

Judged = TypeVar("Judged", bound=Outcome)
_TAGGED_BYTES_A_SECOND = 4.5e6  # on one core; only decides whether a cluster is worth starting
_PIECE_BYTES = 2 * BATCH_BYTES


def tagged(settings: TagSettings, batch: Batch) -> pa.Table:
    return stored_or_tagged(settings, batch)[0]


def stored_or_tagged(settings: TagSettings, batch: Batch) -> tuple[pa.Table, bool]:
    """The rows, and whether they are a stored part's. Other settings have a part tagged again."""
    if batch.part:
        table = batch.part.table()
        if settings in (TagSettings(), TagSettings.of(table.schema.metadata)):
            return table, True
        documents = documents_of(table)
    else:
        documents = [document for item in batch.items for document in read_in_time(None, item)]
    from l1seg.text.tagger import tag_documents  # a client that only waits needs no spaCy

    pieces = (
        tag_documents(read_documents(b.items), settings) for b in batched(documents, _PIECE_BYTES)
    )
    empty = SCHEMA.with_metadata(settings.to_metadata()).empty_table()
    return pa.concat_tables([empty, *pieces]), False


def pieces_of(table: pa.Table) -> Iterator[pa.Table]:
    """A table that cannot be cut into shards is one large batch, too much to judge at once."""
    rows = 1 + len(table) * _PIECE_BYTES // max(1, table["text"].nbytes)
    return (table.slice(at, rows) for at in range(0, len(table), rows))


def over_batches(
    runner: Runner,
    function: Callable[[Any, Batch], Any],
    shared: Any,
    batches: Iterable[Batch],
    title: str,
    size: int,
    into: Folder | None = None,
) -> Iterator[Any]:
    """Fan out over batches. A file that kills or hangs its worker is found and listed as failed."""
    total, repair = 1 + size // BATCH_BYTES, partial(repairs, runner, function, shared)
    return runner(function, shared, batches, title, total=total, into=into, repairs=repair)


def prepare(runner: Runner, *readers: Reader, effort: float, held: float = 0) -> None:
    """`effort` is the job's time as a multiple of tagging.

    `held` is what each worker keeps in memory, as a multiple of the input.
    """
    size = sum(reader.size for reader in readers)
    runner.storage.update(url for reader in readers for url in reader.shared_urls)
    fragile = any(reader.has_pdfs for reader in readers)
    runner.expect(effort * size / _TAGGED_BYTES_A_SECOND, held * size, fragile)


def _tag_then(
    shared: tuple[TagSettings, Callable[[pa.Table], list[Judged]]], batch: Batch
) -> list[Judged]:
    settings, function = shared
    return [each for piece in pieces_of(tagged(settings, batch)) for each in function(piece)]


def judge(
    runner: Runner,
    reader: Reader,
    settings: TagSettings,
    function: Callable[[pa.Table], list[Judged]],
    title: str,
) -> Iterator[Judged]:
    """One result for each document, in order. Nothing is given if every document fails."""
    tally, held, shared = Tally(), list[Judged](), (settings, function)
    for judged in over_batches(
        runner, _tag_then, shared, reader.batches(runner), title, reader.size
    ):
        tally.add(Roll.of(judged))
        held += judged
        if any(each.status != "failed" for each in judged):
            yield from held
            held.clear()
    tally.require_any()
    yield from held
    tally.report()
