"""A labelled corpus cut into essay-sized passages, the unit of training and of folding."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from l1seg.arrays import Array, bounds_of, ranges, row_of
from l1seg.evidence.crossfit import Fold, inner_folds
from l1seg.text.texts import Texts

PASSAGE_TOKENS = 1000
PASSAGE_SENTENCES = 50
_FEWEST_WRITERS = 3
_STAND_INS = 10  # how many stretches of a label's text stand in for writers


def passage_bounds(texts: Texts, tokens: int = PASSAGE_TOKENS) -> Array:
    """Sentence bounds that cut each long text into equal passages of at most about `tokens`."""
    text, lengths = row_of(texts.text_bounds), np.diff(texts.token_bounds)
    offsets = texts.sentence_bounds[:-1] - texts.token_bounds[text]
    passage_counts = np.ceil(lengths / tokens).astype(np.int64)
    passage = offsets * passage_counts[text] // lengths[text]
    return np.union1d(texts.text_bounds, np.flatnonzero(np.diff(passage)) + 1)


@dataclass(frozen=True)
class PassagePlan:
    """Where the passages lie and what is known of them. Arrays have shape (passages,).

    A plan is made from labels and sentence counts, so whoever plans needs no text.
    """

    sources: Array  # the text that each passage is part of
    firsts: Array  # its first sentence, counted within that text
    lengths: Array  # in sentences
    classes: Array
    prompts: Array
    authors: Array
    writers: Array  # the author or, if a label has too few, a stretch of text that stands in

    @staticmethod
    def plan(
        sentence_counts: Array, classes: Array, authors: Array, prompts: Array
    ) -> "PassagePlan":
        """Plan the passages of texts that are described by arrays of shape (texts,)."""
        authors_per_class = np.bincount(np.unique([classes, authors], axis=1)[0])
        # If one class is checked on stretches of its own text, comparable classes must be too, or
        # the calibration would expect too much of it and too little of them.
        enough = _STAND_INS if authors_per_class.min() < _FEWEST_WRITERS else 0
        scarce = np.flatnonzero(authors_per_class < enough)
        scarcest = np.bincount(classes, sentence_counts)[scarce].min(initial=np.inf)
        size = np.clip(scarcest / _STAND_INS, 2, PASSAGE_SENTENCES)

        counts = np.ceil(sentence_counts / int(size)).astype(np.int64)
        sources, places = row_of(bounds_of(counts)), ranges(0 * counts, counts)
        firsts = places * sentence_counts[sources] // counts[sources]
        ends = (places + 1) * sentence_counts[sources] // counts[sources]

        classes, writers = classes[sources], authors[sources].astype(np.int64)
        for label in scarce:
            members = np.flatnonzero(classes == label)
            stretches = np.arange(len(members)) * _STAND_INS // len(members)
            writers[members] = writers.max() + 1 + stretches
        return PassagePlan(
            sources, firsts, ends - firsts, classes, prompts[sources], authors[sources], writers
        )

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def by_writer(self) -> bool:
        """False if stretches of text stand in for writers, which makes confidences too high."""
        return np.array_equal(self.writers, self.authors)

    def splits(self) -> list[Fold]:
        """Folds of passages for cross-fitting, by writer and prompt."""
        return inner_folds(self.classes, self.writers, self.prompts)

    def select(self, rows: Array) -> Self:
        """The plan of these passages alone."""
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(PassagePlan)})

    def cut(self, texts: Texts) -> "Passages":
        """Cut the passages out of `texts`, which are the plan's distinct sources in order."""
        own = np.unique(self.sources, return_inverse=True)[1]
        sentences = ranges(texts.text_bounds[own] + self.firsts, self.lengths)
        return Passages(**vars(self), texts=texts.compose(sentences, bounds_of(self.lengths)))


@dataclass(frozen=True)
class Passages(PassagePlan):
    """Planned passages with their text."""

    texts: Texts

    @staticmethod
    def of(
        texts: Texts, classes: Array, authors: Array, prompts: Array | None = None
    ) -> "Passages":
        """Cut texts that are at hand. The arrays are integers of shape (texts,)."""
        prompts = np.zeros(len(texts), int) if prompts is None else prompts
        return PassagePlan.plan(texts.sentence_counts, classes, authors, prompts).cut(texts)
