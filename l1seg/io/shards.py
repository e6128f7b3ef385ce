"""Cutting a large table into runs of rows that workers parse, each without the rest."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, cast

import pyarrow.parquet as pq

from l1seg.errors import InputError, RunError
from l1seg.io import limits
from l1seg.io.annotated import Row
from l1seg.io.document import Document
from l1seg.io.files import File, cause_of
from l1seg.io.formats import suffix_of
from l1seg.io.formats.encodings import decode
from l1seg.io.records import Columns, table_documents
from l1seg.io.tables import JSON_LINES, json_line_rows, parquet_rows, partition_of

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""The built-in `map`, or something like it that calls the function on a worker."""

SHARD_BYTES = 1 << 20
_WHOLE_BYTES = 8 << 20  # a table that cannot be cut is one worker's, up to this size
_ROW_GROUP_BYTES = 32 << 20


@dataclass(frozen=True)
class Shard:
    """A run of a table's rows, for a worker to read."""

    name: str  # stands for its rows if they cannot be read
    size: int
    version: str  # changes with the content
    read: Callable[[], Iterable[Document]]


def shards_of(file: File, columns: Columns, map_: Map) -> Iterable[Shard | Document] | None:
    """The table in pieces, or None if it has to be read row by row in this process."""
    suffix, is_shared = suffix_of(file.id), file.version is not None
    by_range = is_shared and file.read_range is not None
    try:
        if file.size > SHARD_BYTES and suffix in JSON_LINES and _opens_well(file, columns):
            if by_range:
                return _line_ranges(file, columns, map_)
            if not is_shared or file.size > _WHOLE_BYTES:
                return _line_blocks(file, columns)
        if file.size > _WHOLE_BYTES and suffix == ".parquet" and by_range:
            return _row_groups(file, columns)
    except (InputError, RunError):  # the cluster's trouble
        raise
    except Exception as error:
        cause_of(error, file.id)  # raises if storage is to blame; else reading it will say why
    if is_shared and file.size <= _WHOLE_BYTES:
        return [_whole(file, columns)]
    return None


def _whole(file: File, columns: Columns) -> Shard:
    version = repr((file.id, file.version, file.encoding, columns.renamed))
    return Shard(file.id, file.size, version, partial(table_documents, file, columns))


def _piece(
    file: File,
    columns: Columns,
    first: int,
    size: int,
    rows: Callable[[int], Iterator[Row]],
    version: object,
) -> Shard:
    """A shard that starts at row `first`. `rows` takes that number, and counts on from it."""
    name = f"{file.id}:{first}+"
    read = partial(_documents, file.id, name, columns, partial(rows, first))
    return Shard(name, size, repr((name, version, file.encoding, columns.renamed)), read)


def _documents(
    table: str, shard: str, columns: Columns, rows: Callable[[], Iterator[Row]]
) -> Iterator[Document]:
    try:
        yield from (columns.document(row, table) for row in rows())
    except Exception as error:
        yield Document(shard).unread(cause_of(error, table))


def _opens_well(file: File, columns: Columns) -> bool:
    """Whether the first line is a UTF-8 record with the columns that are needed."""
    with _buffered(file) as stream:
        record = json.loads(stream.readline(SHARD_BYTES).decode("utf-8-sig"))
    return isinstance(record, dict) and columns.is_document(record)


def _buffered(file: File) -> IO[bytes]:
    return io.BufferedReader(cast(Any, file.open()))  # fsspec's `readline` takes no limit


def _blocks(file: File) -> Iterator[tuple[int, bytes]]:
    """Whole lines, with the number of the first."""
    first = 1
    with _buffered(file) as stream:
        while block := stream.read(SHARD_BYTES):
            block += stream.readline(limits.FILE_BYTES + 1)
            limits.check_size(len(block) - SHARD_BYTES, limits.FILE_BYTES, "a line")
            yield first, block
            first += len(block.splitlines())


def _block_rows(block: bytes, encoding: str | None, first: int) -> Iterator[Row]:
    return json_line_rows((decode(line, encoding) for line in block.splitlines()), first)


def _line_blocks(file: File, columns: Columns) -> Iterator[Shard | Document]:
    """Each shard carries its bytes."""
    try:
        for first, block in _blocks(file):
            digest = hashlib.sha256(block).digest()
            rows = partial(_block_rows, block, file.encoding)
            yield _piece(file, columns, first, len(block), rows, digest)
    except Exception as error:
        yield Document(file.id).unread(cause_of(error, file.id))


def _measure_blocks(file: File) -> list[tuple[int, int]]:
    """The first line's number and the size of each block."""
    return [(first, len(block)) for first, block in _blocks(file)]


def _range_rows(file: File, start: int, size: int, first: int) -> Iterator[Row]:
    assert file.read_range
    return _block_rows(file.read_range(start=start, end=start + size), file.encoding, first)


def _line_ranges(file: File, columns: Columns, map_: Map) -> list[Shard]:
    """A worker finds the cuts, since rows are numbered by line."""
    shards, start = [], 0
    (blocks,) = map_(_measure_blocks, [file])
    for first, size in blocks:
        rows = partial(_range_rows, file, start, size)
        shards.append(_piece(file, columns, first, size, rows, file.version))
        start += size
    return shards


def _row_groups(file: File, columns: Columns) -> list[Shard] | None:
    with file.open() as stream:
        table = pq.ParquetFile(stream)
        groups = [table.metadata.row_group(i) for i in range(table.num_row_groups)]
    largest = max(group.total_byte_size for group in groups)
    blank_row = dict.fromkeys([*table.schema_arrow.names, *partition_of(file)])
    if largest > _ROW_GROUP_BYTES or not columns.is_document(blank_row):
        return None
    shards, first = [], 1
    for number, group in enumerate(groups):
        rows = partial(parquet_rows, file, [number])
        shards.append(_piece(file, columns, first, group.total_byte_size, rows, file.version))
        first += group.num_rows
    return shards
