"""The one reading path: anything a user gives, to items that a worker can finish reading."""

import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

from l1seg.errors import InputError
from l1seg.io import courses, limits
from l1seg.io.batches import BATCH_BYTES, Batch, Item, Unread, batched
from l1seg.io.document import Document, Unreadable
from l1seg.io.files import File, cause_of, list_files
from l1seg.io.folder import CLAIM, MANIFEST, Folder, is_shared
from l1seg.io.formats import suffix_of
from l1seg.io.formats.plain import read_plain
from l1seg.io.layouts import Layout
from l1seg.io.records import Columns, table_documents, valid_unicode
from l1seg.io.shards import shards_of
from l1seg.io.stdin import standard_input
from l1seg.io.store import Corpus, Part
from l1seg.io.tables import TABLES
from l1seg.parallel import FanOut, one_by_one

Inputs = Any
"""A path, URL, glob, text, record, `Document` or DataFrame, or a list of them."""

_FRAME_ROWS = 1000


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
        single = isinstance(inputs, str | os.PathLike | Mapping) or _is_frame(inputs)
        for given in inputs if isinstance(inputs, Iterable) and not single else [inputs]:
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

    def batches(self, fan_out: FanOut = one_by_one) -> Iterator[Batch]:
        """`fan_out` looks through large tables on shared storage."""
        return batched(self._everything(fan_out))

    def _everything(self, fan_out: FanOut) -> Iterator[Item | Part]:
        for corpus in self._corpora:
            yield from corpus.parts
        for file in self._layout.files:
            yield from self._items(file, fan_out)
        for number, given in enumerate(self._in_memory, 1):
            yield from map(self._layout.describe, self._memory_documents(given, number))
        for file in self._layout.unused_tables():
            yield from self._items(file, fan_out)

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
            return [standard_input()]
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

    def _items(self, file: File, fan_out: FanOut) -> Iterator[Item]:
        if suffix_of(file.id) in TABLES:
            # Only the client knows what label tables say of the rows.
            if self._layout.has_tables or not (shards := shards_of(file, self._columns, fan_out)):
                strict = file.path in self.roots
                yield from map(self._layout.describe, table_documents(file, self._columns, strict))
            else:
                yield from shards
            return
        document = self._layout.describe(Document(file.id), file.path)
        try:
            if courses.is_receipt(file.id):
                if answer := courses.typed_answer(read_plain(file.read())):
                    yield replace(document, text=answer)
            else:
                yield Unread(document, file if file.version else _loaded(file))
        except Exception as error:
            yield document.unread(cause_of(error, file.id))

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
    for start in range(0, len(frame), _FRAME_ROWS):
        rows = frame.iloc[start : start + _FRAME_ROWS].astype(object)
        yield from rows.where(rows.notna(), None).to_dict("records")


def _is_path(given: str) -> bool:
    """A string is a text if it reads like one and names no file."""
    if os.path.exists(given.replace("\0", " ")) or re.fullmatch(r"\w+://.+|\S+", given):
        return True
    return "\n" not in given and bool(re.search(r"^[./~]|\w\.\w{2,8}$", given)) and len(given) < 256


def _loaded(file: File) -> File:
    limits.check_size(file.size, limits.FILE_BYTES, "the file")
    with file.opener() as stream:
        data = limits.read_within(stream, limits.FILE_BYTES, "the file")
    version = hashlib.sha256(data).hexdigest()
    return File(file.id, file.path, len(data), partial(io.BytesIO, data), version)
