"""Rows of CSV, TSV, XLSX, JSON, JSON Lines and Parquet files."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZipFile

import pyarrow.parquet as pq

from l1seg.io import limits
from l1seg.io.document import Unreadable
from l1seg.io.files import File
from l1seg.io.formats import suffix_of
from l1seg.io.formats.encodings import decode, encoding_of

Row = tuple[int, dict[str, Any] | Unreadable]
"""A row's number as its editor shows it, with its cells by column or why it has none."""
HeaderScore = Callable[[Sequence[Any]], int]
"""How much a row of cells looks like the header."""

HAS_TEXT = 100  # the least header score of a row that names the text column
SHEETS = (".csv", ".tsv", ".xlsx")
JSON_LINES = (".jsonl", ".ndjson")
TABLES = (*SHEETS, *JSON_LINES, ".json", ".parquet")
_JSON = json.JSONDecoder(strict=False)  # people type tabs and line breaks into strings
_HEADER_WITHIN = 30  # rows
_SAMPLE_BYTES = 16 << 20


def read_rows(file: File, header_score: HeaderScore) -> Iterator[Row]:
    """The rows of a table, streamed, without blank rows or titles above the header."""
    suffix = suffix_of(file.id)
    if suffix == ".json" or (suffix in JSON_LINES and _is_an_array(file)):
        yield from _json_rows(decode(file.read()))
    elif suffix in (".csv", ".tsv"):
        with open_text(file) as text:
            yield from _delimited_rows(_lines(text), header_score)
    elif suffix == ".xlsx":
        with file.open() as stream:
            yield from _workbook_rows(stream, header_score)
    elif suffix == ".parquet":
        yield from parquet_rows(file)
    else:
        with open_text(file) as text:
            yield from json_line_rows(_lines(text))


def _is_an_array(file: File) -> bool:
    with file.open() as stream:
        return decode(stream.read(64)).lstrip().startswith("[")


def parquet_rows(file: File, groups: list[int] | None = None, first: int = 1) -> Iterator[Row]:
    with file.open() as stream:
        batches = pq.ParquetFile(stream).iter_batches(batch_size=256, row_groups=groups)
        yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), first)


def open_text(file: File) -> IO[str]:
    with file.open() as stream:
        sample = stream.read(_SAMPLE_BYTES)
    whole_lines = sample if len(sample) < _SAMPLE_BYTES else sample.rpartition(b"\n")[0]
    return io.TextIOWrapper(file.open(), encoding_of(whole_lines), newline="")


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(limits.FILE_BYTES + 1):
        limits.check_size(len(line), limits.FILE_BYTES, "a line")
        yield line.removeprefix("\ufeff")


def _json_row(number: int, value: Any) -> Row:
    if isinstance(value, dict):
        return number, value
    return number, Unreadable('the record is not a JSON object such as {"text": "..."}')


def json_line_rows(lines: Iterable[str], first: int = 1) -> Iterator[Row]:
    for number, line in enumerate(lines, first):
        try:
            if line.strip():
                yield _json_row(number, _JSON.decode(line))
        except json.JSONDecodeError as error:
            yield number, Unreadable(f"line {number} is not valid JSON ({error.msg}); mend it")


def _json_rows(text: str) -> Iterator[Row]:
    try:
        value = _JSON.decode(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            cause = f"line {error.lineno} is not valid JSON ({error.msg}); mend it"
            raise Unreadable(cause) from error
        yield from json_line_rows(text.split("\n"))
        return
    if isinstance(value, dict) and not any(key.lower() == "text" for key in value):
        lists = [item for item in value.values() if isinstance(item, list)]
        value = lists[0] if len(lists) == 1 else value  # {"essays": [...]}
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        yield _json_row(number, record)


def _delimited_rows(lines: Iterator[str], header_score: HeaderScore) -> Iterator[Row]:
    csv.field_size_limit(limits.FILE_BYTES)
    head = list(islice(lines, _HEADER_WITHIN))

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(head, delimiter=delimiter) if any(row)]
        return max(map(header_score, rows), default=0), len(rows[0]) if rows else 0

    delimiter = max(",\t;|", key=fit)
    reader = csv.reader(chain(head, lines), delimiter=delimiter, strict=True)
    try:
        yield from _sheet_rows(reader, header_score)
    except csv.Error as error:
        raise Unreadable(
            f"line {reader.line_num} has a stray quotation mark ({error}); "
            "save the table again from a spreadsheet program"
        ) from error


def _workbook_rows(stream: IO[bytes], header_score: HeaderScore) -> Iterator[Row]:
    from openpyxl import load_workbook

    unpacked = sum(member.file_size for member in ZipFile(stream).infolist())
    limits.check_size(unpacked, limits.WORKBOOK_BYTES, "the unpacked workbook")
    sheets = load_workbook(stream, read_only=True, data_only=True).worksheets
    scores = []
    for sheet in sheets:
        sheet.reset_dimensions()  # writers often state them wrongly
        head = islice(sheet.values, _HEADER_WITHIN)
        scores.append(max(map(header_score, head), default=0))
    with_texts = [sheet for sheet, score in zip(sheets, scores, strict=True) if score >= HAS_TEXT]
    offset = 0
    for sheet in with_texts or [sheets[scores.index(max(scores))]]:
        number = 0
        for number, row in _sheet_rows(sheet.values, header_score):
            yield offset + number, row
        offset += number


def _sheet_rows(cells: Iterable[Sequence[Any]], header_score: HeaderScore) -> Iterator[Row]:
    def is_filled(cell: Any) -> bool:
        return cell is not None and bool(str(cell).strip())

    rows = ((number, row) for number, row in enumerate(cells, 1) if any(map(is_filled, row)))
    head = list(islice(rows, _HEADER_WITHIN))
    if not head:
        return
    at = max(range(len(head)), key=lambda index: header_score(head[index][1]))
    header = [str(cell or "") for cell in head[at][1]]
    if repeated := {name for name in header if header.count(name) > 1 and header_score([name])}:
        raise Unreadable(f"two columns are named {min(repeated)!r}; rename one")
    for number, row in chain(head[at + 1 :], rows):
        if any(map(is_filled, row[len(header) :])):
            cause = f"row {number} has more cells than the header; put its text in quotation marks"
            yield number, Unreadable(cause)
        elif list(row) != list(head[at][1]):  # tables pasted together repeat the header
            yield number, dict(zip(header, chain(row, [None] * len(header)), strict=False))
