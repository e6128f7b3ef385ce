"""Segmenters that read nothing. A result means little until it beats them."""

import numpy as np

from l1seg.arrays import Array
from l1seg.evaluation.metrics import window_errors

BASELINE_NAMES = ("Random", "Even split", "No boundary")
_RANDOM_DRAWS = 20


def trivial_errors(truth: Array, sentences: int) -> dict[str, Array]:
    """Return each one's Pk and WindowDiff. The first two are told the number of segments."""
    segments = len(truth) + 1
    noise = np.random.default_rng([sentences, *truth]).random((_RANDOM_DRAWS, sentences - 1))
    random = np.sort(noise.argsort(axis=1)[:, : segments - 1]) + 1
    even = np.rint(np.arange(1, segments) * sentences / segments).astype(int)[None]
    guesses = zip(BASELINE_NAMES, (random, even, np.zeros((1, 0), int)), strict=True)
    return {name: window_errors(truth, cuts, sentences).mean(axis=0) for name, cuts in guesses}
