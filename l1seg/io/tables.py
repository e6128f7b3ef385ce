"""Rows of CSV, TSV, XLSX, JSON, JSON Lines and Parquet files, and of annotated corpora."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any
from urllib.parse import unquote

import pyarrow.parquet as pq

from l1seg.io import limits
from l1seg.io.annotated import Row, conllu_rows
from l1seg.io.document import Unreadable
from l1seg.io.files import File
from l1seg.io.formats import suffix_of
from l1seg.io.formats.encodings import decode, encoding_of
from l1seg.io.tei import is_tei, tei_rows
from l1seg.io.workbooks import sheets_of

HeaderScore = Callable[[Sequence[Any]], int]
"""How much a row of cells looks like the header."""

HAS_TEXT = 100  # the least header score of a row that names the text column
SHEETS = (".csv", ".tsv", ".xlsx")
JSON_LINES = (".jsonl", ".ndjson")
_CONLLU = (".conllu", ".conll")
_TABLES = (*SHEETS, *JSON_LINES, *_CONLLU, ".json", ".parquet")
_TEI = (".xml", ".tei")
_JSON = json.JSONDecoder(strict=False)  # people type tabs and line breaks into strings
_HIVE_PARTITION = re.compile(r"(?<![^/])([^/=]+)=([^/]*)/")
_HEADER_WITHIN = 30  # rows
_SAMPLE_BYTES = 16 << 20


def is_table(name: str) -> bool:
    """Whether the name alone says that the file holds records. Quick, since every file is asked."""
    return name.lower().removesuffix(".gz").endswith(_TABLES)


def holds_records(file: File) -> bool:
    """Whether the file may hold many documents, each with its own description."""
    is_xml = file.id.lower().removesuffix(".gz").endswith(_TEI)
    return is_table(file.id) or (is_xml and is_tei(file))


def read_rows(file: File, header_score: HeaderScore) -> Iterator[Row]:
    """The rows of a table, streamed, without blank rows or titles above the header."""
    suffix = suffix_of(file.id)
    if suffix == ".json" or (suffix in JSON_LINES and _is_an_array(file)):
        yield from _json_rows(decode(file.read(), file.encoding))
    elif suffix in (".csv", ".tsv"):
        yield from _delimited_rows(file, header_score)
    elif suffix == ".xlsx":
        with file.open() as stream:
            yield from _workbook_rows(stream, header_score)
    elif suffix == ".parquet":
        yield from parquet_rows(file)
    elif suffix in _TEI:
        yield from tei_rows(file)
    elif suffix in _CONLLU:
        yield from conllu_rows(Lines(file))
    else:
        yield from json_line_rows(Lines(file))


def _is_an_array(file: File) -> bool:
    return decode(file.head(64), file.encoding).lstrip().startswith("[")


def partition_of(file: File) -> dict[str, str | None]:
    """The columns that a partitioned dataset keeps in its folders' names, as in `l1=Thai/`."""
    return {
        unquote(name): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in _HIVE_PARTITION.findall(file.path)
    }


def parquet_rows(file: File, groups: list[int] | None = None, first: int = 1) -> Iterator[Row]:
    """The rows of these row groups, or of all, numbered from `first`."""
    partition = partition_of(file)
    with file.open() as stream:
        batches = pq.ParquetFile(stream).iter_batches(batch_size=256, row_groups=groups)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        yield from enumerate((partition | row for row in rows), first)


class Lines:
    """A text file's lines with their ends, streamed anew each time that they are gone through."""

    def __init__(self, file: File) -> None:
        with file.open() as stream:
            sample = stream.read(_SAMPLE_BYTES)
        whole_lines = sample if len(sample) < _SAMPLE_BYTES else sample.rpartition(b"\n")[0]
        self._file, self._encoding = file, encoding_of(whole_lines, file.encoding)

    def __iter__(self) -> Iterator[str]:
        with io.TextIOWrapper(self._file.open(), self._encoding, "replace", newline="") as text:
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


def _delimited_rows(file: File, header_score: HeaderScore) -> Iterator[Row]:
    csv.field_size_limit(limits.FILE_BYTES)
    lines = Lines(file)
    head = list(islice(lines, _HEADER_WITHIN))

    def fit(delimiter: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(head, delimiter=delimiter) if any(row)]
        return max(map(header_score, rows), default=0), len(rows[0]) if rows else 0

    delimiter = max("\t,;|" if suffix_of(file.id) == ".tsv" else ",\t;|", key=fit)
    is_literal = False
    if delimiter == "\t" and head:
        header = max(head, key=lambda line: header_score(line.split("\t")))
        is_literal = _quotes_are_text(islice(lines, head.index(header), None), header)
    reader = csv.reader(
        lines, delimiter=delimiter, strict=True, quotechar=None if is_literal else '"'
    )
    try:
        yield from _sheet_rows(reader, header_score)
    except csv.Error as error:
        raise Unreadable(
            f"line {reader.line_num} has a stray quotation mark ({error}); "
            "save the table again from a spreadsheet program"
        ) from error


def _quotes_are_text(lines: Iterator[str], header: str) -> bool:
    """Whether a TSV file has a row on each line, with quotation marks as the writers typed them.

    Spreadsheets put cells in quotation marks as CSV does, and most other programs do not.
    """
    if header.startswith('"'):
        return False
    lines_by_tabs: Counter[int] = Counter()

    def counted() -> Iterator[str]:
        for line in filter(str.strip, lines):
            lines_by_tabs[line.count("\t")] += 1
            yield line

    remaining = counted()
    try:
        rows = sum(1 for _ in csv.reader(remaining, delimiter="\t", strict=True))
    except csv.Error:
        sum(1 for _ in remaining)
        return min(lines_by_tabs) > 0 or "\t" not in header
    # Two marks in different rows can pass for one quoted cell, and swallow the rows between.
    every_line_is_a_row = len(lines_by_tabs) == 1 and min(lines_by_tabs) > 1
    return every_line_is_a_row and rows < lines_by_tabs.total()


def _workbook_rows(stream: IO[bytes], header_score: HeaderScore) -> Iterator[Row]:
    """The rows of every sheet that has texts, or else of the sheet that comes closest."""
    sheets = sheets_of(stream)
    scores = [max(map(header_score, islice(rows(), _HEADER_WITHIN)), default=0) for rows in sheets]
    with_texts = [sheet for sheet, score in zip(sheets, scores, strict=True) if score >= HAS_TEXT]
    offset = 0
    for sheet in with_texts or [sheets[scores.index(max(scores))]]:
        number = 0
        for number, row in _sheet_rows(sheet(), header_score):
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
