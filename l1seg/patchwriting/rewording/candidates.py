"""Which pairs of sentences are alike enough in their words to be worth the encoder's time."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of, ranges, row_of
from l1seg.evidence.encoder import DIMENSIONS, static_vector
from l1seg.patchwriting.prepared import Prepared

_LONGEST_SENTENCE = 80  # words; a longer one is cut, which bounds the cost of an alignment
_ORDINARY_WEIGHT = 85  # in `Prepared.weights`, that of a word of rank 150
_FUNCTION_WORD_WEIGHT = 81  # and of rank 100
_TOPIC_WINDOW, _TOPIC_DISCOUNT = 300, 0.3
_FULL_LENGTH = 4.5  # that of the sum for about ten content words
_SENTENCES_AT_ONCE = 128  # bounds the memory that a long essay takes


class Sentences:
    """A document's sentences, and how much each of its words tells.

    Attributes
    ----------
    bounds : (sentences + 1,) into the document's words. No sentence is empty.
    weights : (words,) about 1 for an ordinary word, and 0 in a quotation or a reference.
    """

    def __init__(self, document: Prepared) -> None:
        self.document = document
        lengths = np.diff(document.sentence_bounds)
        starts = np.flatnonzero(ranges(0 * lengths, lengths) % _LONGEST_SENTENCE == 0)
        self.bounds = np.append(starts, len(document.stems))
        self.sentence_of_word = row_of(self.bounds)

        # Anyone who writes on a topic repeats its terms, so a repeated word tells less.
        self._is_content = document.weights > _FUNCTION_WORD_WEIGHT
        uses = np.where(self._is_content, _uses_nearby(document.stems), 1)
        self.weights = document.weights / _ORDINARY_WEIGHT * uses**-_TOPIC_DISCOUNT
        self.weights[document.is_marked()] = 0

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def words_of(self, sentence: int) -> slice:
        return slice(int(self.bounds[sentence]), int(self.bounds[sentence + 1]))

    def spellings(self, words: slice | Array) -> tuple[str, ...]:
        """These words as they were typed."""
        text, starts, ends = self.document.text, self.document.starts, self.document.ends
        spans = zip(starts[words].tolist(), ends[words].tolist(), strict=True)
        return tuple([text[start:end] for start, end in spans])

    def gists(self, weights: Array) -> Array:
        """Each sentence's weighted sum of static vectors, shape (sentences, dimensions).

        A gist has length 1, or less if the sentence has too few telling words to prove anything.
        """
        content = np.flatnonzero(self._is_content & (weights > 0))
        vectors = list(map(static_vector, self.spellings(content)))
        content_weights = weights[content].astype(np.float32)
        sums = np.zeros((len(self), DIMENSIONS), np.float32)
        bounds = np.searchsorted(content, self.bounds).tolist()
        for sentence, (first, last) in enumerate(pairwise(bounds)):
            if first < last:
                sums[sentence] = content_weights[first:last] @ np.array(vectors[first:last])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=_FULL_LENGTH)

    @cached_property
    def own_gists(self) -> Array:
        return self.gists(self.weights)

    @cached_property
    def content_stems(self) -> Array:
        return np.unique(self.document.stems[self._is_content])


sentences_of = lru_cache(maxsize=256)(Sentences)


def _uses_nearby(stems: Array) -> Array:
    """How often each word's stem occurs within `_TOPIC_WINDOW` words of it, itself included."""
    keys = (stems.astype(np.int64) << 31) + np.arange(len(stems))  # by stem, and then by place
    return _count_between(np.sort(keys), keys - _TOPIC_WINDOW, keys + _TOPIC_WINDOW)


def _count_between(ordered: Array, lowest: Array, highest: Array) -> Array:
    return np.searchsorted(ordered, highest, side="right") - np.searchsorted(ordered, lowest)


class Pair(NamedTuple):
    """A sentence of the essay, and one of another document."""

    own: int
    document: int  # its place in the pool
    other: int


class Pool:
    """The documents that an essay may have drawn on. There must be at least one."""

    def __init__(self, documents: Sequence[Prepared]) -> None:
        self.documents = [sentences_of(document) for document in documents]
        self._bounds = bounds_of([len(each) for each in self.documents])
        self._gists = np.concatenate([each.own_gists for each in self.documents])

    def users(self, stems: Array) -> Array:
        """How many of the documents have each of these stems as a content word."""
        used = np.sort(np.concatenate([each.content_stems for each in self.documents]))
        return _count_between(used, stems, stems)

    def candidates(self, gists: Array, least: float) -> Iterator[Pair]:
        """For each of an essay's gists, the likest sentence, if their product reaches `least`."""
        if not len(self._gists):
            return
        for first in range(0, len(gists), _SENTENCES_AT_ONCE):
            likeness = gists[first : first + _SENTENCES_AT_ONCE] @ self._gists.T
            for own in np.flatnonzero(likeness.max(axis=1) >= least).tolist():
                other = likeness[own].argmax()
                document = int(np.searchsorted(self._bounds, other, side="right")) - 1
                yield Pair(first + own, document, int(other - self._bounds[document]))
