"""The passages that one submission shares with templates, readings and other essays.

The whole text is matched, quotations too. How each passage is presented is asked afterwards.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from l1seg.arrays import Array, ngram_hashes
from l1seg.patchwriting.alignment import chains
from l1seg.patchwriting.assignments import assignment_end
from l1seg.patchwriting.index import ARCHIVE_HOLDERS, HOLDERS, SEED_WORDS
from l1seg.patchwriting.library import Library
from l1seg.patchwriting.passages import (
    SOURCES,
    STUDENTS,
    Chain,
    Passage,
    Thresholds,
    aligned,
    is_enough,
    without_overlaps,
)
from l1seg.patchwriting.prepared import Prepared

_POSITION_BITS = 32
_COMMON_SEED = 8  # holders; a seed counts less towards a chain as they grow, but only so far
_SHARERS_QUANTILE, _EDIT_ALLOWANCE = 0.25, 1.25
_STOCK_SHARE, _STOCK_RANGE = 0.3, (2, 8)  # of the class, and in essays, beside a passage's sharers
_TOPIC_WORD, _TOPIC_SLOPE = 0.3, 0.2  # the weight of a word that everyone in the class uses
_PARAGRAPH_WORDS, _PARAGRAPH_DENSITY = 45, 0.9
_ITSELF = np.array([1, 0])  # among the submissions and the past essays
_REPEATED_WORDS = 5
_FEWEST_SET_ASIDE = 3  # sharers, for stock wording to be listed
_MOST_PARTNERS = 10  # for one passage


class Matches:
    """What a submission's hits in the index come to.

    Attributes
    ----------
    given, sources, drafts : list[Passage]
        The passages shared with a template, with a reading, and with another of the author's files
        for the same assignment.
    shared, set_aside : list[Passage]
        Those shared with any other essay: the telling ones, and the assignment's or stock wording.
    weights : Array
        What each word is worth to an alignment with a reading, shape (words,).
    is_given : Array
        Whether each word is a template's or was set aside, shape (words,).
    """

    def __init__(
        self, library: Library, number: int, essay: Prepared, hits: Array, classmates: bool
    ) -> None:
        self._library, self._essay = library, essay
        numbers, words = library.numbers, len(essay.stems)
        self._read_hits(hits)
        documents = self._others >> _POSITION_BITS
        is_template = documents < numbers["source"].start
        is_student = documents >= numbers["submission"].start
        is_own = library.persons[documents] == library.persons[number]
        is_draft = is_own & (library.assignments[documents] == library.assignments[number])
        is_compared = classmates | (documents >= numbers["archive"].start)
        self._is_classmate = is_student & ~is_own & is_compared

        self.weights = essay.weights / 100
        self.given = without_overlaps(self._passages(is_template, self.weights, SOURCES), words)
        self.is_given = np.zeros(words, bool)
        for offset in range(SEED_WORDS):
            self.is_given[self._own[is_template] + offset] = True
        self.weights[self.is_given] = 0
        is_source = ~is_template & ~is_student
        self.sources = without_overlaps(self._passages(is_source, self.weights, SOURCES), words)
        self.drafts = self._passages(is_draft, self.weights, STUDENTS)

        self._unsourced = self.weights.copy()
        for passage in self.sources:  # two students who copy one reading did not copy each other
            self._unsourced[passage.words] = 0
        self.shared, self.set_aside = self._shared(self._is_classmate | (is_own & ~is_draft))
        for passage in self.set_aside:
            self.is_given[passage.words] = True

    def is_telling(self, passages: Sequence[Passage]) -> bool:
        """Whether these passages of one other essay are more than the topic brings with it.

        Two students who restate the question share many words, but all of them the class's. So a
        match must hold with the topic's words discounted.
        """
        if any(map(self._is_paragraph, passages)):
            return True
        off_topic = []
        for passage in passages:
            sharers = self._sharers(passage)
            rarity = self._rarity(sharers)
            limits = np.minimum(self._unrepeated, self._topic_limits(sharers) * rarity) * rarity
            off_topic += passage.rescored(limits, STUDENTS)
        return is_enough(off_topic, STUDENTS)

    def neighbours(self, most: int) -> list[int]:
        """The other students' essays that share most rare seeds with this one."""
        own = self._own[self._is_classmate]
        documents = self._others[self._is_classmate] >> _POSITION_BITS
        distinct, places = np.unique(documents, return_inverse=True)
        scores = np.bincount(places, self._unsourced[own + 1] / self._holders[own].sum(axis=1))
        return list(distinct[np.argsort(-scores, kind="stable")[:most]].tolist())

    def _read_hits(self, hits: Array) -> None:
        # For the seed at each word, how many other submissions and past essays hold it.
        self._holders = np.zeros((len(self._essay.stems), 2), np.int64)
        _, own, documents, positions = hits.T.astype(np.int64)
        for column, code in enumerate((HOLDERS, ARCHIVE_HOLDERS)):
            is_count = documents == code
            self._holders[own[is_count], column] = positions[is_count]
        others = documents << _POSITION_BITS | positions
        order = np.argsort(others, kind="stable")[np.count_nonzero(documents < 0) :]
        self._own, self._others = own[order], others[order]

    def _candidates(self, chosen: Array, weights: Array, least: float) -> dict[int, list[Chain]]:
        """The chains that the chosen hits form with each document, the strongest first."""
        by_document: dict[int, list[Chain]] = defaultdict(list)
        if chosen.any():
            found, covered = chains(self._own[chosen], self._others[chosen], weights, least)
            for start, end, first, last in found[np.argsort(-covered, kind="stable")].tolist():
                document, position = divmod(first, 1 << _POSITION_BITS)
                by_document[document].append(Chain(start, end, position, position + last - first))
        return by_document

    def _aligned(
        self, document: int, found: list[Chain], weights: Array, thresholds: Thresholds
    ) -> list[Passage]:
        other = self._library.document(document).stems
        passages = aligned(self._essay.stems, weights, document, other, found, thresholds)
        return passages if is_enough(passages, thresholds) else []

    def _passages(self, chosen: Array, weights: Array, thresholds: Thresholds) -> list[Passage]:
        return [
            passage
            for document, found in self._candidates(chosen, weights, thresholds.chain).items()
            for passage in self._aligned(document, found, weights, thresholds)
        ]

    def _shared(self, chosen: Array) -> tuple[list[Passage], list[Passage]]:
        """The passages shared with other essays: the telling ones, and those to set aside."""
        if not chosen.any():
            return [], []
        telling, set_aside, weights = list[Passage](), list[Passage](), self._unsourced
        is_aside = np.zeros(len(weights), bool)
        for_chains = weights * np.sqrt(2 / self._fewest.clip(2, _COMMON_SEED))
        for document, found in self._candidates(chosen, for_chains, STUDENTS.chain).items():
            if not (found := [each for each in found if not is_aside[each.start : each.end].all()]):
                continue
            stock, rest = self._less_the_assignment(
                self._aligned(document, found, weights, STUDENTS)
            )
            if rest and self.is_telling(rest):
                telling += [each for passage in rest for each in self._less_stock_phrases(passage)]
            else:
                stock += [each for each in rest if self._sharers(each).sum() >= _FEWEST_SET_ASIDE]
            set_aside += stock
            for passage in stock:
                is_aside[passage.words] = True
        return without_overlaps(telling, len(weights), _MOST_PARTNERS), set_aside

    def _less_the_assignment(self, passages: list[Passage]) -> tuple[list[Passage], list[Passage]]:
        """What reads as the assignment's, and the rest. A template leaves nothing to guess."""
        if self._library.has_template:
            return [], passages
        assignment, rest = [], []
        for passage in passages:
            end = assignment_end(self._essay, passage.words, self._unrepeated > 0)
            is_after = np.arange(len(self._unsourced)) >= end
            if is_after[passage.words.start]:
                rest.append(passage)
            else:
                assignment += passage.rescored(self._unsourced * ~is_after, STUDENTS)
                rest += passage.rescored(self._unsourced * is_after, STUDENTS)
        return assignment, rest

    def _is_paragraph(self, passage: Passage) -> bool:
        """Whether it is too long and too exact to be chance, whatever its words."""
        here = passage.pairs[:, 0]
        if len(here) < max(_PARAGRAPH_WORDS, _PARAGRAPH_DENSITY * (here[-1] + 1 - here[0])):
            return False
        return bool(np.count_nonzero(self._unrepeated[here]) >= _PARAGRAPH_WORDS)

    def _less_stock_phrases(self, passage: Passage) -> list[Passage]:
        if self._is_paragraph(passage):
            return [passage]
        return passage.rescored(self._unsourced * self._rarity(self._sharers(passage)), STUDENTS)

    @cached_property
    def _unrepeated(self) -> Array:
        """The weights, with none for a phrase that the essay has used before."""
        phrases, weights = ngram_hashes(self._essay.stems, _REPEATED_WORDS), self._unsourced.copy()
        is_repeat = np.ones(len(phrases), bool)
        is_repeat[np.unique(phrases, return_index=True)[1]] = False
        weights[np.flatnonzero(is_repeat)[:, None] + np.arange(_REPEATED_WORDS)] = 0
        return weights

    @cached_property
    def _fewest(self) -> Array:
        """For each word, the fewest essays that hold any seed over it, this one included."""
        holders = 1 + self._holders.sum(axis=1)
        holders[1 - SEED_WORDS :] = holders[-SEED_WORDS]  # no seed starts at the last words
        fewest = holders.copy()
        for offset in range(1, SEED_WORDS):
            np.minimum(fewest[offset:], holders[:-offset], out=fewest[offset:])
        return fewest

    def _sharers(self, passage: Passage) -> Array:
        """How many submissions, this one included, and how many past essays have a passage.

        The index names a few of them. Where they are many, their number shows in the holders of the
        passage's rarest seeds, allowing for those who changed a word.
        """
        pairs, last = passage.pairs, SEED_WORDS - 1
        seeds = pairs[:-last, 0][(pairs[last:] - pairs[:-last] == last).all(axis=1)]
        if not len(seeds):
            return np.array([2, 0])
        holders = np.sort(self._holders[seeds], axis=0)[int(_SHARERS_QUANTILE * len(seeds))]
        counted = ((holders + _ITSELF) * _EDIT_ALLOWANCE).astype(int)

        is_inside = (self._own >= seeds[0]) & (self._own <= seeds[-1])
        documents, held = np.unique(self._others[is_inside] >> _POSITION_BITS, return_counts=True)
        bounds = [self._library.numbers[role].start for role in ("submission", "archive")]
        named = np.bincount(np.digitize(documents[2 * held >= len(seeds)], bounds), minlength=3)[1:]
        return np.minimum(np.maximum(counted, named + _ITSELF), self._library.sizes)

    def _rarity(self, sharers: Array) -> Array:
        """How much each word counts, given how many use its wording without sharing the passage."""
        count, holders = max(2, sharers.sum()), self._fewest
        stock = np.clip(
            np.ceil(_STOCK_SHARE * (self._library.sizes.sum() - count + 2)) - 2, *_STOCK_RANGE
        )
        is_stock = holders - count >= max(stock, count)
        return np.where(is_stock, 0, np.sqrt(count / np.maximum(holders, count)))

    def _topic_limits(self, sharers: Array) -> Array:
        """The most that each word may weigh, given how many use it without sharing the passage."""
        bystanders = (self._users - sharers) / (self._library.sizes - sharers + 2)
        share = np.maximum(bystanders.max(axis=1), 1e-6)
        return np.minimum(_TOPIC_WORD - _TOPIC_SLOPE * np.log(share), 1.4)

    @cached_property
    def _users(self) -> Array:
        return self._library.users(self._essay.stems)
