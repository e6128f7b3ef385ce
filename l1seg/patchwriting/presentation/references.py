"""Reference lists and citing notes, known by the form of their entries and not by a heading.

An entry opens with names or a title, says where or when the work appeared, and has no more
running words than a title has.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from l1seg.patchwriting.presentation.names import NAME
from l1seg.patchwriting.presentation.quotations import LONGEST_WRAPPED_LINE
from l1seg.patchwriting.spans import Span

YEAR = r"(?:1[5-9]|20)\d\d[a-z]?\b"
ADDRESS = r"(?:https?://|www\.|doi: ?10\.)\S+"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_LONGEST_ENTRY = 700  # characters
_MOST_LINES = 8
_MOST_RUNNING_WORDS = 32  # A long title with its subtitle has this many in lower case.
_CLAUSE_WORDS = 4  # A field with this many running words is a title or a clause.
_MOST_CLAUSES = 3
_LONGEST_HEADING = 5  # words

LABEL = re.compile(
    rf"[^\S\n]*(?:\[\^?(\d{{1,3}})\]:?|\(?(\d{{1,3}})(?:[.)]|(?=\s|[A-Z]))|([{SUPERSCRIPTS}]{{1,3}})"
    r"|[-*•–·†]+(?=\s))?\s*"
)
"""The number or bullet before an entry or a note, if any. One of the groups is the number."""

_PARTICLES = (
    "and|of|the|for|on|in|to|a|an|at|by|from|with|et|al|eds?|de|del|der|den|la|le|da|di|van|von"
    "|pp?|vol|no|n|d|trans|see|also|cf"
)
_RUNNING_WORD = re.compile(rf"(?<![\w'’./-])(?!(?:{_PARTICLES})\b)[a-z]+")
_SURNAME = rf"(?:[a-z]{{2,3}}\ ){{0,2}}{NAME}(?:\ {NAME}){{0,2}}"
_AUTHOR_WITH_INITIAL = re.compile(
    rf"""{_SURNAME} (?:,\ ?[A-Z]\. | ,\ [A-Z]{{1,3}}[,.] | \ [A-Z]{{1,2}},\ {NAME}\ [A-Z]{{1,2}}\b)
       | [-—–_]{{3,}}[.,]  # the same author again""",
    re.X,
)
_AUTHOR = re.compile(
    rf"""{_AUTHOR_WITH_INITIAL.pattern}
       | {_SURNAME} , \ {NAME}(?:\ {NAME})? (?:[.:]|,\ (?:and|et|&|\d)|\ \()  # Reed, Ann.
       | {_SURNAME} (?: \ [A-Z]{{1,3}}(?:[,.]|\ \() | \ et\ al\b )            # Reed AB,
       | (?:[A-Z]\.[ -]?){{1,3}}{NAME} (?:[,.]|\ and\b|\ et\b)                # A. Reed,""",
    re.X,
)
_DATE = rf"(?:{YEAR}|n\.\s?d\b|in\spress|forthcoming)"
_DATE_FIELD = re.compile(rf"\({_DATE}[^()]{{0,25}}\)\. ?\S|^[^a-z]*\w+(?:\W+[A-Z]\w*)*\. {YEAR}\.")
_PUBLICATION = re.compile(
    rf"""(?: [.,;:(\]] \s* | \b[A-Z][A-Za-z]* \s ) {_DATE} (?= \s*(?:[.,;:)/–-]|$|[A-Z"“]) )
       | \bpp?\.\ ?\d | \b(?:Print|Web)\. | \b(?:Press|Publish\w+)\b | \d\ ?\(\d+\)
       | \b[Ii]bid\b | \bop\.\ ?cit\b | ,["”’]?\ \d{{1,4}}(?:[-–]\d+)?\.?$ | @""",
    re.X,
)
_FIELD_END = re.compile(rf"""[.?!:]["”’']?(?:\s|$)|["“”]|\s['‘]|\({_DATE}[^()]{{0,25}}\)|@""")
_NO_ENTRY = re.compile(
    rf"""\({YEAR}[^()]{{0,25}}\),?\ (?!in\b|pp?\.)[a-z]    # Reed (2019) argues
       | ^\( | ^(?:Fig|Figure|Table)\b
       | ["”'’][.,]?\ ?\([^()]*\)\.?$                # a quotation with its citation
       | [a-z]{{3}}\ [a-z]+\.?\ \([A-Zp][^():]*\)\.?$  # a sentence with its citation""",
    re.X,
)
_ENTRY_END = re.compile(rf"(?:[.)\]>\d]|{ADDRESS})\s*$")
_LINE = re.compile(r"\S.*")


def is_entry(line: str) -> bool:
    """Whether these words, which may be a footnote's, do nothing but name a work."""
    if len(line) > _LONGEST_ENTRY:
        return False
    entry = re.sub(ADDRESS, "@", " ".join(_without_label(line).replace("@", "").split()))
    if not _PUBLICATION.search(entry) or _NO_ENTRY.search(entry):
        return False
    if entry.isupper():
        entry = entry.capitalize()
    fields = [field for field in _FIELD_END.split(entry) if field.strip()] or [""]
    running = [len(_RUNNING_WORD.findall(field)) for field in fields]
    clauses = sum(words >= _CLAUSE_WORDS for words in running)
    if sum(running) > _MOST_RUNNING_WORDS or clauses > _MOST_CLAUSES:
        return False
    if _AUTHOR_WITH_INITIAL.match(entry):
        return True
    if "@" in entry and (not clauses or (clauses <= 2 and _DATE_FIELD.search(entry))):
        return True
    if sum(running) <= 1:
        return bool(re.search(r"[.,:]\s|(?i:ibid)", entry))
    if running[0] and entry[0] not in "\"“'‘":
        return False
    is_surely_named = bool(_AUTHOR.match(entry) or _DATE_FIELD.search(entry))
    return is_surely_named or (running[-1] <= 1 and clauses <= 1)


def entries(text: str) -> list[Span]:
    """Each entry, with the lines that it is wrapped over."""
    lines = [line.span() for line in _LINE.finditer(text)]
    found: list[Span] = []
    for number, (start, end) in enumerate(lines):
        if (found and start < found[-1][1]) or end - start > _LONGEST_ENTRY:
            continue
        follows_entry = bool(found) and found[-1][1] == lines[number - 1][1]
        may_continue = number and not follows_entry and _is_wrapped(text, lines[number - 1], start)
        is_continuation = may_continue and not _ENTRY_END.search(text[slice(*lines[number - 1])])
        if is_continuation and not _AUTHOR_WITH_INITIAL.match(text, start):
            continue
        for last in reversed(list(_possible_ends(text, lines[number : number + _MOST_LINES]))):
            if is_entry(text[start:last]):
                found.append((start, last))
                break
    return found


def reference_lists(text: str, found: list[Span]) -> list[Span]:
    """The runs of entries in `found`, each with its heading.

    A line of names and a date at the top of an essay is the student's own, so a list in the
    first half needs an entry that opens with an author or holds an address.
    """
    runs: list[list[Span]] = []
    for entry in found:
        if runs and _is_filler(text[runs[-1][-1][1] : entry[0]]):
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return [
        (_heading_start(text, run[0][0]), run[-1][1])
        for run in runs
        if run[-1][1] > len(text) / 2 or any(_is_unmistakable(text[a:b]) for a, b in run)
    ]


def _without_label(line: str) -> str:
    label = LABEL.match(line)
    return line[label.end() if label else 0 :]


def _is_unmistakable(entry: str) -> bool:
    return bool(_AUTHOR.match(_without_label(entry)) or re.search(ADDRESS, entry))


def _is_wrapped(text: str, line: Span, next_start: int) -> bool:
    """Whether a line may go on in the next one."""
    is_adjacent = text.count("\n", line[1], next_start) == 1
    return is_adjacent and 40 <= line[1] - line[0] <= LONGEST_WRAPPED_LINE


def _possible_ends(text: str, lines: list[Span]) -> Iterator[int]:
    """Where an entry that opens the first of these lines may end."""
    for line, (start, end) in pairwise(lines):
        if not _is_wrapped(text, line, start):
            break
        current, following = text[slice(*line)], text[start:end]
        opens_entry = _without_label(following) != following or _AUTHOR.match(following)
        if opens_entry and _PUBLICATION.search(text, lines[0][0], line[1]):
            break
        if _ENTRY_END.search(current):
            yield line[1]
    else:
        line = lines[-1]
    yield line[1]


def _is_filler(between: str) -> bool:
    """Whether what stands between two entries is at most one that gives too little to be known."""
    return (
        len(between) <= _LONGEST_ENTRY / 3 and len(_RUNNING_WORD.findall(between)) < _CLAUSE_WORDS
    )


def _heading_start(text: str, first_entry: int) -> int:
    reach = max(0, first_entry - LONGEST_WRAPPED_LINE)
    before = text[reach:first_entry].rstrip()
    line = before.rpartition("\n")[2].lstrip()
    is_heading = 0 < len(line.split()) <= _LONGEST_HEADING and line[0] == line[0].upper()
    is_sentence = line.endswith((".", "!", "?")) and len(line.split()) > 2
    return reach + len(before) - len(line) if is_heading and not is_sentence else first_entry
