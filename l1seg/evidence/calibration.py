"""Raw scores to probabilities that mean what they say, at any length of text."""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array

_TYPICAL_TOKENS = 100
_PENALTY = 1e-3


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def balancing_weights(classes: Array) -> Array:
    """Weights that sum to one, with every class weighing the same."""
    weights = 1 / np.bincount(classes)[classes]
    return weights / weights.sum()


class Calibration(NamedTuple):
    """logit = (tokens / 100) ** power * (scale * score + drift) + bias, with L1s equally likely."""

    scale: float
    power: float
    longest: float  # nothing says that longer texts than those seen earn more trust
    drift: Array
    bias: Array

    def log_probabilities(self, scores: Array, tokens: Array) -> Array:
        """Scores (..., L1s) of stretches with this many `tokens` (...)."""
        trust = (np.clip(tokens, 1, self.longest) / _TYPICAL_TOKENS) ** self.power
        return log_softmax(trust[..., None] * (self.scale * scores + self.drift) + self.bias)

    def tempered(self, trust: float) -> "Calibration":
        """The same with all logits multiplied by `trust`."""
        return self._replace(
            scale=self.scale * trust, drift=self.drift * trust, bias=self.bias * trust
        )

    def leaning(self, log_odds: Array) -> "Calibration":
        """The same with these log odds, shape (labels,), added for each 100 tokens."""
        return self._replace(drift=self.drift + log_odds - log_odds.mean())

    @classmethod
    def fit(
        cls, scores: Array, tokens: Array, classes: Array, quantile: float = 0.99
    ) -> "Calibration":
        """From scores given by models that had not seen these texts or their writers.

        Trust stops growing with length at this `quantile` of `tokens`.
        """
        from scipy.optimize import minimize  # slow to import, and only training needs it

        count, longest = scores.shape[1], float(np.quantile(tokens, quantile))
        weights = balancing_weights(classes)[:, None]
        # Platt's targets keep a small, separable corpus from claiming certainty.
        doubt = 1 / (np.bincount(classes)[classes, None] + 2)
        targets = (1 - doubt) * np.eye(count)[classes] + doubt / count
        sizes = np.log(np.clip(tokens, 1, longest) / _TYPICAL_TOKENS)[:, None]
        unit = 1 / max(scores.std(), 1e-9)

        def unpack(x: Array) -> Calibration:
            return cls(float(x[0] * unit), float(x[1]), longest, x[2 : 2 + count], x[2 + count :])

        def loss(x: Array) -> tuple[float, Array]:
            model = unpack(x)
            logs = model.log_probabilities(scores, tokens)
            errors = weights * (np.exp(logs) - targets)
            trusted = errors * np.exp(sizes * model.power)
            slopes = [
                np.sum(trusted * scores) * unit,
                np.sum(trusted * sizes * (model.scale * scores + model.drift)),
            ]
            gradient = np.concatenate([slopes, trusted.sum(axis=0), errors.sum(axis=0)])
            penalised = np.append(0, x[1:])
            value = _PENALTY * penalised @ penalised / 2 - np.sum(weights * targets * logs)
            return value, gradient + _PENALTY * penalised

        bounds = [(0, None), (-0.5, 1)] + [(None, None)] * (2 * count)
        start = np.append(1.0, np.zeros(1 + 2 * count))
        return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
