"""Rows to documents: which column means what."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from l1seg.errors import InputError
from l1seg.io.annotated import Annotated, Row, TokenColumns, joined_tokens, token_columns
from l1seg.io.cells import (
    as_boundaries,
    as_segments,
    as_string,
    as_text,
    unless_missing,
    valid_unicode,
)
from l1seg.io.document import DESCRIPTIONS, Document, Unreadable
from l1seg.io.files import File, cause_of
from l1seg.io.formats import suffix_of
from l1seg.io.tables import HAS_TEXT, read_rows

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
    "gold_boundaries": ("gold_boundaries",),
}
_SAMPLE_ROWS = 100  # a table shows its columns and its kind within this many


class MissingColumn(Unreadable):
    """A table lacks a column that is needed."""


def _plain(name: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(name).strip().strip("\"'\ufeff").casefold())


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
        """The column of each field that the header has."""
        return _find(self._names, tuple(header))

    def missing(self, header: Iterable[str]) -> list[str]:
        """The fields that are needed, or that the user named, and that the header lacks."""
        found = self.find(header)
        return [field for field in ("text", *self.renamed) if field not in found]

    def header_score(self, cells: Sequence[Any]) -> int:
        """How much a row looks like the header. In a table of tokens, one token may be "text"."""
        names = [cell for cell in cells if isinstance(cell, str) and len(cell) < 200]
        found = self.find(names)
        of_tokens = self.token_columns([dict.fromkeys(names)] * 2)
        extra = len(set(of_tokens) - {None}) if of_tokens else 0
        return len(found) + extra + HAS_TEXT * ("text" in found or of_tokens is not None)

    def token_columns(self, sample: Sequence[Mapping[str, Any]]) -> TokenColumns | None:
        """Where the tokens are, if these first rows are each a token and not a text."""
        if not sample or isinstance(sample[0].get("text"), Annotated):
            return None
        fields = self.find(sample[0])
        names = {_plain(column): column for column in sample[0]}
        if "id" in self.renamed and "id" in fields:
            names["doc_id"] = fields["id"]
        return token_columns(names, fields, sample)

    def is_document(self, row: Mapping[str, Any]) -> bool:
        """Whether a row is a whole document, so that its table can be cut anywhere."""
        return not self.missing(row) and not self.token_columns([row])

    def describe(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row's id and descriptions, where it has them."""
        return _described(self._cells(row))

    def documents(self, rows: Iterable[Row], name: str) -> Iterator[Document]:
        """The documents of a table called `name`, unless it lacks a needed column."""
        rows = iter(rows)
        head = list(islice(rows, _SAMPLE_ROWS))
        sample = [row for _, row in head if not isinstance(row, Unreadable)]
        if not head:
            raise Unreadable("the table has no rows; add a header and a row for each text")
        if not sample:
            raise Unreadable(str(head[0][1]))
        if of_tokens := self.token_columns(sample):
            yield from self._annotated(joined_tokens(chain(head, rows), of_tokens), name)
        elif isinstance(sample[0].get("text"), Annotated):
            # In an annotated corpus, "language" is that of the text.
            yield from self._annotated(map(self._without_language, chain(head, rows)), name)
        else:
            self._require_columns(dict.fromkeys(chain.from_iterable(sample)))
            yield from (self.document(row, name) for row in chain(head, rows))

    def document(self, numbered: Row, name: str) -> Document:
        """One row as a document. A row with no id is called `name:number`."""
        number, row = numbered
        if isinstance(row, Unreadable):
            return Document(f"{name}:{number}").unread(row)
        cells = self._cells(row)
        fields = {"id": f"{name}:{number}", **_described(cells)}
        try:
            if "anon_id" in row and as_string(row.get("version")) not in (None, "1"):
                raise Unreadable("a redraft; PELIC's first version is kept", "skipped")
            text = as_text(cells.get("text"))
            segments = as_segments(cells.get("segments"))
            boundaries = as_boundaries(cells.get("gold_boundaries"), len(text))
        except Unreadable as cause:
            return Document(**fields).unread(cause)
        return Document(text=text, segments=segments, gold_boundaries=boundaries, **fields)

    def _cells(self, row: Mapping[str, Any]) -> dict[str, Any]:
        return {field: row[column] for field, column in self.find(row).items()}

    def _annotated(self, rows: Iterator[Row], name: str) -> Iterator[Document]:
        """Documents from records whose text is `Annotated`. A lone one is named as its file is."""
        head = list(islice(rows, 2))
        for number, row in chain(head, rows):
            default_id = name if len(head) == 1 else f"{name}:{number}"
            if isinstance(row, Unreadable):
                yield Document(default_id).unread(row)
                continue
            fields: dict[str, Any] = {"id": default_id, **self.describe(row)}
            text = valid_unicode(row["text"].text)
            yield Document(text=text, sentence_per_line=row["text"].has_sentences, **fields)

    def _without_language(self, numbered: Row) -> Row:
        number, row = numbered
        if isinstance(row, dict) and "l1" not in self.renamed:
            row = {key: value for key, value in row.items() if _plain(key) != "language"}
        return number, row

    def _require_columns(self, header: Iterable[str]) -> None:
        if missing := self.missing(header):
            field = missing[0]
            present = ", ".join(str(column)[:40] for column in islice(header, 30) if column)
            raise MissingColumn(
                f"there is no {self.renamed.get(field, field)!r} column, only {present}; "
                f"name the right one with --column {field}=NAME"
            )


def _described(cells: Mapping[str, Any]) -> dict[str, Any]:
    known = {field: unless_missing(cells[field]) for field in DESCRIPTIONS if field in cells}
    known["id"] = as_string(cells.get("id"))
    return {field: value for field, value in known.items() if value is not None}


def table_documents(file: File, columns: Columns, strict: bool = False) -> Iterator[Document]:
    """The documents in a file of records. If it cannot be read, the last one says why.

    With `strict`, the user named this file, so a missing column is theirs to mend first.
    """
    try:
        yield from columns.documents(read_rows(file, columns.header_score), file.id)
    except Exception as error:
        cause, real_type = cause_of(error, file.id), file.real_type()
        if real_type and real_type != suffix_of(file.id):
            cause = Unreadable(f"the file is really {real_type}; {_mending(real_type)}")
        if strict and isinstance(cause, MissingColumn):
            raise InputError(f"{file.id}: {cause}.") from None
        yield Document(file.id).unread(cause)


def _mending(real_type: str) -> str:
    if real_type == ".doc":  # Office's container is the same for all of these
        return "if it is an old or encrypted workbook, save it as .xlsx without a password"
    return "give it that extension"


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
