"""How well the default identifier does, beside a plain TF-IDF SVM."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.evaluation.cells import accuracy_cells, confusion_matrix
from l1seg.evaluation.exhibits import Exhibit, Heatmap, ResultTable
from l1seg.evaluation.intervals import estimate, paired_test
from l1seg.evidence.identifier import Identifier
from l1seg.studies import fold_models, tfidf_svm
from l1seg.studies.comparisons import comparison_table
from l1seg.studies.context import Context, once_per_run
from l1seg.studies.fold_models import CONTROL, CONTROL_CAPTION, MASKED, PLAIN, Treatment
from l1seg.studies.setup import Setup
from l1seg.studies.tfidf_svm import TfidfSvms
from l1seg.text.texts import Texts

_DEFAULT = "Default"
_TREATMENTS = (PLAIN, MASKED, CONTROL)
_TESTED_AT_ONCE = 2000  # texts


def plan(context: Context) -> list[Any]:
    """Plan each system on each fold, and the tables of their predictions."""
    folds = range(len(context.setup.identification_folds))
    baseline = [piece for fold in folds for piece in _baseline_predictions(context, fold)]
    treated = [predictions(context, treatment) for treatment in _TREATMENTS]
    system = context.evidence.name if context.evidence else _DEFAULT
    return [context.exhibits("identify-tables", _tables, system, baseline, treated)]


@once_per_run
def predictions(context: Context, treatment: Treatment) -> list[Any]:
    """Return task results of frames that together have a row for each of `Setup.identified`.

    Their columns are `predicted`, `confidence` and `is_familiar`.
    """
    results, setup = [], context.setup
    for fold, (train, _) in enumerate(setup.identification_folds):
        identifier = fold_models.identifier(context, fold, treatment)
        classes_of_labels = np.unique(setup.corpus.classes[train])
        for piece, texts in enumerate(_test_pieces(context, fold)):
            name = treatment.name(f"identify-default fold {fold}, piece {piece}")
            results.append(context.model_task(name, _predict, identifier, texts, classes_of_labels))
    return results


@once_per_run
def _test_pieces(context: Context, fold: int) -> list[Any]:
    test = context.setup.identification_folds[fold].test
    firsts = range(0, len(test), _TESTED_AT_ONCE)
    return [context.texts.take(test[first : first + _TESTED_AT_ONCE]) for first in firsts]


def _predict(identifier: Identifier, texts: Texts, classes_of_labels: Array) -> pd.DataFrame:
    identified = identifier.identify(texts)
    return pd.DataFrame(
        {
            "predicted": classes_of_labels[identified.probabilities.argmax(axis=1)],
            "confidence": identified.probabilities.max(axis=1),
            "is_familiar": identified.is_familiar,
        }
    )


def _baseline_predictions(context: Context, fold: int) -> Iterator[Any]:
    """A large training set is dealt out among several SVMs, whose scores are added."""
    corpus, train = context.setup.corpus, context.setup.identification_folds[fold].train
    by_l1 = train[np.argsort(corpus.classes[train], kind="stable")]
    count = int(np.ceil(len(train) / tfidf_svm.MOST_TEXTS))
    fitted = []
    for part in range(count):
        rows = np.sort(by_l1[part::count])
        arguments = context.texts.take(rows), corpus.classes[rows], len(corpus.labels)
        fitted.append(context.task(f"identify-fit-svm fold {fold}", TfidfSvms, *arguments))
    for piece, texts in enumerate(_test_pieces(context, fold)):
        where = f"fold {fold}, piece {piece}"
        name = f"identify-score-svm {where}"
        scores = [context.task(name, TfidfSvms.scores, svms, texts) for svms in fitted]
        yield context.kept_task(f"identify-svm {where}", _likeliest, scores)


def _likeliest(scores: list[Array]) -> pd.DataFrame:
    return pd.DataFrame(np.sum(scores, axis=0).argmax(axis=2).T, columns=tfidf_svm.NAMES)


def _tables(
    setup: Setup, system: str, baseline: list[pd.DataFrame], treated: list[list[pd.DataFrame]]
) -> Iterator[Exhibit]:
    svms = pd.concat(baseline, ignore_index=True)
    systems = {name: pd.DataFrame({"predicted": svms[name]}) for name in tfidf_svm.NAMES}
    for treatment, pieces in zip(_TREATMENTS, treated, strict=True):
        systems[treatment.name(system)] = pd.concat(pieces, ignore_index=True)
    rows = [{"System": name} | _cells(setup, found) for name, found in systems.items()]
    caption = (
        f"{setup.identification_summary} Accuracy takes each system's likeliest L1. A model may "
        "instead answer “none of these”, and “Answered rightly” counts that as wrong. "
        "Probabilities assume equally likely L1s, so the balanced calibration error, which weighs "
        f"each L1 alike, is the one they aim at. {CONTROL_CAPTION}"
    )
    if max(len(fold.train) for fold in setup.identification_folds) > tfidf_svm.MOST_TEXTS:
        caption += f" Each SVM row adds up SVMs of at most {tfidf_svm.MOST_TEXTS:,} texts each."
    yield ResultTable("identify", "Native language identification", caption, pd.DataFrame(rows))
    predicted = {name: found["predicted"].to_numpy() for name, found in systems.items()}
    yield confusion_heatmap("confusion", "default model", setup, predicted[system])
    yield from accuracy_tests(
        "identify_tests", "Paired tests of accuracy", setup, system, predicted
    )
    shown = (system, tfidf_svm.NAMES[-1], CONTROL.name(system))
    yield from _proficiency_table(setup, {name: systems[name] for name in shown})


def _cells(setup: Setup, found: pd.DataFrame) -> dict[str, float]:
    """Return a system's cells, given those of its predictions that are to be counted."""
    rows, predicted = setup.identified[found.index], found["predicted"].to_numpy()
    truth, writers = setup.corpus.classes[rows], setup.corpus.authors[rows]
    if "confidence" not in found:
        return accuracy_cells(truth, predicted, writers)
    is_familiar = found["is_familiar"].to_numpy()
    return (
        accuracy_cells(truth, predicted, writers, found["confidence"].to_numpy())
        | {"None of these": 1 - is_familiar.mean()}
        | estimate("Answered rightly", is_familiar & (predicted == truth), writers)
    )


def confusion_heatmap(name: str, system: str, setup: Setup, predicted: Array) -> Heatmap:
    """Return the confusion matrix of a prediction for each of `Setup.identified`."""
    corpus = setup.corpus
    frame = confusion_matrix(corpus.classes[setup.identified], predicted, corpus.labels)
    caption = "Texts by their likeliest L1, over all folds."
    return Heatmap(name, f"Confusion matrix: {system}", caption, frame, "Texts")


def accuracy_tests(
    name: str, title: str, setup: Setup, system: str, predicted: dict[str, Array]
) -> Iterator[ResultTable]:
    """Yield a table that compares the accuracy of `system` with that of each of the others."""
    truth, writers = setup.corpus.classes[setup.identified], setup.corpus.authors[setup.identified]
    right = {each: (classes == truth).astype(float) for each, classes in predicted.items()}
    rows = [
        {"System": system, "Against": other} | paired_test(right[system] - right[other], writers)
        for other in predicted
        if other != system
    ]
    return comparison_table(name, title, rows)


def _proficiency_table(setup: Setup, systems: dict[str, pd.DataFrame]) -> Iterator[ResultTable]:
    rows = []
    for level, is_at_level in setup.proficiency_levels.items():
        counted = is_at_level[setup.identified]
        for name, found in systems.items() if counted.any() else ():
            cells = _cells(setup, found[counted])
            rows.append({"Proficiency": level, "System": name, "Texts": counted.sum()} | cells)
    if rows:
        caption = "The models are the same, trained on every level."
        title = "Identification by proficiency"
        yield ResultTable("identify_proficiency", title, caption, pd.DataFrame(rows))
