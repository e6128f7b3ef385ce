"""Inputs, through tagging, to whatever is done with each batch."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pyarrow as pa

from l1seg.corpus.batches import BATCH_BYTES, Batch, Item, Unread, batched, read_documents
from l1seg.corpus.document import Document, Unreadable
from l1seg.corpus.reading import Reader
from l1seg.corpus.store import documents_of
from l1seg.errors import InputError
from l1seg.model.results import Outcome
from l1seg.pipelines.runner import Runner, WorkerDied
from l1seg.pipelines.tasks import deadline
from l1seg.tagging.settings import TagSettings

log = logging.getLogger(__name__)

Result = TypeVar("Result")
TAGGED_BYTES_A_SECOND = 4.5e6  # on one core; only decides whether a cluster is worth starting
_CAUSES_SHOWN = 20


def tagged(settings: TagSettings, batch: Batch) -> pa.Table:
    """A stored part is tagged again only if other settings were asked for."""
    if batch.part:
        table = batch.part.table()
        if settings in (TagSettings(), TagSettings.of(table.schema.metadata)):
            return table
        documents = documents_of(table)
    else:
        documents = [document for item in batch.items for document in _read(item)]
    from l1seg.tagging.tagger import tag_documents  # a client that only waits needs no spaCy

    return tag_documents(documents, settings)


def _read(item: Item) -> list[Document]:
    if isinstance(item, Document):
        return read_documents([item])
    with deadline():
        return read_documents([item])


def _try_reading(_: None, item: Item) -> None:
    _read(item)


def over_batches(
    runner: Runner,
    function: Callable[[Any, Batch], Result],
    shared: Any,
    batches: Iterable[Batch],
    title: str,
    size: int,
) -> Iterator[Result]:
    """Fan out over batches. A file that kills or hangs its worker is found and listed as failed."""

    def harmless(item: Item) -> Item:
        try:
            if isinstance(item, Unread):
                runner.run(_try_reading, None, item)
        except WorkerDied:
            assert isinstance(item, Unread)
            cause = "reading it crashed or hung a worker; save it again, or in another format"
            return item.document.unread(Unreadable(cause))
        return item

    def rescue(batch: Batch) -> Result:
        return runner.run(function, shared, replace(batch, items=[*map(harmless, batch.items)]))

    return runner(function, shared, batches, title, total=1 + size // BATCH_BYTES, rescue=rescue)


def _tag_then(shared: tuple[TagSettings, Callable[[pa.Table], Result]], batch: Batch) -> Result:
    settings, function = shared
    return function(tagged(settings, batch))


@dataclass
class Tally:
    """Counts what became of the documents, and refuses two with one id."""

    counts: Counter[str] = field(default_factory=Counter)
    unjudged: list[Outcome] = field(default_factory=list)
    _ids: set[str] = field(default_factory=set)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.id in self._ids:
                raise InputError(f"Two documents have the id {outcome.id!r}; give each its own.")
            self._ids.add(outcome.id)
            self.counts[outcome.status] += 1
            if outcome.reason:
                self.unjudged.append(outcome)

    def close(self) -> None:
        self.require_any()
        self.report()

    def require_any(self) -> None:
        """If nothing at all could be read, the input was bad."""
        if not self._ids:
            raise InputError("The input holds no documents; check the path.")
        if self.counts["failed"] == len(self._ids):
            first, more = self.unjudged[0], len(self._ids) - 1
            others = f" The other {more} failed too." if more else ""
            raise InputError(f"{first.id}: {first.reason}.{others}", self.unjudged)

    def report(self, prefix: str = "") -> None:
        failed, skipped = self.counts["failed"], self.counts["skipped"]
        for outcome in self.unjudged[:_CAUSES_SHOWN]:
            log.warning("%s %s: %s.", outcome.status.capitalize(), outcome.id, outcome.reason)
        if len(self.unjudged) > _CAUSES_SHOWN:
            log.warning("And %d more; --json gives each cause.", len(self.unjudged) - _CAUSES_SHOWN)
        read = len(self._ids) - failed - skipped
        log.info("%s%d read, %d skipped, %d failed.", prefix, read, skipped, failed)


def outcomes_of(table: pa.Table) -> list[Outcome]:
    return [Outcome(**row) for row in table.select(["id", "status", "reason"]).to_pylist()]


def prepare(runner: Runner, reader: Reader, effort: float) -> None:
    """`effort` is the cost of the whole job as a multiple of tagging."""
    runner.storage += reader.shared_urls
    runner.expect(effort * reader.size / TAGGED_BYTES_A_SECOND, reader.has_pdfs)


Judged = TypeVar("Judged", bound=Outcome)


def judge(
    runner: Runner,
    reader: Reader,
    settings: TagSettings,
    function: Callable[[pa.Table], list[Judged]],
    title: str,
) -> list[Judged]:
    """One result for each document, in order."""
    tally, results = Tally(), []
    shared = (settings, function)
    for judged in over_batches(runner, _tag_then, shared, batched(reader), title, reader.size):
        tally.add(judged)
        results += judged
    tally.close()
    return results


def _tag_for_gathering(settings: TagSettings, batch: Batch) -> pa.Table:
    return tagged(settings, batch).drop_columns("text")


def gather(runner: Runner, reader: Reader, settings: TagSettings) -> tuple[pa.Table, Tally]:
    """The whole tagged corpus, less its raw text, for work that needs all of it at once."""
    tally, batches = Tally(), batched(reader)
    tables = list(
        over_batches(runner, _tag_for_gathering, settings, batches, "Tagging", reader.size)
    )
    for table in tables:
        tally.add(outcomes_of(table))
    tally.close()
    return pa.concat_tables(tables), tally
