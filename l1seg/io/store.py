"""The tagged corpus: Parquet parts, and a manifest that lists them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from l1seg.errors import InputError
from l1seg.io.document import DESCRIPTIONS, Document, Note, Notice
from l1seg.io.folder import Folder, is_shared

FORMAT_VERSION = 2
_MIGRATIONS = {1: lambda manifest: manifest}  # only the parts differ, and gain columns when read
PART_NAMES = r"part-\d{6}-[0-9a-f]{32}\.parquet"

_ADDED_IN_VERSION_2 = pa.schema(
    [
        ("notices", pa.list_(pa.struct([(name, pa.string()) for name in Notice._fields]))),
        ("notes", pa.list_(pa.struct([(name, pa.int32()) for name in Note._fields]))),
        ("page_starts", pa.list_(pa.int32())),
        ("sentence_per_line", pa.bool_()),
        *[(name, pa.string()) for name in ("author_id", "submitted", "sha256", "modified")],
    ]
)
DOCUMENT_SCHEMA = pa.schema(
    [
        *[(name, pa.string()) for name in ("id", "text", *DESCRIPTIONS)],
        ("segments", pa.int32()),
        ("gold_boundaries", pa.list_(pa.int32())),
        ("block_quotes", pa.list_(pa.list_(pa.int32()))),
        ("status", pa.string()),
        ("reason", pa.string()),
        *_ADDED_IN_VERSION_2,
    ]
)
SCHEMA = pa.schema(
    [
        *DOCUMENT_SCHEMA,
        ("tagset", pa.string()),
        ("tokens", pa.list_(pa.string())),
        ("tags", pa.list_(pa.string())),
        ("token_starts", pa.list_(pa.int32())),
        ("token_ends", pa.list_(pa.int32())),
        ("sentence_starts", pa.list_(pa.int32())),
        ("paragraph_starts", pa.list_(pa.int32())),
    ]
)


def to_parquet(table: pa.Table) -> bytes:
    """A table as a compressed Parquet file, with a checksum for each page."""
    sink = pa.BufferOutputStream()
    pq.write_table(
        table, sink, compression="zstd", write_statistics=False, write_page_checksum=True
    )
    return bytes(sink.getvalue())


def from_parquet(data: bytes, columns: list[str] | None = None) -> pa.Table:
    """These columns of a Parquet file, or all. A wrong checksum raises `OSError`."""
    file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
    return file.read(columns, use_threads=False)


def documents_of(table: pa.Table) -> list[Document]:
    """The documents that these rows of a corpus were made from."""
    rows = table.select(DOCUMENT_SCHEMA.names).to_pylist()
    for row in rows:
        row["block_quotes"] = [tuple(span) for span in row["block_quotes"]]
        row["notices"] = [Notice(**notice) for notice in row["notices"]]
        row["notes"] = [Note(**note) for note in row["notes"]]
    return [Document(**row) for row in rows]


def _from_version_1(table: pa.Table) -> pa.Table:
    """A version 1 part with the columns that it lacks, which are empty."""
    for column in _ADDED_IN_VERSION_2:
        if column.name == "sentence_per_line":
            values = table["gold_boundaries"].is_valid()  # version 1 took the one for the other
        else:
            empty = pa.scalar([] if pa.types.is_list(column.type) else None, column.type)
            values = pa.repeat(empty, len(table))
        table = table.append_column(column, values)
    return table


@dataclass(frozen=True)
class Part:
    """One finished part of a corpus. `data` carries it to workers that cannot reach it."""

    folder: str
    name: str
    data: bytes | None = field(default=None, repr=False)

    def table(self, columns: list[str] | None = None) -> pa.Table:
        """The part's rows in today's schema, whichever version wrote them."""
        data = self._read()
        try:
            stored = pq.read_schema(pa.BufferReader(data)).names
            if set(stored) == set(SCHEMA.names) - set(_ADDED_IN_VERSION_2.names):
                return _from_version_1(from_parquet(data)).select(columns or SCHEMA.names)
            return from_parquet(data, columns)
        except (OSError, pa.ArrowException) as error:  # a wrong checksum is an OSError
            raise self._damaged() from error

    def if_intact(self) -> pa.Table | None:
        """The rows, or None if the part is damaged, which resumed work just makes again."""
        try:
            return self.table()
        except InputError:
            return None

    def portable(self) -> "Part":
        """The part in a form that any worker can read: with its bytes, unless it is shared."""
        return self if is_shared(Folder(self.folder).fs) else replace(self, data=self._read())

    def _read(self) -> bytes:
        try:
            return Folder(self.folder).read(self.name) if self.data is None else self.data
        except FileNotFoundError as error:
            raise self._damaged() from error

    def _damaged(self) -> InputError:
        return InputError(
            f"{self.folder}/{self.name} is missing or damaged; delete it and run `l1seg tag` again."
        )


class Corpus(os.PathLike[str]):
    """A tagged corpus. Iterating yields a dict for each document, one part at a time."""

    def __init__(self, url: str | os.PathLike[str]) -> None:
        folder = Folder(url)
        self.url = folder.url
        self.manifest = folder.read_manifest("corpus", FORMAT_VERSION, _MIGRATIONS)
        self.parts = [Part(self.url, name) for name in self.manifest["parts"]]

    def __fspath__(self) -> str:
        return str(self.url)

    def __len__(self) -> int:
        return int(sum(self.manifest["counts"].values()))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for part in self.parts:
            yield from part.table().to_pylist()

    def table(self, columns: list[str] | None = None) -> pa.Table:
        """The whole corpus in memory, with these columns or all."""
        return pa.concat_tables(part.table(columns) for part in self.parts)
