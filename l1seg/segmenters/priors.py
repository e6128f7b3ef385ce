"""Sets of Dirichlet priors, arranged as states so that one search tries them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from l1seg.arrays import Array
from l1seg.segmenters.scores import Bags, Dirichlet
from l1seg.segmenters.search import Paths, best_paths


@dataclass(frozen=True)
class Priors:
    """Pairs (c1, c2): a segment gives c1 to its own L1's n-grams and c2 to the other's.

    Segments alternate, so state (c1, c2) is followed by (c2, c1). Equal values are the
    symmetric prior.
    """

    values: Array  # (values,)
    states: Array  # (2, states) into values
    successor: Array  # (states,)

    @classmethod
    def of(cls, pairs: Array | list[tuple[float, float]]) -> "Priors":
        """The given pairs, in order, then any of their mirror images that are missing."""
        given = [(float(own), float(other)) for own, other in pairs]
        closed = dict.fromkeys(given + [pair[::-1] for pair in given])
        index = {pair: state for state, pair in enumerate(closed)}
        values, states = np.unique(np.array(list(index)).T, return_inverse=True)
        successor = np.array([index[pair[::-1]] for pair in index], np.uint32)
        return cls(values, np.ascontiguousarray(states.reshape(2, -1), np.uint32), successor)

    @cached_property
    def pairs(self) -> Array:
        """(states, 2)"""
        return self.values[self.states.T]

    def search(self, bags: Bags, segments: int) -> Paths:
        """The best path under each state, with group 0 as the first segment's L1."""
        return best_paths(Dirichlet(bags, self.values, self.states), segments, self.successor)
