"""Corpora that come cut into sentences and tokens: CoNLL-U, and tables with a token on each row.

Each document becomes a record, whose `text` is an `Annotated`: ordinary prose with a sentence on
each line. The corpus's own tags are left behind, so that a model sees the work of one tagger.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from l1seg.io import limits
from l1seg.io.document import Unreadable

Row = tuple[int, dict[str, Any] | Unreadable]
"""A row's number as its editor shows it, with its cells by column or why it has none."""

_SPACE, _LINE, _PARAGRAPH = " ", "\n", "\n\n"
_CONLLU_COLUMNS = 10


class Annotated:
    """A text that is put together piece by piece."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""  # what is to stand before the next piece
        self.has_sentences = False

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add(self, piece: str) -> None:
        if not piece:
            return
        gap = self._gap if self._pieces else ""
        self._pieces.append(gap + piece)
        self._length += len(gap) + len(piece)
        self._gap = ""
        if self._length > limits.TEXT_CHARACTERS:
            raise Unreadable(
                f"a text is over the limit of {limits.TEXT_CHARACTERS:,} characters; split it up"
            )

    def end_word(self) -> None:
        self._gap = self._gap or _SPACE

    def end_sentence(self) -> None:
        self._gap = _PARAGRAPH if self._gap == _PARAGRAPH else _LINE
        self.has_sentences = True

    def end_paragraph(self) -> None:
        self._gap = _PARAGRAPH


def conllu_rows(lines: Iterable[str]) -> Iterator[Row]:
    """A record for each `# newdoc`, or for the whole file, with its `# key = value` comments."""
    first_line, record, text = 1, dict[str, Any](), Annotated()
    blocks = groupby(enumerate(lines, 1), key=lambda numbered: bool(numbered[1].strip()))
    for block in (list(numbered) for is_filled, numbered in blocks if is_filled):
        comments = _comments(line for _, line in block if line.startswith("#"))
        if "newdoc" in comments and ("newdoc" in record or text.has_sentences):
            yield first_line, record | {"text": text}
            first_line, record, text = block[0][0], {}, Annotated()
        record = comments | record
        if "newpar" in comments:
            text.end_paragraph()
        _add_sentence([(number, line) for number, line in block if line[0] != "#"], text)
    yield first_line, record | {"text": text}


def _comments(lines: Iterable[str]) -> dict[str, str]:
    """The values above a sentence by key. `newdoc` and `newpar` are keys where they stand."""
    comments: dict[str, str] = {}
    for line in lines:
        key, _, value = (part.strip() for part in line.lstrip("#").partition("="))
        if key in ("newdoc", "newdoc id"):
            comments |= {"newdoc": "", "id": value}
        elif key.startswith("newpar"):
            comments["newpar"] = ""
        elif key != "id":  # that would be the sentence's
            comments[key.removeprefix("newdoc ").removeprefix("meta::")] = value
    return comments


def _add_sentence(lines: list[tuple[int, str]], text: Annotated) -> None:
    written_up_to = 0  # "don't" stands for the words "do" and "n't" on the lines below it
    for number, line in lines:
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) != _CONLLU_COLUMNS:
            raise Unreadable(f"line {number} does not have CoNLL-U's ten columns; mend it")
        positions, form, *_, miscellany = cells
        is_empty_node = "." in positions  # a word that was understood and never written
        if not is_empty_node and (last := int(positions.split("-")[-1])) > written_up_to:
            written_up_to = last
            text.add(form)
            if "SpaceAfter=No" not in miscellany:
                text.end_word()
    if lines:
        text.end_sentence()


class TokenColumns(NamedTuple):
    """The columns of a table that has a token on each row."""

    token: str
    document: str | None
    sentence: str | None


_TOKEN_NAMES = ("token", "word", "form")
_DOCUMENT_NAMES = ("doc_id", "document_id", "text_id", "essay_id", "docid", "doc", "document")
_SENTENCE_NAMES = ("sentence_id", "sent_id", "sentence", "sent", "sentence_#", "sentence_no")
_TAG_NAMES = ("xpos", "tag", "pos", "pos_tag", "upos", "lemma")


def token_columns(
    names: Mapping[str, str], fields: Mapping[str, str], sample: Sequence[Mapping[str, Any]]
) -> TokenColumns | None:
    """The columns, if a table's first rows show that it has a token on each.

    `names` maps each column's plain name to its name in the table, and `fields` does the same for
    the fields of a record that the table has, such as `id` and `text`.
    """

    def first_of(choices: Sequence[str]) -> str | None:
        return next((names[name] for name in choices if name in names), None)

    token = fields.get("text") or first_of(_TOKEN_NAMES)
    document, sentence, tag = map(first_of, (_DOCUMENT_NAMES, _SENTENCE_NAMES, _TAG_NAMES))
    if token is None:
        return None
    if document is None and "id" in fields:  # unless it numbers the tokens
        ids = [row.get(fields["id"]) for row in sample]
        document = fields["id"] if 2 * len(list(groupby(ids))) <= len(ids) else None
    is_named_token = any(names.get(name) == token for name in _TOKEN_NAMES)
    if not (sentence or tag or (document and is_named_token)):
        return None
    several_words = sum(" " in str(row.get(token) or "").strip() for row in sample)
    if 10 * several_words > len(sample):
        return None
    return TokenColumns(token, document, sentence)


def joined_tokens(rows: Iterable[Row], columns: TokenColumns) -> Iterator[Row]:
    """A record for each run of rows of one document, described by the run's first row."""
    first_number, record, text, sentence = 0, dict[str, Any](), Annotated(), None
    for number, row in rows:
        if isinstance(row, Unreadable):
            yield number, row
            continue
        document = row.get(columns.document) if columns.document else None
        if not record or document not in (None, "", record["id"]):
            if record:
                yield first_number, record | {"text": text}
            first_number, text, sentence = number, Annotated(), None
            record = {"id": None} | row | {"id": document}  # first, to come before a token's `ID`
        if columns.sentence and row.get(columns.sentence) not in (None, "", sentence):
            sentence = row[columns.sentence]
            text.end_sentence()
        token = "" if row.get(columns.token) is None else str(row[columns.token]).strip()
        if "\n" in token:  # a quotation mark as a token has swallowed the rows that follow it
            raise Unreadable(f'row {number} has a stray quotation mark; write that token as """"')
        text.add(token)
        text.end_word()
    if record:
        yield first_number, record | {"text": text}
