"""What a PDF prints around its text: line numbers, page numbers and running heads."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from l1seg.io.formats.pdf.graphics import Box
from l1seg.io.formats.pdf.lines import Line
from l1seg.io.formats.pdf.words import Word

_PAGE_NUMBER = re.compile(r"\W*+(page\s*)?(#|[ivx]+)(\s*(of|/)\s*#)?\W*")
_MARGIN = 0.085  # of the page's height; a margin of an inch is a little more
_LONGEST_HEAD = 8  # words, in one that shows on a single page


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
    numbers = (word for word in words if word.text.isdecimal() and len(word.text) < 6)
    outside = (word for word in numbers if side * (word.left + word.right) / 2 > edge)
    return sorted(outside, key=lambda word: -word.baseline)


def heads_and_page_numbers(pages: list[list[Line]], boxes: list[Box]) -> set[Line]:
    """Page numbers, and lines at the top or bottom that recur at one height on several pages."""
    furniture = set()
    recurring: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for lines, box in zip(pages, boxes, strict=True):
        upwards, margin = sorted(lines, key=lambda line: line.baseline), _MARGIN * box.height
        marks = {word.text for line in lines for word in line.words if line.is_raised(word)}
        for rank, line in enumerate(upwards):
            from_edge = min(rank, len(lines) - 1 - rank)
            is_head, is_foot = line.baseline > box.top - margin, line.baseline < box.bottom + margin
            if from_edge > 1 and not (is_head or is_foot):
                continue
            pattern = re.sub(r"\d+", "#", line.text.lower())
            if (_PAGE_NUMBER.fullmatch(pattern) and (from_edge == 0 or is_head or is_foot)) or (
                is_head and _is_name_and_page_number(line)
            ):
                furniture.add(line)
            if re.split(r"(?<=\d)(?!\d)", line.words[0].text)[0] not in marks:  # "4 Ibid." recurs
                recurring[pattern, round(line.baseline)].append(line)
    for repeats in recurring.values():
        if len({line.page for line in repeats}) >= (2 if len(pages) <= 4 else 3):
            furniture.update(repeats)
    return furniture


def _is_name_and_page_number(line: Line) -> bool:
    return len(line.words) <= _LONGEST_HEAD and line.words[-1].text == str(line.page + 1)
