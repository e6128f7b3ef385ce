"""Grow a pair of aligned sentences into a passage, over merged, split and reordered sentences."""

import heapq
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.rewording.alignment import align, gains_of
from l1seg.patchwriting.rewording.candidates import Pair, Pool, Sentences

Vectors = Callable[[tuple[str, ...]], Array]
"""Gives the words of a sentence vectors of length 1."""

# In independent texts on one topic, 1 in 100 of the pairs next to a likely pair scores this.
_CHANCE = 1.7
# What each pair after the first costs. A sentence that was merged or split is in several pairs.
_NEW_SENTENCES_COST, _SAME_SENTENCE_COST = 0.6, 1.2
_SEED = 2.5  # a weaker pair is not worth encoding its neighbours for
_OWN_STEPS, _OTHER_STEPS = (-1, 0, 1), (-2, -1, 0, 1, 2)  # where the next pair may stand


@dataclass
class RewordedPassage:
    """Words of the essay that follow one other document."""

    document: int  # its place in the pool
    other: Sentences
    score: float = 0.0
    links: dict[int, int] = field(default_factory=dict)  # from own words to the other's
    linked_others: set[int] = field(default_factory=set)


class PassageSearch:
    """Finds the passages of one essay that follow documents of a pool.

    `weights` stand in for the essay's own, and a word of weight 0 is never linked.
    """

    def __init__(self, essay: Sentences, weights: Array, pool: Pool, vectors: Vectors) -> None:
        self._essay, self._pool, self._vectors = essay, pool, vectors
        self._weights = weights.copy()
        self._used: set[Pair] = set()

    def passages(self, candidates: list[Pair], threshold: float) -> Iterator[RewordedPassage]:
        """Those that score `threshold` or more. No two of them share a word of the essay."""
        scores = {pair: self._align(pair, self._empty(pair))[0] for pair in candidates}
        for seed in sorted(candidates, key=scores.__getitem__, reverse=True):
            if scores[seed] >= _SEED and seed not in self._used:
                passage = self._grow(seed)
                if passage.score >= threshold:
                    self._weights[min(passage.links) : max(passage.links) + 1] = 0
                    yield passage

    def _empty(self, pair: Pair) -> RewordedPassage:
        return RewordedPassage(pair.document, self._pool.documents[pair.document])

    def _grow(self, seed: Pair) -> RewordedPassage:
        """Add the best neighbouring pair for as long as any scores above chance."""
        passage, waiting, met = self._empty(seed), [(0.0, seed)], {seed}
        own_sentences, other_sentences = set[int](), set[int]()
        while waiting:
            _, pair = heapq.heappop(waiting)
            score, links = self._align(pair, passage)  # a better pair may have taken its words
            continues = pair.own in own_sentences or pair.other in other_sentences
            if score <= _CHANCE:
                continue
            cost = _SAME_SENTENCE_COST if continues else _NEW_SENTENCES_COST
            passage.score += score - cost if passage.links else score
            passage.links |= links
            passage.linked_others.update(links.values())
            own_sentences.add(pair.own)
            other_sentences.add(pair.other)
            self._used.add(pair)
            for neighbour in set(self._neighbours(pair)) - met:
                met.add(neighbour)
                heapq.heappush(waiting, (-self._align(neighbour, passage)[0], neighbour))
        return passage

    def _neighbours(self, pair: Pair) -> Iterator[Pair]:
        others = len(self._pool.documents[pair.document])
        for own_step, other_step in product(_OWN_STEPS, _OTHER_STEPS):
            own, other = pair.own + own_step, pair.other + other_step
            if 0 <= own < len(self._essay) and 0 <= other < others:
                yield Pair(own, pair.document, other)

    def _align(self, pair: Pair, passage: RewordedPassage) -> tuple[float, dict[int, int]]:
        """The score and the links of a pair, over the words that `passage` has not linked yet."""
        own, other = self._essay.words_of(pair.own), passage.other.words_of(pair.other)
        own_weights = _without(passage.links, self._weights, own)
        other_weights = _without(passage.linked_others, passage.other.weights, other)
        if not (own_weights.any() and other_weights.any()):
            return 0.0, {}
        own_vectors = self._vectors(self._essay.spellings(own))
        other_vectors = self._vectors(passage.other.spellings(other))
        gains = gains_of(own_vectors @ other_vectors.T, own_weights, other_weights)
        score, linked_to = align(gains)
        linked = np.flatnonzero(linked_to >= 0)
        links = np.column_stack([own.start + linked, other.start + linked_to[linked]])
        return score, dict(links.tolist())


def _without(linked: Container[int], weights: Array, words: slice) -> Array:
    """The weights of `words`, with 0 for those that are linked."""
    return weights[words] * [word not in linked for word in range(words.start, words.stop)]
