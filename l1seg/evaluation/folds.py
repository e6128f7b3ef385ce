"""Which texts train, and which test, under each protocol."""

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evidence.crossfit import Fold, crossed_folds, partition, stratified_group_folds, unseen

__all__ = ["Fold", "paper_splits", "poster_folds", "strict_folds"]

# Ways to fold, as (groups of prompts, groups of writers), tried in this order.
_DESIGNS = ((8, 1), (4, 2), (3, 3), (2, 4))
_ENOUGH_TRAINING = 0.4  # of the corpus
_WRITER_FOLDS = _PAPER_FOLDS = 10


def strict_folds(classes: Array, authors: Array, prompts: Array, given: Array) -> list[Fold]:
    """Each text is tested once, by a model that saw neither its writer nor its prompt.

    The arguments have shape (texts,). `given` are the corpus's own folds, "" where it has none. A
    corpus with one prompt is folded by writer alone.
    """

    def training_share(folds: list[Fold]) -> float:
        if any(len(set(classes[fold.train])) < 2 for fold in folds):
            return 0
        return float(np.mean([len(fold.train) for fold in folds]) / len(classes))

    if len(set(prompts)) > 1:
        groupings, designed = [authors, prompts], crossed_folds(classes, authors, prompts, _DESIGNS)
    else:
        by_writer = partition(stratified_group_folds(classes, authors, _WRITER_FOLDS))
        groupings, designed = [authors], iter([by_writer])
    candidates = [unseen(given, *groupings)] if all(given) else []
    while not candidates or training_share(candidates[-1]) < _ENOUGH_TRAINING:
        if (folds := next(designed, None)) is None:
            break
        candidates.append(folds)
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
        return partition(_random_folds(classes))
    rows = np.flatnonzero(given != "")
    return [Fold(rows[train], rows[test]) for train, test in partition(given[rows])]


def _random_folds(classes: Array) -> Array:
    each_alone = np.random.default_rng(0).permutation(len(classes))
    return stratified_group_folds(classes, each_alone, _PAPER_FOLDS)
