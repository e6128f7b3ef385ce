"""Where a text names a source: in brackets, by a note, or in the sentence itself."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from l1seg.patchwriting.presentation.names import NAME, is_author
from l1seg.patchwriting.presentation.references import ADDRESS, LABEL, SUPERSCRIPTS, YEAR, is_entry
from l1seg.patchwriting.presentation.signals import LOCATOR, PAGES, signal_phrases

Note = Sequence[int]
"""A footnote or endnote: the offset of its anchor, then its own start and end."""


class Citation(NamedTuple):
    """A `bracket` or `note` follows what it cites, and a `signal` phrase is part of a sentence.

    A `pointer`, such as "she adds" or a bare page number, is only enough beside a quotation.
    """

    start: int
    end: int
    kind: Literal["bracket", "note", "signal", "pointer"]


_NAMES = (
    rf"{NAME}(?:,?\s(?:(?:and|&|of|for|the|de|van|von)\s){{0,2}}{NAME}){{0,5}}(?:\set\.?\sal\.?)?"
)
_TITLE = r"""["“'‘][^()"“”]{2,80}["”'’]"""
_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]{1,300})[)\]）]")
_DATED = re.compile(rf"""({NAME})(?:\set\.?\sal)?[.,:"”’]{{0,2}}\s{{0,2}}(?:{YEAR}|n\.\s?d\b)""")
_YEAR_FIRST = re.compile(rf"(?:{YEAR}|n\.d\.)(?:[,:;/]\s?(?:{LOCATOR}|{PAGES}))?")
_NAME_BEFORE = re.compile(rf"({NAME})(?:\set\.?\sal\.?)?,?\s?$")
_SELF_EVIDENT = re.compile(
    rf"\b{LOCATOR}|{ADDRESS}|\w\.(?:com|org|net|edu|gov)\b|\bet\.?\sal\b"
    r"|(?i:\bibid\b|\bop\.\s?cit\b|\b(?:qtd\.?|quoted|cited)\s(?:in|by|from)\b|\bsource:)"
    r"|\bpersonal\scommunication\b"
)
_NAME_AND_NUMBER = re.compile(r"([A-Z][A-Za-z]*+)\D{0,30}\d.{0,40}")  # (II.iii.16), (Times 11/9)
_AUTHOR_AND_PAGE = re.compile(
    rf"(?:see\s|cf\.\s)?({_NAMES}|{_TITLE})(?:,\s{_TITLE})?((?:,?\s|:\s?){PAGES})?"
)

# An address, a "Source:" line, or a dash and a name under a quotation.
_CREDIT = re.compile(
    rf"""{ADDRESS} | \b(?:Sources?|From|Retrieved\sfrom):\s?\S.{{0,200}}
       | (?:^[>\ \t]{{0,20}}|(?<=["”»’'])\ ?) (?:[—–―~]|--?) \ ? {_NAMES} (?=[,.]|\ ?\(|\s*?$)""",
    re.X | re.M,
)
# A raised number, Markdown's mark, or a number typed in brackets or right after a word.
_NOTE_MARK = re.compile(
    rf"""[{SUPERSCRIPTS}]{{1,3}} | \[\^\d{{1,3}}\] | \(\d{{1,3}}\)
       | (?<=[^\d\s][.,;!?"”’'»)]) \d{{1,3}} (?!\S) | (?<=[a-z]{{3}}) \d{{1,2}} (?=[.,\s])""",
    re.X,
)
_DIGITS = str.maketrans(SUPERSCRIPTS, "0123456789", "[^]()")


def citations(text: str, notes: Sequence[Note] = ()) -> list[Citation]:
    """Every citation in order. They may overlap, as in "Reed (2019) writes"."""
    found = [*_bracketed(text), *_in_words(text), *_note_marks(text, notes)]
    found += [Citation(*credit.span(), "bracket") for credit in _CREDIT.finditer(text)]
    return sorted(found)


def _bracketed(text: str) -> Iterator[Citation]:
    for brackets in _BRACKETS.finditer(text):
        start, end = brackets.span()
        inside, before = brackets[1].strip(), text[max(0, start - 60) : start]
        if _YEAR_FIRST.fullmatch(inside):
            author = _NAME_BEFORE.search(before)
            if author and is_author(author[1]):
                yield Citation(start - len(author[0]), end, "signal")
            else:
                yield Citation(start, end, "pointer")
        elif re.fullmatch(rf"{PAGES}(?:[,;]\s?{PAGES}){{0,20}}", inside):
            yield Citation(start, end, "bracket" if text[start] == "[" else "pointer")
        elif _gives_source(inside) or (
            text[start] != "[" and _is_author_and_page(inside, before, text[end : end + 3])
        ):
            yield Citation(start, end, "bracket")
        elif (edition := _NAME_AND_NUMBER.fullmatch(inside)) and is_author(edition[1]):
            yield Citation(start, end, "pointer")


def _gives_source(aside: str) -> bool:
    if re.fullmatch(rf"[a-z]+, ?{YEAR}", aside):  # Some learners type no capitals.
        aside = aside.title()
    return bool(_SELF_EVIDENT.search(aside)) or any(map(is_author, _DATED.findall(aside)))


def _is_author_and_page(inside: str, before: str, after: str) -> bool:
    """MLA's "(Reed 12)", or its "(Reed)" where that ends a sentence or follows a quotation."""
    cited = _AUTHOR_AND_PAGE.fullmatch(inside.partition(";")[0])
    if not cited:
        return False
    names, page = cited.groups()
    words = re.findall(NAME, names)
    if not is_author(names) or not (any(map(is_author, words)) or names[0] in "\"“'‘"):
        return False
    follows_sentence = not before.rstrip()[-1:].isalnum()
    # After another name, a name in brackets is its translation or its abbreviation.
    explains_name = bool(_NAME_BEFORE.search(before)) and (names.isupper() or len(words) > 1)
    explains_name |= "".join(word[0] for word in before.upper().split()).endswith(names)
    ends_sentence = after.lstrip(" ")[:1] in ("", ".", ";", "\r", "\n")
    return bool(page) or follows_sentence or (ends_sentence and not explains_name)


def _in_words(text: str) -> Iterator[Citation]:
    for start, end, names_source in signal_phrases(text):
        yield Citation(start, end, "signal" if names_source else "pointer")


def _note_marks(text: str, notes: Sequence[Note]) -> Iterator[Citation]:
    """The anchors of notes that name a source, whether the file marks them or they are typed."""
    for anchor, start, end in notes:
        if _names_source(text[start:end]):
            yield Citation(anchor, anchor, "note")
    marks = list(_NOTE_MARK.finditer(text))
    typed = _typed_notes(text) if marks else {}
    for mark in marks:
        names_source = typed.get(mark[0].translate(_DIGITS))
        if names_source:
            yield Citation(*mark.span(), "note")
        elif names_source is None and text.endswith(tuple("\"”’'»"), 0, mark.start()):
            yield Citation(*mark.span(), "pointer")  # Its note was not handed in, or not read.


def _typed_notes(text: str) -> dict[str, bool]:
    """For each number that opens a line, whether such a line names a source."""
    typed: dict[str, bool] = {}
    for line in text.splitlines():
        label = LABEL.match(line)
        if label and label.lastindex:
            number = label[label.lastindex].translate(_DIGITS)
            typed[number] = typed.get(number) or _names_source(line[label.end() :])
    return typed


def _names_source(note: str) -> bool:
    note = note.strip()
    return bool(
        is_entry(note)
        or _gives_source(note)
        or _AUTHOR_AND_PAGE.fullmatch(note.rstrip("."))
        or any(each.kind != "pointer" for each in (*_bracketed(note), *_in_words(note)))
    )
