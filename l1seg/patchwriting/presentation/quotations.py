"""Where a text quotes: between quotation marks, or in an indented block.

Learners type every style of mark, and often the wrong way round, so a mark's direction is read
from what stands beside it and not from its shape.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from l1seg.patchwriting.spans import Span, merged

LONGEST_WRAPPED_LINE = 130
"""A line with more characters is a whole paragraph, and was not wrapped by hand."""

PARAGRAPH_BREAK = re.compile(
    rf"""\n[^\S\n]*\n
       | \n (?<=[^\n]{{{LONGEST_WRAPPED_LINE}}}\n)
       | \n (?<=[.!?:]\n) (?=[^\S\n]|["“'‘])""",
    re.X,
)

_FEWEST_WORDS = 3  # Fewer are a term or irony.
_LONGEST_ACROSS_PARAGRAPHS = 4000  # Beyond this many characters, a mark was left open.

# The later lines of each pattern are what curly marks become when UTF-8, GBK, CP949, Big5, Shift
# JIS or Mac Roman is read as Windows-1252, or Windows-1252 as Latin-1.
_DOUBLE = r"""["“”„‟＂″〝〞〟«»《》「」『』] | ['‘’`´]{2}(?!['‘’`´]) | << | >> | (?<!\S),,(?=\w)
    | â€[œ\x9d�] | â€(?![™˜“”¦¢]) | ¡[°±§¨] | [\x81�][gh] | [\x93\x94]
    | (?<!\w)Ò(?=\w) | (?<=[a-z.,!?])Ó(?!\w)"""
_SINGLE = r"""['‘’‚‹›`´＇]
    | â€[˜™] | ¡[®¯¥¦] | [\x91\x92]"""
_MARK = re.compile(rf"(?=[^\sa-zA-Z0-9.])(?:(?P<double>{_DOUBLE})|{_SINGLE})", re.X)
_BEFORE_OPENING = ":([{—–-/*_" + "\"“„«「『'‘"
_AFTER_CLOSING = ".,;:!?)]}—–-/*_(。，" + "\"”»」』'’" + "⁰¹²³⁴⁵⁶⁷⁸⁹"
_OMISSION = re.compile(r"(?:\.\.\.|…|\. \. \.|\(\.\.\.\)) ?\w")
_CLITIC = re.compile(r"(?:s|t|d|m|re|ve|ll|n|\d\ds?)\b", re.I)
_ELISION = re.compile(r"(?:cause|cos|coz|cuz|em|till?|tis|twas|bout|round|fore|kay|ello)\b", re.I)
# A closing mark that was forgotten is plain to a reader if the sentence ends with a citation.
_UP_TO_CITATION = re.compile(r"""[^.!?"“”(]{1,600}(?=\([A-Zp][^()]{0,60}\d\))""")
_BRACKET_FOLLOWS = re.compile(r"[.,]? ?[(\[]")


class _Mark(NamedTuple):
    start: int
    end: int
    direction: Literal["opens", "closes", "either"]
    may_be_apostrophe: bool = False


def quotations(text: str) -> list[Span]:
    """The outermost quotations of a few words or more, in order and with their marks."""
    doubles, singles = list[_Mark](), list[_Mark]()
    for found in _MARK.finditer(text):
        if found["double"]:
            doubles += _double_mark(text, *found.span())
        else:
            singles += _single_mark(text, *found.span())
    spans = [*_pair_doubles(text, doubles), *_pair_singles(text, singles)]
    openings = [mark.start for mark in (*doubles, *singles) if mark.direction == "opens"]
    return [
        (start, end)
        for start, end in _with_earlier_paragraphs(text, merged(spans), openings)
        if len(text[start:end].split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS
    ]


def _mark(text: str, start: int, end: int) -> _Mark:
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    free_before = before.isspace() or before in _BEFORE_OPENING
    free_after = after.isspace() or (after in _AFTER_CLOSING and not _OMISSION.match(text, end))
    if free_before == free_after:
        return _Mark(start, end, "either")
    return _Mark(start, end, "opens" if free_before else "closes")


def _double_mark(text: str, start: int, end: int) -> Iterator[_Mark]:
    is_line_prefix = text[start] == ">" and text[start - 1 : start] in ("", "\n")
    if not is_line_prefix:
        yield _mark(text, start, end)


def _single_mark(text: str, start: int, end: int) -> Iterator[_Mark]:
    """Nothing for an apostrophe inside a word, or one that a stray space cut off."""
    before, after = text[start - 1 : start], text[end : end + 1]
    if after.isalnum() and (before.isalnum() or _CLITIC.match(text, end)):
        return
    mark = _mark(text, start, end)
    if mark.direction == "opens":
        yield mark._replace(may_be_apostrophe=bool(_ELISION.match(text, end)))
    else:
        ends_word = text.endswith(("s", "S", "in"), 0, start)  # farmers', nothin'
        yield mark._replace(may_be_apostrophe=ends_word and not _BRACKET_FOLLOWS.match(text, end))


def _is_one_paragraph(text: str, start: int, end: int) -> bool:
    return end - start <= _LONGEST_ACROSS_PARAGRAPHS and not PARAGRAPH_BREAK.search(
        text, start, end
    )


def _may_pair(text: str, opening: _Mark, closing: _Mark) -> bool:
    """Only marks whose direction is plain reach into another paragraph."""
    if (opening.direction, closing.direction) != ("opens", "closes"):
        return _is_one_paragraph(text, opening.end, closing.start)
    return closing.start - opening.end <= _LONGEST_ACROSS_PARAGRAPHS


def _pair_doubles(text: str, marks: list[_Mark]) -> Iterator[Span]:
    """Pair marks as brackets are paired, and then the neighbours that were left over."""
    still_open: list[_Mark] = []
    unpaired = set(marks)
    for mark in marks:
        if mark.direction != "opens" and still_open and _may_pair(text, still_open[-1], mark):
            opening = still_open.pop()
            unpaired -= {opening, mark}
            yield opening.start, mark.end
        elif mark.direction != "closes":
            still_open.append(mark)
    # A space on the wrong side turns a mark round, as in `said," Hello"` or `"Hello "and`.
    for first, second in pairwise(marks):
        is_inches = text[first.start - 1 : first.start].isdigit()
        is_turned = first.direction == second.direction or second.direction == "either"
        are_free = {first, second} <= unpaired and not is_inches
        if are_free and is_turned and _is_one_paragraph(text, first.end, second.start):
            unpaired -= {first, second}
            yield first.start, second.end
    for mark in unpaired:
        if mark.direction == "opens" and (words := _UP_TO_CITATION.match(text, mark.end)):
            yield mark.start, words.end()


def _pair_singles(text: str, marks: list[_Mark]) -> Iterator[Span]:
    """A possessive closes a quotation only within its sentence, and if no surer mark does."""
    opening = None
    fallback: list[Span] = []
    for mark in marks:
        if mark.direction == "opens":
            if not (mark.may_be_apostrophe and opening and _may_continue(text, opening, mark)):
                yield from fallback
                opening, fallback = mark, []
        elif opening and _may_pair(text, opening, mark):
            if not mark.may_be_apostrophe:
                yield opening.start, mark.end
                opening, fallback = None, []
            elif not (fallback or opening.may_be_apostrophe or _has_stop(text, opening, mark)):
                fallback = [(opening.start, mark.end)]
        elif mark.direction == "either" and not text[mark.start - 1 : mark.start].isalnum():
            yield from fallback
            opening, fallback = mark, []
    yield from fallback


def _may_continue(text: str, opening: _Mark, mark: _Mark) -> bool:
    return not opening.may_be_apostrophe and _is_one_paragraph(text, opening.end, mark.start)


def _has_stop(text: str, opening: _Mark, closing: _Mark) -> bool:
    return bool(re.compile(r"[.!?]\s").search(text, opening.end, closing.start))


def _with_earlier_paragraphs(text: str, spans: list[Span], openings: list[int]) -> list[Span]:
    """By convention each paragraph of a quotation opens with a mark, and only the last closes."""
    previous = {later: earlier for earlier, later in pairwise(sorted(openings))}
    extended = []
    for (_, floor), (start, end) in pairwise([(0, 0), *spans]):
        while previous.get(start, -1) >= floor:
            between = text[previous[start] : start]
            last_word = previous[start] + len(between.rstrip())
            starts_line = "\n" in text[last_word:start]
            if not (starts_line and _is_one_paragraph(text, previous[start], last_word)):
                break
            start = previous[start]
        extended.append((start, end))
    return extended


_QUOTED_LINES = re.compile(r"(?:^ {0,3}>.*(?:\n|\Z))+", re.M)
_INDENTED_LINES = re.compile(r"(?:^(?:[ \xa0]{2}| ?\t|\u3000)[^\S\n]*\S.*(?:\n|\Z))+", re.M)
_FLUSH_LINE = re.compile(r"^ ?\S.*", re.M)


def indented_blocks(text: str) -> Iterator[Span]:
    """Plain text's block quotes: lines marked with `>`, or set in where the rest is not."""
    yield from (lines.span() for lines in _QUOTED_LINES.finditer(text))
    blocks = list(_INDENTED_LINES.finditer(text))
    if not blocks:
        return
    flush = list(map(len, _FLUSH_LINE.findall(text)))
    has_flush_paragraphs = max(flush, default=0) > LONGEST_WRAPPED_LINE
    is_mostly_flush = sum(flush) > len(text) / 3
    for block in blocks:
        lengths = list(map(len, block[0].splitlines()))
        before = text[max(0, block.start() - LONGEST_WRAPPED_LINE) : block.start()]
        is_introduced = before.rstrip().endswith(":")
        is_wrapped = len(lengths) > 1 and max(lengths) <= LONGEST_WRAPPED_LINE
        # One indented line may just be a paragraph's first.
        is_whole = has_flush_paragraphs or not text[block.end() : block.end() + 1].strip()
        is_exception = len(lengths) == 1 and len(blocks) <= len(flush) / 2
        ends_in_bracket = block[0].rstrip().rstrip(".").endswith((")", "]"))
        is_cited = ends_in_bracket or re.search(r"\d\)[^.!?]*\.\s*$", before)
        if is_mostly_flush and (
            is_wrapped or (is_whole and (is_introduced or (is_exception and is_cited)))
        ):
            yield block.span()
