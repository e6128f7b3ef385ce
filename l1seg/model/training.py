"""Training as a graph of tasks. Whatever uses the evidence's scores learns from held-out ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evidence.base import Evidence, Examples
from l1seg.evidence.crossfit import Fold
from l1seg.evidence.discriminative import Ranking, rank
from l1seg.evidence.familiarity import Familiarity
from l1seg.evidence.identifier import Identifier
from l1seg.evidence.passages import PassagePlan, Passages
from l1seg.model import confounds, held_out
from l1seg.model.catalogue import Catalogue, find_labels
from l1seg.model.model import Caveat, Model
from l1seg.model.parameters import TrainingParameters
from l1seg.model.sampling import author_folds, balanced_sample, blocks_of, calibration_folds
from l1seg.options import Tagset
from l1seg.parallel import Task, at_once
from l1seg.segmenters import decoding
from l1seg.segmenters.auto import span_tables
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.segmenters.writers import WriterModel
from l1seg.text.english import mask_content
from l1seg.text.texts import Texts

Take = Callable[[Array], Any]
"""From rows of a catalogue to a task result of their `Texts`."""

_RANKED: list[tuple[Tagset, int]] = [("penn", 2), ("penn", 3), ("claws2", 2), ("claws2", 3)]
_UNMIXED_COMPOSITES = 300
_FEW_WRITERS = Caveat(
    "few writers",
    "An L1 has under three writers, so the model may have learnt their habits and not their L1. "
    "Its confidences are bounded, and marked as uncalibrated.",
)


def train(
    catalogue: Catalogue,
    take: Take,
    task: Task = at_once,
    parameters: TrainingParameters | None = None,
    evidence: Evidence | str | None = None,
) -> Any:
    """Return a task result of the `Model` of a labelled corpus.

    Parameters
    ----------
    catalogue
        The texts' labels, writers, prompts and sizes.
    take
        Gives the texts at some rows: `Partitions.take`, or `Texts.take` for texts at hand.
    task
        Runs or schedules each step. By default the steps run now, and the model is returned.
    parameters
        How to train.
    evidence
        Unfitted evidence or its registered name. It is left as it is; n-grams are the default.
    """
    return Training(catalogue, take, task, parameters, evidence).model


def train_identifier(
    catalogue: Catalogue,
    take: Take,
    task: Task = at_once,
    parameters: TrainingParameters | None = None,
    evidence: Evidence | str | None = None,
) -> Any:
    """Like `train`, but return a task result of the model's `Identifier` alone."""
    return Training(catalogue, take, task, parameters, evidence).identifier


class Training:
    """The graph of one training run, with the arguments of `train`.

    Its properties are task results, made when first asked for. It holds no text itself.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        take: Take,
        task: Task = at_once,
        parameters: TrainingParameters | None = None,
        evidence: Evidence | str | None = None,
    ) -> None:
        self._labels, self._take, self._task = catalogue.labels, take, task
        self._catalogue = catalogue
        self._parameters = parameters or TrainingParameters()
        self._evidence = Evidence.named(evidence)
        self._plan = PassagePlan.plan(
            catalogue.sentence_counts, catalogue.classes, catalogue.authors, catalogue.prompts
        )
        self._everything = np.arange(len(self._plan))
        self._block_sentences = int(self._parameters.block_tokens / catalogue.sentence_tokens)
        train_sentences = int(self._parameters.fold_tokens / catalogue.sentence_tokens)
        self._fold_sizes = train_sentences, self._parameters.held_out_sentences
        self._folds = calibration_folds(self._plan, *self._fold_sizes)
        passage_counts = np.bincount(self._plan.classes)
        if passage_counts.min() < 2 or not self._folds:
            label = self._labels[passage_counts.argmin()]
            raise InputError(f"{label!r} has too little text to train on; add more, or drop it.")

    def passages(self, rows: Array | None = None) -> Any:
        """A task result of the `Passages` at these rows of the plan, or of them all."""
        plan = self._plan if rows is None else self._plan.select(rows)
        texts = self._take(np.unique(plan.sources))
        return self._task("cut-passages", _cut, plan, texts, self._parameters.mask_content)

    @cached_property
    def identifier(self) -> Any:
        """The evidence fitted to everything, calibrated on the folds."""
        lean = np.zeros(len(self._labels))
        for label, log_odds in self._parameters.label_log_odds.items():
            lean[find_labels(self._labels, [label])] = log_odds
        evidence = self._fit(self._blocks)
        fitting = self._parameters.familiarity, not self._catalogue.has_one_prompt
        familiarity = self._task(
            "fit-familiarity", Familiarity.fit, self._familiar_sample, *fitting
        )
        parts = self._calibrated, evidence, familiarity, lean
        return self._task("finish-identifier", _identifier, *parts)

    @cached_property
    def model(self) -> Any:
        """The identifier with what the segmenters need."""
        task, parameters = self._task, self._parameters
        most = parameters.cohesion_sentences
        writers = task(
            "fit-cohesion", held_out.fit_cohesion, self._held_out, self._calibrated, most
        )
        priors = parameters.decoding or self._fit_priors(writers)
        sample = self._sample(self._block_sentences) if parameters.ranked else None
        rankings = [
            task("rank-ngrams", _rank, sample, tagset, order)
            for tagset, order in (_RANKED if parameters.ranked else [])
        ]
        tagsets = [task("check-tags", _is_penn, block) for block in self._blocks]
        parts = self.identifier, writers, priors, parameters, self._caveats(), tagsets, rankings
        return task("finish-model", _model, self._labels, *parts)

    @cached_property
    def _blocks(self) -> list[Any]:
        return self._cut_blocks(self._everything)

    @cached_property
    def _familiar_sample(self) -> Any:
        return self._sample(self._parameters.familiar_sentences)

    @cached_property
    def _tests(self) -> list[tuple[Any, Any]]:
        return [self._test(fold) for fold in self._folds]

    @cached_property
    def _held_out(self) -> list[Any]:
        return [self._score(*test) for test in self._tests]

    @cached_property
    def _calibrated(self) -> Any:
        plan, parameters = self._plan, self._parameters
        folds = author_folds(plan, *self._fold_sizes)
        left_out = [self._score(*self._test(fold)) for fold in folds]
        authors = np.bincount(np.unique([plan.classes, plan.authors], axis=1)[0])
        parts = self._held_out, left_out, authors, parameters
        return self._task("calibrate", held_out.calibrate, *parts)

    def _test(self, fold: Fold) -> tuple[Any, Any]:
        """Evidence fitted to a fold's training passages, and its test passages."""
        return self._fit(self._cut_blocks(fold.train)), self.passages(fold.test)

    def _score(self, evidence: Any, passages: Any) -> Any:
        return self._task("score-fold", held_out.score_fold, evidence, passages, len(self._labels))

    def _sample(self, sentences: int) -> Any:
        if len(self._blocks) == 1 and self._plan.lengths.sum() <= sentences:
            return self._blocks[0]
        return self.passages(balanced_sample(self._plan, self._everything, sentences))

    def _cut_blocks(self, rows: Array) -> list[Any]:
        blocks = blocks_of(self._plan, rows, self._block_sentences)
        return [self.passages(block) for block in blocks]

    def _fit(self, blocks: list[Any]) -> Any:
        examples = [self._task("cut-passages", _examples, block) for block in blocks]
        return self._evidence.fit_blocks(self._task, examples, len(self._labels))

    def _fit_priors(self, writers: Any) -> Any:
        task, each = self._task, _UNMIXED_COMPOSITES // len(self._tests)
        unmixed = [
            task("score-unmixed", held_out.score_unmixed, *test, each) for test in self._tests
        ]
        weighed = [
            task("weigh-unmixed", _weigh, some, self._calibrated, writers) for some in unmixed
        ]
        return task("fit-priors", _priors, weighed, self._parameters)

    def _caveats(self) -> list[Any]:
        """Caveats, task results of them, and None for each check that passes."""
        caveats = [None if self._plan.by_writer else _FEW_WRITERS]
        if confounds.has_shared_prompts(self._catalogue):
            return [*caveats, confounds.confounded_by_prompt(self._catalogue)]
        arguments = self._labels, self._familiar_sample
        return [*caveats, self._task("check-subjects", confounds.confounded_by_subject, *arguments)]


def _cut(plan: PassagePlan, texts: Texts, masked: bool) -> Passages:
    passages = plan.cut(texts)
    return replace(passages, texts=mask_content(passages.texts)) if masked else passages


def _examples(passages: Passages) -> Examples:
    return Examples(passages.texts, passages.classes, passages.writers)


def _is_penn(passages: Passages) -> set[bool]:
    return set(passages.texts.is_penn.tolist())


def _rank(passages: Passages, tagset: Tagset, order: int) -> list[Ranking]:
    rows, labels = np.arange(len(passages)), passages.classes.max() + 1
    return rank(passages.texts, rows, passages.classes, labels, tagset, order)


def _identifier(
    calibrated: Identifier, evidence: Evidence, familiarity: Familiarity, lean: Array
) -> Identifier:
    return replace(
        calibrated,
        evidence=evidence,
        familiarity=familiarity,
        text_calibration=calibrated.text_calibration.leaning(lean),
        span_calibration=calibrated.span_calibration.leaning(lean),
    )


def _weigh(unmixed: held_out.Unmixed, identifier: Identifier, writers: WriterModel) -> Array:
    """For each text, its `log_evidence` and whether it has a single writer."""
    texts, raw_scores, is_single = unmixed
    _, table = span_tables(
        identifier, writers, DecodingParameters(), texts, raw_scores, np.arange(raw_scores.shape[2])
    )
    own_tables = (table[texts.sentences_of(text)] for text in range(len(texts)))
    weights = [decoding.log_evidence(own, DecodingParameters()) for own in own_tables]
    return np.column_stack([weights, is_single])


def _priors(weighed: list[Array], parameters: TrainingParameters) -> DecodingParameters:
    rows, shares = np.vstack(weighed), (parameters.singles_whole, parameters.joined_whole)
    return decoding.fit_priors(DecodingParameters(), rows[:, :-1], rows[:, -1] > 0, *shares)


def _model(
    labels: list[str],
    identifier: Identifier,
    writers: WriterModel,
    priors: DecodingParameters,
    parameters: TrainingParameters,
    caveats: list[Caveat | None],
    tagsets: list[set[bool]],
    rankings: list[list[Ranking]],
) -> Model:
    penn, *others = set.union(*tagsets)
    if others:
        raise InputError("Some texts have Penn tags and some another tag set; give just one kind.")
    names = (f"{tagset}-{order}" for tagset, order in _RANKED)
    named = dict(zip(names, rankings, strict=False))
    return Model(
        labels, identifier, writers, priors, parameters, list(filter(None, caveats)), penn, named
    )
