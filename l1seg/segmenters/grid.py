"""The exact search under a whole grid of priors, arranged for the processor's vector units.

It finds the same boundaries as `Priors.search`. The pairs (c1, c2) that share c1 are searched side
by side, one in each of `LANES` lanes. The forward pass keeps only maxima, which vectorises, and the
way back is found by scoring the few spans on it again.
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
        found = _search(by_row, by_lane, lgammas, origins, lengths, length_of, normalisers, best)
        return found[:, : len(grid.other)].reshape(len(grid.pairs), segments - 1)

    def _array(self, name: str, *shape: int) -> Array:
        """Return an array with any contents, which starts on a cache line."""
        size = math.prod(shape)
        if len(self._room.get(name, ())) < size:
            room = np.empty(2 * size + _CACHE_LINE)
            self._room[name] = room[-room.ctypes.data % _CACHE_LINE // room.itemsize :]
        return self._room[name][:size].reshape(shape)


@compiled
def _search(
    by_row: Array,
    by_lane: Array,
    lgammas: Array,
    origins: Array,
    lengths: Array,
    length_of: Array,
    normalisers: Array,
    best: Array,
) -> Array:
    """Return boundaries of shape (rows, lanes, segments - 1), with a row for each c1.

    In turn t, group t takes the row's c1 and the other group the lane's c2. `best[k, i, lane]`
    becomes the best score of k segments that cover the first i sentences.
    """
    rows, turns, segments, size = len(origins), len(normalisers), len(best) - 1, best.shape[1] - 1
    boundaries = np.empty((rows, LANES, segments - 1), np.int64)
    best[0, 0] = 0
    for row in range(rows):
        for turn in range(turns):
            _look_up_normalisers(lgammas, origins[row, turn], lengths, normalisers[turn])
        for done in range(segments):
            turn = done % turns
            terms = by_row[turn, row], by_lane[1 - turn], normalisers[turn], length_of
            _add_segment(best, done, *terms)
        ends = np.full(LANES, size)
        for done in range(segments - 1, 0, -1):
            turn = done % turns
            terms = by_row[turn, row], by_lane[1 - turn], normalisers[turn], length_of
            _step_back(ends, best, done, *terms)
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
def _add_segment(
    best: Array, done: int, own: Array, other: Array, normalisers: Array, length_of: Array
) -> None:
    """Fill `best[done + 1]` from `best[done]`, leaving a sentence for each segment to come."""
    size, to_come = best.shape[1] - 1, len(best) - 2 - done
    # Flat arrays with a constant stride let the compiler unroll the lanes.
    before, other, normalisers = best[done].ravel(), other.ravel(), normalisers.ravel()
    top = numba.carray(_lanes_on_the_stack(), LANES)
    for end in range(done + 1 if to_come else size, size - to_come + 1):
        for lane in range(LANES):
            top[lane] = -np.inf
        first_span = np.uint64(end * (end - 1) // 2)
        for start in range(np.uint64(done), np.uint64(end if done else 1)):
            span = first_span + start
            own_sum, length = own[span], np.uint64(length_of[span])
            for lane in range(_WIDTH):
                score = own_sum + other[span * _WIDTH + lane] - normalisers[length * _WIDTH + lane]
                score += before[start * _WIDTH + lane]
                top[lane] = score if score > top[lane] else top[lane]
        for lane in range(LANES):
            best[done + 1, end, lane] = top[lane]


@compiled
def _step_back(
    ends: Array,
    best: Array,
    done: int,
    own: Array,
    other: Array,
    normalisers: Array,
    length_of: Array,
) -> None:
    """Replace each lane's end of segment `done` by the earliest start that gives its best score."""
    for lane in range(_WIDTH):
        end = ends[lane]
        first_span, enough = np.uint64(end * (end - 1) // 2), best[done + 1, end, lane] - TIE
        for start in range(np.uint64(done), np.uint64(end)):
            span = first_span + start
            score = own[span] + other[span, lane] - normalisers[length_of[span], lane]
            if score + best[done, start, lane] >= enough:
                ends[lane] = start
                break
