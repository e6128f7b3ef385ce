"""The one reading path: anything a user gives, to items that a worker can finish reading."""

import codecs
import hashlib
import io
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, permutations
from typing import Any

from l1seg.errors import InputError
from l1seg.io import limits, receipts, strays, streams
from l1seg.io.archives import Archives
from l1seg.io.authors import Authorship
from l1seg.io.batches import BATCH_BYTES, Batch, Item, Unread, batched
from l1seg.io.document import Document, Unreadable
from l1seg.io.files import File, cause_of
from l1seg.io.folder import CLAIM, MANIFEST, Folder, is_shared
from l1seg.io.layouts import Layout
from l1seg.io.listing import Listing
from l1seg.io.memory import documents_in, is_frame, is_path, size_of
from l1seg.io.records import Columns, table_documents
from l1seg.io.shards import Map, shards_of
from l1seg.io.store import Corpus, Part
from l1seg.io.tables import holds_records
from l1seg.options import Authors

Inputs = Any
"""A path, URL, glob, text, record, `Document` or DataFrame, or a list of them."""

_GZIP_RATIO = 3


class Reader:
    """Lists the inputs at once, so that a wrong path fails early, and then streams them.

    Parameters
    ----------
    inputs
        A path, URL, glob, text, record, `Document` or DataFrame, or a list of them.
    column
        The user's own column name for each field, such as `{"text": "essay"}`.
    encoding
        The code page of text that is not Unicode. The default is Windows-1252.
    may_be_empty
        Whether it is fine for the inputs to hold no file.
    authors
        A scan's rule for who wrote each file. Giving one also has files of one name told apart,
        and a stray table fail alone.
    """

    def __init__(
        self,
        inputs: Inputs,
        column: Mapping[str, str] | None = None,
        encoding: str | None = None,
        *,
        may_be_empty: bool = False,
        authors: Authors | None = None,
    ) -> None:
        self._columns = Columns(column or {})
        self._encoding = _checked_encoding(encoding)
        self._rule = authors
        self._listings: list[Listing] = []
        self._streamed: list[list[File]] = []  # standard input and downloads
        self._corpora: list[Corpus] = []
        self._in_memory: list[Any] = []
        self.roots: list[str] = []
        """The path of each input that has one."""
        self.shared_urls: list[str] = []
        """The inputs that workers read for themselves."""
        is_single = isinstance(inputs, str | os.PathLike | Mapping) or is_frame(inputs)
        for given in inputs if isinstance(inputs, Iterable) and not is_single else [inputs]:
            self._add(given)
        has_files = self._streamed or any(listing.entries for listing in self._listings)
        if not (has_files or self._corpora or self._in_memory or may_be_empty):
            raise InputError(f"No files in {', '.join(self.roots) or 'the input'}; check the path.")

    @cached_property
    def size(self) -> int:
        """Roughly the bytes of text to come."""
        in_files = sum(
            size * (_GZIP_RATIO if n.endswith(".gz") else 1) for n, size in self._sizes()
        )
        in_corpora = sum(len(corpus.parts) for corpus in self._corpora) * BATCH_BYTES
        return in_files + in_corpora + sum(map(size_of, self._in_memory))

    @cached_property
    def has_pdfs(self) -> bool:
        return any(name.lower().endswith((".pdf", ".pdf.gz")) for name, _ in self._sizes())

    @property
    def empty_roots(self) -> list[str]:
        """The paths among the inputs that hold no file, or only empty archives."""
        return [listing.path for listing in self._listings if not any(listing.sizes())]

    @property
    def authorship(self) -> str:
        """How the authors were worked out, in a sentence or two for a report."""
        return self._arranged[1].explain()

    def fingerprint(self) -> str | None:
        """A hash that stays the same only while `batches` would give the same documents.

        It comes from the listing alone. It is None for input that has to be read to be known.
        """
        listed = [listing.fingerprint() for listing in self._listings]
        if self._streamed or self._in_memory or None in listed:
            return None
        parts = [part.name for corpus in self._corpora for part in corpus.parts]
        options = (self.roots, self._columns.renamed, self._encoding, self._rule)
        return hashlib.sha256(ascii((listed, parts, options)).encode()).hexdigest()

    def batches(self, map_: Map = map) -> Iterator[Batch]:
        """The input in batches, read only as far as needed.

        `map_` runs the search for where to cut a large table on shared storage.
        """
        return batched(self._everything(map_))

    @staticmethod
    def keep_apart(readers: Collection["Reader"]) -> None:
        """Where one input lies inside another, its files belong to the inner one alone.

        Call it before anything else is asked of the readers.
        """
        for outer, inner in permutations(readers, 2):
            if shared := set(outer.roots) & set(inner.roots):
                raise InputError(f"{min(shared)} is given twice; give each folder one role.")
            for around in outer._listings:
                for within in inner._listings:
                    if within.is_inside(around):
                        around.leave_out({entry.path for entry in within.entries})

    def refuse_to_overwrite(self, url: str | os.PathLike[str]) -> None:
        path = Folder(url).root
        if any(file.path == path for file in self._arranged[0].files):
            raise InputError(f"{path} is an input and would be overwritten; choose another name.")

    def _add(self, given: Any) -> None:
        if isinstance(given, str) and given == "-":
            self._add_stream(streams.standard_input())
        elif isinstance(given, str) and streams.is_download(given):
            file = streams.download(given)
            self.roots.append(file.path)
            self._add_stream(file)
        elif isinstance(given, os.PathLike) or (isinstance(given, str) and is_path(given)):
            self._add_location(os.fspath(given))
        else:
            self._in_memory.append(given)

    def _add_stream(self, file: File) -> None:
        self._streamed.append(Archives().expand(replace(file, encoding=self._encoding), ""))

    def _add_location(self, url: str) -> None:
        folder = Folder(url)
        self.roots.append(folder.root)
        if is_shared(folder.fs) and folder.fs.exists(folder.root):
            self.shared_urls.append(folder.url)
        is_output = folder.exists(MANIFEST) or folder.exists(CLAIM)
        if is_output and folder.kind in ("corpus", None):
            self._corpora.append(Corpus(url))
            return
        listing = Listing(url, self._encoding)
        if is_output and not listing.entries:
            raise InputError(
                f"{folder.url} is an l1seg {folder.kind}, not a corpus; check the path."
            )
        self._listings.append(listing)

    def _sizes(self) -> Iterator[tuple[str, int]]:
        for listing in self._listings:
            yield from listing.sizes()
        yield from ((file.id, file.size) for file in chain.from_iterable(self._streamed))

    @cached_property
    def _arranged(self) -> tuple[Layout, Authorship]:
        """The files under their final ids, with what their names and places say about them."""
        authorship = Authorship(self._rule)
        prefixes = _prefixes([listing.root for listing in self._listings])
        listed = zip(prefixes, (list(listing.files()) for listing in self._listings), strict=True)
        inputs = [
            (prefix, authorship.add(files, prefix))
            for prefix, files in chain(listed, (("", files) for files in self._streamed))
        ]
        if self._rule is None:
            files = self._named_apart([file for _, own in inputs for file in own])
        else:
            files = strays.with_stray_tables_refused(
                strays.told_apart(inputs), self._columns, authorship.of_path, set(self.roots)
            )
        return Layout(files, self._columns, authorship.of_path), authorship

    def _named_apart(self, files: list[File]) -> list[File]:
        """Files of one name that the user gave one by one go by their whole paths."""
        bearers, named = Counter(file.id for file in files), set(self.roots)
        return [
            replace(f, id=f.path) if bearers[f.id] > 1 and f.path in named else f for f in files
        ]

    def _everything(self, map_: Map) -> Iterator[Item | Part]:
        layout = self._arranged[0]
        for corpus in self._corpora:
            yield from corpus.parts
        attempts = receipts.attempts_with_files(layout.files)
        for file in layout.files:
            if not file.problem and holds_records(file):
                yield from self._records(file, map_)
            elif item := self._document(file, attempts):
                yield item
        for number, given in enumerate(self._in_memory, 1):
            yield from map(layout.describe, documents_in(given, number, self._columns))
        for table in layout.unused_tables():
            yield from self._records(table, map_)

    def _records(self, file: File, map_: Map) -> Iterable[Item]:
        layout = self._arranged[0]
        # Only this process knows what label tables say of the rows.
        if not layout.has_label_tables and (shards := shards_of(file, self._columns, map_)):
            return shards
        documents = table_documents(file, self._columns, strict=file.path in self.roots)
        return (layout.describe(document, file.path) for document in documents)

    def _document(self, file: File, attempts: set[str | None]) -> Item | None:
        document = self._arranged[0].describe(Document(file.id, modified=file.modified), file.path)
        try:
            if receipts.is_receipt(file.id):
                return receipts.typed_answer(document, file, attempts)
            return Unread(document, _portable(file))
        except Exception as error:
            return document.unread(cause_of(error, file.id))


def _checked_encoding(encoding: str | None) -> str | None:
    try:
        b" ".decode(encoding or "ascii", "ignore")
    except (LookupError, UnicodeError):
        raise InputError(
            f"There is no encoding {encoding!r}; name one such as gbk, cp949 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name if encoding else None


def _prefixes(roots: list[str]) -> list[str]:
    """For each folder, the shortest end of its path that tells it from the others."""
    folders = [f"{root}/" for root in roots]
    shared = os.path.commonprefix(folders).rfind("/") + 1  # noqa: RUF071
    return [folder[shared:] for folder in folders]


def _portable(file: File) -> File:
    """The file if a worker can open it, and else a copy that carries its bytes."""
    if file.problem:
        raise Unreadable(file.problem)
    if file.version:
        return file
    limits.check_size(file.size, limits.FILE_BYTES, "the file")
    with file.opener() as stream:
        data = limits.read_within(stream, limits.FILE_BYTES, "the file")
    version = hashlib.sha256(data).hexdigest()
    return replace(
        file, size=len(data), opener=partial(io.BytesIO, data), version=version, read_range=None
    )
