"""Which passages each training task gets, so that none needs more than a bounded amount of text."""

import math

import numpy as np

from l1seg.arrays import Array
from l1seg.evidence.crossfit import Fold, stratified_group_folds
from l1seg.evidence.passages import PassagePlan

_ENOUGH = 0.8  # of the held-out sentences wanted; more is not worth another fold's training
_ENOUGH_OF_A_LABEL = 400  # sentences
_MOST_AUTHORS = 6


def blocks_of(plan: PassagePlan, rows: Array, sentences: int) -> list[Array]:
    """All of `rows` in blocks of about `sentences` at most, with a writer's rows consecutive.

    Each block has whole writers, and about the same mix of labels as the others.
    """
    lengths, writers, classes = plan.lengths[rows], plan.writers[rows], plan.classes[rows]
    block = stratified_group_folds(classes, writers, math.ceil(lengths.sum() / sentences), lengths)
    order = np.lexsort((classes, writers, block))
    return np.split(rows[order], np.flatnonzero(np.diff(block[order])) + 1)


def balanced_sample(plan: PassagePlan, rows: Array, sentences: int) -> Array:
    """At most about `sentences` of `rows`, drawn at random and as evenly by label as can be."""
    rows = np.random.default_rng(0).permutation(rows)
    lengths, classes = plan.lengths[rows], plan.classes[rows]
    drawn_before = np.zeros(len(rows))  # of the same label
    for label in np.unique(classes):
        own = classes == label
        drawn_before[own] = np.cumsum(lengths[own]) - lengths[own]
    order = np.argsort(drawn_before, kind="stable")
    fits = (np.cumsum(lengths[order]) <= sentences) | (drawn_before[order] == 0)
    return np.sort(rows[order[fits]])


def calibration_folds(plan: PassagePlan, train_sentences: int, test_sentences: int) -> list[Fold]:
    """As many folds by writer and prompt as it takes to hold out about `test_sentences`.

    A small corpus needs all its folds, and a large one a sample of the first.
    """
    totals = np.bincount(plan.classes, plan.lengths)
    folds, held_out = [], np.zeros(len(totals))
    for train, test in plan.splits():
        lacking = held_out < np.minimum(totals, _ENOUGH_OF_A_LABEL)
        if held_out.sum() >= _ENOUGH * test_sentences and not lacking.any():
            break
        if len(np.unique(plan.classes[train])) < len(totals):
            continue
        room = max(test_sentences - held_out.sum(), _ENOUGH_OF_A_LABEL * len(totals))
        test = balanced_sample(plan, test, room)
        folds.append(Fold(balanced_sample(plan, train, train_sentences), test))
        held_out += np.bincount(plan.classes[test], plan.lengths[test], len(totals))
    return folds


def author_folds(plan: PassagePlan, train_sentences: int, test_sentences: int) -> list[Fold]:
    """Leave out one author at a time, in labels that have several but are folded by stretches.

    The authors with most text come first, and only a few are left out.
    """
    rows = np.flatnonzero(plan.writers != plan.authors)
    authors, which = np.unique(plan.authors[rows], return_inverse=True)
    folds = []
    for author in authors[np.argsort(-np.bincount(which, plan.lengths[rows]), kind="stable")]:
        train, test = (
            np.flatnonzero(mask) for mask in (plan.authors != author, plan.authors == author)
        )
        if len(np.unique(plan.classes[train])) > plan.classes.max():
            sample = balanced_sample(plan, test, test_sentences // _MOST_AUTHORS)
            folds.append(Fold(balanced_sample(plan, train, train_sentences), sample))
        if len(folds) == _MOST_AUTHORS:
            break
    return folds
