"""What the workers do for the study of `auto`: segment one fold's documents, and mark them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from l1seg.arrays import Array, bounds_of, row_sums
from l1seg.evaluation.baselines import trivial_errors
from l1seg.evaluation.composites import Composites, Recipe
from l1seg.evaluation.grids import SYMMETRIC
from l1seg.evaluation.metrics import window_errors, window_size
from l1seg.model.model import Model
from l1seg.segmenters.auto import Auto
from l1seg.segmenters.base import NONE_OF_THESE, Request, Segmentation, Segmenter
from l1seg.segmenters.grid import GridSearch
from l1seg.segmenters.items import stems
from l1seg.studies.setup import Dataset, Setup, trim_name
from l1seg.text.texts import Texts

K_KNOWN, NOTHING_KNOWN = "K known", "nothing known"
BAYESSEG = "BayesSeg on words, K known"
SINGLE_ESSAYS = "Single essays"
_MOST_ESSAYS = 2000  # of a fold
_MOST_DOCUMENTS = 600  # of each kind in a fold
_ESSAYS_IN_TURN = 200  # that a prompt gives to a sample before the next prompt does
_LONG_RUN = 20  # essays
_ESSAYS_AT_ONCE = 500


class Documents:
    """The test documents of one kind, as recipes over a sample of a fold's essays."""

    def __init__(
        self, setup: Setup, sample: Array, kind: str, recipes: list[Recipe], trimmed: bool
    ) -> None:
        kept = np.random.default_rng(setup.seed).permutation(len(recipes))[:_MOST_DOCUMENTS]
        recipes = [recipes[place] for place in kept]
        self.kind, self.trimmed, self.clusters = kind, trimmed, setup.clusters(recipes)
        self.is_mixed = kind == trim_name(trimmed)
        self._sample, self._classes = sample, setup.corpus.classes[sample]
        self._recipes = [np.searchsorted(sample, recipe).tolist() for recipe in recipes]

    def in_batches(self, essays: Texts) -> Iterator[tuple[Texts, list["Truth"]]]:
        """Yield the documents, a few at a time, given the texts of the sample."""
        size = max(1, _ESSAYS_AT_ONCE // max(map(len, self._recipes), default=1))
        for first in range(0, len(self._recipes), size):
            recipes = self._recipes[first : first + size]
            truths = [
                Truth(self, first + place, self._sample[recipe], self._classes[recipe], lengths)
                for place, recipe in enumerate(recipes)
                for lengths in [essays.sentence_counts[recipe] - 2 * self.trimmed]
            ]
            yield Composites.plan(essays, recipes, self.trimmed).of(essays), truths


class Truth:
    """What one document is made of: its essays' rows, L1s and lengths in sentences."""

    def __init__(
        self, documents: Documents, number: int, essays: Array, classes: Array, lengths: Array
    ) -> None:
        self._is_mixed, self._essays, self._classes = documents.is_mixed, essays, classes
        self._bounds = bounds_of(lengths)
        self.size, self.boundaries = int(self._bounds[-1]), self._bounds[1:-1]
        self.cells = {
            "kind": documents.kind,
            "document": number,
            "cluster": documents.clusters[number],
            "first_l1": classes.min(),
            "second_l1": classes.max(),
            "sentences": self.size,
            "window": window_size(self.size, len(essays)),
        }

    def mark(self, found: Segmentation, classes_of_labels: Array) -> dict[str, Any]:
        """Compare a segmentation with the truth. "None of these" is never the right label."""
        boundaries = np.asarray(found.boundaries, np.int64)
        cells = self.cells | {"whole": float(len(boundaries) == 0)}
        if self._is_mixed:
            cells["pk"], cells["wd"] = window_errors(self.boundaries, boundaries[None], self.size)[
                0
            ]
        if found.labels is None:
            return cells
        labels, bounds = np.asarray(found.labels), np.array([0, *boundaries, self.size])
        lengths, is_answered = np.diff(bounds), labels != NONE_OF_THESE
        given = np.repeat(np.where(is_answered, classes_of_labels[labels], -1), lengths)
        is_right = given == np.repeat(self._classes, np.diff(self._bounds))
        cells |= {
            "right": is_right.mean(),
            "unanswered": lengths[~is_answered].sum() / self.size,
            "essays": self._essays,
            "essay_lengths": np.diff(self._bounds),
            "essay_hits": row_sums(is_right, self._bounds),
        }
        if found.confidences is not None:
            cells["span_lengths"] = lengths[is_answered]
            cells["span_hits"] = row_sums(is_right, bounds)[is_answered]
            cells["span_confidences"] = np.asarray(found.confidences, float)[is_answered]
        return cells


def sample_of(setup: Setup, fold: int) -> Array:
    """Return the rows of the test essays that documents are made of, in order.

    A large fold is sampled prompt by prompt, since a composite needs several essays on one.
    """
    rng = np.random.default_rng([setup.seed, fold])
    essays = rng.permutation(setup.folds[fold].test)
    prompts = rng.permutation(setup.corpus.prompts.max() + 1)[setup.corpus.prompts[essays]]
    turns = pd.Series(prompts).groupby(prompts).cumcount() // _ESSAYS_IN_TURN
    return np.sort(essays[np.lexsort((prompts, turns))[:_MOST_ESSAYS]])


def documents_of(setup: Setup, fold: int, sample: Array) -> list[Documents]:
    """Return each kind of test document, beginning with the headline kind of composite."""
    l1s, trimmed = range(len(setup.corpus.labels)), setup.trims[0]

    def drawn(datasets: Iterator[Dataset]) -> list[Recipe]:
        return [recipe for each in datasets for recipe in setup.recipes(each, fold, sample)]

    kinds = [
        (trim_name(trim), drawn(Dataset("l1", pair, trim) for pair in setup.pairs), trim)
        for trim in setup.trims
    ]
    one_l1 = drawn(Dataset("writer", (l1,), trimmed) for l1 in l1s)
    rng = np.random.default_rng([setup.seed, fold])
    pools = (rng.permutation(sample[setup.corpus.classes[sample] == l1]).tolist() for l1 in l1s)
    runs = [
        pool[end - _LONG_RUN : end]
        for pool in pools
        for end in range(_LONG_RUN, len(pool) + 1, _LONG_RUN)
    ]
    kinds += [
        (SINGLE_ESSAYS, [[essay] for essay in sample.tolist()], False),
        ("Same-prompt composites of writers with one L1", one_l1, trimmed),
        (f"Runs of {_LONG_RUN} essays with one L1", runs, False),
    ]
    return [Documents(setup, sample, *kind) for kind in kinds]


def run_segmenters(
    kinds: list[Documents], essays: Texts, labels: list[str], model: Model, own: Segmenter | None
) -> pd.DataFrame:
    """Return a row for each document and method: `auto`, and a user's `own` segmenter.

    Where the L1 changes, each is tried with the number of segments known and with nothing known.
    """
    classes_of_labels = np.array([labels.index(label) for label in model.labels])
    rows = []
    for documents in kinds:
        for texts, truths in documents.in_batches(essays):
            ways: dict[str, list[Any]] = {NOTHING_KNOWN: [None] * len(truths)}
            if documents.is_mixed:
                ways = {K_KNOWN: [len(truth.boundaries) + 1 for truth in truths]} | ways
            by_auto = Auto().segment_each_way(texts, model, list(ways.values()))
            found = {f"auto, {told}": each for told, each in zip(ways, by_auto, strict=True)}
            for told, counts in ways.items():
                if own and (told == K_KNOWN or not own.needs_count):
                    found[f"{own.name}, {told}"] = list(own.segment(Request(texts, counts, model)))
            rows += [
                {"method": method} | truth.mark(segmentation, classes_of_labels)
                for method, segmentations in found.items()
                for truth, segmentation in zip(truths, segmentations, strict=True)
            ]
    return pd.DataFrame(rows)


def run_baselines(kinds: list[Documents], essays: Texts) -> pd.DataFrame:
    """Return a row for each mixed document and baseline. BayesSeg's has errors for every prior."""
    rows, search = [], GridSearch(SYMMETRIC)
    for documents in kinds:
        for texts, truths in documents.in_batches(essays) if documents.is_mixed else ():
            every_text = stems(texts).bags(texts.sentence_bounds, texts.text_bounds)
            for bags, truth in zip(every_text, truths, strict=True):
                for name, (pk, wd) in trivial_errors(truth.boundaries, truth.size).items():
                    rows.append({"method": name, "pk": pk, "wd": wd} | truth.cells)
                found = search.boundaries(bags, len(truth.boundaries) + 1)
                pk, wd = window_errors(truth.boundaries, found, truth.size).T
                rows.append({"method": BAYESSEG, "pk_grid": pk, "wd_grid": wd} | truth.cells)
    return pd.DataFrame(rows)
