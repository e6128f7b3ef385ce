"""Compiled loops over bands, in which `[t, d]` relates sentence t to sentence t - d."""

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled


@compiled
def band_cosines(ids: Array, weights: Array, sentence: Array, size: int, longest: int) -> Array:
    """The band of cosines between sentences, each the set of its ids with their weights."""
    products, norms = np.zeros((size, longest)), np.full(size, 1e-12)
    latest = np.full(ids.max() + 1 if len(ids) else 0, -1)
    previous = np.empty(len(ids), np.int64)
    for at in range(len(ids)):
        earlier = previous[at] = latest[ids[at]]
        if earlier >= 0 and sentence[earlier] == sentence[at]:
            continue
        latest[ids[at]] = at
        norms[sentence[at]] += weights[at] ** 2
        while earlier >= 0 and sentence[at] - sentence[earlier] < longest:
            products[sentence[at], sentence[at] - sentence[earlier]] += (
                weights[at] * weights[earlier]
            )
            earlier = previous[earlier]
    for last in range(size):
        for back in range(1, min(longest, last + 1)):
            products[last, back] /= np.sqrt(norms[last] * norms[last - back])
    return products


@compiled
def along_spans(steps: Array) -> Array:
    """Sum `steps[t, t - start]` over each span's sentences t after its first."""
    sums = np.zeros(steps.shape)
    for last in range(1, len(steps)):
        for back in range(1, min(steps.shape[1], last + 1)):
            sums[last, back] = sums[last - 1, back - 1] + steps[last, back]
    return sums


@compiled
def pair_mean(band: Array) -> Array:
    """Each sentence's mean value with the others in the span, summed and halved."""
    means, sums = np.zeros(band.shape), np.zeros((2, band.shape[1]))
    for last in range(1, len(band)):
        now, before, step = sums[last % 2], sums[1 - last % 2], 0.0
        for back in range(1, min(band.shape[1], last + 1)):
            step += band[last, back]
            now[back] = before[back - 1] + step
            means[last, back] = now[back] / back
    return means


@compiled
def subtract_sentences(table: Array, first: int, out: Array) -> None:
    """Write each span's score less its sentences' own, for the spans that end from `first` on."""
    for last in range(first, len(table)):
        for p in range(table.shape[2]):
            apart = 0.0
            for back in range(min(table.shape[1], last + 1)):
                apart += table[last - back, 0, p]
                out[last - first, back, p] = table[last, back, p] - apart
