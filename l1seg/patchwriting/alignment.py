"""From shared seeds to aligned words: chaining, then local alignment weighted by rarity."""

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled
from l1seg.patchwriting.index import SEED_WORDS

EDIT, FURTHER_EDIT = 0.8, 0.35
"""The cost of a word changed, added or dropped, and of each more in the same place."""
_CHAIN_GAP, _CHAIN_SPAN = 30, 200  # words
_OPEN_CHAINS = 64  # bounds the work on repetitive text


@compiled
def chains(own: Array, others: Array, weights: Array, least: float) -> tuple[Array, Array]:
    """Group the hits that lie close together in both texts.

    Parameters
    ----------
    own, others
        Where each hit's seed starts in the submission and elsewhere, in order of `others`.
    weights
        Of the submission's words.
    least
        A chain is kept if its seeds cover words of this weight in all.

    Returns
    -------
    The start and end of each chain on each side, shape (n, 4), and the weight that it covers.
    """
    found = np.empty((len(own), 4), np.int64)
    previous, covered = np.empty(len(own), np.int64), np.empty(len(own))
    count = oldest = 0
    for hit in range(len(own)):
        here, there = own[hit], others[hit]
        while oldest < count and found[oldest, 3] + _CHAIN_GAP < there:
            oldest += 1
        chain = max(oldest, count - _OPEN_CHAINS)
        while chain < count and not (
            there - found[chain, 3] <= _CHAIN_GAP
            and found[chain, 0] - _CHAIN_GAP <= here <= found[chain, 1] + _CHAIN_GAP
            and max(there - found[chain, 2], here - found[chain, 0], found[chain, 1] - here)
            < _CHAIN_SPAN
        ):
            chain += 1
        if chain == count:
            found[chain], covered[chain], new_words = (here, here, there, there), 0, SEED_WORDS
            count += 1
        else:
            last = previous[chain]
            new_words = min(SEED_WORDS, abs(here - own[last]), there - others[last])
        for word in range(here + SEED_WORDS - new_words, here + SEED_WORDS):
            covered[chain] += weights[word]
        found[chain, 0] = min(found[chain, 0], here)
        found[chain, 1] = max(found[chain, 1], here + SEED_WORDS)
        found[chain, 3], previous[chain] = there + SEED_WORDS, hit
    is_kept = covered[:count] >= least
    return found[:count][is_kept], covered[:count][is_kept]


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


@compiled
def best_stretch(pairs: Array, weights: Array) -> tuple[float, int, int]:
    """Score an alignment again with other weights: the best run of its pairs, and its bounds."""
    best, best_start, best_end, score, start = 0.0, 0, 0, 0.0, 0
    for at in range(len(pairs)):
        if at:
            edits = max(pairs[at, 0] - pairs[at - 1, 0], pairs[at, 1] - pairs[at - 1, 1]) - 1
            score -= EDIT + (edits - 1) * FURTHER_EDIT if edits else 0.0
        if score <= 0:
            score, start = 0.0, at
        score += weights[pairs[at, 0]]
        if score > best:
            best, best_start, best_end = score, start, at + 1
    return best, best_start, best_end
