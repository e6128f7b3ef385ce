"""Which pairs of sentences are alike enough in their words to be worth the encoder's time."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of, ranges, row_of
from l1seg.evidence.encoder import DIMENSIONS, static_vector
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Span
from l1seg.text.typography import OTHER_ALPHABET, fold

_LONGEST_SENTENCE = 80  # words; a longer one is cut, which bounds the cost of an alignment
_ORDINARY_WEIGHT = 85  # in `Prepared.weights`, that of a word of rank 150
_FUNCTION_WORD_WEIGHT = 81  # and of rank 100
_TOPIC_WINDOW, _TOPIC_DISCOUNT = 300, 0.3
_FULL_LENGTH = 4.5  # that of the sum for about ten content words
_EDGE_WORDS = 6
_SENTENCES_AT_ONCE = 128  # bounds the memory that a long essay takes


class Sentences:
    """A document's sentences, and how much each of its words tells.

    Attributes
    ----------
    bounds : (sentences + 1,) into the document's words. No sentence is empty.
    weights : (words,) about 1 for an ordinary word, and 0 in a quotation, a reference or another
        alphabet.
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
        if OTHER_ALPHABET.search(document.text):  # to the encoder, all Greek is much the same
            words = map(fold, self.spellings(slice(None)))
            self.weights[[bool(OTHER_ALPHABET.search(word)) for word in words]] = 0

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

    def span(self, word: int) -> Span:
        return int(self.document.starts[word]), int(self.document.ends[word])

    def extent(self, words: Array) -> Span:
        """The offsets from the first of `words` to the last, in whole sentences if nearly so."""
        first, last = words.min(), words.max()
        opening = self.words_of(self.sentence_of_word[first]).start
        closing = self.words_of(self.sentence_of_word[last]).stop - 1
        start, _ = self.span(opening if first - opening <= _EDGE_WORDS else first)
        _, end = self.span(closing if closing - last <= _EDGE_WORDS else last)
        return start, end + self.document.text.startswith((".", "!", "?"), end)

    @cached_property
    def content_stems(self) -> Array:
        return np.unique(self.document.stems[self._is_content])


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


class Pool(NamedTuple):
    """The documents that an essay may have drawn on, with their sentences' gists end to end."""

    documents: list[Sentences]
    gists: Array

    @classmethod
    def of(cls, documents: Sequence[Prepared]) -> "Pool":
        return cls([], np.zeros((0, DIMENSIONS), np.float32)).plus(documents)

    def plus(self, documents: Sequence[Prepared]) -> "Pool":
        added = [Sentences(document) for document in documents]
        gists = [self.gists, *(each.gists(each.weights) for each in added)]
        return Pool(self.documents + added, np.concatenate(gists))

    def users(self, stems: Array, is_counted: Array) -> Array:
        """How many of the counted documents have each of these stems as a content word."""
        used = [each.content_stems for each in compress(self.documents, is_counted)]
        return _count_between(np.sort(np.concatenate([stems[:0], *used])), stems, stems)

    def candidates(self, gists: Array, least: float, is_compared: Array | None) -> Iterator[Pair]:
        """For each of an essay's gists, the likest sentence, if their product reaches `least`.

        `is_compared` says which documents may be chosen; None allows them all.
        """
        if not len(self.gists):
            return
        bounds = bounds_of([len(each) for each in self.documents])
        for first in range(0, len(gists), _SENTENCES_AT_ONCE):
            likeness = gists[first : first + _SENTENCES_AT_ONCE] @ self.gists.T
            if is_compared is not None:
                likeness *= np.repeat(is_compared, np.diff(bounds))
            for own in np.flatnonzero(likeness.max(axis=1) >= least).tolist():
                other = likeness[own].argmax()
                document = int(np.searchsorted(bounds, other, side="right")) - 1
                yield Pair(first + own, document, int(other - bounds[document]))
