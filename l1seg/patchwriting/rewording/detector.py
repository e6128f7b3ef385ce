"""The scan's detector of rewording."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, row_sums
from l1seg.evidence.encoder import Encoder, ShippedEncoder, is_available
from l1seg.patchwriting.detectors import Comparison, Detector, DetectorOptions, Unavailable
from l1seg.patchwriting.parts import person_of
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Finding, Span
from l1seg.patchwriting.rewording.candidates import Pool, Sentences
from l1seg.patchwriting.rewording.passages import PassageSearch, RewordedPassage


class RewordingThresholds(NamedTuple):
    """What it takes to be encoded, and to be reported."""

    candidate: float  # the likeness of two sentences' static vectors
    passage: float  # the alignment score, to which an ordinary word adds at most 0.5


SOURCES = RewordingThresholds(candidate=0.48, passage=5.8)
# Students answer one question with one set of arguments, so they agree more by chance.
STUDENTS = RewordingThresholds(candidate=0.52, passage=6.5)

_PEERS, _NEIGHBOURS = 64, 3  # the other essays that one is compared with, besides the readings
_USUAL_CLASS = 30  # the students among whom a word's users are counted


class _Located(NamedTuple):
    """A passage as offsets, which can be stored for a later scan."""

    document: int  # its place among those compared
    own: Span
    theirs: Span
    share_linked: float
    links: list[tuple[Span, Span]]


@dataclass(frozen=True, eq=False)
class Rewording(Detector):
    """Finds passages that follow a reading or another student's essay in other words.

    Parameters
    ----------
    encoder
        Gives the word vectors. The default thresholds suit the shipped one.
    sources, students
        The thresholds for readings, and for other students' essays.
    classmates
        Whether to compare an essay with the rest of its class, and not only with past essays.
    """

    name = "rewording"
    effort = 10.0
    encoder: Encoder = field(default_factory=ShippedEncoder)
    sources: RewordingThresholds = SOURCES
    students: RewordingThresholds = STUDENTS
    classmates: bool = True

    def find(self, comparison: Comparison) -> Iterator[Finding]:
        essay, is_given = comparison.essay, comparison.is_given()
        is_explained = comparison.is_explained()

        readings = tuple(comparison.sources())
        search = partial(self._in_readings, essay, readings, is_given, is_explained)
        for finding in _findings(comparison, readings, search, is_given, is_explained):
            is_explained[essay.words_in(finding.start, finding.end)] = True
            yield finding

        peers = tuple(comparison.peers(essay, _PEERS)) if self.classmates else ()
        known = {peer.key for peer in peers}
        neighbours = [each for each in comparison.neighbours(_NEIGHBOURS) if each.key not in known]
        search = partial(self._in_class, essay, peers, neighbours, is_explained)
        yield from _findings(comparison, [*peers, *neighbours], search, is_explained)

    def _in_readings(
        self, essay: Prepared, readings: tuple[Prepared, ...], is_given: Array, is_explained: Array
    ) -> list[_Located]:
        own, pool = Sentences(essay), _pool_of_readings(readings)
        weights = own.weights * ~is_given
        return self._search(own, weights, is_explained, pool, self.sources)

    def _in_class(
        self,
        essay: Prepared,
        peers: tuple[Prepared, ...],
        neighbours: list[Prepared],
        is_explained: Array,
    ) -> list[_Located]:
        own, pool = Sentences(essay), _pool_of_class(peers).plus(neighbours)
        person = person_of(essay)
        is_other = np.array([person_of(each) != person for each in (*peers, *neighbours)])
        # The more students use a word, the less it tells about any two of them.
        users = pool.users(essay.stems, is_other) * min(1, _USUAL_CLASS / len(is_other))
        # Two students who draw on one reading did not draw on each other.
        weights = own.weights / np.sqrt(users.clip(min=1)) * ~is_explained
        return self._search(own, weights, is_explained, pool, self.students, is_other)

    def _search(
        self,
        essay: Sentences,
        weights: Array,
        is_explained: Array,
        pool: Pool,
        least: RewordingThresholds,
        is_compared: Array | None = None,
    ) -> list[_Located]:
        """A sentence that a match explains may add to a passage's score, but is no part of it."""
        is_new = 2 * row_sums(is_explained, essay.bounds) < np.diff(essay.bounds)
        is_new = is_new[essay.sentence_of_word]
        candidates = pool.candidates(essay.gists(weights * is_new), least.candidate, is_compared)
        search = PassageSearch(essay, weights, pool, partial(_unit_vectors, self))
        passages = search.passages(list(candidates), least.passage)
        return [_located(essay, passage, is_new) for passage in passages]


def make(options: DetectorOptions) -> Rewording | None:
    """The detector for a scan's options, if they let it use the encoder."""
    if not options.encoder:
        return None
    if not is_available():
        raise Unavailable(
            "Rewording was not looked for, and style hints are fewer, because onnxruntime is not "
            "installed. Install it, or pass --no-encoder to do without."
        )
    return Rewording(classmates=options.classmates)


_pool_of_readings = lru_cache(maxsize=1)(Pool.of)
_pool_of_class = lru_cache(maxsize=48)(Pool.of)  # about 3 MB each


@lru_cache(maxsize=4096)  # about 140 MB
def _unit_vectors(detector: Rewording, words: tuple[str, ...]) -> Array:
    vectors = detector.encoder.encode(words)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _findings(
    comparison: Comparison,
    others: Sequence[Prepared],
    search: Callable[[], list[_Located]],
    *masks: Array,
) -> Iterator[Finding]:
    """What `search` finds, or found in an earlier scan of the same documents and `masks`."""
    if not others:
        return
    checksum = zlib.crc32(np.packbits(masks).tobytes())
    checksum_then, passages = comparison.remember(others, lambda: (checksum, search()))
    if checksum_then != checksum:
        passages = search()
    for document, (start, end), (their_start, their_end), share, links in passages:
        finding = comparison.match(others[document], (start, end), (their_start, their_end), share)
        links = [(tuple(here), tuple(there)) for here, there in links]
        yield replace(finding, reworded=True, verbatim=False, links=links)


def _located(essay: Sentences, passage: RewordedPassage, is_new: Array) -> _Located:
    links = sorted((own, other) for own, other in passage.links.items() if is_new[own])
    own_words, other_words = np.array(links).T
    return _Located(
        passage.document,
        essay.extent(own_words),
        passage.other.extent(other_words),
        round(len(links) / (1 + int(np.ptp(own_words))), 3),
        [(essay.span(own), passage.other.span(other)) for own, other in links],
    )
