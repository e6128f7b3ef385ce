"""Where a PDF's paragraphs start, and how far each is indented."""

from collections import Counter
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


class Layout:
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
        paragraph: list[Line] = []
        for line in lines:
            if paragraph and self._ends_before(paragraph, line):
                yield paragraph, self._look_of(paragraph)
                paragraph = []
            paragraph.append(line)
        yield paragraph, self._look_of(paragraph)

    def _indent(self, line: Line) -> float:
        margins = self._margins[line.page % self._sides]
        margin = max((x for x in margins if x < line.left + _ALIGNED), default=line.left)
        return line.left - margin

    def _ends_before(self, paragraph: list[Line], following: Line) -> bool:
        line = paragraph[-1]
        last = line.text.rstrip("0123456789\"'”’)]")[-1:] or "."
        if line.text.endswith(HYPHEN) or (following.text[:1].islower() and last not in ".!?:"):
            return False
        indent, next_indent = self._indent(line), self._indent(following)
        character_width = (line.right - line.left) / max(1, len(line.text))
        next_word = (len(following.words[0].text) + 3) * character_width
        room = 0.9 * self._measure - 2 * max(0, min(indent, next_indent))
        drop = line.baseline - following.baseline if line.page == following.page else 0
        # The indent may change after a first line without ending the paragraph.
        is_settled = len(paragraph) > 1 and (
            len(paragraph) > 2 or self._indent(paragraph[0]) > indent - _ALIGNED
        )
        may_end = last == ":" or (is_settled and (last in ".!?" or line.text[-1] in ")]"))
        return (
            line.right - line.left + next_word < room
            or drop > 1.3 * self._leading
            or abs(line.size - following.size) > 0.15 * line.size
            or (may_end and abs(next_indent - indent) > _LEAST_INDENT)
        )

    def _look_of(self, paragraph: list[Line]) -> Look:
        first, *others = map(self._indent, paragraph)
        # One line may be a title or have a first-line indent, and centred lines do not line up.
        if not others or max(others) - min(others) > _ALIGNED or others[0] > self._measure / 3:
            return Look()
        return Look(indent=others[0], hangs=first < others[0] - _ALIGNED)


def _margins(lines: list[Line]) -> list[float]:
    """Where each column starts: the leftmost place, past the column before, at which lines do."""
    by_left: dict[int, list[Line]] = {}
    for line in lines:
        by_left.setdefault(round(line.left), []).append(line)
    counts = Counter({left: len(aligned) for left, aligned in by_left.items()})
    margins, column_end = [], -float("inf")
    for left in sorted(by_left):
        if left > column_end and 10 * (counts[left] + counts[left + 1]) >= len(lines):
            margins.append(float(left))
            column_end = median(line.right for x in (left, left + 1) for line in by_left.get(x, []))
    return margins
