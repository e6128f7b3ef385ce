"""What a PDF prints around its text: line numbers, page numbers and running heads."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from l1seg.io.formats.pdf.graphics import Box
from l1seg.io.formats.pdf.lines import Line
from l1seg.io.formats.pdf.notes import lines_like_notes
from l1seg.io.formats.pdf.words import Word

_PAGE_NUMBER = re.compile(r"\W*+(page\s*)?(#|[ivx]+)(\s*(of|/)\s*#)?\W*")
_MARGIN = 0.085  # of the page's height; a margin of an inch is a little more
_LONGEST_HEAD = 8  # words, in one that is told by its page number


def without_line_numbers(pages: list[list[Word]]) -> list[list[Word]]:
    """Drop numbers that stand in a side margin and go up in even steps."""
    for side in (-1, 1):
        in_margin = [_numbers_in_margin(words, side) for words in pages]
        values = [int(word.text) for numbers in in_margin for word in numbers]
        steps = Counter(later - earlier for earlier, later in pairwise(values) if later > earlier)
        if steps and steps.most_common(1)[0][1] >= max(2, 0.6 * len(values)):
            pages = [
                [word for word in words if word not in numbers]
                for words, numbers in zip(pages, map(set, in_margin), strict=True)
            ]
    return pages


def _numbers_in_margin(words: list[Word], side: int) -> list[Word]:
    """From the top down, the numbers beyond the text on the left (`side` -1) or the right (1)."""
    edges = sorted(max(side * w.left, side * w.right) for w in words if not w.text.isdecimal())
    if not edges:
        return []
    edge = edges[-1 - len(edges) // 100]  # a head may reach further out than the text
    numbers = (word for word in words if _is_number(word.text))
    outside = (word for word in numbers if side * (word.left + word.right) / 2 > edge)
    return sorted(outside, key=lambda word: -word.baseline)


def heads_and_page_numbers(pages: list[list[Line]], boxes: list[Box]) -> set[Line]:
    """Page numbers, and lines at the top or bottom that recur at one height on several pages."""
    furniture = set()
    recurring: dict[tuple[str | int, int], list[Line]] = defaultdict(list)
    for lines, box in zip(pages, boxes, strict=True):
        upwards, margin = sorted(lines, key=lambda line: line.baseline), _MARGIN * box.height
        notes = lines_like_notes(lines)
        for rank, line in enumerate(upwards):
            from_edge = min(rank, len(lines) - 1 - rank)
            in_top_margin = line.baseline > box.top - margin
            in_margin = in_top_margin or line.baseline < box.bottom + margin
            if from_edge > 1 and not in_margin:
                continue
            wording, offset = re.sub(r"\d+", "#", line.text.lower()), _offset_from_page(line)
            if _PAGE_NUMBER.fullmatch(wording) and (from_edge == 0 or in_margin):
                furniture.add(line)
            elif line in notes:
                continue  # "4 Ibid." may well recur
            elif in_top_margin and offset == 1:
                furniture.add(line)
            recurring[wording, round(line.baseline)].append(line)
            if offset is not None and from_edge == 0:  # a head that changes with the chapter
                recurring[offset, round(line.baseline)].append(line)
    for repeats in recurring.values():
        if len({line.page for line in repeats}) >= (2 if len(pages) <= 4 else 3):
            furniture.update(repeats)
    return furniture


def _offset_from_page(line: Line) -> int | None:
    """By how much the number at one end of a short line exceeds the index of its page."""
    ends = (line.words[-1].text, line.words[0].text) if len(line.words) <= _LONGEST_HEAD else ()
    return next((int(end) - line.page for end in ends if _is_number(end)), None)


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 6
