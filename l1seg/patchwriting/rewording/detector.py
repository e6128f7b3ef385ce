"""The scan's detector of rewording."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, row_sums
from l1seg.evidence.encoder import Encoder, ShippedEncoder, is_available
from l1seg.patchwriting.detectors import Comparison, Detector, DetectorOptions, Unavailable
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Finding, Span
from l1seg.patchwriting.rewording.candidates import Pool, Sentences, sentences_of
from l1seg.patchwriting.rewording.passages import Passage, PassageSearch


class Thresholds(NamedTuple):
    """What it takes to be encoded, and to be reported."""

    candidate: float  # the likeness of two sentences' static vectors
    passage: float  # the alignment score, to which an ordinary word adds at most 0.5


SOURCES = Thresholds(candidate=0.48, passage=5.5)
# Students answer one question with one set of arguments, so they agree more by chance.
CLASSMATES = Thresholds(candidate=0.5, passage=6.5)

_PEERS, _NEIGHBOURS = 30, 3  # the other students' essays that one essay is compared with
_CLASS_DISCOUNT = 0.6
_EDGE_WORDS = 6  # a passage that ends this near the edge of a sentence takes in the rest of it
_CLOSING_MARK = re.compile(r"[.!?]?")


@dataclass(frozen=True, eq=False)
class Rewording(Detector):
    """Finds passages that follow a reading or another student's essay in other words.

    Parameters
    ----------
    encoder : gives the word vectors. The default thresholds suit the shipped one.
    sources, classmates : the thresholds for readings, and for other students' essays.
    """

    name = "rewording"
    encoder: Encoder = field(default_factory=ShippedEncoder)
    sources: Thresholds = SOURCES
    classmates: Thresholds = CLASSMATES

    def find(self, comparison: Comparison) -> Iterator[Finding]:
        essay = sentences_of(comparison.essay)
        if not len(essay):
            return
        weights = essay.weights * ~comparison.is_given()
        is_explained = np.zeros(len(weights), bool)
        for finding in comparison.found:
            is_explained[essay.document.words_in(finding.start, finding.end)] |= finding.is_match

        if sources := comparison.sources():
            pool = _pool_of_readings(tuple(sources))
            for passage in self._passages(essay, weights, is_explained, pool, self.sources):
                is_explained[min(passage.links) : max(passage.links) + 1] = True
                yield _finding(comparison, essay, passage)
        if others := _other_students(comparison):
            pool = Pool(others)
            users = pool.users(essay.document.stems).clip(min=1)
            # Two students who draw on one reading did not draw on each other.
            weights = weights * users**-_CLASS_DISCOUNT * ~is_explained
            for passage in self._passages(essay, weights, is_explained, pool, self.classmates):
                yield _finding(comparison, essay, passage)

    def _passages(
        self, essay: Sentences, weights: Array, is_explained: Array, pool: Pool, least: Thresholds
    ) -> Iterator[Passage]:
        """The passages, less the sentences at either end that a match explains already."""
        is_new = 2 * row_sums(is_explained, essay.bounds) < np.diff(essay.bounds)
        is_new = is_new[essay.sentence_of_word]
        candidates = list(pool.candidates(essay.gists(weights * is_new), least.candidate))
        search = PassageSearch(essay, weights, pool, partial(_unit_vectors, self))
        for passage in search.passages(candidates, least.passage):
            links = {own: other for own, other in passage.links.items() if is_new[own]}
            yield replace(passage, links=links)


def make(options: DetectorOptions) -> Rewording | None:
    if options.rewording and not is_available():
        raise Unavailable("Rewording was not looked for, because onnxruntime is not installed.")
    return Rewording() if options.rewording else None


_pool_of_readings = lru_cache(maxsize=1)(Pool)


@lru_cache(maxsize=2048)  # about 80 MB
def _unit_vectors(detector: Rewording, words: tuple[str, ...]) -> Array:
    vectors = detector.encoder.encode(words)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _other_students(comparison: Comparison) -> Sequence[Prepared]:
    others = [*comparison.neighbours(_NEIGHBOURS), *comparison.peers(comparison.essay, _PEERS)]
    return list({(other.role, other.id): other for other in others}.values())


def _finding(comparison: Comparison, essay: Sentences, passage: Passage) -> Finding:
    own, other, links = essay.document, passage.other.document, sorted(passage.links.items())
    own_words, other_words = np.array(links).T
    share_linked = len(links) / (1 + np.ptp(own_words))
    finding = comparison.match(
        other,
        _extent(essay, own_words),
        _extent(passage.other, other_words),
        round(float(share_linked), 3),
    )
    spans = [(_span(own, here), _span(other, there)) for here, there in links]
    return replace(finding, reworded=True, verbatim=False, links=spans)


def _span(document: Prepared, word: int) -> Span:
    return int(document.starts[word]), int(document.ends[word])


def _extent(sentences: Sentences, words: Array) -> Span:
    """The offsets of the text from the first of `words` to the last, in whole sentences if near."""
    first, last = words.min(), words.max()
    opening = sentences.words_of(sentences.sentence_of_word[first]).start
    closing = sentences.words_of(sentences.sentence_of_word[last]).stop - 1
    first = opening if first - opening <= _EDGE_WORDS else first
    last = closing if closing - last <= _EDGE_WORDS else last
    document = sentences.document
    mark = _CLOSING_MARK.match(document.text, document.ends[last])
    assert mark
    return int(document.starts[first]), mark.end()
