"""Local alignment of two runs of words, weighted by how telling each shared word is."""

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled

EDIT, FURTHER_EDIT = 0.8, 0.35
"""The cost of a word changed, added or dropped, and of each more in the same place."""


@compiled
def align(own: Array, weights: Array, other: Array) -> tuple[float, Array]:
    """Smith-Waterman with affine costs: the best score, and its matched pairs, shape (n, 2).

    A word of negative weight matches nothing.
    """
    # The best alignment that ends at each pair of words in a match, and in an edit.
    matched = np.zeros((len(own) + 1, len(other) + 1))
    edited = np.zeros((len(own) + 1, len(other) + 1))
    best, i, j = 0.0, 0, 0
    for a in range(1, len(own) + 1):
        for b in range(1, len(other) + 1):
            if own[a - 1] == other[b - 1] and weights[a - 1] >= 0:
                matched[a, b] = weights[a - 1] + max(matched[a - 1, b - 1], edited[a - 1, b - 1])
                if matched[a, b] > best:
                    best, i, j = matched[a, b], a, b
            edited[a, b] = max(
                0.0,
                max(matched[a - 1, b - 1], matched[a - 1, b], matched[a, b - 1]) - EDIT,
                max(edited[a - 1, b - 1], edited[a - 1, b], edited[a, b - 1]) - FURTHER_EDIT,
            )

    pairs, count, in_match = np.empty((len(own), 2), np.int64), 0, True
    while (matched[i, j] if in_match else edited[i, j]) > 0:
        if in_match:
            i, j, count = i - 1, j - 1, count + 1
            pairs[len(own) - count] = i, j
            in_match = matched[i, j] >= edited[i, j]
            continue
        for a, b in ((i - 1, j - 1), (i - 1, j), (i, j - 1)):
            in_match = matched[a, b] - EDIT == edited[i, j]
            if in_match or edited[a, b] - FURTHER_EDIT == edited[i, j]:
                i, j = a, b
                break
    return best, pairs[len(own) - count :]
