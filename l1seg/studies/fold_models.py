"""The default model, trained on each fold: plain, masked, as a control, or on fewer writers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.model.catalogue import Catalogue
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import Training
from l1seg.studies.context import Context, once_per_run
from l1seg.studies.setup import Setup

_FEWEST_WRITERS = 3  # of an L1; with fewer, training has to use stand-ins for writers
_FEWEST_SENTENCES = 4  # of an L1, for training to hold some of it out


class Treatment(NamedTuple):
    """What is done to a fold's training texts."""

    masked: bool = False  # content words are replaced by their tags
    shuffled: bool = False  # L1s are shuffled among writers, so that they carry nothing
    writer_share: float = 1.0  # of each L1's writers, only this many are kept

    def name(self, system: str) -> str:
        """Return what the tables call `system` when it is trained in this way."""
        remarks = {
            "content words masked": self.masked,
            "labels shuffled": self.shuffled,
            f"{self.writer_share:g} of the writers": self.writer_share < 1,
        }
        return ", ".join([system, *(remark for remark in remarks if remarks[remark])])


PLAIN, MASKED, CONTROL = Treatment(), Treatment(masked=True), Treatment(shuffled=True)
CONTROL_CAPTION = (
    "“Labels shuffled” is a control: the same model, trained with the L1s shuffled among the "
    "writers. What it achieves owes nothing to L1."
)


def segmentation_model(context: Context, fold: int, treatment: Treatment) -> Any:
    """Return a task result of the `Model` for one of `Setup.folds`."""
    return _training(context, fold, treatment, False).model


def identifier(context: Context, fold: int, treatment: Treatment) -> Any:
    """Return a task result of the `Identifier` for one of `Setup.identification_folds`.

    If those are also the folds for segmentation, both use the same fitted evidence.
    """
    has_own_folds = context.setup.identification_folds is not context.setup.folds
    return _training(context, fold, treatment, has_own_folds).identifier


@once_per_run
def _training(context: Context, fold: int, treatment: Treatment, identifying: bool) -> Training:
    setup, segmenter = context.setup, context.segmenter
    train = (setup.identification_folds if identifying else setup.folds)[fold].train
    rows = training_rows(setup, fold, train, treatment)
    catalogue = setup.corpus.take(rows)
    if treatment.shuffled:
        catalogue = shuffle_labels(catalogue, np.random.default_rng([setup.seed, fold]))
    # A fold or a shuffle may leave a rare L1 next to nothing. Its test texts then count as wrong.
    sentences = np.bincount(catalogue.classes, catalogue.sentence_counts)
    enough = np.flatnonzero(sentences[catalogue.classes] >= _FEWEST_SENTENCES)
    rows, catalogue = rows[enough], catalogue.take(enough)

    def take(places: Array) -> Any:
        return context.texts.take(rows[places])

    def task(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        return context.task(treatment.name(f"{name} for fold {fold}"), function, *arguments)

    ranked = bool(segmenter and segmenter.needs_model)
    parameters = TrainingParameters(mask_content=treatment.masked, ranked=ranked)
    return Training(catalogue, take, task, parameters, context.evidence)


def training_rows(setup: Setup, fold: int, train: Array, treatment: Treatment) -> Array:
    """Return the rows of `train` whose writers are kept. A smaller share is part of a larger."""
    if treatment.writer_share == 1:
        return train
    classes, authors = setup.corpus.classes[train], setup.corpus.authors[train]
    rng, is_kept = np.random.default_rng([setup.seed, fold]), np.zeros(len(train), bool)
    for l1 in np.unique(classes):
        writers = rng.permutation(np.unique(authors[classes == l1]))
        count = max(_FEWEST_WRITERS, round(treatment.writer_share * len(writers)))
        is_kept |= (classes == l1) & np.isin(authors, writers[:count])
    return train[is_kept]


def shuffle_labels(catalogue: Catalogue, rng: np.random.Generator) -> Catalogue:
    """Deal the writers' L1s out among them at random. A writer's texts still share a label."""
    labelled_writers = np.column_stack([catalogue.authors, catalogue.classes])
    writers, writer_of = np.unique(labelled_writers, axis=0, return_inverse=True)
    return replace(catalogue, classes=rng.permutation(writers[:, 1])[writer_of.ravel()])
