"""A page's words as lines in reading order, whatever its columns."""

from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from l1seg.io.formats.pdf.words import Word
from l1seg.io.lexicon import word_ranks

_DROP_CAP_SIZE = 1.8  # times the size of the letters after it
_MOST_DROP_CAPS = 20  # on one page
_NARROWEST_GUTTER = 0.8  # in ems
_FEWEST_ROWS = 3
_FEWEST_WORDS = 4  # in a typical line of a column; a table's cells have fewer
_MOST_GUTTERS = 4


class Line:
    """Words on one baseline in one column. Its size and baseline are those of most of its text."""

    def __init__(self, words: list[Word], page: int) -> None:
        self.words = words
        self.page = page
        self.left, self.right = words[0].left, words[-1].right
        longest = max(words, key=lambda word: len(word.text))
        self.size, self.baseline = longest.size, longest.baseline
        self.text = "".join(" " * word.spaced + word.text for word in words).lstrip()

    def is_raised(self, word: Word) -> bool:
        return word.baseline - self.baseline > 0.15 * self.size and word.size < 0.95 * self.size


def lines_of(words: list[Word], page: int) -> tuple[list[Line], list[float]]:
    """The lines in the order in which they are drawn, and where the columns after the first start.

    Most programs draw one column after another, which needs no mending. Only the columns of a
    page that is drawn row by row, across its gutters, are returned.
    """
    words = _with_drop_caps_joined(words)
    gutters = [x for x in _possible_gutters(words) if _parts_prose(_cut(words, [x], page), x)]
    return _cut(words, gutters, page), gutters


def column_by_column(lines: list[Line], gutters: list[float]) -> list[Line]:
    """The lines with each stretch between full-width lines sorted by column."""
    for gutter in sorted(gutters):
        stretches = _stretches(lines, gutter)
        lines = []
        for stretch in stretches:
            if _is_interleaved(stretch, gutter):
                stretch.sort(key=lambda line: line.left > gutter)
            lines += stretch
    return lines


def _with_drop_caps_joined(words: list[Word]) -> list[Word]:
    """A large initial may be drawn at any time, so its word is found by its place."""
    usual_size = median(word.size for word in words) if words else 0
    large = (word for word in words if word.size > _DROP_CAP_SIZE * usual_size)
    caps = [word for word in large if len(word.text.lstrip("“\"‘'")) == 1 and word.text.isupper()]
    for cap in caps[:_MOST_DROP_CAPS]:
        if beside := [word for word in words if _is_beside(cap, word)]:
            rest = max(beside, key=lambda word: (round(word.baseline), -word.left))
            whole = rest._replace(
                text=_with_initial(cap.text, rest.text), left=cap.left, spaced=True
            )
            words = [whole if word is rest else word for word in words if word is not cap]
    return words


def _is_beside(cap: Word, word: Word) -> bool:
    return (
        cap.size > _DROP_CAP_SIZE * word.size
        and cap.left < word.left < cap.right + cap.size / 2
        and -1 < word.baseline - cap.baseline < 0.8 * cap.size
    )


def _with_initial(initial: str, rest: str) -> str:
    known = word_ranks()
    is_own_word = (
        initial in "AI" and rest.lower() in known and (initial + rest).lower() not in known
    )
    return f"{initial} {rest}" if is_own_word else initial + rest


def _possible_gutters(words: list[Word]) -> list[float]:
    """Just left of each place where several words line up, each after a gap in its row."""
    starts = Counter(
        round(word.left)
        for before, word in pairwise(words)
        if word.left - before.right > _NARROWEST_GUTTER * word.size
        and abs(word.baseline - before.baseline) < 1.5 * word.size
    )
    return [x - 2 for x, rows in starts.most_common(_MOST_GUTTERS) if rows >= _FEWEST_ROWS]


def _cut(words: list[Word], gutters: list[float], page: int) -> list[Line]:
    starts = [0] if words else []
    for index, (before, word) in enumerate(pairwise(words), 1):
        size, gap = max(before.size, word.size), word.left - before.right
        leaves_the_row = abs(word.baseline - before.baseline) > 0.65 * size or gap < -2 * size
        if leaves_the_row or (
            gap > _NARROWEST_GUTTER * word.size
            and any(before.right < x < word.left for x in gutters)
        ):
            starts.append(index)
    return [Line(words[start:end], page) for start, end in pairwise([*starts, len(words)])]


def _stretches(lines: list[Line], gutter: float) -> list[list[Line]]:
    """Runs of lines that cross the gutter, and runs of lines that do not."""
    return [list(run) for _, run in groupby(lines, lambda line: line.left < gutter < line.right)]


def _parts_prose(lines: list[Line], gutter: float) -> bool:
    return any(_is_interleaved(stretch, gutter) for stretch in _stretches(lines, gutter))


def _is_interleaved(stretch: list[Line], gutter: float) -> bool:
    """Whether lines of prose alternate between the two sides. Table cells come one by one."""
    is_right = [line.left > gutter for line in stretch]
    crossings = sum(right and not before for before, right in pairwise(is_right))
    sides = [[line for line in stretch if (line.left > gutter) == side] for side in (False, True)]
    if crossings < _FEWEST_ROWS or 3 * crossings < 2 * min(map(len, sides)):
        return False
    return all(median(len(line.words) for line in side) >= _FEWEST_WORDS for side in sides)
