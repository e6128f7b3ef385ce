"""The default segmenter: how many L1s a text has, which, and where.

Cohesion says which spans are one writer's, and the identifier which label each span has.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from l1seg.arrays import Array, row_sums
from l1seg.evidence.identifier import Identifier
from l1seg.segmenters.base import NONE_OF_THESE, Request, Segmentation, Segmenter, Trained
from l1seg.segmenters.cohesion import LONGEST, span_tokens
from l1seg.segmenters.decoding import decode
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.segmenters.unfamiliar import unfamiliar_sentences
from l1seg.segmenters.writers import WriterModel
from l1seg.text.texts import Texts

_AT_ONCE = 2000  # sentences; bounds the temporary arrays
_MOST_STATES = 400_000  # units x segments, which memory grows with


@dataclass(frozen=True)
class Auto(Segmenter):
    """A semi-CRF over cohesion and calibrated L1 evidence, which needs to be told nothing."""

    name = "auto"

    def segment(self, request: Request) -> list[Segmentation]:
        scored = _Scored(request)
        return [scored.cut(text, count) for text, count in enumerate(request.counts)]

    def segment_each_way(
        self, texts: Texts, model: Trained, ways: Sequence[Sequence[int | None]]
    ) -> list[list[Segmentation]]:
        """Score the texts once, and segment them once for each list of counts in `ways`."""
        scored = _Scored(Request(texts, (), model))
        return [[scored.cut(text, count) for text, count in enumerate(way)] for way in ways]

    def is_too_much(self, units: Array, counts: Array) -> Array:
        return units * counts > _MOST_STATES


def span_tables(
    identifier: Identifier,
    writers: WriterModel,
    parameters: DecodingParameters,
    texts: Texts,
    raw_scores: Array,
    labels: Array,
) -> tuple[Array, Array]:
    """Each span's score as one writer's, and as one writer's with each of `labels`.

    `raw_scores` are the evidence's for the spans of `texts`. The results have the shapes
    (sentences, LONGEST) and (sentences, LONGEST, labels).
    """
    tokens = span_tokens(texts)
    alone = np.exp(identifier.span_calibration.log_probabilities(raw_scores[:, 0], tokens[:, 0]))
    cohesion = writers.table(texts, alone)
    table = np.repeat(parameters.cohesion_weight * cohesion[..., None], len(labels), axis=2)
    for first in range(0, len(table), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        by_label = identifier.span_log_likelihoods(raw_scores[some], tokens[some])
        table[some] += parameters.evidence_weight * by_label[..., labels]
    return cohesion, table


class _Scored:
    """The span scores and the novelty of a request's texts."""

    def __init__(self, request: Request) -> None:
        assert request.model
        self._model = model = request.model
        self._labels = np.array(request.labels or range(len(model.labels)))
        self._texts = texts = model.identifier.seen(request.texts)
        raw_scores = model.identifier.evidence.score_spans(texts, LONGEST)
        tables = span_tables(
            model.identifier, model.writers, model.decoding, texts, raw_scores, self._labels
        )
        if request.inside_sentence is not None:
            for table in tables:
                table[:-1][request.inside_sentence[1:]] += model.decoding.inside_sentence_log_odds
        self._cohesion, self._table = tables
        self._novelty = model.identifier.novelty_totals(texts)

    def cut(self, text: int, count: int | None) -> Segmentation:
        """Segment one text. An unfamiliar stretch gets no label, and confidences get ceilings."""
        identifier, decoding = self._model.identifier, self._model.decoding
        own = self._texts.sentences_of(text)
        novelty = self._novelty[own.start : own.stop + 1]
        tokens = self._texts.sentence_bounds[own.start : own.stop + 1]
        is_unfamiliar = np.zeros(len(tokens) - 1, bool)
        if familiarity := identifier.familiarity:
            arguments = novelty, tokens, self._cohesion[own], decoding
            is_unfamiliar = unfamiliar_sentences(familiarity, *arguments)
            if familiarity.z_scores(np.ptp(novelty), np.ptp(tokens)) > familiarity.threshold / 2:
                log_odds = decoding.one_l1_log_odds + decoding.wary_log_odds
                decoding = replace(decoding, one_l1_log_odds=log_odds)
        table = self._table[own]
        found = (
            decode(table, decoding, count) if count else _by_stretch(table, is_unfamiliar, decoding)
        )
        assert found.labels is not None
        assert found.confidences is not None
        assert found.label_probabilities is not None

        bounds = np.array([0, *found.boundaries, len(table)])
        is_none = 2 * row_sums(is_unfamiliar, bounds) > np.diff(bounds)
        labels = self._labels[found.labels]
        ceilings = identifier.most_confidence(
            labels, np.diff(novelty[bounds]), np.diff(tokens[bounds])
        )
        probabilities = np.zeros((len(table), len(self._model.labels)))
        probabilities[:, self._labels] = found.label_probabilities
        probabilities[np.repeat(is_none, np.diff(bounds))] = 0
        return Segmentation(
            found.boundaries,
            np.where(is_none, NONE_OF_THESE, labels),
            np.where(is_none, np.nan, np.minimum(found.confidences, ceilings)),
            found.boundary_probabilities,
            probabilities,
        )


def _by_stretch(table: Array, is_unfamiliar: Array, parameters: DecodingParameters) -> Segmentation:
    """Decode each familiar stretch as a text of its own, and leave the others whole."""
    edges = [0, *np.flatnonzero(np.diff(is_unfamiliar)) + 1, len(table)]
    parts = [
        decode(table[start:end], parameters, 1 if is_unfamiliar[start] else None)
        for start, end in pairwise(edges)
    ]
    starts = [np.append(0, part.boundaries) + at for part, at in zip(parts, edges, strict=False)]
    # An edge of an unfamiliar stretch is not among the changes whose probability is known.
    near = [np.r_[np.nan, part.boundary_probabilities] for part in parts]
    return Segmentation(
        np.concatenate(starts)[1:],
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.confidences for part in parts]),
        np.concatenate(near)[1:],
        np.concatenate([part.label_probabilities for part in parts]),
    )
