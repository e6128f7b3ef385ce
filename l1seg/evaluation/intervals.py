"""Bootstrap intervals and paired tests.

Texts that share a writer, and documents that share essays, are not independent. So every function
here takes a cluster for each value, and resamples whole clusters.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from l1seg.arrays import Array

MANY_PROMPTS = 30
"""With more prompts than this, composites are resampled by prompt and not one by one."""

_RESAMPLES = 1000
_PERMUTATIONS = 9999
_DRAWS_AT_ONCE = 1 << 18  # bounds the memory, however many clusters there are


def interval(values: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None) -> Array:
    """Return the weighted mean of `values`, then the ends of its 95% bootstrap interval.

    All three arguments have shape (observations,).
    """
    means = resampled_means(values, clusters, weights)
    return np.array([means[0], *np.quantile(means[1:], [0.025, 0.975])])


def resampled_means(
    values: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None
) -> Array:
    """Return the weighted mean, then that of each resample. Equal clusters are drawn alike."""
    totals, sizes = _cluster_sums(values, clusters, weights)
    rng, means = np.random.default_rng(0), [np.array([totals.sum() / sizes.sum()])]
    for count in _batches(_RESAMPLES, len(totals)):
        drawn = rng.integers(len(totals), size=(count, len(totals)))
        means.append(totals[drawn].sum(axis=1) / sizes[drawn].sum(axis=1))
    return np.concatenate(means)


def estimate(
    name: str, values: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None
) -> dict[str, float]:
    """Return `interval` as the cells `name`, `name low` and `name high` of a table's row.

    With no values there are no cells, which leaves them blank.
    """
    if np.size(values) == 0:
        return {}
    mean, low, high = interval(values, clusters, weights).tolist()
    return {name: mean, f"{name} low": low, f"{name} high": high}


def paired_test(
    differences: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None = None
) -> dict[str, float]:
    """Test whether two systems differ, given one's score less the other's on each observation.

    Returns the cells `Difference`, with its interval, and `p`. The two-sided p-value comes from a
    permutation test: if the systems are alike, swapping them within a cluster changes nothing.
    """
    totals, _ = _cluster_sums(differences, clusters, weights)
    observed = abs(totals.sum()) * (1 - 1e-9)  # rounding must not break ties
    totals = totals[totals != 0]
    rng, as_extreme = np.random.default_rng(0), 0
    for count in _batches(_PERMUTATIONS, len(totals)):
        signs = 2.0 * rng.integers(2, size=(count, len(totals)), dtype=bool) - 1
        as_extreme += int(np.sum(np.abs(signs @ totals) >= observed))
    p = (as_extreme + 1) / (_PERMUTATIONS + 1)
    return estimate("Difference", differences, clusters, weights) | {"p": float(p)}


def holm(p_values: ArrayLike) -> Array:
    """Adjust p-values for being tested together, by Holm's step-down method."""
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def _cluster_sums(
    values: ArrayLike, clusters: ArrayLike, weights: ArrayLike | None
) -> tuple[Array, Array]:
    """Return each cluster's weighted sum of values, and its sum of weights."""
    values = np.asarray(values, float)
    weights = np.ones(len(values)) if weights is None else np.asarray(weights, float)
    cluster = np.unique(np.asarray(clusters), return_inverse=True)[1]
    return np.bincount(cluster, values * weights), np.bincount(cluster, weights)


def _batches(resamples: int, clusters: int) -> Iterator[int]:
    size = max(1, _DRAWS_AT_ONCE // max(clusters, 1))
    return (min(size, resamples - done) for done in range(0, resamples, size))
