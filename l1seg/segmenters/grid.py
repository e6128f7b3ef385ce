"""The exact search under a whole grid of priors, arranged for the processor's vector units.

It finds the same boundaries as `Priors.search`. The pairs (c1, c2) that share c1 are searched side
by side, one in each of `LANES` lanes. The forward pass keeps only maxima, which vectorises, and the
way back is found by scoring the few spans on it again. Sentences with no items, which are common
when only discriminative n-grams count, are left out of the tables of spans.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from l1seg.arrays import Array
from l1seg.compiled import compiled
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags, Dirichlet
from l1seg.segmenters.search import TIE

LANES = 32
_MOST_SENTENCES = 400  # above this, the tables of every span would take over 80 MB
_CACHE_LINE = 64  # bytes
_WIDTH = np.uint64(LANES)  # unsigned indices spare numba its checks for negative ones

Terms = tuple[Array, Array, Array, Array]
"""For one c1 and turn: the spans' sums under c1, their sums under each lane's c2, each lane's
normaliser for each length of span, and each span's index among those lengths."""


@dataclass(frozen=True)
class PriorGrid:
    """Every pair of a c1 from `own` and a c2 from `other`, which has at most `LANES` values.

    With `own` empty, the grid holds the symmetric priors (c2, c2) instead.
    """

    own: tuple[float, ...]
    other: tuple[float, ...]

    @cached_property
    def pairs(self) -> Array:
        """The pairs (c1, c2), with c2 changing faster; shape (pairs, 2)."""
        if not self.own:
            return np.column_stack([self.other, self.other])
        return np.array([(c1, c2) for c1 in self.own for c2 in self.other])


class GridSearch:
    """Searches one document after another under a grid.

    It reuses its large arrays, since getting fresh memory can take longer than the search.
    """

    def __init__(self, grid: PriorGrid) -> None:
        self._grid = grid
        self._room: dict[str, Array] = {}
        # The prior values start with a c2 for each lane, and each c1 is one of their columns.
        values = np.resize(grid.other, LANES).tolist()
        values += [c1 for c1 in grid.own if c1 not in grid.other]
        self._values = np.array(values)
        self._columns = np.array([values.index(c1) for c1 in grid.own] or [0], np.uint32)
        # The states go by c1, then by whose turn it is, then by lane.
        c1, c2 = np.meshgrid(self._columns, np.arange(LANES, dtype=np.uint32), indexing="ij")
        turns = [(c1, c2), (c2, c1)] if grid.own else [(c2, c2)]
        self._states = np.stack(turns, axis=2).reshape(2, -1)

    def boundaries(self, bags: Bags, segments: int) -> Array:
        """Return the best boundaries under each pair, shape (pairs, segments - 1).

        The first segment gives c1 to the items of group 0, and the segments then take turns.
        """
        grid, size, rows = self._grid, len(bags.bounds) - 1, len(self._columns)
        if size > _MOST_SENTENCES:
            return Priors.of(grid.pairs).search(bags, segments).boundaries[: len(grid.pairs)]
        if not grid.own:
            bags = bags._replace(groups=np.ones_like(bags.groups))
        filled = np.flatnonzero(np.diff(bags.bounds))
        bags = bags._replace(bounds=np.append(0, bags.bounds[filled + 1]))
        lengths, length_of = _distinct_lengths(bags.bounds)
        sums = self._array("sums", 2, len(length_of), len(self._values))
        lgammas, origins = Dirichlet(bags, self._values, self._states).terms(sums)
        origins = origins.reshape(rows, -1, LANES)

        by_row, by_lane = self._array("by row", 2, rows, len(length_of)), sums
        _transpose_columns(sums, self._columns, by_row)
        if len(self._values) > LANES:
            by_lane = self._array("by lane", 2, len(length_of), LANES)
            by_lane[:] = sums[:, :, :LANES]
        normalisers = self._array("normalisers", origins.shape[1], len(lengths), LANES)
        best = self._array("best", segments + 1, size + 1, LANES)
        tables = by_row, by_lane, normalisers, length_of
        found = _search(best, tables, lgammas, origins, lengths, filled)
        return found[:, : len(grid.other)].reshape(len(grid.pairs), segments - 1)

    def _array(self, name: str, *shape: int) -> Array:
        """Return an array with any contents, which starts on a cache line."""
        size = math.prod(shape)
        if name not in self._room or len(self._room[name]) < size:
            room = np.empty(2 * size + _CACHE_LINE)
            self._room[name] = room[-room.ctypes.data % _CACHE_LINE // room.itemsize :]
        return self._room[name][:size].reshape(shape)


@compiled
def _search(
    best: Array, tables: Terms, lgammas: Array, origins: Array, lengths: Array, filled: Array
) -> Array:
    """Return boundaries of shape (rows, lanes, segments - 1), with a row for each c1.

    In turn t, group t takes the row's c1 and the other group the lane's c2. `best[k, i, lane]`
    becomes the best score of k segments that cover the first i sentences. `filled` are the
    sentences that have items, and `tables` hold the terms of every row and turn.
    """
    by_row, by_lane, normalisers, length_of = tables
    rows, turns, segments, size = len(origins), len(normalisers), len(best) - 1, best.shape[1] - 1
    boundaries = np.empty((rows, LANES, segments - 1), np.int64)
    passed = np.searchsorted(filled, np.arange(size + 1))  # how many of `filled` are before each
    for end in range(size + 1):
        best[0, end] = -np.inf if passed[end] else 0
    for row in range(rows):
        for turn in range(turns):
            _look_up_normalisers(lgammas, origins[row, turn], lengths, normalisers[turn])
        for done in range(segments):
            turn = done % turns
            terms = by_row[turn, row], by_lane[1 - turn], normalisers[turn], length_of
            _add_segment(best, done, terms, filled, passed)
        ends = np.full(LANES, size)
        for done in range(segments - 1, 0, -1):
            turn = done % turns
            terms = by_row[turn, row], by_lane[1 - turn], normalisers[turn], length_of
            _step_back(ends, best, done, terms, passed)
            boundaries[row, :, done - 1] = ends
    return boundaries


@compiled
def _transpose_columns(sums: Array, columns: Array, out: Array) -> None:
    for group in range(2):
        for span in range(sums.shape[1]):
            for row in range(len(columns)):
                out[group, row, span] = sums[group, span, columns[row]]


@compiled
def _distinct_lengths(bounds: Array) -> tuple[Array, Array]:
    """Return the numbers of items that spans have, and each span's index among those."""
    size, count, span = len(bounds) - 1, 0, 0
    index_of = np.full(bounds[-1] + 1, -1)
    lengths = np.empty(len(index_of), np.uint32)
    length_of = np.empty(size * (size + 1) // 2, np.uint32)
    for end in range(1, size + 1):
        for start in range(end):
            length = bounds[end] - bounds[start]
            if index_of[length] < 0:
                index_of[length], lengths[count] = count, length
                count += 1
            length_of[span] = index_of[length]
            span += 1
    return lengths[:count], length_of


@compiled
def _look_up_normalisers(lgammas: Array, origins: Array, lengths: Array, out: Array) -> None:
    empty = lgammas[origins]
    for index, length in enumerate(lengths):
        for lane in range(LANES):
            out[index, lane] = lgammas[origins[lane] + length] - empty[lane]


@intrinsic
def _lanes_on_the_stack(_: Any) -> Any:
    """Make room for a number in each lane. Unlike an array's, it can be kept in registers."""

    def allocate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(numba.float64), size=LANES)

    return numba.types.CPointer(numba.float64)(), allocate


@compiled
def _add_segment(best: Array, done: int, terms: Terms, filled: Array, passed: Array) -> None:
    """Fill `best[done + 1]` from `best[done]`. The last segment ends only at the end."""
    own, _, _, length_of = terms
    # Flat arrays with a constant stride let the compiler unroll the lanes.
    before, other, normalisers = best[done].ravel(), terms[1].ravel(), terms[2].ravel()
    best[done + 1, 0] = -np.inf
    first_end = filled[-1] + 1 if done + 2 == len(best) and len(filled) else 1
    for end in range(first_end, best.shape[1]):
        count = np.uint64(passed[end])
        if passed[end] == passed[end - 1]:
            # An empty sentence lengthens the best segment before it, or is a segment itself.
            for lane in range(LANES):
                longer, alone = best[done + 1, end - 1, lane], best[done, end - 1, lane]
                best[done + 1, end, lane] = max(longer, alone)
        else:
            top = numba.carray(_lanes_on_the_stack(), LANES)  # type: ignore[call-arg]
            for lane in range(LANES):
                top[lane] = -np.inf
            # To start at an empty sentence is never better than to start just after it.
            first_span = _first_span(count)
            for place in range(np.uint64(0), np.uint64(count if done else 1)):
                span, start = first_span + place, np.uint64(filled[place])
                own_sum, length = own[span], np.uint64(length_of[span])
                for lane in range(_WIDTH):
                    normaliser = normalisers[length * _WIDTH + lane]
                    score = own_sum + other[span * _WIDTH + lane] - normaliser
                    score += before[start * _WIDTH + lane]
                    top[lane] = score if score > top[lane] else top[lane]
            for lane in range(LANES):
                best[done + 1, end, lane] = top[lane]


@compiled
def _step_back(ends: Array, best: Array, done: int, terms: Terms, passed: Array) -> None:
    """Replace each lane's end of segment `done` by the earliest start that gives its best score."""
    own, other, normalisers, length_of = terms
    for lane in range(_WIDTH):
        count, enough = np.uint64(passed[ends[lane]]), best[done + 1, ends[lane], lane] - TIE
        first_span = _first_span(count)
        for start in range(np.uint64(done), np.uint64(ends[lane])):
            score, place = 0.0, np.uint64(passed[start])
            if place < count:
                span = first_span + place
                score = own[span] + other[span, lane] - normalisers[length_of[span], lane]
            if score + best[done, start, lane] >= enough:
                ends[lane] = start
                break


@compiled
def _first_span(end: np.uint64) -> np.uint64:
    """Return the index of the span `0:end`, as in `Dirichlet.terms`."""
    return end * (end - np.uint64(1)) // np.uint64(2)
