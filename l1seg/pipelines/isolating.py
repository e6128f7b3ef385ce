"""Finding what in a batch kills or hangs its worker, so that the rest can finish."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from l1seg.errors import WorkerDied
from l1seg.io.batches import Batch, Item, Unread, read_documents
from l1seg.io.document import Document, Unreadable
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.tasks import deadline

_MOST_DEADLY_TEXTS = 3  # in one batch; with more, it is the workers that are too small
_READING = "reading it crashed or hung a worker; save it again, or in another format"
_JUDGING = "working on it crashed a worker; split it up, or give workers more memory"


def read_in_time(item: Item) -> list[Document]:
    """Finish reading an item, and end this worker if that hangs."""
    if isinstance(item, Document):
        return read_documents([item])
    with deadline():
        return read_documents([item])


def repairs(
    cluster: Cluster, function: Callable[..., Any], shared: Sequence[Any], batch: Batch
) -> Iterator[Batch]:
    """Yield batches to try in place of one on which `function(batch, *shared)` kills workers.

    In the first, files that cannot be read safely are marked as failed. In the second, so are the
    texts that `function` dies on, which are found by halving the batch.
    """
    readable = [
        item
        if isinstance(item, Document) or _survives(cluster, read_in_time, item)
        else _failed(item, _READING)
        for item in batch.items
    ]
    batch = replace(batch, items=readable)
    yield batch

    singles: list[Item] = list(batch.singles())

    def deadly_among(places: range) -> Iterator[int]:
        """Search texts that are known to kill a worker when taken together."""
        if len(places) <= 1:
            yield from places
            return
        for half in (places[: len(places) // 2], places[len(places) // 2 :]):
            trial = Batch(batch.number, [singles[place] for place in half])
            if not _survives(cluster, function, trial, *shared):
                yield from deadly_among(half)

    deadly = list(islice(deadly_among(range(len(singles))), _MOST_DEADLY_TEXTS + 1))
    if len(deadly) <= _MOST_DEADLY_TEXTS:
        for place in deadly:
            singles[place] = _failed(singles[place], _JUDGING)
        yield Batch(batch.number, singles)


def _survives(cluster: Cluster, function: Callable[..., Any], item: Any, *shared: Any) -> bool:
    try:
        list(cluster.map(function, [item], *shared, title=""))
    except WorkerDied:
        return False
    return True


def _failed(item: Item, cause: str) -> Document:
    if isinstance(item, Document):
        return item.unread(Unreadable(cause))
    document = item.document if isinstance(item, Unread) else Document(item.name)
    return document.unread(Unreadable(cause))
