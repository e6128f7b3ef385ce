"""Pk and WindowDiff over sentences, and calibration error."""

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled


def window_size(sentences: int, segments: int) -> int:
    """Half the mean true segment. A text too short for that has one window, end to end."""
    return min(max(2, round(sentences / (2 * segments))), sentences - 1)


def window_errors(truth: Array, guesses: Array, sentences: int) -> Array:
    """Pk and WindowDiff, shape (guesses, 2), for sorted boundaries of shape (guesses, any)."""
    return _window_errors(truth, guesses, sentences, window_size(sentences, len(truth) + 1))


@compiled
def _boundaries_in_windows(boundaries: Array, window: int, out: Array) -> None:
    out[:] = 0
    for boundary in boundaries:
        for i in range(max(0, boundary - window), min(len(out), boundary)):
            out[i] += 1


@compiled
def _window_errors(truth: Array, guesses: Array, sentences: int, window: int) -> Array:
    true, found = np.empty(sentences - window, np.int32), np.empty(sentences - window, np.int32)
    _boundaries_in_windows(truth, window, true)
    errors = np.empty((len(guesses), 2))
    for row in range(len(guesses)):
        _boundaries_in_windows(guesses[row], window, found)
        missed = miscounted = 0
        for i in range(len(true)):
            missed += (true[i] > 0) != (found[i] > 0)
            miscounted += true[i] != found[i]
        errors[row, 0], errors[row, 1] = missed / len(true), miscounted / len(true)
    return errors


def calibration_error(confidence: Array, correct: Array, weights: Array | None = None) -> float:
    """Expected calibration error over ten equal-width bins of confidence."""
    weights = np.ones(len(confidence)) if weights is None else weights
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), weights * (confidence - correct))
    return float(np.abs(gaps).sum() / weights.sum())
