"""Inputs as a bag of batches, each read and tagged on a worker and then handed to a command."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa

from l1seg.io.batches import BATCH_BYTES, Batch, batched, read_documents
from l1seg.io.folder import Folder
from l1seg.io.reading import Reader
from l1seg.io.store import SCHEMA, documents_of
from l1seg.model.results import Outcome
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.isolating import read_in_time, repairs
from l1seg.pipelines.tally import Tally
from l1seg.text.settings import TagSettings

Judged = TypeVar("Judged", bound=Outcome)
_TAGGED_BYTES_A_SECOND = 4.5e6  # on one core; only decides whether a cluster is worth starting
_PIECE_BYTES = 2 * BATCH_BYTES


def prepare(cluster: Cluster, *readers: Reader, effort: float) -> None:
    """Tell the cluster what is coming. `effort` is the job's time as a multiple of tagging's."""
    size = sum(reader.size for reader in readers)
    cluster.storage.update(url for reader in readers for url in reader.shared_urls)
    fragile = any(reader.has_pdfs for reader in readers)
    cluster.expect(effort * size / _TAGGED_BYTES_A_SECOND, fragile)


def batches_of(cluster: Cluster, reader: Reader) -> Iterator[Batch]:
    """Stream a reader's batches, leaving it to the workers to cut large shared tables."""
    return reader.batches(partial(cluster.map, title="Cutting a table"))


def over_batches(
    cluster: Cluster,
    function: Callable[..., Any],
    batches: Iterable[Batch],
    *shared: Any,
    title: str,
    size: int,
    into: Folder | None = None,
) -> Iterator[Any]:
    """Yield `function(batch, *shared)` for batches of about `size` bytes in all.

    This is `Cluster.map`, except that a file or text that kills or hangs its worker is found and
    reaches `function` as a failed document.
    """
    total, repair = 1 + size // BATCH_BYTES, partial(repairs, cluster, function, shared)
    return cluster.map(
        function, batches, *shared, title=title, total=total, into=into, repairs=repair
    )


def tagged(batch: Batch, settings: TagSettings) -> pa.Table:
    """Return a batch as rows of a tagged corpus."""
    return stored_or_tagged(batch, settings)[0]


def stored_or_tagged(batch: Batch, settings: TagSettings) -> tuple[pa.Table, bool]:
    """Return a batch's tagged rows, and whether they are a stored part's, unchanged.

    A stored part is tagged again only if `settings` asks for something that it was not made with.
    """
    if batch.part:
        table = batch.part.table()
        if settings in (TagSettings(), TagSettings.of(table.schema.metadata)):
            return table, True
        documents = documents_of(table)
    else:
        documents = [document for item in batch.items for document in read_in_time(item)]
    from l1seg.text.tagger import tag_documents  # a client that only waits needs no tagger

    pieces = batched(documents, _PIECE_BYTES)
    tables = (tag_documents(read_documents(piece.items), settings) for piece in pieces)
    empty = SCHEMA.with_metadata(settings.to_metadata()).empty_table()
    return pa.concat_tables([empty, *tables]), False


def pieces_of(table: pa.Table) -> Iterator[pa.Table]:
    """Cut the one large batch of a table that has no shards into what can be judged at once."""
    rows = 1 + len(table) * _PIECE_BYTES // max(1, table["text"].nbytes)
    return (table.slice(at, rows) for at in range(0, len(table), rows))


def judge(
    cluster: Cluster,
    reader: Reader,
    settings: TagSettings,
    function: Callable[[pa.Table], list[Judged]],
    title: str,
) -> Iterator[Judged]:
    """Yield what `function` says of each tagged document, in order.

    If every document fails, nothing is yielded and `InputError` is raised.
    """
    tally, held = Tally(), list[Judged]()
    batches = batches_of(cluster, reader)
    for judged in over_batches(
        cluster, _judge_batch, batches, settings, function, title=title, size=reader.size
    ):
        tally.add(judged)
        held += judged
        if any(each.status != "failed" for each in judged):
            yield from held
            held.clear()
    tally.require_any()
    yield from held
    tally.report()


def _judge_batch(
    batch: Batch, settings: TagSettings, function: Callable[[pa.Table], list[Judged]]
) -> list[Judged]:
    return [each for piece in pieces_of(tagged(batch, settings)) for each in function(piece)]
