"""The search that sums over all paths through span scores, in time linear in the text."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled

_NEGLIGIBLE = -30.0  # log of a term too small to change a sum


class Machine(NamedTuple):
    """Which state may follow which, with log weights."""

    columns: Array  # (states,) which column of the score table a state reads
    initial: Array  # (states,)
    final: Array
    sources: Array  # (moves,)
    targets: Array
    weights: Array

    @classmethod
    def free(cls) -> "Machine":
        """One state that follows itself: any cuts at all."""
        index, weight = np.zeros(1, np.int64), np.zeros(1)
        return cls(index, weight, weight, index, index, weight)


@dataclass(frozen=True)
class Lattice:
    """Forward-backward over a table of span scores, shape (sentences, lengths, columns)."""

    table: Array
    machine: Machine

    @cached_property
    def _forward(self) -> tuple[Array, Array]:
        """Log weight of the text before each position: with a state entered, and just left."""
        columns, initial, _, sources, targets, weights = self.machine
        return _sweep(self.table, columns, initial, sources, targets, weights, False)

    @cached_property
    def _backward(self) -> tuple[Array, Array]:
        """Log weight of the text after each position: with a state just left, and entered."""
        columns, _, final, sources, targets, weights = self.machine
        left, entered = _sweep(self.table, columns, final, targets, sources, weights, True)
        return left[::-1], entered[::-1]

    @property
    def endings(self) -> Array:
        """Log weight of the paths that end in each state."""
        return self._forward[1][-1] + self.machine.final

    @cached_property
    def log_total(self) -> float:
        return float(np.logaddexp.reduce(self.endings))

    def occupancy(self) -> Array:
        """The probability of each state at each sentence, shape (sentences, states)."""
        opened = np.exp(self._forward[0] + self._backward[1] - self.log_total)
        closed = np.exp(self._forward[1] + self._backward[0] - self.log_total)
        return np.cumsum(opened - closed, axis=0)[:-1].clip(0, 1)

    def moves(self, chosen: Array) -> Array:
        """The probability that one of the `chosen` moves is made just before each sentence."""
        _, _, _, sources, targets, weights = self.machine
        before, after = self._forward[1][:-1], self._backward[1][:-1]
        total = np.zeros(len(before))
        for moves in np.array_split(chosen, 1 + len(chosen) // 64):
            logs = before[:, sources[moves]] + weights[moves] + after[:, targets[moves]]
            total += np.exp(logs - self.log_total).sum(axis=1)
        return total.clip(0, 1)

    def spans(self) -> Array:
        """The probability of each span in each state, shape (sentences, lengths, states)."""
        size, longest, _ = self.table.shape
        starts = np.arange(size)[:, None] - np.arange(longest)
        before = np.where(starts[..., None] < 0, -np.inf, self._forward[0][starts.clip(0)])
        after = self._backward[0][1:, None] - self.log_total
        return np.exp(before + self.table[..., self.machine.columns] + after)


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
    size, longest, states = table.shape[0], table.shape[1], len(columns)
    entered, left = np.full((size + 1, states), -np.inf), np.full((size + 1, states), -np.inf)
    entered[0] = initial
    terms = np.empty(longest)
    for done in range(1, size + 1):
        reach = min(longest, done)
        for s in range(states):
            high = -np.inf
            for back in range(reach):
                last = size - done + back if backwards else done - 1
                terms[back] = entered[done - 1 - back, s] + table[last, back, columns[s]]
                high = max(high, terms[back])
            total = 0.0
            for back in range(reach):
                if terms[back] > high + _NEGLIGIBLE:
                    total += math.exp(terms[back] - high)
            if total > 0:
                left[done, s] = high + math.log(total)
        for move in range(len(sources) if done < size else 0):
            entered[done, targets[move]] = np.logaddexp(
                entered[done, targets[move]], left[done, sources[move]] + weights[move]
            )
    return entered, left
