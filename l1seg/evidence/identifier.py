"""Calibrated evidence: label probabilities for a text, a sentence or any span."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, row_means
from l1seg.evidence.base import Evidence
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.familiarity import Familiarity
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
    ceilings: Array  # (labels,) the most confidence that its authors can support for each
    masked: bool = False  # whether the evidence sees content words only as their tags
    familiarity: Familiarity | None = None  # a model of format version 1 has none

    def seen(self, texts: Texts) -> Texts:
        """The texts as the evidence must be given them."""
        return mask_content(texts) if self.masked else texts

    def identify(self, texts: Texts, probabilities: Array | None = None) -> Identified:
        """Judge each text as a whole, by the evidence or else by another system's `probabilities`.

        Probabilities that pass their text's ceiling are drawn towards equal ones until they do not.
        """
        texts, tokens = self.seen(texts), np.diff(texts.token_bounds)
        if probabilities is None:
            scores = text_scores(self.evidence, texts)
            probabilities = np.exp(self.text_calibration.log_probabilities(scores, tokens))
        novelty = np.diff(self.novelty_totals(texts)[texts.text_bounds])
        even = 1 / probabilities.shape[1]
        allowed = self.most_confidence(probabilities.argmax(axis=1), novelty, tokens) - even
        kept = allowed / np.maximum(probabilities.max(axis=1) - even, allowed)
        is_familiar = np.ones(len(texts), bool)
        if self.familiarity:
            is_familiar = self.familiarity.z_scores(novelty, tokens) <= self.familiarity.threshold
        return Identified(even + kept[:, None] * (probabilities - even), is_familiar)

    def novelty_totals(self, seen: Texts) -> Array:
        """The total novelty before each sentence, shape (sentences + 1,)."""
        if self.familiarity:
            return self.familiarity.novelty_totals(seen)
        return np.zeros(len(seen.sentence_bounds))

    def most_confidence(self, labels: Array, novelty: Array, tokens: Array) -> Array:
        """The ceilings of stretches that have these labels, total novelty and sizes."""
        if not self.familiarity:
            return self.ceilings[labels]
        z_scores = self.familiarity.z_scores(novelty, tokens)
        return np.minimum(self.familiarity.ceilings(z_scores), self.ceilings[labels])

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
