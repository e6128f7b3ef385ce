"""The n-gram classifier: scores for any stretch of text, from which n-grams it holds."""

import hashlib
import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled
from l1seg.evidence.features import LETTERS, Features
from l1seg.evidence.vocabulary import Vocabulary


class View(NamedTuple):
    """The trained weights of one view."""

    vocabulary: Vocabulary
    scales: Array  # (n-grams,)
    weights: Array  # (n-grams, L1s)


@compiled
def _add_span_scores(
    grams: Array, rows: Array, reach: Array, scales: Array, weights: Array, out: Array
) -> None:
    """Score every span as if it were a text: each n-gram once, at unit length.

    An n-gram last seen `gap` stretches ago is new to just the spans shorter than that.
    """
    size, longest, classes = out.shape
    last_seen = np.full(len(scales), -longest, np.int32)
    by_gap, gain = np.empty((longest, classes + 1)), np.empty(classes + 1)
    sums = np.empty((longest, classes + 1))  # a ring, by start; the last column is the norm
    for last in range(size):
        by_gap[: reach[last]] = gain[:] = sums[last % longest] = 0
        for gram in grams[rows[last] : rows[last + 1]]:
            gap = min(last - last_seen[gram], reach[last]) - 1
            last_seen[gram] = last
            by_gap[gap, classes] += scales[gram] * scales[gram]
            for c in range(classes):
                by_gap[gap, c] += weights[gram, c]
        for back in range(reach[last] - 1, -1, -1):
            start = (last - back) % longest
            for c in range(classes + 1):
                gain[c] += by_gap[back, c]
                sums[start, c] += gain[c]
            if sums[start, classes] > 0:
                inverse_norm = 1 / np.sqrt(sums[start, classes])
                for c in range(classes):
                    out[last, back, c] += sums[start, c] * inverse_norm


@dataclass(frozen=True)
class LinearModel:
    views: dict[str, View]
    intercept: Array

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256(self.intercept.tobytes())
        for vocabulary, scales, weights in self.views.values():
            digest.update(vocabulary.hashes.tobytes() + scales.tobytes() + weights.tobytes())
        return digest.digest()

    def scores(self, features: Features, bounds: Array) -> Array:
        """Raw scores, shape (stretches, L1s), of the stretches of tokens between `bounds`."""
        return self._scores(features, bounds, np.ones(len(bounds) - 1, np.int64), 1)[:, 0]

    def span_scores(self, features: Features, longest: int) -> Array:
        """Shape (sentences, longest, L1s): `[last, d]` scores sentences `last - d` to `last`.

        A span that would start before its text has only the intercept.
        """
        texts = features.texts
        reach = np.minimum(texts.sentence_places + 1, longest)
        return self._scores(features, texts.sentence_bounds, reach, longest)

    def _scores(self, features: Features, bounds: Array, reach: Array, longest: int) -> Array:
        scores = np.tile(self.intercept.astype(np.float32), (len(reach), longest, 1))
        for name, view in self.views.items():
            grams, rows = features.presence(name, view.vocabulary, bounds)
            _add_span_scores(grams, rows, reach, view.scales, view.weights, scores)
        return scores

    def strongest(
        self, features: Features, bounds: Array, classes: Array, most: int
    ) -> list[list[str]]:
        """For each stretch of tokens, the n-grams in it that speak most for its class."""
        wanted = np.repeat(classes, np.diff(bounds))
        templates, columns = [], []
        for name, view in self.views.items():
            if name != LETTERS and len(view.vocabulary):
                for template, found in features.columns(name, view.vocabulary):
                    templates.append(template)
                    columns.append(np.where(found >= 0, view.weights[found, wanted], 0))
        if not columns:
            return [[] for _ in classes]
        weights = np.column_stack(columns)
        top, template_of = weights.max(axis=1), weights.argmax(axis=1)
        strongest = []
        for start, end in itertools.pairwise(bounds):
            spelt: dict[str, None] = {}
            for token in (start + np.argsort(-top[start:end], kind="stable")).tolist():
                if len(spelt) == most or top[token] <= 0:
                    break
                spelt[features.spell(templates[template_of[token]], token)] = None
            strongest.append(list(spelt))
        return strongest
