"""Folds in which no text is scored by a model that saw its writer or its prompt."""

from collections.abc import Iterator
from itertools import chain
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
    by_prompt = unseen(_prompts_by_shared_writers(writers, prompts, count), writers, prompts)
    for folds in chain([by_prompt], crossed_folds(classes, writers, prompts, ((4, 2), (3, 3)))):
        shares = np.array([_label_shares(classes, fold.train) for fold in folds])
        if shares.min() > 0 and shares.mean(axis=0).min() >= _ENOUGH_TRAINING:
            return folds
    return partition(stratified_group_folds(classes, writers, count))


def _prompts_by_shared_writers(writers: Array, prompts: Array, count: int) -> Array:
    """Each row's fold, with prompts that the same people answered in one fold as far as can be.

    That leaves much more to train on than random folds would, where a course sets many prompts.
    """
    from scipy.sparse import bmat, csr_array  # slow to import, and only training needs it
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    prompt, writer = (np.unique(each, return_inverse=True)[1] for each in (prompts, writers))
    answered, sizes = csr_array((np.ones(len(prompt)), (prompt, writer))), np.bincount(prompt)
    graph = bmat([[None, answered], [answered.T, None]], format="csr")
    order = reverse_cuthill_mckee(graph, symmetric_mode=True)  # keeps neighbours close together
    order = order[order < len(sizes)]
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    return (middles * count // len(prompt))[np.argsort(order)][prompt]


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


def stratified_group_folds(
    classes: Array, groups: Array, count: int, sizes: Array | int = 1
) -> Array:
    """Each row's fold. Whole groups, largest first, go to the fold with least of their classes.

    Rows count by their `sizes`.
    scikit-learn's StratifiedGroupKFold does the same, in seconds where this takes milliseconds.
    """
    if count == 1:
        return np.zeros(len(classes), int)
    group = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((group.max() + 1, classes.max() + 1))
    np.add.at(members, (group, classes), sizes)
    loads, fold_of = np.zeros((count, members.shape[1])), np.empty(len(members), int)
    for index in np.argsort(-members.sum(axis=1), kind="stable"):
        fold_of[index] = np.argmin(loads @ members[index] + 1e-9 * loads.sum(axis=1))
        loads[fold_of[index]] += members[index]
    return fold_of[group]
