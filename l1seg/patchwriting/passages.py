"""The passages that a submission has in common with one other document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.alignment import align, best_stretch
from l1seg.patchwriting.index import SEED_WORDS


class Thresholds(NamedTuple):
    """In alignment score, where an ordinary word is worth about 0.8."""

    chain: float  # seeds that make a place worth aligning
    piece: float  # an alignment that may join a passage
    passage: float  # a passage that counts beside others from the same document
    document: float  # what those passages must add up to, each less `piece`


SOURCES = Thresholds(chain=2.5, piece=4.0, passage=6.0, document=6.0)
# Students answer one question with one vocabulary, so chance overlap is longer.
STUDENTS = Thresholds(chain=5.0, piece=4.0, passage=9.0, document=9.0)

_MARGIN = 20  # words that are aligned beyond a chain's seeds
_JOIN_OWN, _JOIN_OTHER = 8, 60  # pieces this many words apart in both texts are one passage
_MOVED_WORDS, _JOIN_MOVED = 20, 600  # a piece as long as a sentence may come from further away


class Chain(NamedTuple):
    """A place worth aligning: where a chain of seeds lies in the submission and in the other."""

    start: int
    end: int
    other_start: int
    other_end: int


class Piece(NamedTuple):
    """One local alignment."""

    score: float
    pairs: Array  # (matched words, 2): positions in the submission and in the other document


@dataclass(frozen=True, eq=False)
class Passage:
    """Pieces that lie close together in both texts, in any order in the other."""

    document: int
    pieces: Sequence[Piece]

    @cached_property
    def score(self) -> float:
        return sum(piece.score for piece in self.pieces)

    @cached_property
    def pairs(self) -> Array:
        pairs = np.concatenate([piece.pairs for piece in self.pieces])
        return pairs[pairs[:, 0].argsort()] if len(self.pieces) > 1 else pairs

    @cached_property
    def words(self) -> slice:
        """Its extent in the submission."""
        return slice(int(self.pairs[0, 0]), int(self.pairs[-1, 0]) + 1)

    def rescored(self, weights: Array, thresholds: Thresholds) -> list["Passage"]:
        """What is left of it when the submission's words weigh less."""
        stretches = ((best_stretch(each.pairs, weights), each.pairs) for each in self.pieces)
        pieces = [Piece(score, pairs[start:end]) for (score, start, end), pairs in stretches]
        kept = [piece for piece in pieces if piece.score >= thresholds.piece]
        return _joined(self.document, kept, thresholds)

    def within(self, words: slice, weights: Array) -> "Passage | None":
        """What it has in one stretch of the submission, if anything."""
        pieces = []
        for piece in self.pieces:
            first, last = piece.pairs[:, 0].searchsorted((words.start, words.stop))
            if last - first == len(piece.pairs):
                pieces.append(piece)
            elif last > first:
                pairs = piece.pairs[first:last]
                pieces.append(Piece(best_stretch(pairs, weights)[0], pairs))
        return Passage(self.document, pieces) if pieces else None


def aligned(
    own: Array,
    weights: Array,
    document: int,
    other: Array,
    chains: Iterable[Chain],
    thresholds: Thresholds,
) -> list[Passage]:
    """The passages around chains of seeds. `own` and `other` are the two documents' stems."""
    pieces = [
        piece for chain in chains for piece in _pieces(own, weights, other, chain, thresholds.piece)
    ]
    return _joined(document, _without_repeats(pieces) if len(pieces) > 1 else pieces, thresholds)


def is_enough(passages: Iterable[Passage], thresholds: Thresholds) -> bool:
    """Whether two documents have more in common than chance gives."""
    return sum(each.score - thresholds.piece for each in passages) >= thresholds.document


def without_overlaps(passages: Iterable[Passage], words: int, most: int = 1) -> list[Passage]:
    """The best passages, while fewer than `most` better ones lie over half of each."""
    claims, kept = np.zeros(words, int), []
    for passage in sorted(passages, key=lambda each: (-each.score, each.document)):
        if np.mean(claims[passage.words] >= most) < 0.5:
            claims[passage.words] += 1
            kept.append(passage)
    return kept


def _pieces(
    own: Array, weights: Array, other: Array, chain: Chain, least: float
) -> Iterator[Piece]:
    """The best alignment around a chain, then the best on either side, for reordered words."""
    origin = max(0, chain.other_start - _MARGIN)
    there = other[origin : chain.other_end + _MARGIN]
    windows = [(max(0, chain.start - _MARGIN), min(len(own), chain.end + _MARGIN))]
    while windows:
        low, high = windows.pop()
        if high <= chain.start or low >= chain.end:  # it has none of the chain's seeds
            continue
        score, pairs = align(own[low:high], weights[low:high], there)
        if score >= least:
            pairs = pairs + np.array([low, origin])
            windows += [(low, pairs[0, 0]), (pairs[-1, 0] + 1, high)]
            yield Piece(score, pairs)


def _without_repeats(pieces: list[Piece]) -> list[Piece]:
    """Windows overlap, and each word stays with its best alignment."""
    taken: set[int] = set()
    kept = []
    for piece in sorted(pieces, key=lambda piece: -piece.score):
        is_free = np.array([word not in taken for word in piece.pairs[:, 0].tolist()])
        if (free := np.count_nonzero(is_free)) >= SEED_WORDS:
            kept.append(Piece(piece.score * free / len(is_free), piece.pairs[is_free]))
            taken.update(range(piece.pairs[0, 0], piece.pairs[-1, 0] + 1))
    return sorted(kept, key=lambda piece: piece.pairs[0, 0])


def _joined(document: int, pieces: list[Piece], thresholds: Thresholds) -> list[Passage]:
    groups: list[list[Piece]] = []
    for piece in pieces:
        if not (groups and _follows(piece.pairs, groups[-1][-1].pairs)):
            groups.append([])
        groups[-1].append(piece)
    passages = (Passage(document, group) for group in groups)
    return [passage for passage in passages if passage.score >= thresholds.passage]


def _follows(pairs: Array, before: Array) -> bool:
    own_gap = pairs[0, 0] - before[-1, 0]
    other_gap = max(pairs[0, 1] - before[-1, 1], before[0, 1] - pairs[-1, 1])
    is_moved = min(len(pairs), len(before)) >= _MOVED_WORDS
    return bool(own_gap <= _JOIN_OWN and other_gap <= (_JOIN_MOVED if is_moved else _JOIN_OTHER))
