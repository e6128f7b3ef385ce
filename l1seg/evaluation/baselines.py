"""Segmenters that read nothing. A result means little until it beats them."""

import numpy as np

from l1seg.arrays import Array
from l1seg.evaluation.metrics import window_errors

_RANDOM_DRAWS = 20


def trivial_errors(truth: Array, sentences: int) -> dict[str, Array]:
    """Pk and WindowDiff of each. Random and even cuts are told the number of segments."""
    segments = len(truth) + 1
    noise = np.random.default_rng([sentences, *truth]).random((_RANDOM_DRAWS, sentences - 1))
    guesses = {
        "Random": np.sort(noise.argsort(axis=1)[:, : segments - 1]) + 1,
        "Even split": np.rint(np.arange(1, segments) * sentences / segments).astype(int)[None],
        "No boundary": np.zeros((1, 0), int),
    }
    return {
        name: window_errors(truth, cuts, sentences).mean(axis=0) for name, cuts in guesses.items()
    }
