"""Input on its way to a worker, and how the worker finishes reading it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from l1seg.corpus import limits
from l1seg.corpus.document import Document, Unreadable
from l1seg.corpus.files import File
from l1seg.corpus.formats import suffix_of, with_text
from l1seg.corpus.records import Columns, MissingColumn
from l1seg.corpus.store import Part
from l1seg.corpus.tables import read_rows
from l1seg.errors import InputError, is_storage_error

BATCH_BYTES = 1 << 20
_BATCH_ITEMS = 1000


@dataclass(frozen=True)
class Unread:
    """A file for a worker to read. It holds its bytes, unless the worker can fetch them."""

    document: Document
    file: File
    columns: Columns | None = None  # set for a table

    def read(self) -> Iterable[Document]:
        if self.columns:
            return table_documents(self.file, self.columns)
        try:
            return [with_text(self.document, self.file.read())]
        except Exception as error:
            return [self.document.unread(cause_of(error, self.file))]


Item = Document | Unread


def content_key(item: Item) -> bytes:
    """Changes whenever reading the item could give another result."""
    if isinstance(item, Document):
        content = repr([value for name, value in vars(item).items() if name != "text"]) + item.text
    else:
        content = repr((item.document, item.file.version, item.columns and item.columns.renamed))
    return hashlib.sha256(content.encode()).digest()[:16]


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


def batched(items: Iterable[Item | Part]) -> Iterator[Batch]:
    """Batches of about a megabyte. The cuts depend on the input alone."""
    numbers, batch, size = count(), list[Item](), 0
    for item in items:
        if batch and (isinstance(item, Part) or size >= BATCH_BYTES or len(batch) >= _BATCH_ITEMS):
            yield Batch(next(numbers), batch)
            batch, size = [], 0
        if isinstance(item, Part):
            yield Batch(next(numbers), part=item.portable())
        else:
            batch.append(item)
            size += len(item.text) if isinstance(item, Document) else item.file.size
    if batch:
        yield Batch(next(numbers), batch)


def table_documents(file: File, columns: Columns, strict: bool = False) -> Iterator[Document]:
    """With `strict`, the user named this file, so a missing column is theirs to mend first."""
    try:
        yield from columns.documents(read_rows(file, columns.header_score), file.id)
    except Exception as error:
        if strict and isinstance(error, MissingColumn):
            raise InputError(f"{file.id}: {error}.") from None
        yield Document(file.id).unread(cause_of(error, file))


def cause_of(error: Exception, file: File) -> Unreadable:
    """Why one file failed. Trouble with shared storage is the run's failure, not the file's."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, MemoryError):
        return Unreadable("reading it ran out of memory; split it up")
    if isinstance(error, UnicodeError):
        return Unreadable("the file mixes text encodings; save it as UTF-8")
    if is_storage_error(error):
        raise error
    if isinstance(error, OSError) and error.strerror:
        return Unreadable(f"the file cannot be opened: {error.strerror}")
    kind = suffix_of(file.id) or "text"
    return Unreadable(
        f"the file is corrupt, or not really {kind}; save it again ({type(error).__name__})"
    )


def _checked(document: Document) -> Document:
    if document.status != "ok":
        return document
    if len(document.text) > limits.TEXT_CHARACTERS:
        cause = f"the text is over the limit of {limits.TEXT_CHARACTERS:,} characters; split it up"
        return document.unread(Unreadable(cause))
    if not re.search(r"[^\s\u00ad\u200b-\u200f\u2060\ufeff\ufe0e\ufe0f]", document.text):
        return document.unread(Unreadable("the text is empty; check that it was saved"))
    return document
