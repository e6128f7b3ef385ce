"""Folds in which no text is scored by a model that saw its writer or its prompt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array

FOLDS = 5
_ENOUGH_TRAINING = 0.35  # of each label, on average over the folds


class Fold(NamedTuple):
    """The rows to train on and the rows to test on. Some rows may be in neither."""

    train: Array
    test: Array


def inner_folds(classes: Array, writers: Array, prompts: Array, count: int = FOLDS) -> list[Fold]:
    """Folds for cross-fitting: each row is tested once, without its writer or its prompt.

    Where that would leave too little of some label to train on, as when there is one prompt or
    prompts follow the labels, the folds keep apart writers alone.

    Parameters
    ----------
    classes, writers, prompts
        Integers of shape (rows,).
    count
        The number of folds. There are up to nine if most writers answer most prompts, since a fold
        must then be some of the writers on some of the prompts.
    """
    for folds in crossed_folds(classes, writers, prompts, ((count, 1), (4, 2), (3, 3))):
        shares = np.array([_label_shares(classes, fold.train) for fold in folds])
        if shares.min() > 0 and shares.mean(axis=0).min() >= _ENOUGH_TRAINING:
            return folds
    return partition(stratified_group_folds(classes, writers, count))


def _label_shares(classes: Array, rows: Array) -> Array:
    totals = np.bincount(classes)
    return np.bincount(classes[rows], minlength=len(totals))[totals > 0] / totals[totals > 0]


def crossed_folds(
    classes: Array, writers: Array, prompts: Array, designs: tuple[tuple[int, int], ...]
) -> Iterator[list[Fold]]:
    """The folds of each design, which is a number of groups of prompts and one of writers."""
    for prompt_groups, writer_groups in designs:
        by_prompt = stratified_group_folds(classes, prompts, prompt_groups)
        by_writer = stratified_group_folds(classes, writers, writer_groups)
        yield unseen(by_prompt * writer_groups + by_writer, writers, prompts)


def unseen(cells: Array, *groupings: Array) -> list[Fold]:
    """Test on each cell in turn, and train on the rows that share no group with it."""
    folds = []
    for _, test in partition(cells):
        is_seen = np.any([np.isin(groups, groups[test]) for groups in groupings], axis=0)
        folds.append(Fold(np.flatnonzero(~is_seen), test))
    return folds


def partition(cells: Array) -> list[Fold]:
    """Test on each cell in turn, and train on all the others."""
    return [Fold(np.flatnonzero(cells != c), np.flatnonzero(cells == c)) for c in np.unique(cells)]


def stratified_group_folds(classes: Array, groups: Array, count: int) -> Array:
    """Each row's fold. Whole groups, largest first, go to the fold with least of their classes.

    scikit-learn's StratifiedGroupKFold does the same, in seconds where this takes milliseconds.
    """
    if count == 1:
        return np.zeros(len(classes), int)
    group = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((group.max() + 1, classes.max() + 1))
    np.add.at(members, (group, classes), 1)
    loads, fold_of = np.zeros((count, members.shape[1])), np.empty(len(members), int)
    for index in np.argsort(-members.sum(axis=1), kind="stable"):
        fold_of[index] = np.argmin(loads @ members[index] + 1e-9 * loads.sum(axis=1))
        loads[fold_of[index]] += members[index]
    return fold_of[group]
