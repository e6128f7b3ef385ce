"""The exact search for the best path through span scores.

A boundary is the index, from 0, of a segment's first sentence.
"""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled
from l1seg.segmenters.scores import SpanScores

TIE = 1e-9  # scores this close differ by rounding alone


class Paths(NamedTuple):
    """The best path for each state that the first segment can have."""

    boundaries: Array  # (states, segments - 1)
    scores: Array  # (states,)


def best_paths(scores: SpanScores, segments: int, successor: Array) -> Paths:
    """Cut into exactly `segments` spans, where state s is followed by `successor[s]`.

    `successor` is a permutation. Ties go to the earliest boundary. Memory is linear in the text.
    """
    # best[k, i, s]: k segments cover the first i sentences, and the next has state s.
    best = np.empty((segments + 1, scores.size + 1, len(successor)))
    best[0, 0] = 0
    starts = np.empty(best.shape, np.int32)
    first = 0
    for block in scores.blocks():
        _advance(block, first, successor, best, starts)
        first += len(block)
    return Paths(*_trace(successor, best, starts))


@compiled
def _advance(block: Array, first: int, successor: Array, best: Array, starts: Array) -> None:
    segments, size, states = best.shape[0] - 1, best.shape[1] - 1, best.shape[2]
    top, top_start = np.empty(states), np.empty(states, np.int64)
    for row in range(len(block)):
        end = first + row + 1
        most = segments if end == size else segments - 1
        for done in range(max(0, segments - 1 - (size - end)), min(most, end)):
            earliest, latest = max(done, end - block.shape[1]), end - 1 if done else 0
            top[:] = -np.inf
            top_start[:] = earliest
            if states == 1:  # the same loop with its maximum in a register
                high, high_start = -np.inf, earliest
                for start in range(earliest, latest + 1):
                    score = (
                        best[done, np.uint64(start), 0] + block[row, np.uint64(end - 1 - start), 0]
                    )
                    if score > high + TIE:
                        high, high_start = score, start
                top[0], top_start[0] = high, high_start
            else:
                for start in range(earliest, latest + 1):
                    before, span = best[done, start], block[row, end - 1 - start]
                    for s in range(states):
                        score = before[s] + span[s]
                        if score > top[s] + TIE:
                            top[s], top_start[s] = score, start
            for s in range(states):
                best[done + 1, end, successor[s]] = top[s]
                starts[done, end, s] = top_start[s]


@compiled
def _trace(successor: Array, best: Array, starts: Array) -> tuple[Array, Array]:
    segments, size, states = best.shape[0] - 1, best.shape[1] - 1, best.shape[2]
    boundaries, totals = np.empty((states, segments - 1), np.int64), np.empty(states)
    chain = np.empty(segments + 1, np.int64)
    for s in range(states):
        chain[0] = s
        for done in range(segments):
            chain[done + 1] = successor[chain[done]]
        totals[s], end = best[segments, size, chain[segments]], size
        for done in range(segments - 1, 0, -1):
            end = boundaries[s, done - 1] = starts[done, end, chain[done]]
    return boundaries, totals
