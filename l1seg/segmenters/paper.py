"""TOPICSEG, L1SEG, L1SEG-COMP and L1SEG-ASYMP: one likelihood, over other items and priors."""

from itertools import pairwise

import numpy as np

from l1seg.arrays import Array
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags

_EM_ROUNDS = 20


def cut(
    bags: Bags, segments: int, prior: tuple[float, float], either_first: bool = False
) -> tuple[Array, float, int]:
    """The best boundaries, their log likelihood, and the group that the first segment favours."""
    paths = Priors.of([prior]).search(bags, segments)
    first = int(np.argmax(paths.scores)) if either_first else 0
    return paths.boundaries[first], float(paths.scores[first]), first


def learn_prior(bags: Bags, segments: int, prior: float = 0.2) -> float:
    """BayesSeg's EM: cut with the prior, fit the prior to the cut, and repeat."""
    previous = None
    for _ in range(_EM_ROUNDS if len(bags.items) else 0):
        boundaries = cut(bags, segments, (prior, prior))[0].tolist()
        if boundaries == previous:
            break
        prior, previous = _likeliest_prior(bags, boundaries), boundaries
    return prior


def _likeliest_prior(bags: Bags, boundaries: list[int]) -> float:
    from scipy.optimize import minimize_scalar  # slow to import
    from scipy.special import gammaln

    edges = bags.bounds[[0, *boundaries, -1]]
    counts = np.concatenate(
        [np.unique(bags.items[a:b], return_counts=True)[1] for a, b in pairwise(edges)]
    )
    types = len(np.unique(bags.items))

    def surprise(log_prior: float) -> float:
        prior = np.exp(log_prior)
        totals = gammaln(np.diff(edges) + types * prior) - gammaln(types * prior)
        return float(totals.sum() - np.sum(gammaln(counts + prior) - gammaln(prior)))

    return float(np.exp(minimize_scalar(surprise, bounds=(-7, 5), method="bounded").x))
