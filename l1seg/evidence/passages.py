"""A labelled corpus cut into essay-sized passages, and folded so that no writer meets themself."""

from dataclasses import dataclass

import numpy as np

from l1seg.arrays import Array, row_of
from l1seg.text.texts import Texts

FOLDS = 5
_PASSAGE_TOKENS = 1000
_FEWEST_WRITERS = 3
_BLOCKS = 10


def passage_bounds(texts: Texts, tokens: int = _PASSAGE_TOKENS) -> Array:
    """Sentence bounds that cut each long text into equal passages of at most about `tokens`."""
    text, lengths = row_of(texts.text_bounds), np.diff(texts.token_bounds)
    offsets = texts.sentence_bounds[:-1] - texts.token_bounds[text]
    passage = offsets * -(-lengths[text] // tokens) // lengths[text]
    return np.union1d(texts.text_bounds, np.flatnonzero(np.diff(passage)) + 1)


@dataclass(frozen=True)
class Passages:
    texts: Texts
    sources: Array  # the text each passage came from
    classes: Array
    writers: Array  # a real writer, or a block of text standing in for one
    folds: Array
    by_writer: bool  # false if blocks stand in, which makes confidences too high

    @classmethod
    def of(cls, texts: Texts, classes: Array, authors: Array) -> "Passages":
        writers_per_class = np.bincount(np.unique([classes, authors], axis=1)[0])
        # If one class is checked on blocks of its own text, comparable classes must be too, or
        # the calibration would expect too much of it and too little of them.
        too_few = _BLOCKS if writers_per_class.min() < _FEWEST_WRITERS else 0
        scarce = np.flatnonzero(writers_per_class < too_few)
        class_tokens = np.bincount(classes, np.diff(texts.token_bounds))
        size = min([_PASSAGE_TOKENS, *np.maximum(class_tokens[scarce] // _BLOCKS, 1).astype(int)])
        bounds = passage_bounds(texts, max(size, 20))
        sources = row_of(texts.text_bounds)[bounds[:-1]]
        classes, writers = classes[sources], authors[sources].astype(np.int64)
        for l1 in scarce:
            members = np.flatnonzero(classes == l1)
            writers[members] = writers.max() + 1 + np.arange(len(members)) * _BLOCKS // len(members)
        folds = stratified_group_folds(classes, writers, FOLDS)
        return cls(texts.regrouped(bounds), sources, classes, writers, folds, len(scarce) == 0)

    def splits(self) -> list[tuple[Array, Array]]:
        """(train, held out) for each fold."""
        return [
            (np.flatnonzero(self.folds != fold), np.flatnonzero(self.folds == fold))
            for fold in np.unique(self.folds)
        ]


def stratified_group_folds(classes: Array, groups: Array, count: int) -> Array:
    """Whole groups, largest first, each to the fold that has least of its classes.

    scikit-learn's StratifiedGroupKFold does the same, in seconds where this takes milliseconds.
    """
    group = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((group.max() + 1, classes.max() + 1))
    np.add.at(members, (group, classes), 1)
    loads, fold_of = np.zeros((count, members.shape[1])), np.empty(len(members), int)
    for index in np.argsort(-members.sum(axis=1), kind="stable"):
        fold_of[index] = np.argmin(loads @ members[index] + 1e-9 * loads.sum(axis=1))
        loads[fold_of[index]] += members[index]
    return fold_of[group]
