"""From one text's span scores to its segments, and the priors that keep unmixed texts whole."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from l1seg.arrays import Array, row_means
from l1seg.segmenters.base import Segmentation
from l1seg.segmenters.hypotheses import DecodingParameters, Hypotheses
from l1seg.segmenters.semicrf import SemiCrf

_NEAR = 2  # sentences; a boundary's probability may be spread this far
_GRADUAL = 40  # sentences on each side, over which a slow change is looked for
_LEAST_LOG_ODDS, _MOST_FOR_ONE_WRITER = -3.0, 12.0


def decode(
    table: Array, parameters: DecodingParameters, segments: int | None = None
) -> Segmentation:
    """Cut a text, given span scores of shape (sentences, lengths, labels) and perhaps K.

    Only a change of label is a boundary, and each segment gets its likeliest label.
    """
    if len(table) <= table.shape[1]:
        table = table.copy()
        table[-1, len(table) - 1] += parameters.one_writer_log_odds
    hypotheses = Hypotheses.of(table, segments, parameters)
    crf, is_mixed = SemiCrf(table, hypotheses.transitions), hypotheses.is_mixed
    occupancy = crf.occupancy()
    state_labels = np.eye(table.shape[2])[hypotheses.transitions.columns]
    probabilities = occupancy @ state_labels
    changes = crf.moves(hypotheses.changing_moves)
    if segments:
        # Each boundary's posterior median, which minimises its expected distance from the truth.
        at_most = np.cumsum(occupancy @ np.eye(segments)[hypotheses.changes], axis=1)
        boundaries = (at_most[:, :-1] < 0.5).argmax(axis=0)
    elif (mixed := occupancy[0, is_mixed].sum()) > 0.5:
        if_mixed = occupancy[:, is_mixed] @ state_labels[is_mixed]
        candidates = _label_changes(if_mixed, changes / mixed, parameters.weakest_boundary)
        boundaries = _between_labels(candidates, probabilities)
    else:
        boundaries = np.zeros(0, np.int64)

    shares = row_means(probabilities, np.array([0, *boundaries, len(table)]))
    # Weighting the evidence up places boundaries better, but must not raise the confidence.
    shares = shares ** (1 / parameters.evidence_weight)
    shares /= shares.sum(axis=1, keepdims=True)
    near = np.minimum([_around(changes, at, _NEAR).sum() for at in boundaries], 1)
    return Segmentation(boundaries, shares.argmax(axis=1), shares.max(axis=1), near, probabilities)


def _around(changes: Array, at: int, reach: int) -> Array:
    return changes[max(1, at - reach) : at + reach + 1]


def _label_changes(probabilities: Array, changes: Array, weakest: float) -> list[int]:
    """Where the likeliest label changes, moved to the median place of a change nearby."""
    found = set()
    for at in (np.flatnonzero(np.diff(probabilities.argmax(axis=1))) + 1).tolist():
        if _around(changes, at, 3 * _NEAR).sum() >= weakest:
            near = _around(changes, at, _NEAR)
            found.add(max(1, at - _NEAR) + int(np.searchsorted(np.cumsum(near), near.sum() / 2)))
    # In a long text the label can change for certain, though at no one likely place.
    totals = np.cumsum(probabilities, axis=0)
    smoothed = (totals[2 * _GRADUAL :] - totals[: -2 * _GRADUAL]).argmax(axis=1)
    for at in (np.flatnonzero(np.diff(smoothed)) + _GRADUAL + 1).tolist():
        if found.isdisjoint(range(at - _GRADUAL, at + _GRADUAL)):
            found.add(at)
    return sorted(found)


def _between_labels(candidates: list[int], probabilities: Array) -> Array:
    """The candidates at which the segments on the two sides differ in their likeliest label."""
    bounds = [0, *candidates, len(probabilities)]
    labels = [probabilities[start:end].sum(axis=0).argmax() for start, end in pairwise(bounds)]
    return np.array(candidates, np.int64)[np.diff(labels) != 0]


def log_evidence(table: Array, parameters: DecodingParameters) -> tuple[float, float, float]:
    """A text's log weights, with even priors, of being mixed, of one label, and of one span."""
    hypotheses = Hypotheses.of(table, None, replace(parameters, one_l1_log_odds=0))
    endings, is_mixed = SemiCrf(table, hypotheses.transitions).endings, hypotheses.is_mixed
    whole = table[-1, len(table) - 1] if len(table) <= table.shape[1] else [-np.inf]
    parts = (endings[is_mixed], endings[~is_mixed], whole - np.log(len(whole)))
    mixed, one_label, one_span = map(np.logaddexp.reduce, parts)
    return mixed, one_label, one_span


def fit_priors(
    parameters: DecodingParameters,
    evidence: Array,
    is_single: Array,
    singles_whole: float,
    joined_whole: float,
) -> DecodingParameters:
    """Set the lowest prior log odds of one label that leave enough unmixed texts whole.

    `evidence` has a row of `log_evidence` for each of some texts with one label, and `is_single`
    marks those that also have one writer. The last arguments are the shares of those, and of the
    others, that must stay whole.
    """
    mixed, one_label, one_span = evidence.T

    def needed(one_writer: float, texts: Array, share: float) -> float:
        odds = mixed - np.logaddexp(one_label, one_span + np.log(np.expm1(one_writer)))
        return float(np.quantile(odds[texts].clip(_LEAST_LOG_ODDS), share)) if texts.any() else 0.0

    # The bonus for one writer rises until single texts ask no more of the prior than joined ones.
    for one_writer in np.arange(0.1, _MOST_FOR_ONE_WRITER, 0.1).tolist():
        for_joined = needed(one_writer, ~is_single, joined_whole)
        for_singles = needed(one_writer, is_single, singles_whole)
        if for_singles <= for_joined:
            break
    one_l1 = max(for_singles, for_joined)
    return replace(parameters, one_l1_log_odds=one_l1, one_writer_log_odds=one_writer)
