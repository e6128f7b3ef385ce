"""Which texts train, and which test, under each protocol."""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evidence.passages import stratified_group_folds

# Ways to fold, as (groups of prompts, groups of writers), tried in this order.
_DESIGNS = ((8, 1), (1, 10), (4, 2), (3, 3), (2, 4))
_ENOUGH_TRAINING = 0.4  # of the corpus
_PAPER_FOLDS = 10


class Fold(NamedTuple):
    train: Array
    test: Array


def _partition(folds: Array) -> list[Fold]:
    return [Fold(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in np.unique(folds)]


def strict_folds(classes: Array, authors: Array, prompts: Array, given: Array) -> list[Fold]:
    """Each text is tested once, by a model that saw neither its writer nor its prompt.

    `given` are the corpus's own folds, "" where it has none. A corpus with one prompt is folded
    by writer alone.
    """
    has_prompts = len(set(prompts)) > 1

    def unseen(cells: Array) -> list[Fold]:
        folds = []
        for _, test in _partition(cells):
            seen = np.isin(authors, authors[test]) | (has_prompts & np.isin(prompts, prompts[test]))
            folds.append(Fold(np.flatnonzero(~seen), test))
        return folds

    def training_share(folds: list[Fold]) -> float:
        if any(len(set(classes[fold.train])) < 2 for fold in folds):
            return 0
        return float(np.mean([len(fold.train) for fold in folds]) / len(classes))

    candidates = [unseen(given)] if all(given) else []
    for by_prompt, by_writer in _DESIGNS:
        if candidates and training_share(candidates[-1]) >= _ENOUGH_TRAINING:
            break
        cells = by_writer * stratified_group_folds(classes, prompts, by_prompt)
        candidates.append(unseen(cells + stratified_group_folds(classes, authors, by_writer)))
    best = max(candidates, key=training_share)
    if training_share(best) == 0:
        raise InputError(
            "Leaving out the test writers and prompts leaves under two L1s to train on; "
            "add writers, or use --protocol paper."
        )
    return best


def paper_splits(classes: Array, splits: Array) -> list[Fold]:
    """The segmentation paper's: train and dev together, tested on themselves and then on test."""
    is_test = np.array([split.lower() == "test" for split in splits])
    if is_test.all() or not is_test.any():
        is_test = _random_folds(classes) == 0
    development = np.flatnonzero(~is_test)
    return [Fold(development, development), Fold(development, np.flatnonzero(is_test))]


def poster_folds(classes: Array, given: Array) -> list[Fold]:
    """The poster's: the corpus's own folds, or else ten stratified ones."""
    if len(set(given) - {""}) < 2:
        return _partition(_random_folds(classes))
    rows = np.flatnonzero(given != "")
    return [Fold(rows[train], rows[test]) for train, test in _partition(given[rows])]


def _random_folds(classes: Array) -> Array:
    each_alone = np.random.default_rng(0).permutation(len(classes))
    return stratified_group_folds(classes, each_alone, _PAPER_FOLDS)
