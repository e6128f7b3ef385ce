"""The default segmenter: how many L1s a text has, which, and where.

Cohesion cuts the text into writers' spans, and each span has evidence for each L1. The states are
rival accounts of the whole text: one L1 throughout, two taking turns, or any, changing seldom or
often. Only a change of label is a boundary.
"""

from functools import lru_cache
from itertools import combinations, pairwise, product, starmap
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of, row_sums
from l1seg.segmenters.posteriors import Lattice, Machine

_CHANGE_RATES = (0.002, 0.3, 0.97)  # how often a new writer brings a new L1
_PAIR_SHARE = 0.8  # of mixed texts have just two L1s
_PAIR_CANDIDATES = 4
_NEAR = 2  # sentences; a boundary's probability may be spread this far
_WEAKEST_BOUNDARY = 0.3
_GRADUAL = 40  # sentences
# The shares of held-out texts that must stay whole: a little above the 95% and 70% aimed at,
# because they are estimates.
_SINGLES_WHOLE, _ONE_L1_WHOLE = 0.975, 0.74
_LEAST_CAUTION, _MOST_FOR_ONE_WRITER = -1.5, 8.0


class Caution(NamedTuple):
    """Prior log odds against finding a change."""

    one_l1: float = 0.0  # for a text having one L1
    one_writer: float = 0.0  # further, for its being a single span


class Segmentation(NamedTuple):
    boundaries: Array  # (segments - 1,)
    labels: Array  # (segments,)
    label_probabilities: Array  # (sentences, labels)
    change_probabilities: Array  # (sentences,) that the label changes just before

    def confidences(self) -> Array:
        """The share of each segment that is expected to have its label."""
        bounds = np.array([0, *self.boundaries, len(self.label_probabilities)])
        totals = row_sums(self.label_probabilities, bounds)
        return totals[np.arange(len(totals)), self.labels] / np.diff(bounds)

    def boundary_probabilities(self) -> Array:
        """That the label changes at or near each boundary."""
        near = [
            self.change_probabilities[max(0, b - _NEAR) : b + _NEAR + 1] for b in self.boundaries
        ]
        return np.minimum([probabilities.sum() for probabilities in near], 1)


class Accounts(NamedTuple):
    """The states for one text: an account, a label, and how many changes came before."""

    machine: Machine
    changes: Array  # (states,)
    is_mixed: Array  # (states,)
    changing_moves: Array

    @staticmethod
    def of(table: Array, segments: int | None, caution: float) -> "Accounts":
        sets, shares = zip(*_label_sets(table), strict=True)
        accounts = _accounts(tuple(map(len, sets)), shares, segments, caution)
        columns = np.concatenate(sets)[accounts.machine.columns]
        return accounts._replace(machine=accounts.machine._replace(columns=columns))


@lru_cache(16)
def _accounts(
    sizes: tuple[int, ...], shares: tuple[float, ...], segments: int | None, caution: float
) -> Accounts:
    """Columns count through the sets of labels, the first of which has them all."""
    states: list[tuple[int, int, float, float]] = []
    moves: list[tuple[int, int, float]] = []

    def add(labels: range, rate: float, weight: float, counts: int, open_ended: bool) -> None:
        first, size = len(states), len(labels)
        for count, place in product(range(counts), range(size)):
            state, is_last = len(states), count == counts - 1
            initial = weight - np.log(size) if count == 0 else -np.inf
            states.append((labels[place], count, initial, 0 if is_last else -np.inf))
            moves.append((state, state, np.log1p(-rate)))
            if open_ended or not is_last:
                row = first + min(count + 1, counts - 1) * size
                others = [other for other in range(size) if other != place] or [place]
                moves.extend((state, row + o, np.log(rate / len(others))) for o in others)

    if segments in (None, 1):
        add(range(sizes[0]), 0, caution, counts=1, open_ended=False)
    unmixed = len(states)
    sets = zip(starmap(range, pairwise(bounds_of(sizes))), shares, strict=True)
    for (labels, share), rate in product(sets, _CHANGE_RATES):
        if segments != 1 and (len(labels) > 1 or segments):
            weight = np.log(share / len(_CHANGE_RATES))
            add(labels, rate, weight, counts=segments or 2, open_ended=not segments)
    columns, changes, initial, final = map(np.array, zip(*states, strict=True))
    sources, targets, weights = map(np.array, zip(*moves, strict=True))
    machine = Machine(columns, initial, final, sources, targets, weights)
    is_mixed = np.arange(len(columns)) >= unmixed
    return Accounts(machine, changes, is_mixed, np.flatnonzero(sources != targets))


def _label_sets(table: Array) -> list[tuple[range | tuple[int, ...], float]]:
    count = table.shape[2]
    if count <= 2:
        return [(range(count), 1.0)]
    windows = table[min(5, len(table) - 1) :, min(5, len(table) - 1)]
    shares = np.exp(windows - np.logaddexp.reduce(windows, axis=1, keepdims=True))
    likeliest = np.sort(np.argsort(-np.square(shares).sum(axis=0))[:_PAIR_CANDIDATES]).tolist()
    each = _PAIR_SHARE / (count * (count - 1) / 2)
    return [(range(count), 1 - _PAIR_SHARE), *((pair, each) for pair in combinations(likeliest, 2))]


def accounts_of(table: Array) -> tuple[float, float, float]:
    """Log weights, before any caution, of: a change of L1, one L1, and one L1 in one span."""
    accounts = Accounts.of(table, None, caution=0)
    endings = Lattice(table, accounts.machine).endings
    whole = table[-1, len(table) - 1] if len(table) <= table.shape[1] else [-np.inf]
    parts = (endings[accounts.is_mixed], endings[~accounts.is_mixed], whole - np.log(len(whole)))
    mixed, one_l1, one_span = map(np.logaddexp.reduce, parts)
    return mixed, one_l1, one_span


def fit_caution(weights: Array, is_single: Array) -> Caution:
    """The least caution that leaves enough texts whole, given `accounts_of` each.

    Every text has one L1; `is_single` marks those that also have one writer.
    """
    mixed, one_l1, one_span = weights.T

    def needed(one_writer: float, texts: Array, share: float) -> float:
        odds = mixed - np.logaddexp(one_l1, one_span + np.log(np.expm1(one_writer)))
        return float(np.quantile(odds[texts].clip(_LEAST_CAUTION), share)) if texts.any() else 0.0

    for one_writer in np.arange(0.1, _MOST_FOR_ONE_WRITER, 0.1).tolist():
        joined = needed(one_writer, ~is_single, _ONE_L1_WHOLE)
        single = needed(one_writer, is_single, _SINGLES_WHOLE)
        if single <= joined:
            break
    return Caution(max(single, joined), one_writer)


def _odds(lattice: Lattice, accounts: Accounts) -> float:
    mixed, single = (lattice.endings[which] for which in (accounts.is_mixed, ~accounts.is_mixed))
    return float(np.logaddexp.reduce(mixed) - np.logaddexp.reduce(single))


def segment(table: Array, caution: Caution, segments: int | None = None) -> Segmentation:
    """Decode one text's span scores, shape (sentences, lengths, labels)."""
    if len(table) <= table.shape[1]:
        table = table.copy()
        table[-1, len(table) - 1] += caution.one_writer
    accounts = Accounts.of(table, segments, caution.one_l1)
    lattice = Lattice(table, accounts.machine)
    occupancy = lattice.occupancy()
    by_label = np.eye(table.shape[2])[accounts.machine.columns]
    changes = lattice.moves(accounts.changing_moves)
    deciding = occupancy @ by_label
    if segments:
        # Each boundary's posterior median, which minimises its expected distance from the truth.
        passed = np.cumsum(occupancy @ np.eye(segments)[accounts.changes], axis=1)[:, :-1] < 0.5
        boundaries = passed.argmax(axis=0)
    elif _odds(lattice, accounts) > 0:
        deciding = occupancy[:, accounts.is_mixed] @ by_label[accounts.is_mixed]
        boundaries = _label_changes(deciding, changes / deciding[0].sum())
    else:
        boundaries = np.zeros(0, np.int64)
    labels = row_sums(deciding, np.array([0, *boundaries, len(table)])).argmax(axis=1)
    return Segmentation(boundaries, labels, occupancy @ by_label, changes)


def _label_changes(probabilities: Array, changes: Array) -> Array:
    """Where the likeliest label changes, moved to the likeliest place for a change nearby."""
    found = set()
    for at in (np.flatnonzero(np.diff(probabilities.argmax(axis=1))) + 1).tolist():
        start = max(1, at - _NEAR)
        near = changes[start : at + _NEAR + 1]
        if changes[max(1, at - 3 * _NEAR) : at + 3 * _NEAR + 1].sum() >= _WEAKEST_BOUNDARY:
            found.add(start + int(np.searchsorted(np.cumsum(near), near.sum() / 2)))
    # In a long text the label can change for certain, though at no one likely place.
    totals = np.cumsum(probabilities, axis=0)
    smoothed = (totals[2 * _GRADUAL :] - totals[: -2 * _GRADUAL]).argmax(axis=1)
    for at in (np.flatnonzero(np.diff(smoothed)) + _GRADUAL + 1).tolist():
        if found.isdisjoint(range(at - _GRADUAL, at + _GRADUAL)):
            found.add(at)
    bounds = [0, *sorted(found), len(changes)]
    labels = [probabilities[a:b].sum(axis=0).argmax() for a, b in pairwise(bounds)]
    return np.array(bounds[1:-1], np.int64)[np.diff(labels) != 0]
