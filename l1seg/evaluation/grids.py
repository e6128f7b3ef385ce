"""The paper's grids of priors, and their division into blocks of work."""

import numpy as np

from l1seg.arrays import Array
from l1seg.segmenters.priors import Priors

_BLOCK_PAIRS = 900


def _all_pairs(values: Array) -> Array:
    return np.stack(np.meshgrid(values, values, indexing="ij"), axis=-1).reshape(-1, 2)


VALUES = np.arange(1, 31) / 10
SYMMETRIC = np.column_stack([VALUES, VALUES])
PAIRS = _all_pairs(VALUES)
FINE_PAIRS = _all_pairs(np.arange(31, 91) / 100)


def blocks(grid: Array) -> list[Priors]:
    """The grid in blocks of up to 900 pairs, each pair in the block of its mirror image."""
    half = grid[grid[:, 0] <= grid[:, 1]]
    parts = np.array_split(half, -(-len(grid) // _BLOCK_PAIRS))
    return [Priors.of(np.unique(np.vstack([part, part[:, ::-1]]), axis=0)) for part in parts]
