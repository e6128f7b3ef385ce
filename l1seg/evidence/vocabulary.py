"""Finding hashed n-grams among a model's. Arrow's `index_in` would rebuild its table each time."""

from functools import cached_property

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled


class Vocabulary:
    """Distinct 64-bit hashes, with an open-addressing table that is built on first use."""

    def __init__(self, hashes: Array) -> None:
        self.hashes = hashes

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return Vocabulary, (self.hashes,)  # the table is quicker to build than to send

    def __len__(self) -> int:
        return len(self.hashes)

    def find(self, wanted: Array) -> Array:
        """Each wanted hash's index, or -1."""
        return _find(self._slots, self.hashes, wanted)

    @cached_property
    def _slots(self) -> Array:
        slots = np.full(4 << len(self.hashes).bit_length(), -1, np.int32)
        _fill(slots, self.hashes)
        return slots


@compiled
def _slot(slots: Array, hashes: Array, wanted: np.uint64) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    slot = wanted & mask
    while slots[slot] >= 0 and hashes[slots[slot]] != wanted:
        slot = (slot + np.uint64(1)) & mask
    return slot


@compiled
def _fill(slots: Array, hashes: Array) -> None:
    for index, each in enumerate(hashes):
        slots[_slot(slots, hashes, each)] = index


@compiled
def _find(slots: Array, hashes: Array, wanted: Array) -> Array:
    found = np.empty(len(wanted), np.int32)
    for index, each in enumerate(wanted):
        found[index] = slots[_slot(slots, hashes, each)]
    return found
