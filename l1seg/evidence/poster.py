"""The poster's system: an SVM over cross-entropies, text statistics, prompt and proficiency."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from l1seg.arrays import Array, row_means, row_of, row_sums
from l1seg.errors import InputError
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.cross_entropy import Counts, LanguageModels
from l1seg.evidence.crossfit import Fold
from l1seg.evidence.families import Family
from l1seg.evidence.passages import Passages, passage_bounds
from l1seg.parallel import Task, at_once
from l1seg.text.english import mask_content
from l1seg.text.texts import Texts

CONTEXT = ("prompt", "proficiency")
_NEVER = -10.0  # the score of an L1 that the SVM has not seen

Described = Mapping[str, Sequence[str | None] | Array]
"""For each name in `CONTEXT`, every text's value."""


def statistics(texts: Texts) -> Array:
    """Return the poster's five text statistics, shape (texts, 5).

    They are the logarithms of the numbers of sentences, tokens, characters and distinct tokens, and
    the share of the tokens that are distinct.
    """
    tokens = np.diff(texts.token_bounds)
    characters = row_sums(texts.per_token(len, int), texts.token_bounds)
    pairs = np.unique(row_of(texts.token_bounds) * len(texts.words) + texts.word_ids)
    distinct = np.bincount(pairs // len(texts.words), minlength=len(texts))
    counts = np.column_stack([texts.sentence_counts, tokens, characters, distinct])
    return np.column_stack([np.log1p(counts), distinct / np.maximum(tokens, 1)])


def context_values(described: Described) -> list[tuple[str, str]]:
    """Return each prompt and proficiency that occurs, as a pair such as ("prompt", "P7")."""
    return sorted({(name, value) for name in CONTEXT for value in described[name] if value})


def context_features(described: Described, values: Sequence[tuple[str, str]], size: int) -> Array:
    """Return whether each of `size` texts has each of `values`, shape (texts, values)."""
    columns = [np.asarray(described[name], object) == value for name, value in values]
    return np.array(columns, float).reshape(len(values), size).T


class Svm(NamedTuple):
    """A linear SVM of each L1 against the rest, with the features' scaling folded in."""

    weights: Array  # (features, L1s)
    intercept: Array

    @classmethod
    def fit(cls, features: Array, classes: Array, count: int) -> "Svm":
        """Learn from features of shape (texts, features), for classes below `count`."""
        from sklearn.svm import LinearSVC  # slow to import, and only training needs it

        mean, spread = features.mean(axis=0), features.std(axis=0)
        # Indicators stay as they are: standardising would blow up the rare ones.
        spread[np.isin(features, (0, 1)).all(axis=0) | (spread == 0)] = 1
        svm = LinearSVC(C=0.1, dual=False, class_weight="balanced")
        svm.fit((features - mean) / spread, classes)
        signs = np.array([-1, 1]) if len(svm.classes_) == 2 else 1
        weights, intercept = np.zeros((len(mean), count)), np.full(count, _NEVER)
        weights[:, svm.classes_] = signs * (svm.coef_ / spread).T
        intercept[svm.classes_] = signs * svm.intercept_ - mean @ weights[:, svm.classes_]
        return cls(weights, intercept)

    def scores(self, features: Array) -> Array:
        """Return decision values of shape (texts, L1s)."""
        return features @ self.weights + self.intercept


def cross_fit(counts: Counts, variants: list[Family], rows: Array, folds: list[Fold]) -> Array:
    """Return features of `rows`, each from models that did not see it; (variants, rows, L1s).

    `folds` hold places among `rows`.
    """
    parts = [counts.held_out(variants, rows[train], rows[test]) for train, test in folds]
    return np.concatenate(parts, axis=1)[:, np.argsort(np.concatenate([f.test for f in folds]))]


def general_texts(task: Task, partitions: Sequence[Any], masked: bool = False) -> Any:
    """Return a task result of the general model's `Texts`, or None if there are no `partitions`."""
    return task("join-general", _join_general, list(partitions), masked) if partitions else None


def _join_general(partitions: list[Texts], masked: bool) -> Texts:
    texts = Texts.join(partitions)
    if not len(texts.tokens):
        raise InputError("Nothing in --general could be read; give it some English text.")
    return mask_content(texts) if masked else texts


def train_family(
    passages: Passages, family: Family, general: Texts | None = None
) -> tuple[LanguageModels, Array]:
    """Return a family's models, and cross-fitted features of the passages."""
    counts = Counts(passages.texts, passages.classes, family, general)
    rows = np.arange(len(passages.texts))
    return counts.train(family, rows), cross_fit(counts, [family], rows, passages.splits())[0]


@dataclass(frozen=True)
class PosterSystem:
    """The trained system."""

    models: list[LanguageModels]  # for each family
    context: list[tuple[str, str]]  # the prompts and proficiencies that are features
    svm: Svm
    calibration: Calibration

    @classmethod
    def fit(
        cls,
        passages: Any,
        families: Sequence[Family],
        described: Described | None = None,
        task: Task = at_once,
        general: Any = None,
    ) -> Any:
        """Return a task result of the system, given one of the training `Passages`.

        With `described`, each text's prompt and proficiency are features too. `general` comes from
        `general_texts`; without it, the general model is of the passages of every L1.
        """
        trained = [task("language-models", train_family, passages, f, general) for f in families]
        return task("fit-poster", _fit_classifier, passages, trained, described)

    def probabilities(self, texts: Texts, described: Described) -> Array:
        """Return shape (texts, L1s). A long text gets the mean score of its passages."""
        bounds = passage_bounds(texts)
        passages, owners = texts.regrouped(bounds), np.searchsorted(bounds, texts.text_bounds)
        extra = context_features(described, self.context, len(texts))[row_of(owners)]
        blocks = [models.features(passages) for models in self.models]
        scores = self.svm.scores(np.hstack([*blocks, statistics(passages), extra]))
        means = row_means(scores, owners)
        return np.exp(self.calibration.log_probabilities(means, np.diff(texts.token_bounds)))


def _fit_classifier(
    passages: Passages, trained: list[tuple[LanguageModels, Array]], described: Described | None
) -> PosterSystem:
    models, blocks = zip(*trained, strict=True)
    context = context_values(described) if described else []
    extra = context_features(described or {}, context, passages.sources[-1] + 1)
    features = np.hstack([*blocks, statistics(passages.texts), extra[passages.sources]])
    classes, count = passages.classes, passages.classes.max() + 1
    scores = np.empty((len(classes), count))
    for train, held_out in passages.splits():
        svm = Svm.fit(features[train], classes[train], count)
        scores[held_out] = svm.scores(features[held_out])
    calibration = Calibration.fit(scores, np.diff(passages.texts.token_bounds), classes)
    return PosterSystem(list(models), context, Svm.fit(features, classes, count), calibration)
