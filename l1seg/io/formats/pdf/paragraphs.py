"""Where a PDF's paragraphs start, and how far each is indented."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from l1seg.io.formats.look import Look
from l1seg.io.formats.pdf.lines import Line
from l1seg.io.formats.pdf.words import HYPHEN

_ALIGNED = 3  # points
_LEAST_INDENT = 10
_FEWEST_PAGES_TO_MIRROR = 4


def leading_of(lines: list[Line]) -> float:
    """The usual distance from one baseline to the next."""
    steps = (above.baseline - below.baseline for above, below in pairwise(lines))
    return median([step for step in steps if step > 0] or [0])


class PageLayout:
    """The margins and the line width of a text, as most of its lines have them."""

    def __init__(self, lines: list[Line]) -> None:
        self._leading = leading_of(lines)
        widths = sorted(line.right - line.left for line in lines)
        self._measure = widths[len(widths) * 9 // 10]
        # A long document may be set for binding, with other margins on odd and even pages.
        self._sides = 2 if lines[-1].page - lines[0].page + 1 >= _FEWEST_PAGES_TO_MIRROR else 1
        self._margins = [
            _margins([line for line in lines if line.page % self._sides == side])
            for side in range(self._sides)
        ]

    def paragraphs(self, lines: list[Line]) -> Iterator[tuple[list[Line], Look]]:
        """The lines of each paragraph, and its indent."""
        paragraph: list[Line] = []
        for line, following in pairwise([*lines, None]):
            assert line is not None
            if paragraph and self._starts_paragraph(line, paragraph, following):
                yield paragraph, self._look_of(paragraph)
                paragraph = []
            paragraph.append(line)
        yield paragraph, self._look_of(paragraph)

    def _indent(self, line: Line) -> float:
        margins = self._margins[line.page % self._sides]
        margin = max((x for x in margins if x < line.left + _ALIGNED), default=line.left)
        return line.left - margin

    def _starts_paragraph(self, line: Line, paragraph: list[Line], following: Line | None) -> bool:
        above = paragraph[-1]
        is_mid_sentence = not _may_end(above) or above.text.endswith((")", "]"))
        if above.text.endswith(HYPHEN) or (line.text[:1].islower() and is_mid_sentence):
            return False
        drop = above.baseline - line.baseline if above.page == line.page else 0
        return (
            drop > 1.3 * self._leading
            or abs(above.size - line.size) > 0.15 * above.size
            or self._stops_short(above, line)
            or (_may_end(above) and self._changes_indent(line, paragraph, following))
        )

    def _stops_short(self, line: Line, following: Line) -> bool:
        """Whether the next word would easily have fitted, even if both sides are indented."""
        character_width = (line.right - line.left) / max(1, len(line.text))
        next_word = (len(following.words[0].text) + 3) * character_width
        room = 0.9 * self._measure - 2 * max(0, min(self._indent(line), self._indent(following)))
        return line.right - line.left + next_word < room

    def _changes_indent(self, line: Line, paragraph: list[Line], following: Line | None) -> bool:
        """Whether the indent changes here, other than after a first line or to hang."""
        step = self._indent(line) - self._indent(paragraph[-1])
        if len(paragraph) == 1:
            is_introduced = paragraph[0].text.endswith(":")
            return is_introduced and step > _LEAST_INDENT
        # After a quotation, a first line is set in just as far, and only the next line tells.
        is_first_line = (
            following is not None
            and self._indent(line) - self._indent(following) > _LEAST_INDENT
            and not _may_end(line)
        )
        return abs(step) > _LEAST_INDENT or is_first_line

    def _look_of(self, paragraph: list[Line]) -> Look:
        first, *others = map(self._indent, paragraph)
        # One line may be a title or have a first-line indent, and centred lines do not line up.
        if not others or max(others) - min(others) > _ALIGNED or others[0] > self._measure / 3:
            return Look()
        return Look(indent=others[0], hangs=first < others[0] - _ALIGNED)


def _may_end(line: Line) -> bool:
    """Whether a line ends in a full stop, a colon or a citation, before any quote or note mark."""
    return line.text.rstrip("0123456789\"'”’").endswith((".", "!", "?", ":", ")", "]"))


def _margins(lines: list[Line]) -> list[float]:
    """Where each column starts: the leftmost place, past the column before, at which lines do."""
    by_left: dict[int, list[Line]] = {}
    for line in lines:
        by_left.setdefault(round(line.left), []).append(line)
    margins, column_end = [], -float("inf")
    for left in sorted(by_left):
        aligned = by_left[left] + by_left.get(left + 1, [])
        if left > column_end and 10 * len(aligned) >= len(lines):
            margins.append(float(left))
            column_end = median(line.right for line in aligned)
    return margins
