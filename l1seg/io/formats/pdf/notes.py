"""A PDF's footnotes and endnotes: a raised mark, and a later line that opens with it."""

import re
from itertools import pairwise

from l1seg.io.formats.pdf.lines import Line
from l1seg.io.formats.pdf.words import Word

Mark = tuple[int, Word]
"""A note's mark in the text, with the number of its page."""

_LABEL = r"\d{1,4}|[ivxl]{1,7}|[*∗†‡§]{1,3}"
_MARK = re.compile(_LABEL)
_OPENING = re.compile(rf"({_LABEL})(?![a-z\d]|\.\d)[.)]?")
_SMALLER = 0.95  # of the body's size


def split_off_notes(
    lines: list[Line], body_size: float, leading: float
) -> tuple[list[Line], dict[Mark, list[Line]]]:
    """The body's lines, and the lines of each note, less its label, by its mark."""
    body: list[Line] = []
    notes: dict[Mark, list[Line]] = {}
    waiting: dict[str, Mark] = {}  # marks whose notes have not come yet, by label
    unfinished: list[Line] = []  # a note that ran to the end of the column before
    for column in _columns(lines):
        note: list[Line] = []
        resumes_at = _start_of_small_print(column, body_size) if unfinished else None
        for index, line in enumerate(column):
            drop = column[index - 1].baseline - line.baseline if index else 0
            opening = _OPENING.match(line.words[0].text)
            mark = waiting.get(opening[1]) if opening else None
            is_set_off = line.is_raised(line.words[0]) or line.size < _SMALLER * body_size
            # A note in the body's type is told by its place: apart, on the page of its mark.
            is_apart = (note or drop > 2.5 * leading) and line.size < body_size / _SMALLER
            if opening and mark and (is_set_off or (is_apart and mark[0] == line.page)):
                del waiting[opening[1]]
                note = notes[mark] = [_without_label(line, opening.end())]
            elif note and 0 < drop < 2.5 * leading and line.size * _SMALLER < note[0].size:
                note.append(line)
            elif index == resumes_at:
                note = unfinished
                note.append(line)
            else:
                note = []
                body.append(line)
                waiting |= {word.text: (line.page, word) for word in _marks_in(line)}
        unfinished = note if note and note[-1].text[-1:] not in ".!?" else []
    return body, notes


def lines_like_notes(page: list[Line]) -> set[Line]:
    """The lines that open with one of the page's marks, and those that run on from them."""
    labels = {word.text for line in page for word in _marks_in(line)}
    found = set()
    for above, line in pairwise(page):
        opening = _OPENING.match(line.words[0].text)
        runs_on = above in found and 0 < above.baseline - line.baseline < 1.5 * line.size
        if runs_on or (opening and opening[1] in labels):
            found.add(line)
    return found


def _columns(lines: list[Line]) -> list[list[Line]]:
    starts = [
        index
        for index, (above, line) in enumerate(pairwise(lines), 1)
        if line.page != above.page or line.baseline > above.baseline + line.size
    ]
    return [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]


def _marks_in(line: Line) -> list[Word]:
    return [word for word in line.words[1:] if line.is_raised(word) and _MARK.fullmatch(word.text)]


def _start_of_small_print(column: list[Line], body_size: float) -> int:
    start = len(column)
    while start and column[start - 1].size < _SMALLER * body_size:
        start -= 1
    return start


def _without_label(line: Line, length: int) -> Line:
    first, *others = line.words
    rest = [first._replace(text=first.text[length:])] if first.text[length:] or not others else []
    return Line([*rest, *others], line.page)
