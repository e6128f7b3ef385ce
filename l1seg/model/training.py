"""Training: every part that uses the classifier's scores learns from held-out ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of, ranges, take_rows
from l1seg.errors import InputError
from l1seg.evaluation.composites import Composites, Recipe, different_writers, pools
from l1seg.evidence.discriminative import Ranking, rank
from l1seg.evidence.features import Features
from l1seg.evidence.identifier import HeldOut, Identifier, hold_out
from l1seg.evidence.linear import LinearModel
from l1seg.evidence.passages import FOLDS, Passages
from l1seg.evidence.ridge import MOST_PER_VIEW, PIECE_TOKENS, Examples
from l1seg.model.catalogue import Catalogue
from l1seg.model.model import Model
from l1seg.options import Tagset
from l1seg.parallel import FanOut, Later, one_by_one
from l1seg.segmenters import auto
from l1seg.segmenters.cohesion import LONGEST
from l1seg.segmenters.writers import WriterModel
from l1seg.text.texts import Texts

RANKED: list[tuple[Tagset, int]] = [("penn", 2), ("penn", 3), ("claws2", 2), ("claws2", 3)]

_CHECKS_PER_FOLD = 80
_WRITER_SENTENCES = 40_000
_CROPPED_SHARE = 0.1


class FoldScores(NamedTuple):
    """What one fold's model says of the passages it did not see."""

    held_out: tuple[HeldOut, HeldOut]
    sentences: Array
    recipes: list[Recipe]  # texts that should stay whole
    spans: Array


class Training:
    """The steps of training that need the texts. Each worker finds the n-grams once."""

    def __init__(
        self, catalogue: Catalogue, passages: Passages, most_per_view: int, piece_tokens: int
    ) -> None:
        self.catalogue, self.passages = catalogue, passages
        self._most_per_view, self._piece_tokens = most_per_view, piece_tokens
        if np.bincount(passages.classes).min() < 2:
            label = catalogue.labels[np.bincount(passages.classes).argmin()]
            raise InputError(f"{label!r} has too little text to train on; add more, or drop it.")

    @cached_property
    def _examples(self) -> Examples:
        return Examples(self.passages, self._piece_tokens)

    def fit_all(self) -> LinearModel:
        return self._examples.fit(np.arange(len(self.passages.classes)), self._most_per_view)

    def fit_fold(self, fold: int) -> FoldScores | None:
        passages = self.passages
        if not len(rows := np.flatnonzero(passages.folds == fold)):
            return None
        model = self._examples.fit(np.flatnonzero(passages.folds != fold), self._most_per_view)
        texts, rng = passages.texts.take(rows), np.random.default_rng(0)
        singles = [[row] for row in rng.permutation(rows)[: 2 * _CHECKS_PER_FOLD].tolist()]
        by_l1 = [pool for _ in range(2) for pool in pools(rows, passages.classes, rng).values()]
        sizes = [range(size, size + 1) for size in rng.integers(3, 6, len(by_l1)).tolist()]
        joined = [
            recipe
            for pool, size in zip(by_l1, sizes, strict=True)
            for recipe in different_writers([pool], passages.writers, size)
        ]
        recipes = singles + [joined[i] for i in rng.permutation(len(joined))[:_CHECKS_PER_FOLD]]
        checks = Composites.plan(passages.texts, recipes, trimmed=False).of(passages.texts)
        features = Features(texts)
        return FoldScores(
            hold_out(model, features, passages.classes[rows]),
            model.scores(features, texts.sentence_bounds),
            recipes,
            model.span_scores(Features(checks), LONGEST).astype(np.float16),
        )

    def calibrate(self, held_out: list[tuple[HeldOut, HeldOut]], sentences: list[Array]) -> Model:
        """All of a model that is learnt from the folds' scores, but for its caution."""
        passages, texts, labels = self.passages, self.passages.texts, self.catalogue.labels
        unfitted = LinearModel({}, np.zeros(len(labels)))
        identifier = Identifier.calibrated(unfitted, held_out, passages.by_writer)
        order, _ = take_rows(texts.text_bounds, np.argsort(passages.folds, kind="stable"))
        scores = np.vstack(sentences)[np.argsort(order)]
        logs = identifier.span_calibration.log_probabilities(scores, texts.sentence_lengths)
        writers = _fit_writers(passages, self.catalogue.prompts[passages.sources], np.exp(logs))
        penn = bool(texts.is_penn[0])
        return Model(labels, identifier, writers, auto.Caution(), passages.by_writer, penn=penn)

    def accounts(self, model: Model, fold: FoldScores) -> Array:
        texts = self.passages.texts
        checks = Composites.plan(texts, fold.recipes, trimmed=False).of(texts)
        labels = list(range(len(model.labels)))
        table = model.span_table(checks, fold.spans.astype(np.float32), labels)
        return np.array(
            [auto.accounts_of(table[checks.sentences_of(i)]) for i in range(len(checks))]
        )

    def rank(self, tagset: Tagset, order: int) -> list[Ranking]:
        texts, classes = self.passages.texts, self.passages.classes
        return rank(texts, np.arange(len(texts)), classes, classes.max() + 1, tagset, order)


def passages_of(catalogue: Catalogue, texts: Texts) -> Passages:
    if len(set(texts.is_penn)) > 1:
        raise InputError("Some texts have Penn tags and some another tag set; give just one kind.")
    return Passages.of(texts, catalogue.classes, catalogue.authors)


def _take_step(training: Training, step: Callable[[Training], Any]) -> Any:
    return step(training)


def train(
    catalogue: Catalogue,
    passages: Passages | Later[Passages],
    fan_out: FanOut = one_by_one,
    *,
    ranked: bool = True,
    most_per_view: int = MOST_PER_VIEW,
    piece_tokens: int = PIECE_TOKENS,
) -> Model:
    """Fit the identifier and the segmenter, and with `ranked` the paper's n-gram lists."""
    training = Later(Training, catalogue, passages, most_per_view, piece_tokens)

    def run(title: str, *steps: Callable[[Training], Any]) -> list[Any]:
        return list(fan_out(_take_step, training, steps, title))

    fit_folds = (partial(Training.fit_fold, fold=fold) for fold in range(FOLDS))
    linear, *fitted = run("Training", Training.fit_all, *fit_folds)
    folds: list[FoldScores] = [fold for fold in fitted if fold]

    held_out, sentences = [fold.held_out for fold in folds], [fold.sentences for fold in folds]
    lists = RANKED if ranked else []
    model, *rankings = run(
        "Training the segmenter",
        partial(Training.calibrate, held_out=held_out, sentences=sentences),
        *(partial(Training.rank, tagset=tagset, order=order) for tagset, order in lists),
    )
    accounts = run("Calibrating", *(partial(Training.accounts, model=model, fold=f) for f in folds))
    single = np.array([len(recipe) == 1 for fold in folds for recipe in fold.recipes])
    return replace(
        model,
        identifier=replace(model.identifier, linear=linear),
        caution=auto.fit_caution(np.vstack(accounts), single),
        rankings={
            f"{tagset}-{n}": found for (tagset, n), found in zip(lists, rankings, strict=True)
        },
    )


def _fit_writers(passages: Passages, prompts: Array, l1_probabilities: Array) -> WriterModel:
    """Learn cohesion on composites of one prompt, where the subject helps least."""
    texts, rng = passages.texts, np.random.default_rng(0)
    everything = np.arange(len(texts))
    recipes = [
        recipe
        for most in (3, 5, 7)
        for recipe in different_writers(
            pools(everything, prompts, rng).values(), passages.writers, range(2, most + 1)
        )
    ]
    if sum(map(len, recipes)) < len(texts):  # too few writers share a prompt
        recipes += different_writers(
            [rng.permutation(everything).tolist()], passages.writers, range(2, 6)
        )
    recipes = [recipes[i] for i in rng.permutation(len(recipes))]
    totals = np.cumsum([texts.sentence_counts[recipe].sum() for recipe in recipes])
    recipes = recipes[: np.searchsorted(totals, _WRITER_SENTENCES) + 1]

    # Pasted text is seldom a whole essay: trim most composites, and crop some essays further.
    sizes = [len(recipe) for recipe in recipes]
    used = np.concatenate(recipes)
    counts = texts.sentence_counts[used]
    trimmed = np.repeat(rng.random(len(recipes)) < 0.7, sizes) & (counts > 4)
    room = counts - 2 * trimmed
    cropped = rng.random(len(used)) < _CROPPED_SHARE
    lengths = np.minimum(np.where(cropped, rng.integers(room) + 1, room), LONGEST)
    sentences = ranges(
        texts.text_bounds[used] + trimmed + rng.integers(room - lengths + 1), lengths
    )
    bounds = bounds_of(lengths)
    composites = texts.compose(sentences, bounds[bounds_of(sizes)])
    return WriterModel.fit(composites, l1_probabilities[sentences], bounds)
