"""Where the writer changes: a semi-CRF over the cohesion features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from l1seg.arrays import Array, bounds_of
from l1seg.segmenters.cohesion import SPAN_FEATURES, cue_features, span_features, within_texts
from l1seg.segmenters.semicrf import SemiCrf, Transitions
from l1seg.text.texts import Texts

_SPAN_PENALTY = 0.3
_CUE_PENALTY = 25.0  # there are many cues and few boundaries
_FIRST_STEPS, _LATER_STEPS = 8, 30


class WriterModel(NamedTuple):
    """Scores a span by how likely it is to be all of one writer's stretch of a text."""

    span_weights: dict[str, float]  # by name, for each of SPAN_FEATURES
    cue_weights: Array  # (cues, 2): for opening a span, and for closing it

    def table(self, texts: Texts, l1_probabilities: Array) -> Array:
        """The score of each span as one writer's, shape (sentences, LONGEST)."""
        opening, closing = (cue_features(texts) @ self.cue_weights).T
        cuts = np.where(_is_inner(texts), np.roll(opening, -1) + closing, 0)
        table = np.where(within_texts(texts), cuts[:, None], -np.inf)
        for name, feature in span_features(texts, l1_probabilities):
            table += self.span_weights[name] * feature
        return table

    @classmethod
    def fit(cls, texts: Texts, l1_probabilities: Array, writer_bounds: Array) -> "WriterModel":
        """Maximise the likelihood of the true spans, none of which is above LONGEST.

        L-BFGS needs a third of the steps if it starts again once the curvature can be estimated.
        """
        loss = _Loss(texts, l1_probabilities, writer_bounds)
        weights = np.zeros(len(loss.penalties))
        unscaled = np.eye(loss.width), loss.penalties[loss.width :] ** -0.5
        weights = _descend(loss, weights, *unscaled, _FIRST_STEPS)
        weights = _descend(loss, weights, *loss.scales(weights), _LATER_STEPS)
        spans, cues = np.split(weights, [loss.width])
        named = dict(zip(SPAN_FEATURES, (loss.whitening @ spans).tolist(), strict=True))
        return cls(named, cues.reshape(2, -1).T)


def _is_inner(texts: Texts) -> Array:
    """Whether each sentence has another after it in its text."""
    return np.roll(texts.sentence_places, -1) > 0


def _whitening(moments: Array) -> Array:
    """The matrix that turns features with these second moments into uncorrelated unit ones."""
    return np.linalg.inv(np.linalg.cholesky(moments)).T


class _Loss:
    """The penalised negative log likelihood of the true spans, with its gradient.

    Its argument holds the weights of the whitened span features, and then those of the cues.
    """

    def __init__(self, texts: Texts, l1_probabilities: Array, writer_bounds: Array) -> None:
        self._texts, self._valid = texts, within_texts(texts)
        truth = np.zeros(self._valid.shape, bool)
        truth[writer_bounds[1:] - 1, np.diff(writer_bounds) - 1] = True
        self._true_spans, self._true_cuts = truth[self._valid], truth.any(axis=1)
        self.width = len(SPAN_FEATURES)
        self._spans = np.empty((self.width, len(self._true_spans)), np.float32).T
        for name, table in span_features(texts, l1_probabilities):
            self._spans[:, SPAN_FEATURES.index(name)] = table[self._valid]
        true = self._spans[self._true_spans].astype(np.float64)
        self.whitening = _whitening(true.T @ true / len(true) + 0.05 * np.eye(self.width))
        cues = cue_features(texts)
        following = cues[np.roll(np.arange(cues.shape[0]), -1)]
        self._cues = (hstack([following, cues]) * _is_inner(texts)[:, None]).tocsr()
        self.penalties = np.repeat([_SPAN_PENALTY, _CUE_PENALTY], [self.width, self._cues.shape[1]])

    def __call__(self, weights: Array) -> tuple[float, Array]:
        surprise, span_errors, cut_errors = self._errors(weights)
        gradient = np.append(span_errors @ self._spans @ self.whitening, self._cues.T @ cut_errors)
        return surprise + self.penalties @ weights**2 / 2, gradient + self.penalties * weights

    def scales(self, weights: Array) -> tuple[Array, Array]:
        """A matrix for the span weights and a factor for each cue, from the texts' gradients."""
        _, span_errors, cut_errors = self._errors(weights)
        bounds = self._texts.text_bounds
        by_text = _by_text(span_errors, bounds_of(self._valid.sum(axis=1))[bounds])
        spans = np.column_stack([by_text @ column for column in self._spans.T]) @ self.whitening
        cues = (_by_text(cut_errors, bounds) @ self._cues).toarray()
        covariance = len(spans) * np.cov(spans.T, bias=True) + _SPAN_PENALTY * np.eye(self.width)
        return _whitening(covariance), (len(cues) * cues.var(axis=0) + _CUE_PENALTY) ** -0.5

    def _errors(self, weights: Array) -> tuple[float, Array, Array]:
        """The truth's negative log likelihood, and expected less true counts of spans and cuts."""
        spans = self._spans @ (self.whitening @ weights[: self.width]).astype(np.float32)
        cuts, table = self._cues @ weights[self.width :], np.full(self._valid.shape, -np.inf)
        table[self._valid] = spans
        table += cuts[:, None]
        crf = SemiCrf(table[..., None], Transitions.free())
        expected = crf.spans()[..., 0]
        truth = spans[self._true_spans].sum(dtype=np.float64) + cuts[self._true_cuts].sum()
        span_errors = expected[self._valid].astype(np.float32) - self._true_spans
        return crf.log_total - truth, span_errors, expected.sum(axis=1) - self._true_cuts


def _by_text(values: Array, bounds: Array) -> csr_array:
    """A matrix with a row for each text, which holds that text's values."""
    return csr_array((values, np.arange(len(values)), bounds))


def _descend(
    loss: Callable[[Array], tuple[float, Array]],
    start: Array,
    matrix: Array,
    factors: Array,
    steps: int,
) -> Array:
    """L-BFGS from `start`, moving the first weights through `matrix` and the rest by `factors`."""
    from scipy.optimize import minimize  # slow to import, and only training needs it

    def scaled(values: Array, by: Array) -> Array:
        return np.append(by @ values[: len(by)], factors * values[len(by) :])

    def moved(step: Array) -> tuple[float, Array]:
        value, gradient = loss(start + scaled(step, matrix))
        return value, scaled(gradient, matrix.T)

    options = {"maxiter": steps, "maxcor": 30, "ftol": 3e-4}
    best = minimize(moved, 0 * start, jac=True, method="L-BFGS-B", options=options)
    return start + scaled(best.x, matrix)
