"""Calibrated evidence: label probabilities for a text, a sentence or any span."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, row_means
from l1seg.evidence.base import Evidence
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.passages import passage_bounds
from l1seg.text.english import mask_content
from l1seg.text.texts import Texts


class Identified(NamedTuple):
    """What an identifier says of some texts."""

    probabilities: Array  # (texts, labels)
    is_familiar: Array  # (texts,) false where the answer is "none of these"


@dataclass(frozen=True)
class Identifier:
    """Fitted evidence with what it takes to read its scores as probabilities."""

    evidence: Evidence
    text_calibration: Calibration
    span_calibration: Calibration
    usual_strength: Array  # of one writer's span, as weights on 1 and the root of its tokens
    masked: bool = False  # whether the evidence sees content words only as their tags

    def seen(self, texts: Texts) -> Texts:
        """The texts as the evidence must be given them."""
        return mask_content(texts) if self.masked else texts

    def identify(self, texts: Texts) -> Identified:
        """Judge each text as a whole."""
        scores = text_scores(self.evidence, self.seen(texts))
        logs = self.text_calibration.log_probabilities(scores, np.diff(texts.token_bounds))
        return Identified(np.exp(logs), np.ones(len(texts), bool))

    def sentence_scores(self, texts: Texts) -> Array:
        """The evidence's raw scores of each sentence alone, shape (sentences, labels)."""
        return self.evidence.score_spans(self.seen(texts), 1)[:, 0]

    def sentence_probabilities(self, texts: Texts) -> Array:
        """Shape (sentences, labels), with each sentence judged alone."""
        scores = self.sentence_scores(texts)
        return np.exp(self.span_calibration.log_probabilities(scores, texts.sentence_lengths))

    def span_log_likelihoods(self, scores: Array, tokens: Array) -> Array:
        """From spans' raw scores, on a scale where one writer's span averages 0 over the labels.

        Unlike probabilities, these are lower for a span that mixes labels and so suits none.
        """
        logs = self.span_calibration.log_probabilities(scores, tokens)
        roots = np.sqrt(np.minimum(tokens, self.span_calibration.longest))
        usual = self.usual_strength[0] + self.usual_strength[1] * roots
        return logs - logs.mean(axis=-1, keepdims=True) - usual[..., None]


def text_scores(evidence: Evidence, texts: Texts) -> Array:
    """Raw scores of shape (texts, labels). A long text gets the mean score of its passages."""
    bounds = passage_bounds(texts)
    scores = evidence.score(texts.regrouped(bounds))
    return row_means(scores, np.searchsorted(bounds, texts.text_bounds))


def fit_usual_strength(calibration: Calibration, scores: Array, tokens: Array) -> Array:
    """Regress how strongly one writer's spans favour some label on the root of their length."""
    logs = calibration.log_probabilities(scores, tokens)
    strengths = -logs.mean(axis=1) - np.log(logs.shape[1])
    terms = np.column_stack([np.ones(len(logs)), np.sqrt(tokens)])
    return np.linalg.lstsq(terms, strengths)[0]
