"""The search under a grid of priors finds what the general search does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from l1seg.arrays import bounds_of
from l1seg.evaluation import grids
from l1seg.segmenters.grid import GridSearch
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags

# Each search is reused, as in a study, so that stale contents of its arrays would show.
SEARCHES = [
    (GridSearch(grid), Priors.of(grid.pairs), len(grid.pairs))
    for grid in (grids.SYMMETRIC, grids.PAIRS, grids.BLOCKS["fine"][1])
]


def check(sentences, segments):
    items = np.array([item for sentence in sentences for item in sentence], np.int32)
    bags = Bags(items, bounds_of(list(map(len, sentences))), np.arange(8, dtype=np.int8) % 2)
    for search, priors, count in SEARCHES:
        expected = priors.search(bags, segments).boundaries[:count]
        assert np.array_equal(search.boundaries(bags, segments), expected)


@given(st.lists(st.lists(st.integers(0, 7), max_size=5), min_size=2, max_size=14), st.data())
def test_short_documents_with_ties_and_empty_sentences(sentences, data):
    check(sentences, data.draw(st.integers(2, len(sentences))))


@pytest.mark.parametrize("size", [90, 401])
def test_long_documents(size):
    rng = np.random.default_rng(size)
    check([rng.integers(8, size=rng.integers(9)).tolist() for _ in range(size)], 4)


def test_the_fine_grid_has_every_pair_once():
    pairs = np.vstack([block.pairs for block in grids.BLOCKS["fine"]])
    assert len(np.unique(pairs, axis=0)) == len(pairs) == 60 * 60
    assert (pairs.min(), pairs.max()) == (0.31, 0.9)
