"""A PDF's footnotes and endnotes: a raised mark, and a later line that opens with it."""

import re
from itertools import groupby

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
    unfinished: list[Line] = []  # a note that ran to the end of the page before
    for _, lines_of_page in groupby(lines, key=lambda line: line.page):
        page, note = list(lines_of_page), list[Line]()
        resumes_at = _start_of_small_print(page, body_size) if unfinished else None
        for index, line in enumerate(page):
            drop = page[index - 1].baseline - line.baseline if index else 0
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


def _marks_in(line: Line) -> list[Word]:
    return [word for word in line.words[1:] if line.is_raised(word) and _MARK.fullmatch(word.text)]


def _start_of_small_print(page: list[Line], body_size: float) -> int:
    start = len(page)
    while start and page[start - 1].size < _SMALLER * body_size:
        start -= 1
    return start


def _without_label(line: Line, length: int) -> Line:
    first, *others = line.words
    rest = [first._replace(text=first.text[length:])] if first.text[length:] or not others else []
    return Line([*rest, *others], line.page)
