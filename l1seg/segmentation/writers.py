"""Where the writer changes: a semi-Markov random field over the cohesion features."""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.segmentation.cohesion import (
    cue_features,
    span_features,
    span_starts,
    within_texts,
)
from l1seg.segmentation.posteriors import Lattice, Machine
from l1seg.tagging.texts import Texts

_SPAN_PENALTY = 0.3
_CUE_SCALE = 0.2  # a small scale is a strong penalty: there are many cues and few boundaries


class WriterModel(NamedTuple):
    span_weights: Array  # (features,)
    cue_weights: Array  # (cues, 2): for opening a span, and for closing it

    def table(self, texts: Texts, l1_probabilities: Array) -> Array:
        """The score of each span as one writer's, shape (sentences, LONGEST)."""
        table = _cue_table(cue_features(texts) @ self.cue_weights)
        features = span_features(texts, l1_probabilities)
        for weight, feature in zip(self.span_weights, features, strict=True):
            table += weight * feature
        return np.where(within_texts(texts), table, -np.inf)

    @classmethod
    def fit(cls, texts: Texts, l1_probabilities: Array, writer_bounds: Array) -> "WriterModel":
        """Maximise the likelihood of the true spans, none of which is above LONGEST."""
        from scipy.optimize import minimize  # slow to import, and only training needs it

        valid, starts = within_texts(texts), span_starts(len(texts.sentence_lengths))
        truth = np.zeros(valid.shape)
        truth[writer_bounds[1:] - 1, np.diff(writer_bounds) - 1] = 1
        tables = span_features(texts, l1_probabilities)
        spans = np.stack([table[valid].astype(np.float32) for table in tables], axis=1)
        # Decorrelated features let L-BFGS finish in a few dozen steps.
        true_spans = spans[truth[valid] > 0].astype(np.float64)
        moments = true_spans.T @ true_spans / len(true_spans) + 0.05 * np.eye(spans.shape[1])
        whitening = np.linalg.inv(np.linalg.cholesky(moments)).T
        spans = spans @ whitening.astype(np.float32)
        cues, width = cue_features(texts) * _CUE_SCALE, spans.shape[1]
        penalties = np.append(np.full(width, _SPAN_PENALTY), np.ones(2 * cues.shape[1]))

        def loss(weights: Array) -> tuple[float, Array]:
            table = _cue_table(cues @ weights[width:].reshape(-1, 2))
            table[valid] += spans @ weights[:width].astype(np.float32)
            surprise = -table[truth > 0].sum()
            table[~valid] = -np.inf
            lattice = Lattice(table[..., None], Machine.free())
            errors = lattice.spans()[..., 0] - truth
            errors[np.abs(errors) < 1e-12] = 0  # denormals would slow the products tenfold
            edges = np.column_stack([np.bincount(starts.ravel(), errors.ravel()), errors.sum(1)])
            gradient = np.append(errors[valid].astype(np.float32) @ spans, cues.T @ edges)
            value = lattice.log_total + surprise + penalties @ weights**2 / 2
            return value, gradient + penalties * weights

        options = {"maxiter": 60, "maxcor": 30, "ftol": 1e-5}
        best = minimize(loss, 0 * penalties, jac=True, method="L-BFGS-B", options=options).x
        return cls(whitening @ best[:width], _CUE_SCALE * best[width:].reshape(-1, 2))


def _cue_table(cues: Array) -> Array:
    return cues[span_starts(len(cues)), 0] + cues[:, 1:]
