"""Forward-backward in a semi-Markov conditional random field, in time linear in the text."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled

_NEGLIGIBLE = -30.0  # log of a term too small to change a sum


class Transitions(NamedTuple):
    """The states of a semi-CRF, and which may follow which. Weights are logarithms."""

    columns: Array  # (states,) which column of the score table a state reads
    initial: Array  # (states,) the weight of starting in each state
    final: Array  # (states,) the weight of ending in it
    sources: Array  # (moves,) the state that each move leaves
    targets: Array  # (moves,) the state that it enters
    weights: Array  # (moves,)

    @classmethod
    def free(cls) -> "Transitions":
        """One state that follows itself: any cuts at all."""
        index, weight = np.zeros(1, np.int64), np.zeros(1)
        return cls(index, weight, weight, index, index, weight)


@dataclass(frozen=True)
class SemiCrf:
    """The posterior over all ways to cut one text into spans and give each span a state.

    `table` has shape (sentences, lengths, columns), and `table[last, d]` scores the span from
    sentence `last - d` to `last`. A path's weight is the sum of its spans' scores and its moves'.
    """

    table: Array
    transitions: Transitions

    @cached_property
    def _forward(self) -> tuple[Array, Array]:
        """Log weight of the text before each position: with a state entered, and just left."""
        columns, initial, _, sources, targets, weights = self.transitions
        return _sweep(self.table, columns, initial, sources, targets, weights, False)

    @cached_property
    def _backward(self) -> tuple[Array, Array]:
        """Log weight of the text after each position: with a state just left, and entered."""
        columns, _, final, sources, targets, weights = self.transitions
        left, entered = _sweep(self.table, columns, final, targets, sources, weights, True)
        return left[::-1], entered[::-1]

    @property
    def endings(self) -> Array:
        """Log weight of the paths that end in each state."""
        return self._forward[1][-1] + self.transitions.final

    @cached_property
    def log_total(self) -> float:
        """Log weight of all paths together."""
        return float(np.logaddexp.reduce(self.endings))

    def occupancy(self) -> Array:
        """The probability of each state at each sentence, shape (sentences, states)."""
        opened = np.exp(self._forward[0] + self._backward[1] - self.log_total)
        closed = np.exp(self._forward[1] + self._backward[0] - self.log_total)
        return np.cumsum(opened - closed, axis=0)[:-1].clip(0, 1)

    def moves(self, chosen: Array) -> Array:
        """The probability that one of the `chosen` moves is made just before each sentence."""
        _, _, _, sources, targets, weights = self.transitions
        before, after = self._forward[1][:-1], self._backward[1][:-1]
        weights = weights[chosen] - self.log_total
        return _move_totals(before, after, sources[chosen], targets[chosen], weights).clip(0, 1)

    def spans(self) -> Array:
        """The probability of each span in each state, shape (sentences, lengths, states)."""
        after = self._backward[0] - self.log_total
        return _span_probabilities(self.table, self.transitions.columns, self._forward[0], after)


@compiled
def _exp(log: float) -> float:
    return math.exp(log) if log > _NEGLIGIBLE else 0.0


@compiled
def _move_totals(
    before: Array, after: Array, sources: Array, targets: Array, weights: Array
) -> Array:
    totals = np.zeros(len(before))
    for at in range(len(before)):
        for move in range(len(sources)):
            totals[at] += _exp(before[at, sources[move]] + weights[move] + after[at, targets[move]])
    return totals


@compiled
def _span_probabilities(table: Array, columns: Array, before: Array, after: Array) -> Array:
    spans = np.zeros((table.shape[0], table.shape[1], len(columns)))
    for last in range(len(table)):
        for s, column in enumerate(columns):
            for back in range(min(table.shape[1], last + 1)):
                log = before[last - back, s] + table[last, back, column] + after[last + 1, s]
                spans[last, back, s] = _exp(log)
    return spans


@compiled
def _sweep(
    table: Array,
    columns: Array,
    initial: Array,
    sources: Array,
    targets: Array,
    weights: Array,
    backwards: bool,
) -> tuple[Array, Array]:
    """The log weights, at each position, of having just entered and just left each state."""
    size, longest, states = table.shape[0], table.shape[1], len(columns)
    entered, left = np.full((size + 1, states), -np.inf), np.full((size + 1, states), -np.inf)
    entered[0] = initial
    terms, totals = np.empty(longest), np.empty(states)
    for done in range(1, size + 1):
        reach = min(longest, done)
        for s in range(states):
            high, column = -np.inf, np.uint64(columns[s])
            for back in range(reach):
                last = np.uint64(size - done + back if backwards else done - 1)
                terms[back] = entered[np.uint64(done - 1 - back), s] + table[last, back, column]
                high = terms[back] if terms[back] > high else high
            total = 0.0
            for back in range(reach):
                total += _exp(terms[back] - high)
            if total > 0:
                left[done, s] = high + math.log(total)
        if done < size:
            highs, totals[:] = entered[done], 0
            for move in range(len(sources)):
                term = left[done, sources[move]] + weights[move]
                highs[targets[move]] = max(highs[targets[move]], term)
            for move in range(len(sources)):
                term = left[done, sources[move]] + weights[move]
                totals[targets[move]] += _exp(term - highs[targets[move]])
            for s in range(states):
                highs[s] += math.log(totals[s]) if totals[s] > 0 else 0
    return entered, left
