"""How well the default segmenter does, told much or nothing, and how much of that is due to L1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from l1seg.evaluation.cells import error_cells
from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evaluation.intervals import estimate, paired_test
from l1seg.evaluation.metrics import calibration_error
from l1seg.studies import auto_work
from l1seg.studies.auto_work import BAYESSEG, K_KNOWN, NOTHING_KNOWN, SINGLE_ESSAYS, Documents
from l1seg.studies.comparisons import comparison_table
from l1seg.studies.context import Context, once_per_run
from l1seg.studies.fold_models import (
    CONTROL,
    CONTROL_CAPTION,
    MASKED,
    PLAIN,
    Treatment,
    segmentation_model,
)
from l1seg.studies.paper_work import choose_priors
from l1seg.studies.setup import Setup, trim_name

TOLD_K, TOLD_NOTHING = f"auto, {K_KNOWN}", f"auto, {NOTHING_KNOWN}"
_TREATMENTS = (PLAIN, CONTROL, MASKED)
_COLUMNS = ["kind", "method", "pk", "wd", "right", "span_lengths"]  # even if nothing is scored


def plan(context: Context) -> list[Any]:
    """Plan a model for each fold and treatment, and the tables of what they find."""
    baselines = []
    for fold in context.setup.test_folds:
        name = f"auto-baselines fold {fold}"
        baselines.append(context.kept_task(name, auto_work.run_baselines, *_tests(context, fold)))
    scored = [scored_documents(context, treatment) for treatment in _TREATMENTS]
    return [context.exhibits("auto-tables", _tables, baselines, scored)]


@once_per_run
def scored_documents(context: Context, treatment: Treatment) -> list[Any]:
    """Return a task result of the frame of `run_segmenters` for each fold that is tested."""
    results, own = [], context.segmenter
    if own and not (treatment == PLAIN or (treatment == CONTROL and own.needs_model)):
        own = None
    for fold in context.setup.test_folds:
        kinds, essays = _tests(context, fold)
        if treatment.writer_share < 1:  # a learning curve shows only the headline composites
            kinds = kinds[:1]
        model = segmentation_model(context, fold, treatment)
        arguments = kinds, essays, context.setup.corpus.labels, model, own
        name = treatment.name(f"auto-segment fold {fold}")
        results.append(context.model_task(name, auto_work.run_segmenters, *arguments))
    return results


@once_per_run
def _tests(context: Context, fold: int) -> tuple[list[Documents], Any]:
    sample = auto_work.sample_of(context.setup, fold)
    return auto_work.documents_of(context.setup, fold, sample), context.texts.take(sample)


def over_folds(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Join the frames of the folds, numbering them in a column `fold`."""
    joined = pd.concat([frame.assign(fold=fold) for fold, frame in enumerate(frames)])
    return joined.reindex(columns=joined.columns.union(_COLUMNS)).reset_index(drop=True)


def _tables(
    setup: Setup, baselines: list[pd.DataFrame], treated: list[list[pd.DataFrame]]
) -> Iterator[Exhibit]:
    frames = [over_folds(each) for each in treated]
    for treatment, frame in zip(_TREATMENTS, frames, strict=True):
        frame["method"] = frame["method"].map(treatment.name)
    scored = pd.concat([*frames, _with_bayesseg_priors(over_folds(baselines))], ignore_index=True)
    mixed = [
        (kind, _by_method(rows))
        for kind in map(trim_name, setup.trims)
        if len(rows := scored[scored["kind"] == kind])
    ]
    if mixed:
        yield _mixed_table(mixed)
    yield _whole_table(scored[~scored["kind"].isin(["trimmed", "whole"])])
    if mixed:
        yield _pair_table(setup, *mixed[0])
        tests = [
            {"Composites": kind} | row for kind, methods in mixed for row in _tests_of(methods)
        ]
        yield from comparison_table("auto_tests", "Paired tests of the default segmenter", tests)
    singles = SINGLE_ESSAYS, _by_method(scored[scored["kind"] == SINGLE_ESSAYS])
    yield from _proficiency_table(setup, [*mixed[:1], singles])


Methods = dict[str, pd.DataFrame]
"""For each method, a row for each of the same documents, in the same order."""


def _by_method(rows: pd.DataFrame) -> Methods:
    return dict(list(rows.groupby("method", sort=False)))


def _with_bayesseg_priors(scored: pd.DataFrame) -> pd.DataFrame:
    """Give each fold's BayesSeg rows the errors under the best prior on the other folds."""
    for _, rows in scored[scored["method"] == BAYESSEG].groupby("kind"):
        pk, wd, folds = (
            np.stack(rows["pk_grid"]),
            np.stack(rows["wd_grid"]),
            rows["fold"].to_numpy(),
        )
        # With only one fold the prior is chosen on it, which can only flatter this baseline.
        chosen = choose_priors(pk, folds, "strict") if np.ptp(folds) else pk.sum(axis=0).argmin()
        each = np.arange(len(rows))
        scored.loc[rows.index, ["pk", "wd"]] = np.column_stack([pk[each, chosen], wd[each, chosen]])
    return scored


def _label_cells(rows: pd.DataFrame) -> dict[str, float]:
    """Return how well a method labels sentences, if it labels them."""
    rows = rows.dropna(subset="right")
    if rows.empty:
        return {}
    cells = estimate("Sentences right", rows["right"], rows["cluster"], rows["sentences"])
    cells["None of these"] = np.average(rows["unanswered"], weights=rows["sentences"])
    spans = rows.dropna(subset="span_lengths")
    if spans["span_lengths"].map(len).any():
        names = "span_confidences", "span_hits", "span_lengths"
        confidences, hits, lengths = (np.concatenate(spans[name].tolist()) for name in names)
        cells["Calibration error"] = calibration_error(confidences, hits / lengths, lengths)
    return cells


def _mixed_table(mixed: list[tuple[str, Methods]]) -> ResultTable:
    rows = [
        {"Composites": kind, "Model": method} | error_cells(scored) | _label_cells(scored)
        for kind, methods in mixed
        for method, scored in methods.items()
    ]
    caption = (
        "One prompt, two alternating L1s. auto is never told the L1s or their order. "
        f"{CONTROL_CAPTION} A sentence that gets “none of these” counts as wrong. Calibration "
        "error compares each labelled span's confidence with its share of right sentences."
    )
    return ResultTable("auto", "The default segmenter", caption, pd.DataFrame(rows))


def _whole_table(unmixed: pd.DataFrame) -> ResultTable:
    rows = [
        {"Texts": kind, "Model": method, "Documents": len(scored)}
        | estimate("Left whole", scored["whole"], scored["cluster"])
        | _label_cells(scored)
        for kind, of_kind in unmixed.groupby("kind", sort=False)
        for method, scored in _by_method(of_kind).items()
    ]
    caption = (
        "The L1 never changes in these texts, so one segment is the right answer. The control "
        "shows that leaving them whole is easy for a model that knows nothing; labelling them "
        "is not."
    )
    return ResultTable("whole", "Texts that should be left whole", caption, pd.DataFrame(rows))


def _told_nothing(methods: Methods) -> Methods:
    """Return the methods that are told nothing and see every word, with their controls."""
    endings = (NOTHING_KNOWN, CONTROL.name(NOTHING_KNOWN))
    return {method: scored for method, scored in methods.items() if method.endswith(endings)}


def _pair_table(setup: Setup, kind: str, methods: Methods) -> ResultTable:
    shown = pd.concat([*_told_nothing(methods).values(), methods[TOLD_K], methods[BAYESSEG]])
    rows = [
        {"Pair": setup.name(tuple(map(int, pair))), "Model": method}
        | error_cells(scored)
        | _label_cells(scored)
        for pair, of_pair in shown.groupby(["first_l1", "second_l1"])
        for method, scored in _by_method(of_pair).items()
    ]
    caption = f"The {kind} composites, by their pair of L1s."
    return ResultTable("auto_pairs", "The default segmenter, by pair", caption, pd.DataFrame(rows))


def _tests_of(methods: Methods) -> Iterator[dict[str, Any]]:
    """Compare auto with its control, with BayesSeg, and with a user's own segmenter."""
    compared = [(auto, CONTROL.name(auto)) for auto in (TOLD_NOTHING, TOLD_K)]
    compared.append((TOLD_K, BAYESSEG))
    for auto, told in ((TOLD_NOTHING, NOTHING_KNOWN), (TOLD_K, K_KNOWN)):
        others = (method for method in methods if method not in (auto, BAYESSEG))
        compared += [(method, auto) for method in others if method.endswith(told)]
    for first, second in compared:
        rows = methods[first]
        measures = ("Pk", "pk", None), ("Sentences right", "right", rows["sentences"])
        for measure, column, weights in measures:
            differences = rows[column].to_numpy(float) - methods[second][column].to_numpy(float)
            if not np.isnan(differences).any():
                cells = paired_test(differences, rows["cluster"], weights)
                yield {"Model": first, "Against": second, "Measure": measure} | cells


def _proficiency_table(setup: Setup, kinds: list[tuple[str, Methods]]) -> Iterator[ResultTable]:
    rows = []
    for kind, methods in kinds:
        for level, is_at_level in setup.proficiency_levels.items():
            for method, scored in _told_nothing(methods).items():
                if scored["right"].notna().all():
                    cells = _cells_for_essays(setup, scored, is_at_level, kind == SINGLE_ESSAYS)
                    texts = kind if kind == SINGLE_ESSAYS else f"Essays in {kind} composites"
                    rows.append({"Texts": texts, "Proficiency": level, "Model": method} | cells)
    if rows:
        caption = "Each essay is counted at its own level, and intervals resample writers."
        title = "The default segmenter, by proficiency"
        yield ResultTable("auto_proficiency", title, caption, pd.DataFrame(rows))


def _cells_for_essays(
    setup: Setup, scored: pd.DataFrame, is_counted: np.ndarray, are_single: bool
) -> dict[str, float]:
    names = "essays", "essay_hits", "essay_lengths"
    essays, hits, lengths = (np.concatenate(scored[name].tolist()) for name in names)
    counted = is_counted[essays]
    writers, lengths = setup.corpus.authors[essays[counted]], lengths[counted]
    cells = {"Essays": len(writers)}
    return (
        cells
        | estimate("Sentences right", hits[counted] / lengths, writers, lengths)
        | (estimate("Left whole", scored["whole"][counted], writers) if are_single else {})
    )
