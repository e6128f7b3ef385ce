"""The one reading path: anything a user gives, to batches that a worker can finish reading."""

import hashlib
import io
import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, permutations
from typing import Any

from l1seg.corpus import courses, limits
from l1seg.corpus.document import Document, Unreadable
from l1seg.corpus.files import File, list_files
from l1seg.corpus.folder import CLAIM, MANIFEST, Folder, is_shared
from l1seg.corpus.formats import suffix_of, with_text
from l1seg.corpus.formats.plain import read_plain
from l1seg.corpus.layouts import Layout
from l1seg.corpus.records import Columns, MissingColumn, valid_unicode
from l1seg.corpus.store import Corpus, Part, documents_of
from l1seg.corpus.tables import TABLES, read_rows
from l1seg.errors import InputError, is_storage_error

Inputs = Any
"""A path, URL, glob, text, record, `Document` or DataFrame, or a list of them."""

_SHARD_BYTES = 8 << 20  # a shared table up to this size is read by one worker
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
            return _table_documents(self.file, self.columns)
        try:
            return [with_text(self.document, self.file.read())]
        except Exception as error:
            return [self.document.unread(_cause(error, self.file))]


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


class Reader:
    """Lists the inputs at once, so that a wrong path fails early, and then streams them."""

    def __init__(
        self, inputs: Inputs, column: Mapping[str, str] | None = None, may_be_empty: bool = False
    ) -> None:
        self._columns = Columns(column or {})
        self._corpora: list[Corpus] = []
        self._in_memory: list[Any] = []
        self.roots: list[str] = []
        self.shared_urls: list[str] = []
        self.size = 0
        """Roughly the bytes of text to come."""
        files: list[File] = []
        single = isinstance(inputs, str | os.PathLike | Mapping | Document) or _is_frame(inputs)
        for given in [inputs] if single else inputs:
            files += self._add(given)
        repeated = Counter(file.id for file in files)
        files = [
            replace(file, id=file.path)
            if repeated[file.id] > 1 and file.path in self.roots
            else file
            for file in files
        ]
        self.size += sum(file.size * (3 if file.id.endswith(".gz") else 1) for file in files)
        self.has_pdfs = any(suffix_of(file.id) == ".pdf" for file in files)
        self._layout = Layout(files, self._columns)
        if not (files or self._corpora or self._in_memory or may_be_empty):
            raise InputError(f"No files in {', '.join(self.roots) or 'the input'}; check the path.")

    def __iter__(self) -> Iterator[Item | Part]:
        for corpus in self._corpora:
            yield from corpus.parts
        for file in self._layout.files:
            yield from self._items(file)
        for number, given in enumerate(self._in_memory, 1):
            yield from map(self._layout.describe, self._memory_documents(given, number))
        for file in self._layout.unused_tables():
            yield from self._items(file)

    def one_by_one(self) -> Iterator[Item]:
        """The same input with exactly one document in each item."""
        for item in self:
            if isinstance(item, Part):
                yield from documents_of(item.table())
            elif isinstance(item, Unread) and item.columns:
                yield from item.read()
            else:
                yield item

    @staticmethod
    def keep_apart(readers: Collection["Reader"]) -> None:
        """Where one input lies inside another, its files belong to the inner one alone."""
        for outer, inner in permutations(readers, 2):
            if shared := set(outer.roots) & set(inner.roots):
                raise InputError(f"{min(shared)} is given twice; give each folder one role.")
            nested = tuple(
                f"{a}/" for a in inner.roots for b in outer.roots if a.startswith(f"{b}/")
            )
            files = outer._layout.files
            files[:] = [file for file in files if not f"{file.path}/".startswith(nested)]

    def refuse_to_overwrite(self, url: str | os.PathLike[str]) -> None:
        path = Folder(url).root
        if any(file.path == path for file in self._layout.files):
            raise InputError(f"{path} is an input and would be overwritten; choose another name.")

    def _add(self, given: Any) -> list[File]:
        if isinstance(given, str) and given == "-":
            return [_standard_input()]
        if not (isinstance(given, os.PathLike) or (isinstance(given, str) and _is_path(given))):
            self._in_memory.append(given)
            self.size += 1500 * len(given) if _is_frame(given) else len(str(given))
            return []
        folder = Folder(given)
        self.roots.append(folder.root)
        if is_shared(folder.fs) and folder.fs.exists(folder.root):
            self.shared_urls.append(folder.url)
        is_ours = folder.exists(MANIFEST) or folder.exists(CLAIM)
        if is_ours and (folder.kind in ("corpus", None) or not list_files(folder.url)):
            self._corpora.append(Corpus(given))
            self.size += len(self._corpora[-1].parts) * BATCH_BYTES
            return []
        return list_files(os.fspath(given))

    def _items(self, file: File) -> Iterator[Item]:
        document = self._layout.describe(Document(file.id), file.path)
        if suffix_of(file.id) in TABLES:
            if file.version and file.size <= _SHARD_BYTES and not self._layout.has_tables:
                yield Unread(document, file, self._columns)
            else:
                strict = file.path in self.roots
                yield from map(self._layout.describe, _table_documents(file, self._columns, strict))
            return
        try:
            if courses.is_receipt(file.id):
                if answer := courses.typed_answer(read_plain(file.read())):
                    yield replace(document, text=answer)
            else:
                yield Unread(document, file if file.version else _loaded(file))
        except Exception as error:
            yield document.unread(_cause(error, file))

    def _memory_documents(self, given: Any, number: int) -> Iterator[Document]:
        if isinstance(given, Document):
            yield given
        elif isinstance(given, str):
            yield Document(f"text:{number}", valid_unicode(given))
        elif isinstance(given, Mapping) or _is_frame(given):
            rows = enumerate(_frame_rows(given), 1) if _is_frame(given) else [(number, dict(given))]
            try:
                yield from self._columns.documents(rows, "row")
            except Unreadable as cause:
                raise InputError(f"Cannot read the records: {cause}.") from None
        else:
            raise InputError(
                f"Cannot read a {type(given).__name__}; give a path, text, record or DataFrame."
            )


def _is_frame(given: Any) -> bool:
    return hasattr(given, "iloc") and hasattr(given, "columns")


def _frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    for start in range(0, len(frame), _BATCH_ITEMS):
        rows = frame.iloc[start : start + _BATCH_ITEMS].astype(object)
        yield from rows.where(rows.notna(), None).to_dict("records")


def _is_path(given: str) -> bool:
    """A string is a text if it reads like one and names no file."""
    if os.path.exists(given.replace("\0", " ")) or re.fullmatch(r"\w+://.+|\S+", given):
        return True
    return "\n" not in given and bool(re.search(r"^[./~]|\w\.\w{2,8}$", given)) and len(given) < 256


def _in_memory(id_: str, path: str, data: bytes) -> File:
    version = hashlib.sha256(data).hexdigest()
    return File(id_, path, len(data), partial(io.BytesIO, data), version)


def _loaded(file: File) -> File:
    limits.check_size(file.size, limits.FILE_BYTES, "the file")
    with file.opener() as stream:
        return _in_memory(
            file.id, file.path, limits.read_within(stream, limits.FILE_BYTES, "the file")
        )


def _standard_input() -> File:
    try:
        data = limits.read_within(sys.stdin.buffer, limits.FILE_BYTES, "Standard input")
    except Unreadable as cause:
        raise InputError(f"{cause}, or give it as a file.") from None
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', data)
    file = _in_memory("stdin.json" if is_json else "stdin", "-", data)
    return replace(file, version=None)


def _table_documents(file: File, columns: Columns, strict: bool = False) -> Iterator[Document]:
    """With `strict`, the user named this file, so a missing column is theirs to mend first."""
    try:
        yield from columns.documents(read_rows(file, columns.header_score), file.id)
    except Exception as error:
        if strict and isinstance(error, MissingColumn):
            raise InputError(f"{file.id}: {error}.") from None
        yield Document(file.id).unread(_cause(error, file))


def _cause(error: Exception, file: File) -> Unreadable:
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
