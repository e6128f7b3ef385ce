"""Passages that a submission shares with sources and with other students."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.alignment import align
from l1seg.patchwriting.index import SEED, Index, chains, hits


class Thresholds(NamedTuple):
    """In alignment score, where an ordinary word is worth about 0.8."""

    chain: float  # seeds that make a place worth aligning
    piece: float  # an alignment that may join a passage
    passage: float  # a passage that counts beside others from the same document
    document: float  # what those passages must add up to, each less `piece`


SOURCES = Thresholds(chain=2.5, piece=4.0, passage=6.0, document=6.0)
# Students answer one question with one vocabulary, so chance overlap is longer.
CLASSMATES = Thresholds(chain=5.0, piece=4.0, passage=9.0, document=9.0)

_MARGIN = 20  # words aligned beyond a chain's seeds
_JOIN_OWN, _JOIN_OTHER = 8, 60  # pieces this close in both texts are one passage
_COMMON_SHARE, _COMMON_RANGE = 0.3, (4, 10)
_TOPIC_WORD, _TOPIC_SLOPE = 0.3, 0.2  # the weight of a word that everyone in the class uses
_MOST_CLASSMATES = 10  # for one passage


class Match(NamedTuple):
    document: int
    score: float
    pairs: Array  # (words, 2): offsets in the submission and in `document`


class Matches(NamedTuple):
    sources: list[Match]
    classmates: list[Match]
    is_stock: Array | None  # for each word, if asked for


@dataclass(frozen=True)
class Collection:
    """The words of every document in a scan, sources first. Each worker indexes it once."""

    stems: Array
    weights: Array
    bounds: Array
    authors: Array  # (documents,) numbered from 0, or SOURCE or TEMPLATE
    compared: Array  # (documents,) whether a classmate match may point to it

    @cached_property
    def _word_authors(self) -> Array:
        return np.repeat(self.authors.astype(np.int32), np.diff(self.bounds))

    @cached_property
    def _index(self) -> Index:
        return Index.of(self.stems, self.weights > 0, self.bounds, self._word_authors)

    @cached_property
    def _common(self) -> int:
        """How many students must share some wording for it to be the class's and no one's own."""
        students = len(set(self.authors[self.authors >= 0]))
        return (
            3 if students == 3 else int(np.clip(np.ceil(_COMMON_SHARE * students), *_COMMON_RANGE))
        )

    @cached_property
    def _class_usage(self) -> tuple[Array, Array]:
        """Sorted stems, and the most that each may weigh given how many students use it."""
        by_student = self._word_authors >= 0
        pairs = self.stems[by_student].astype(np.int64) << 28 | self._word_authors[by_student]
        pairs.sort()
        stems, users = np.unique(pairs[np.diff(pairs, prepend=-1) > 0] >> 28, return_counts=True)
        bystanders = np.maximum(users - 2, 1e-3) / len(set(self.authors[self.authors >= 0]))
        return stems, _TOPIC_WORD - _TOPIC_SLOPE * np.log(bystanders)

    def match(self, document: int, with_stock: bool) -> Matches:
        start, end = self.bounds[document : document + 2]
        if end - start < SEED:
            return Matches([], [], None)
        weights = np.where(self.weights[start:end] > 0, self.weights[start:end] / 100, -1)
        users = self._index.users[start:end].astype(float)
        seeded = np.where(users > 0, users, np.inf)
        around = np.lib.stride_tricks.sliding_window_view
        padding = np.full(SEED - 1, np.inf)
        fewest = around(np.append(padding, seeded), SEED).min(axis=1)  # of the seeds over a word
        given = np.convolve(self._index.templated[start:end], np.ones(SEED))[: end - start] > 0
        weights[given & (weights > 0)] = 0

        sources = _without_overlaps(self._passages(start, weights, SOURCES, True), end - start, 1)
        classmates = []
        if self.compared.any():
            for match in sources:  # two students who copy one reading did not copy each other
                weights[match.pairs[0, 0] : match.pairs[-1, 0] + 1] = -1
            rarity = np.where(fewest >= self._common, 0, np.sqrt(2 / np.maximum(fewest, 2)))
            weights = np.where(weights > 0, weights * rarity, weights)
            found = self._classmate_passages(start, weights, rarity)
            classmates = _without_overlaps(found, end - start, _MOST_CLASSMATES)
        is_stock = given | (np.isfinite(fewest) & (fewest >= self._common))
        return Matches(sources, classmates, is_stock if with_stock else None)

    def _classmate_passages(self, start: int, weights: Array, rarity: Array) -> list[Match]:
        """Two students who restate the question share many words, but all of them the class's.

        So a match must hold with the topic's words discounted; its extent is found with them.
        """
        found = self._passages(start, weights, CLASSMATES, False)
        if not found:
            return []
        stems, most = self._class_usage
        limits = most[np.searchsorted(stems, self.stems[start : start + len(weights)])]
        off_topic = self._passages(
            start, np.minimum(weights, rarity**2 * limits.clip(max=1.4)), CLASSMATES, False
        )
        confirmed = {match.document for match in off_topic}
        return [match for match in found if match.document in confirmed]

    def _passages(
        self, start: int, weights: Array, thresholds: Thresholds, with_sources: bool
    ) -> list[Match]:
        own, others = hits(
            self._index, self._word_authors, start, weights, with_sources, self._common
        )
        if not len(own):
            return []
        documents = np.searchsorted(self.bounds, others, side="right") - 1
        if not with_sources:
            own, others, documents = (a[self.compared[documents]] for a in (own, others, documents))
        pieces = defaultdict(list)
        for chain in chains(own, others, documents, weights, thresholds.chain).tolist():
            for piece in self._pieces(start, weights, chain, thresholds.piece):
                pieces[piece.document].append(piece)
        found = []
        for document_pieces in pieces.values():
            joined = _joined(_without_repeats(document_pieces))
            passages = [each for each in joined if each.score >= thresholds.passage]
            if sum(each.score - thresholds.piece for each in passages) >= thresholds.document:
                found += passages
        return found

    def _pieces(
        self, start: int, weights: Array, chain: list[int], least: float
    ) -> Iterator[Match]:
        """The best alignment around a chain, then the best on either side, for reordered words."""
        document = int(np.searchsorted(self.bounds, chain[2], side="right")) - 1
        origin, end = self.bounds[document : document + 2]
        there = slice(max(origin, chain[2] - _MARGIN), min(end, chain[3] + _MARGIN))
        other = self.stems[there] * (self.weights[there] > 0)
        windows = [(max(0, chain[0] - _MARGIN), min(len(weights), chain[1] + _MARGIN))]
        while windows:
            low, high = windows.pop()
            score, pairs = align(self.stems[start + low : start + high], weights[low:high], other)
            if score >= least:
                pairs = pairs + np.array([low, there.start - origin])
                windows += [(low, pairs[0, 0]), (pairs[-1, 0] + 1, high)]
                yield Match(document, score, pairs)


def _without_repeats(pieces: list[Match]) -> list[Match]:
    """Windows overlap; each word stays with its best alignment."""
    taken: set[int] = set()
    kept = []
    for piece in sorted(pieces, key=lambda piece: -piece.score):
        free = np.array([word not in taken for word in piece.pairs[:, 0].tolist()])
        if free.sum() >= SEED:
            kept.append(Match(piece.document, piece.score * free.mean(), piece.pairs[free]))
            taken.update(range(piece.pairs[0, 0], piece.pairs[-1, 0] + 1))
    return sorted(kept, key=lambda piece: piece.pairs[0, 0])


def _joined(pieces: list[Match]) -> Iterator[Match]:
    groups: list[list[Match]] = []
    for piece in pieces:
        if groups:
            before = groups[-1][-1].pairs
            own_gap = piece.pairs[0, 0] - before[-1, 0]
            other_gap = max(piece.pairs[0, 1] - before[-1, 1], before[0, 1] - piece.pairs[-1, 1])
        if not groups or own_gap > _JOIN_OWN or other_gap > _JOIN_OTHER:
            groups.append([])
        groups[-1].append(piece)
    for group in groups:
        pairs = np.vstack([piece.pairs for piece in group])
        yield Match(group[0].document, sum(p.score for p in group), pairs[pairs[:, 0].argsort()])


def _without_overlaps(matches: list[Match], words: int, most: int) -> list[Match]:
    """The best matches, while most of a passage has fewer than `most` already."""
    claims, kept = np.zeros(words, int), []
    for match in sorted(matches, key=lambda match: (-match.score, match.document)):
        span = claims[match.pairs[0, 0] : match.pairs[-1, 0] + 1]
        if np.mean(span >= most) < 0.5:
            span += 1
            kept.append(match)
    return kept
