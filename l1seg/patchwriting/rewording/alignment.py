"""Local alignment of two sentences by the similarity of their words' vectors."""

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled

UNRELATED = 0.36
"""The cosine below which two words count against an alignment."""

MISMATCH, MATCH = -0.12, 0.5
"""The least and the most that two words of weight 1 can add."""

GAP = 0.05
"""The cost of a word that only one of the sentences has."""

REORDERING = 0.8
"""The cost of each further stretch, which may stand anywhere in either sentence."""


def gains_of(cosines: Array, own_weights: Array, other_weights: Array) -> Array:
    """What it adds to an alignment to link each two words, shape (own words, other words)."""
    gains = np.clip(cosines - UNRELATED, MISMATCH, MATCH)
    weights = np.sqrt(np.outer(own_weights, other_weights))
    return np.where(weights > 0, np.where(gains > 0, gains * weights, gains), MISMATCH)


@compiled
def align(gains: Array) -> tuple[float, Array]:
    """Align the best stretch, and then further ones among the words that are left.

    Returns the score and, for each own word, the other word that it is linked to, or -1.
    """
    gains = gains.copy()
    linked_to = np.full(len(gains), -1)
    score, cost = 0.0, 0.0
    while True:
        table = _smith_waterman(gains)
        own, other = divmod(np.argmax(table), table.shape[1])
        if table[own, other] <= cost:
            return score, linked_to
        score += table[own, other] - cost
        cost = REORDERING
        while table[own, other] > 0:
            if table[own, other] == table[own - 1, other] - GAP:
                own -= 1
            elif table[own, other] == table[own, other - 1] - GAP:
                other -= 1
            else:
                own, other = own - 1, other - 1
                if gains[own, other] > 0:
                    linked_to[own] = other
                    gains[own, :] = MISMATCH
                    gains[:, other] = MISMATCH


@compiled
def _smith_waterman(gains: Array) -> Array:
    """The best score of a stretch that ends with each two words, after a row and column of 0."""
    table = np.zeros((gains.shape[0] + 1, gains.shape[1] + 1))
    for own in range(gains.shape[0]):
        for other in range(gains.shape[1]):
            linking = table[own, other] + gains[own, other]
            skipping = max(table[own, other + 1], table[own + 1, other]) - GAP
            table[own + 1, other + 1] = max(0.0, linking, skipping)
    return table
