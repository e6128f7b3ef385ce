"""The segmentation paper's grids of priors, each as the blocks in which it is searched."""

from l1seg.segmenters.grid import PriorGrid

_COARSE = tuple(tenths / 10 for tenths in range(1, 31))
_FINE_HALVES = [tuple(n / 100 for n in range(first, first + 30)) for first in (31, 61)]

SYMMETRIC = PriorGrid((), _COARSE)
PAIRS = PriorGrid(_COARSE, _COARSE)
BLOCKS = {
    "symmetric": [SYMMETRIC],
    "pairs": [PAIRS],
    "fine": [PriorGrid(own, other) for own in _FINE_HALVES for other in _FINE_HALVES],
}
