"""The default segmenter: how many L1s a text has, which, and where.

Cohesion says which spans are one writer's, and the identifier which label each span has.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from l1seg.arrays import Array
from l1seg.evidence.identifier import Identifier
from l1seg.segmenters.base import Request, Segmentation, Segmenter, Trained
from l1seg.segmenters.cohesion import LONGEST, span_tokens
from l1seg.segmenters.decoding import decode
from l1seg.segmenters.writers import WriterModel
from l1seg.text.texts import Texts

_AT_ONCE = 2000  # sentences; bounds the temporary arrays
_MOST_STATES = 400_000  # units x segments, which memory grows with


@dataclass(frozen=True)
class Auto(Segmenter):
    """A semi-CRF over cohesion and calibrated L1 evidence, which needs to be told nothing."""

    name = "auto"

    def segment(self, request: Request) -> list[Segmentation]:
        return self._each_way(request, [request.counts])[0]

    def segment_each_way(
        self, texts: Texts, model: Trained, ways: Sequence[Sequence[int | None]]
    ) -> list[list[Segmentation]]:
        """Score the texts once, and segment them once for each list of counts in `ways`."""
        return self._each_way(Request(texts, (), model), ways)

    def is_too_much(self, units: Array, counts: Array) -> Array:
        return units * counts > _MOST_STATES

    def _each_way(
        self, request: Request, ways: Sequence[Sequence[int | None]]
    ) -> list[list[Segmentation]]:
        model = request.model
        assert model
        labels = np.array(request.labels or range(len(model.labels)))
        texts = model.identifier.seen(request.texts)
        raw_scores = model.identifier.evidence.score_spans(texts, LONGEST)
        table = span_table(model.identifier, model.writers, texts, raw_scores, labels)
        if request.inside_sentence is not None:
            table[:-1][request.inside_sentence[1:]] += model.decoding.inside_sentence_log_odds

        def cut(text: int, count: int | None) -> Segmentation:
            found = decode(table[texts.sentences_of(text)], model.decoding, count)
            probabilities = found.label_probabilities @ np.eye(len(model.labels))[labels]
            return replace(found, labels=labels[found.labels], label_probabilities=probabilities)

        return [[cut(text, count) for text, count in enumerate(counts)] for counts in ways]


def span_table(
    identifier: Identifier, writers: WriterModel, texts: Texts, raw_scores: Array, labels: Array
) -> Array:
    """Each span's score as one writer's with each of `labels`, shape (sentences, LONGEST, labels).

    `raw_scores` are the evidence's for the spans of `texts`.
    """
    tokens = span_tokens(texts)
    alone = np.exp(identifier.span_calibration.log_probabilities(raw_scores[:, 0], tokens[:, 0]))
    table = np.repeat(writers.table(texts, alone)[..., None], len(labels), axis=2)
    for first in range(0, len(table), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        table[some] += identifier.span_log_likelihoods(raw_scores[some], tokens[some])[..., labels]
    return table
