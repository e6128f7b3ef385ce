"""Rows to documents: which column means what."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from l1seg.errors import InputError
from l1seg.io.document import DESCRIPTIONS, Document, Unreadable
from l1seg.io.files import File, cause_of
from l1seg.io.tables import HAS_TEXT, Row, read_rows

# For each field, the column names it goes by, best first. The later ones are those of PELIC,
# TOEFL11 and the 2017 shared task.
_NAMES = {
    "text": ("text",),
    "id": ("id", "answer_id", "test_taker_id", "file", "filename"),
    "l1": ("l1", "native_language", "first_language", "language"),
    "prompt": ("prompt", "question_id", "essay_prompt"),
    "author": ("author", "anon_id"),
    "proficiency": ("proficiency", "level_id", "score_level"),
    "fold": ("fold",),
    "split": ("split",),
    "segments": ("segments",),
}


class MissingColumn(Unreadable):
    """A table lacks a column that is needed."""


def _plain(name: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(name).strip().strip("\"'\ufeff").casefold())


def _cell(value: Any) -> str | None:
    """A cell as text. Spreadsheets and data frames turn 3 into 3.0, and blank into NaN."""
    if value is None or value != value:
        return None
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return valid_unicode(text).strip() or None


def _known(value: Any) -> str | None:
    """R and spreadsheets spell a missing value; "NA" is no author and no language."""
    text = _cell(value)
    return None if text and text.upper() in ("NA", "N/A", "#N/A", "NAN", "NULL", "-") else text


def valid_unicode(text: str) -> str:
    """JSON and Python strings may hold lone surrogates, which no file can."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


class Columns:
    """Finds each field's column; `renamed` maps a field to the user's own name for it."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        if unknown := renamed.keys() - _NAMES.keys():
            raise InputError(f"--column has no field {min(unknown)!r}; use {', '.join(_NAMES)}.")
        self.renamed = dict(renamed)
        self._names = tuple(
            (field, (_plain(renamed[field]),) if field in renamed else names)
            for field, names in _NAMES.items()
        )

    def find(self, header: Iterable[Any]) -> dict[str, Any]:
        return _find(self._names, tuple(header))

    def header_score(self, cells: Sequence[Any]) -> int:
        found = self.find(cell for cell in cells if isinstance(cell, str) and len(cell) < 200)
        return len(found) + HAS_TEXT * ("text" in found)

    def describe(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row's id and descriptions, where it has them."""
        return self._describe(row, self.find(row))

    def _describe(self, row: Mapping[str, Any], found: dict[str, Any]) -> dict[str, Any]:
        cells = {
            field: (_cell if field == "id" else _known)(row[found[field]])
            for field in ("id", *DESCRIPTIONS)
            if field in found
        }
        return {field: cell for field, cell in cells.items() if cell is not None}

    def documents(self, rows: Iterable[Row], name: str) -> Iterator[Document]:
        """One document for each row, unless the table lacks a needed column."""
        columns: dict[str, None] = {}
        empty = True
        held: list[Document] | None = []  # rows seen before any that has every needed column
        for number, row in rows:
            empty = False
            document = self.document((number, row), name)
            if held is None:
                yield document
                continue
            columns |= dict.fromkeys(() if isinstance(row, Unreadable) else row)
            held.append(document)
            if not self.missing(columns):
                yield from held
                held = None
            elif len(held) > 100:
                break
        if empty:
            raise Unreadable("the table has no rows; add a header and a row for each text")
        if held and not columns:
            raise Unreadable(str(held[0].reason))
        if held:
            field = self.missing(columns)[0]
            present = ", ".join(str(column)[:40] for column in list(columns)[:30] if column)
            raise MissingColumn(
                f"there is no {self.renamed.get(field, field)!r} column, only {present}; "
                f"name the right one with --column {field}=NAME"
            )

    def missing(self, header: Iterable[str]) -> list[str]:
        found = self.find(header)
        return [field for field in ("text", *self.renamed) if field not in found]

    def document(self, numbered: Row, name: str) -> Document:
        """A row with no id is called `name:number`."""
        number, row = numbered
        if isinstance(row, Unreadable):
            return Document(f"{name}:{number}").unread(row)
        found = self.find(row)
        fields = {"id": f"{name}:{number}", **self._describe(row, found)}
        text = row.get(found.get("text", ""))
        segments = _known(row.get(found.get("segments", "")))
        try:
            if "anon_id" in row and _cell(row.get("version")) not in (None, "1"):
                raise Unreadable("a redraft; PELIC's first version is kept", "skipped")
            if isinstance(text, list | dict | bytes):
                raise Unreadable(f"the text is a {type(text).__name__}; make it one string")
            if segments and not re.fullmatch(r"0*[1-9]\d{0,8}([.,]0*)?", segments):
                raise Unreadable(f"segments is {segments[:20]!r}; make it a whole number from 1")
        except Unreadable as cause:
            return Document(**fields).unread(cause)
        return Document(
            text=valid_unicode(text) if isinstance(text, str) else _cell(text) or "",
            segments=int(re.split("[.,]", segments)[0]) if segments else None,
            **fields,
        )


def table_documents(file: File, columns: Columns, strict: bool = False) -> Iterator[Document]:
    """With `strict`, the user named this file, so a missing column is theirs to mend first."""
    try:
        yield from columns.documents(read_rows(file, columns.header_score), file.id)
    except Exception as error:
        if strict and isinstance(error, MissingColumn):
            raise InputError(f"{file.id}: {error}.") from None
        yield Document(file.id).unread(cause_of(error, file.id))


@lru_cache(64)
def _find(
    names: tuple[tuple[str, tuple[str, ...]], ...], header: tuple[Any, ...]
) -> dict[str, Any]:
    columns = {_plain(column): column for column in reversed(header)}
    return {
        field: columns[name]
        for field, choices in names
        for name in reversed(choices)
        if name in columns
    }
