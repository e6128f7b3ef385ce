"""Finding what in a batch kills or hangs its worker, so that the rest can finish."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from l1seg.io.batches import Batch, Item, Unread, read_documents
from l1seg.io.document import Document, Unreadable
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.tasks import deadline

_MOST_DEADLY_TEXTS = 3  # in one batch; with more, it is the workers that are too small
_READING = "reading it crashed or hung a worker; save it again, or in another format"
_JUDGING = "working on it crashed a worker; split it up, or give workers more memory"


def read_in_time(_: None, item: Item) -> list[Document]:
    if isinstance(item, Document):
        return read_documents([item])
    with deadline():
        return read_documents([item])


def repairs(
    runner: Runner, function: Callable[[Any, Batch], Any], shared: Any, batch: Batch
) -> Iterator[Batch]:
    """The batch with deadly files marked as failed, and if that was not enough, deadly texts."""
    items = [
        item
        if isinstance(item, Document) or runner.survives(read_in_time, None, item)
        else _failed(item, _READING)
        for item in batch.items
    ]
    batch = replace(batch, items=items)
    yield batch

    singles: list[Item] = list(batch.singles())

    def deadly(places: Sequence[int]) -> Iterator[int]:
        if not runner.survives(function, shared, Batch(batch.number, [singles[i] for i in places])):
            half = len(places) // 2
            yield from chain(deadly(places[:half]), deadly(places[half:])) if half else places

    found = list(islice(deadly(range(len(singles))), _MOST_DEADLY_TEXTS + 1))
    if len(found) <= _MOST_DEADLY_TEXTS:
        for place in found:
            singles[place] = _failed(singles[place], _JUDGING)
        yield Batch(batch.number, singles)


def _failed(item: Item, cause: str) -> Document:
    if isinstance(item, Document | Unread):
        return (item.document if isinstance(item, Unread) else item).unread(Unreadable(cause))
    return Document(item.name).unread(Unreadable(cause))
