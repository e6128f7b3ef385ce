"""Input on its way to a worker, and how the worker finishes reading it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from l1seg.io import limits
from l1seg.io.document import Document, Unreadable
from l1seg.io.files import File, cause_of
from l1seg.io.formats import with_text
from l1seg.io.formats.encodings import garbling_notices
from l1seg.io.shards import SHARD_BYTES, Shard
from l1seg.io.store import Part, documents_of

BATCH_BYTES = SHARD_BYTES
_BATCH_ITEMS = 1000


@dataclass(frozen=True)
class Unread:
    """A document for a worker to read. It holds its bytes, unless the worker can fetch them."""

    document: Document
    file: File

    def read(self) -> list[Document]:
        try:
            return [with_text(self.document, self.file.read(), self.file.encoding)]
        except Exception as error:
            return [self.document.unread(cause_of(error, self.file.id))]


Item = Document | Unread | Shard


def content_key(item: Item) -> bytes:
    """A digest that changes whenever reading the item could give another result.

    A file's time is left out, so that downloading the same files again repeats no work.
    """
    if isinstance(item, Document):
        described = [v for name, v in vars(item).items() if name not in ("text", "modified")]
        content = repr(described) + item.text
    elif isinstance(item, Unread):
        content = repr(
            (replace(item.document, modified=None), item.file.version, item.file.encoding)
        )
    else:
        content = item.version
    return hashlib.sha256(content.encode()).digest()[:16]


def _size(item: Item) -> int:
    if isinstance(item, Document):
        return len(item.text)
    return item.file.size if isinstance(item, Unread) else item.size


def read_documents(items: Iterable[Item]) -> list[Document]:
    """Finish reading. Every item gives at least one document, if only to say why it failed."""
    groups = ([item] if isinstance(item, Document) else item.read() for item in items)
    return [_checked(document) for group in groups for document in group]


@dataclass(frozen=True)
class Batch:
    """Items to read and tag, or one part of a corpus that is tagged already."""

    number: int
    items: Sequence[Item] = ()
    part: Part | None = None

    def content_key(self) -> bytes:
        return self.part.name.encode() if self.part else b"".join(map(content_key, self.items))

    def singles(self) -> Iterator[Document | Unread]:
        """The same input with exactly one document in each item."""
        if self.part:
            yield from documents_of(self.part.table())
        for item in self.items:
            yield from item.read() if isinstance(item, Shard) else [item]


def batched(items: Iterable[Item | Part], most: int = BATCH_BYTES) -> Iterator[Batch]:
    """Group items into batches of about `most` bytes. The cuts depend on the input alone."""
    numbers, batch, size = count(), list[Item](), 0
    for item in items:
        if batch and (isinstance(item, Part) or size >= most or len(batch) >= _BATCH_ITEMS):
            yield Batch(next(numbers), batch)
            batch, size = [], 0
        if isinstance(item, Part):
            yield Batch(next(numbers), part=item.portable())
        else:
            batch.append(item)
            size += _size(item)
    if batch:
        yield Batch(next(numbers), batch)


def _checked(document: Document) -> Document:
    """The document as failed if its text is too long or empty, and with a notice if garbled."""
    if document.status != "ok":
        return document
    if len(document.text) > limits.TEXT_CHARACTERS:
        cause = f"the text is over the limit of {limits.TEXT_CHARACTERS:,} characters; split it up"
        return document.unread(Unreadable(cause))
    if not re.search(r"[^\s\u00ad\u200b-\u200f\u2060\ufeff\ufe0e\ufe0f]", document.text):
        return document.unread(Unreadable("the text is empty; check that it was saved"))
    garbled = [each for each in garbling_notices(document.text) if each not in document.notices]
    return replace(document, notices=[*document.notices, *garbled]) if garbled else document
