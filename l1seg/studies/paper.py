"""The study of Malmasi et al. (2017): Tables 1 to 3, and Figures 1 and 2."""

import logging
from collections.abc import Iterator
from typing import Any

import pandas as pd

from l1seg.evaluation.cells import error_cells
from l1seg.evaluation.exhibits import Exhibit, Heatmap, NgramMap, ResultTable
from l1seg.evaluation.intervals import paired_test
from l1seg.studies import paper_graph, paper_rows
from l1seg.studies.comparisons import comparison_table
from l1seg.studies.context import Context
from l1seg.studies.paper_graph import Trial, trials_of
from l1seg.studies.paper_rows import ASYMP, COMP, WORDS, Published, Variant
from l1seg.studies.paper_work import mark_ngrams
from l1seg.studies.setup import Dataset, Setup, Varying, trim_name

log = logging.getLogger(__name__)

Scored = list[tuple[Trial, pd.DataFrame]]
"""Trials, each with its frame from `score_variant`."""

_TABLE_1: dict[Varying, dict[Variant, Published]] = {
    "topic": paper_rows.TOPIC_ROWS,
    "l1": paper_rows.L1_ROWS,
    "writer": paper_rows.WRITER_ROWS,
}
_COMPARED = [(ASYMP.model, COMP.model), (ASYMP.model, WORDS.model), (COMP.model, WORDS.model)]
_SENTENCES_SHOWN = 40


def plan(context: Context) -> list[Any]:
    """Plan the tables that were asked for, and the figures if L1SEG-ASYMP is among their rows."""
    tables = {1: _table_1, 2: _table_2, 3: _table_3}
    results = []
    asymp_datasets: dict[Dataset, None] = {}
    for number in sorted(context.setup.tables):
        if trials := _trials(context, number):
            scored = [(trial, paper_graph.scored(context, trial)) for trial in trials]
            results.append(context.exhibits(f"paper-table-{number}", tables[number], scored))
            for trial in trials:
                asymp_datasets |= dict.fromkeys(trial.datasets if trial.variant == ASYMP else ())
    if not results:
        log.warning("No composites could be made: they need 3 essays of 5 sentences on one prompt.")
    return results + _plan_figures(context, list(asymp_datasets))


def _trials(context: Context, table: int) -> list[Trial]:
    setup = context.setup
    if table == 1:
        return [
            trial
            for trimmed in setup.trims
            for varying, rows in _TABLE_1.items()
            for trial in trials_of(context, rows, setup.focus_datasets(varying, trimmed))
        ]
    datasets = setup.focus_datasets("l1", setup.trims[0])
    if table == 3:
        datasets = [Dataset("l1", pair, trimmed) for trimmed in setup.trims for pair in setup.pairs]
    return [trial for each in datasets for trial in trials_of(context, paper_rows.TABLE_2, [each])]


def _plan_figures(context: Context, datasets: list[Dataset]) -> list[Any]:
    if not datasets:
        return []
    first = datasets[0]
    surfaces = [paper_graph.surface(context, d) for d in datasets if d.trimmed == first.trimmed]
    draw = next(iter(paper_graph.draws_of(context, first).values()))[0]
    essay, ranked = draw.essays[:1], paper_graph.ranked(context, ASYMP, draw.fold)
    name = f"paper-mark essay {essay[0]}, {context.setup.name(first.l1s)}"
    marks = context.kept_task(
        name, mark_ngrams, ASYMP, context.texts.take(essay), ranked, first.l1s
    )
    return [
        context.exhibits("paper-figure-1", _figure_1, surfaces, first.trimmed),
        context.exhibits("paper-figure-2", _figure_2, marks, int(essay[0]), first.l1s),
    ]


def reported_folds(setup: Setup) -> list[int]:
    """Return the folds of Table 1, which the paper reports on its devset."""
    return [0] if setup.protocol == "paper" else setup.test_folds


def _rows(
    setup: Setup, variant: Variant, scored: pd.DataFrame, folds: list[int], published: Published
) -> Iterator[dict[str, Any]]:
    """Yield a trial's row or, for the baselines, a row for each."""
    for model, groups in scored[scored["fold"].isin(folds)].groupby("model", sort=False):
        row = {"Model": model, "Counts": "", "Prior": ""}
        if "c1" in groups:
            by_fold = groups.drop_duplicates("fold").groupby(["c1", "c2"], sort=False)
            c1, c2 = by_fold.size().idxmax()
            prior = f"{c1:g}" if variant.priors == "symmetric" else f"{c1:g}, {c2:g}"
            row |= {"Counts": variant.counts, "Prior": prior}
        yield row | error_cells(groups) | _published_cells(setup, published)


def _published_cells(setup: Setup, published: Published) -> dict[str, float | None]:
    if setup.protocol != "paper":
        return {}
    pk, window_diff = published or (None, None)
    return {"Published Pk": pk, "Published WindowDiff": window_diff}


def _table_1(setup: Setup, scored: Scored) -> Iterator[Exhibit]:
    rows = []
    for (variant, (dataset, *_)), frame in scored:
        published = _TABLE_1[dataset.varying][variant]
        own = _rows(setup, variant, frame, reported_folds(setup), published)
        rows += [{"Composites": dataset.title} | row for row in own]
    priors = (
        "These are devset figures: priors and n-grams were chosen on the same documents."
        if setup.protocol == "paper"
        else "Each fold uses the prior that was best on the others; the commonest is shown."
    )
    caption = (
        f"{', '.join(map(setup.name, setup.focus))}; K known. {priors} Where BayesSeg does as well "
        "on writers of one L1, it is finding writers, not L1s."
    )
    yield ResultTable("table1", "Table 1: the paper's models", caption, pd.DataFrame(rows))


def _table_2(setup: Setup, scored: Scored) -> Iterator[Exhibit]:
    rows = [
        {"Pair": setup.name(dataset.l1s)} | row
        for (variant, (dataset,)), frame in scored
        for row in _rows(setup, variant, frame, setup.test_folds, paper_rows.TABLE_2[variant])
    ]
    caption = (
        f"The two best models on held-out {trim_name(setup.trims[0])} composites, with priors "
        "chosen for each pair on other documents."
    )
    yield ResultTable("table2", "Table 2: single pairs", caption, pd.DataFrame(rows))


def _table_3(setup: Setup, scored: Scored) -> Iterator[Exhibit]:
    splits = {"dev": [0]} if setup.protocol == "paper" else {}
    splits["test"] = setup.test_folds
    rows, by_pair, tests = [], [], []
    for split, folds in splits.items():
        for trimmed in setup.trims:
            frames = [
                frame[frame["fold"].isin(folds)].assign(pair=setup.name(dataset.l1s))
                for (_, (dataset,)), frame in scored
                if dataset.trimmed == trimmed
            ]
            if not sum(map(len, frames)):
                continue
            kind = {"Composites": f"{trim_name(trimmed)}, {split}"}
            models = dict(list(pd.concat(frames, ignore_index=True).groupby("model", sort=False)))
            means = {model: _pair_means(groups) for model, groups in models.items()}
            for model, groups in models.items():
                rows.append(
                    kind
                    | {"Model": model, "Pairs": len(means[model])}
                    | error_cells(groups, _pair_weights(groups))
                    | {"Pk SD": means[model]["pk"].std(), "WindowDiff SD": means[model]["wd"].std()}
                    | _published_cells(setup, paper_rows.TABLE_3.get((model, split)))
                )
            pk = pd.DataFrame({model: each["pk"] for model, each in means.items()})
            by_pair += [kind | {"Pair": pair} | row for pair, row in pk.to_dict("index").items()]
            tests += [kind | _compare(models, *two) for two in _COMPARED if split == "test"]
    caption = (
        "Means and standard deviations across L1 pairs, each with its own priors. "
        "L1SEG-COMP and L1SEG-ASYMP count CLAWS2-like trigrams; BayesSeg counts words."
    )
    yield ResultTable("table3", "Table 3: all pairs", caption, pd.DataFrame(rows))
    yield ResultTable(
        "pairs", "Pk for each pair", "The means behind Table 3.", pd.DataFrame(by_pair)
    )
    yield from comparison_table("table3_tests", "Paired tests of Pk in Table 3", tests)


def _pair_weights(groups: pd.DataFrame) -> pd.Series:
    """Return weights for documents under which every pair weighs the same."""
    return 1 / groups.groupby("pair")["documents"].transform("sum")


def _pair_means(groups: pd.DataFrame) -> pd.DataFrame:
    shares = groups["documents"] * _pair_weights(groups)
    return groups[["pk", "wd"]].mul(shares, axis=0).groupby(groups["pair"], sort=False).sum()


def _compare(models: dict[str, pd.DataFrame], first: str, second: str) -> dict[str, Any]:
    groups = models[first]
    differences = groups["pk"].to_numpy() - models[second]["pk"].to_numpy()
    weights = groups["documents"] * _pair_weights(groups)
    return {"Model": first, "Against": second} | paired_test(
        differences, groups["cluster"], weights
    )


def _figure_1(setup: Setup, surfaces: list[pd.DataFrame], trimmed: bool) -> Iterator[Exhibit]:
    totals = pd.concat(surfaces).groupby(["c1", "c2"]).sum()
    frame = (totals["pk"] / totals["documents"]).unstack()
    frame = frame.rename_axis(index="c1, on the segment's own L1", columns="c2, on the other L1")
    caption = f"L1SEG-ASYMP on {trim_name(trimmed)} composites. The diagonal is L1SEG-COMP."
    yield Heatmap("figure1", "Figure 1: asymmetric priors", caption, frame, "Pk")


def _figure_2(
    setup: Setup, marks: pd.DataFrame, essay: int, l1s: tuple[int, ...]
) -> Iterator[Exhibit]:
    labels = setup.corpus.labels
    caption = (
        f"One essay by a writer of {labels[setup.corpus.classes[essay]]}: a row is a sentence and "
        "a square a token, coloured if it is in a discriminative trigram."
    )
    rows, names = list(marks["marks"][:_SENTENCES_SHOWN]), [labels[l1] for l1 in l1s]
    yield NgramMap("figure2", "Figure 2: discriminative n-grams", caption, rows, names)
