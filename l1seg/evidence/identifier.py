"""The default identifier: calibrated L1 probabilities for a text, a sentence or any span."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, row_means
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.features import Features
from l1seg.evidence.linear import LinearModel
from l1seg.evidence.passages import Passages, passage_bounds
from l1seg.evidence.ridge import Examples
from l1seg.text.texts import Texts

_SPAN_SENTENCES = 8
_TRUST_IN_BLOCKS = 0.4  # other blocks of a known text are far easier than a new text will be


class HeldOut(NamedTuple):
    """Raw scores of stretches whose writers the model had not seen."""

    scores: Array  # (stretches, L1s)
    tokens: Array
    classes: Array

    @classmethod
    def join(cls, parts: list["HeldOut"]) -> "HeldOut":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def hold_out(model: LinearModel, features: Features, classes: Array) -> tuple[HeldOut, HeldOut]:
    """Scores of the whole texts, and of short spans cut from them at random."""
    texts, rng = features.texts, np.random.default_rng(0)
    lengths = np.rint(_SPAN_SENTENCES ** rng.random(len(texts.sentence_lengths))).astype(int)
    cuts = np.cumsum(lengths)
    spans = texts.sentence_bounds[np.union1d(texts.text_bounds, cuts[cuts < len(lengths)])]
    owners = np.searchsorted(texts.token_bounds, spans[:-1], side="right") - 1
    return (
        HeldOut(model.scores(features, texts.token_bounds), np.diff(texts.token_bounds), classes),
        HeldOut(model.scores(features, spans), np.diff(spans), classes[owners]),
    )


@dataclass(frozen=True)
class Identifier:
    linear: LinearModel
    text_calibration: Calibration
    span_calibration: Calibration
    usual_strength: Array  # of one writer's span, as weights on 1 and the root of its tokens

    @classmethod
    def calibrated(
        cls, linear: LinearModel, folds: list[tuple[HeldOut, HeldOut]], by_writer: bool
    ) -> "Identifier":
        """From what `hold_out` gave for each fold."""
        texts = HeldOut.join([texts for texts, _ in folds])
        spans = HeldOut.join([texts, *(spans for _, spans in folds)])
        for_spans = Calibration.fit(*spans).tempered(1 if by_writer else _TRUST_IN_BLOCKS)
        logs = for_spans.log_probabilities(spans.scores, spans.tokens)
        strengths = -logs.mean(axis=1) - np.log(logs.shape[1])
        terms = np.column_stack([np.ones(len(logs)), np.sqrt(spans.tokens)])
        return cls(linear, Calibration.fit(*texts), for_spans, np.linalg.lstsq(terms, strengths)[0])

    def evidence(self, scores: Array, tokens: Array) -> Array:
        """Log likelihoods of spans under each L1, on a scale where one writer's span averages 0.

        Unlike probabilities, these are lower for a span that mixes L1s and so suits none.
        """
        logs = self.span_calibration.log_probabilities(scores, tokens)
        roots = np.sqrt(np.minimum(tokens, self.span_calibration.longest))
        usual = self.usual_strength[0] + self.usual_strength[1] * roots
        return logs - logs.mean(axis=-1, keepdims=True) - usual[..., None]

    def probabilities(self, texts: Texts, features: Features | None = None) -> Array:
        """Shape (texts, L1s). A long text gets the mean score of its passages."""
        bounds = passage_bounds(texts)
        scores = self.linear.scores(features or Features(texts), texts.sentence_bounds[bounds])
        means = row_means(scores, np.searchsorted(bounds, texts.text_bounds))
        return np.exp(self.text_calibration.log_probabilities(means, np.diff(texts.token_bounds)))

    def sentence_probabilities(self, texts: Texts, features: Features | None = None) -> Array:
        """Shape (sentences, L1s), each sentence judged alone."""
        scores = self.linear.scores(features or Features(texts), texts.sentence_bounds)
        return np.exp(self.span_calibration.log_probabilities(scores, texts.sentence_lengths))


def fit_identifier(passages: Passages) -> Identifier:
    """The identifier alone, in this process; training a whole model fans the same steps out."""
    examples = Examples(passages)
    folds = [
        hold_out(examples.fit(train), Features(passages.texts.take(rows)), passages.classes[rows])
        for train, rows in passages.splits()
    ]
    return Identifier.calibrated(
        examples.fit(np.arange(len(passages.classes))), folds, passages.by_writer
    )
