"""What is left of an essay's habits once those of its class are taken away.

Essays on one task are alike because of the task. A ridge regression on the class's essays
predicts that part of an essay, and the residual is what is particular to its writer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from l1seg.arrays import Array
from l1seg.patchwriting.history.habits import FEATURES, VIEW_WEIGHTS, Habits

_USUAL_WORDS = 800  # Counts are scaled to a text of this length.
_LEAST_VARIANCE = 0.15  # Keeps a feature that the class never uses from outweighing the others.
_RIDGE = 1.0
_INTERCEPT = 100.0  # Added to every dot product, this leaves the class's mean unpenalised.
_SAME_TEXT = 0.75  # Essays whose cosine is higher share much of their wording.


class Cohort:
    """Essays on one task, as unit vectors in which the features that vary most count least."""

    def __init__(self, essays: Sequence[Habits]) -> None:
        self.essays = essays
        rates = _stacked([_row(each, _rates(each)) for each in essays])
        mean, square = rates.mean(axis=0), rates.power(2).mean(axis=0)
        self._scales = ((square - mean**2 + _LEAST_VARIANCE) ** -0.5).astype(np.float32)
        self._vectors = _stacked([self._vector(each) for each in essays])
        self._gram = (self._vectors @ self._vectors.T).toarray().astype(float)
        self._is_repeat = (np.tril(self._gram, -1) > _SAME_TEXT).any(axis=1)

    def place(self, essay: Habits, is_by_another: Array) -> "Placed":
        """An essay among those of other writers, less its copies and their copies of each other."""
        vector = self._vector(essay).toarray()[0]
        cosines = self._vectors @ vector
        rows = np.flatnonzero(is_by_another & ~self._is_repeat & (cosines < _SAME_TEXT))
        return Placed(essay, self, rows, vector, cosines)

    def residual(self, essay: "Placed") -> Array:
        """What its peers do not predict of an essay, as a unit vector (FEATURES,)."""
        weights = np.zeros(len(self.essays), np.float32)
        targets = essay.cosines[essay.peers] + _INTERCEPT
        weights[essay.peers] = np.linalg.solve(self._kernel(essay.peers), targets)
        residual = essay.vector - weights @ self._vectors
        return residual / np.linalg.norm(residual)

    def scores(self, profile: Array, rows: Array) -> Array:
        """The dot product of `profile` with each row's residual against the other `rows`."""
        # Row i of the inverse is proportional to the regression that leaves essay i out.
        inverse = np.linalg.inv(self._kernel(rows))
        lengths = np.sqrt((inverse @ self._gram[np.ix_(rows, rows)] * inverse).sum(axis=1))
        return inverse @ (self._vectors @ profile)[rows] / lengths

    def _kernel(self, rows: Array) -> Array:
        return self._gram[np.ix_(rows, rows)] + _INTERCEPT + _RIDGE * np.eye(len(rows))

    def _vector(self, essay: Habits) -> csr_array:
        values = []
        for (name, view), rates in zip(essay.views.items(), _rates(essay), strict=True):
            scaled = rates * self._scales[view.features]
            values.append(scaled * np.sqrt(VIEW_WEIGHTS[name]) / (np.linalg.norm(scaled) or 1))
        return _row(essay, values)


class Placed(NamedTuple):
    """An essay, and the cohort that it is seen against."""

    habits: Habits
    cohort: Cohort
    peers: Array  # (peers,) the cohort's rows that it is compared with
    vector: Array  # (FEATURES,)
    cosines: Array  # (cohort,)


def _rates(essay: Habits) -> list[Array]:
    """For each view, the square roots of its rates, as a count's variance grows with its mean."""
    scale = _USUAL_WORDS / essay.words
    return [np.sqrt(view.counts * scale) for view in essay.views.values()]


def _row(essay: Habits, values: list[Array]) -> csr_array:
    """A value for each feature of each view, as a matrix (1, FEATURES)."""
    features = np.concatenate([view.features for view in essay.views.values()])
    bounds = np.array([0, len(features)], np.int32)
    return csr_array((np.concatenate(values, dtype=np.float32), features, bounds), (1, FEATURES))


def _stacked(rows: list[csr_array]) -> csr_array:
    matrix = csr_array(vstack(rows))
    matrix.sum_duplicates()  # Features of two views may share a hash.
    return matrix
