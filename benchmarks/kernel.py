"""The segmentation kernel beside ruptures: python -m benchmarks.kernel"""

import timeit
import tracemalloc

import numpy as np

from benchmarks.peers import ruptures_boundaries
from l1seg.evaluation.grids import PAIRS
from l1seg.evaluation.metrics import window_errors
from l1seg.segmenters.grid import GridSearch
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags

TYPES, SEGMENTS, PRIOR = 240, 5, 0.6


def document(sentences, tokens):
    """Zipfian items, in two groups."""
    rng = np.random.default_rng(sentences)
    shares = 1 / np.arange(2, TYPES + 2)
    items = rng.choice(TYPES, sentences * tokens, p=shares / shares.sum()).astype(np.int32)
    return Bags(items, np.arange(sentences + 1) * tokens, (np.arange(TYPES) % 2).astype(np.int8))


def seconds(function):
    function()
    count, _ = timeit.Timer(function).autorange()
    return min(timeit.repeat(function, number=count, repeat=5)) / count


def main():
    bags, one = document(80, 20), Priors.of([(PRIOR, PRIOR)])
    counts = np.array([np.bincount(row, minlength=TYPES) for row in bags.items.reshape(80, -1)])
    counts = counts[:, counts.any(axis=0)]

    def peer():
        return ruptures_boundaries(counts, SEGMENTS, PRIOR)

    assert peer() == one.search(bags, SEGMENTS).boundaries[0].tolist()
    theirs, ours = seconds(peer), seconds(lambda: one.search(bags, SEGMENTS))
    print(f"ruptures, one prior: {theirs * 1e3:.1f} ms")
    print(f"one prior: {ours * 1e3:.3f} ms, {theirs / ours:,.0f}x")

    grid, truth = GridSearch(PAIRS), np.arange(1, SEGMENTS) * 16
    for tokens in (20, 5):
        kept = document(80, tokens)
        ours = seconds(lambda kept=kept: window_errors(truth, grid.boundaries(kept, SEGMENTS), 80))
        print(f"900 pairs, {tokens} a sentence: {ours * 1e3:.2f} ms, {900 * theirs / ours:,.0f}x")

    for sentences in (2000, 4000):
        long = document(sentences, 20)
        ours = seconds(lambda long=long: one.search(long, SEGMENTS))
        tracemalloc.start()
        one.search(long, SEGMENTS)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{sentences:,} sentences: {ours * 1e3:.0f} ms, {peak / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
