"""The study of Malmasi et al. (2017): Tables 1 to 3, and Figures 1 and 2."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import pandas as pd

from l1seg.evaluation import grids
from l1seg.evaluation.exhibits import Exhibit, Heatmap, NgramMap, ResultTable
from l1seg.parallel import FanOut, Later, once
from l1seg.studies.findings import error_estimates, trim_name
from l1seg.studies.paper_rows import ASYMP, L1_ROWS, TABLE_2, TABLE_3, TOPIC_ROWS, WORDS
from l1seg.studies.paper_work import GRIDS, PaperWork, Variant
from l1seg.studies.setup import Dataset, Setup, Varying
from l1seg.text.texts import Texts

_SENTENCES_SHOWN = 40


class Cell(NamedTuple):
    """A model on some datasets that share their choice of prior."""

    variant: Variant
    datasets: tuple[Dataset, ...]


class PaperStudy:
    def __init__(
        self, setup: Setup, texts: Later[Texts], tables: Collection[int], fan_out: FanOut
    ) -> None:
        self._setup, self._fan_out = setup, fan_out
        self._planned = {
            1: self._table_1_cells(),
            2: self._table_2_cells(),
            3: self._table_3_cells(),
        }
        self._planned = {n: cells for n, cells in self._planned.items() if n in tables and cells}
        cells = list(dict.fromkeys(cell for cells in self._planned.values() for cell in cells))
        self._work = self._with_rankings(texts, {cell.variant for cell in cells})
        self._grids = self._search(cells)
        self._priors = {cell: self._choose_priors(cell) for cell in cells}
        self._scored = self._score(cells)

    def findings(self) -> Iterator[Exhibit]:
        if 1 in self._planned:
            yield self._table_1()
        if 2 in self._planned:
            yield self._table_2()
        if 3 in self._planned:
            yield from self._table_3()
        if searched := [key for key in self._grids if key[0] == ASYMP]:
            yield self._figure_1([dataset for _, dataset in searched])
            yield self._figure_2(searched[0][1])

    def _cells(self, variants: Collection[Variant], datasets: list[Dataset]) -> list[Cell]:
        folds = range(len(self._setup.folds))
        filled = tuple(d for d in datasets if any(self._setup.recipes(d, fold) for fold in folds))
        return [Cell(variant, filled) for variant in variants if filled]

    def _table_1_cells(self) -> list[Cell]:
        rows: dict[Varying, Collection[Variant]] = {
            "topic": TOPIC_ROWS,
            "l1": L1_ROWS,
            "writer": [WORDS],
        }
        return [
            cell
            for trimmed in self._setup.trims
            for varying, variants in rows.items()
            for cell in self._cells(variants, self._setup.focus_datasets(varying, trimmed))
        ]

    def _table_2_cells(self) -> list[Cell]:
        datasets = self._setup.focus_datasets("l1", self._setup.trims[0])
        return [cell for dataset in datasets for cell in self._cells(TABLE_2, [dataset])]

    def _table_3_cells(self) -> list[Cell]:
        datasets = (Dataset("l1", pair, t) for t in self._setup.trims for pair in self._setup.pairs)
        return [cell for dataset in datasets for cell in self._cells(TABLE_2, [dataset])]

    def _with_rankings(self, texts: Later[Texts], variants: set[Variant]) -> Later[PaperWork]:
        lists = sorted({(v.tagset, v.order) for v in variants if v.overlap and v.tagset})
        jobs = [(*each, fold) for each in lists for fold in range(len(self._setup.folds))]
        work = Later(PaperWork, self._setup, texts)
        tables = self._fan_out(PaperWork.rank, work, jobs, "Ranking n-grams")
        rankings = {
            job: [dict(zip(*row.values(), strict=True)) for row in table.to_pylist()]
            for job, table in zip(jobs, tables, strict=True)
        }
        return Later(PaperWork, self._setup, texts, rankings)

    def _search(self, cells: list[Cell]) -> dict[tuple[Variant, Dataset], pd.DataFrame]:
        keys = dict.fromkeys((cell.variant, dataset) for cell in cells for dataset in cell.datasets)
        counts = {name: len(grids.blocks(grid)) for name, grid in GRIDS.items()}
        jobs = [(*key, block) for key in keys for block in range(counts[key[0].grid])]
        tables = self._fan_out(PaperWork.search, self._work, jobs, "Searching priors")
        return {
            key: pd.concat(next(tables).to_pandas() for _ in range(counts[key[0].grid]))
            for key in keys
        }

    def _choose_priors(self, cell: Cell) -> tuple[tuple[float, float], ...]:
        """For each fold, the best prior on the other folds; under `paper`, on the devset."""
        grid = pd.concat(self._grids[cell.variant, dataset] for dataset in cell.datasets)
        totals = grid.pivot_table("pk", ["c1", "c2"], "fold", aggfunc="sum")
        is_paper = self._setup.protocol == "paper"
        chosen_on = (totals[0] if is_paper else totals.drop(columns=f).sum(axis=1) for f in totals)
        best = (errors.round(9).idxmin() for errors in chosen_on)
        return tuple((float(own), float(other)) for own, other in best)

    def _score(self, cells: list[Cell]) -> dict[Cell, pd.DataFrame]:
        jobs = [
            (cell.variant, dataset, self._priors[cell], cell.variant.tagset is None)
            for cell in cells
            for dataset in cell.datasets
        ]
        tables = self._fan_out(PaperWork.score, self._work, jobs, "Scoring")
        return {cell: pd.concat(next(tables).to_pandas() for _ in cell.datasets) for cell in cells}

    def _rows(self, cell: Cell, folds: list[int], published: Any) -> Iterator[dict[str, Any]]:
        """The cell's row, after those of any baselines that were scored with it."""
        scored, variant = self._scored[cell], cell.variant
        own, other = Counter(self._priors[cell]).most_common(1)[0][0]
        prior = f"{own:g}" if variant.grid == "symmetric" else f"{own:g}, {other:g}"
        for model, rows in scored[scored["fold"].isin(folds)].groupby("model", sort=False):
            row = {"Model": model, "Counts": "", "Prior": ""}
            if model == variant.model:
                row |= {"Counts": variant.counts, "Prior": prior}
            yield (
                row
                | error_estimates(rows)
                | self._beside(published if model == variant.model else None)
            )

    def _beside(self, published: Any) -> dict[str, Any]:
        if self._setup.protocol != "paper":
            return {}
        names = ("Published Pk", "Published WindowDiff")
        return dict(zip(names, published or (None, None), strict=True))

    def _table_1(self) -> ResultTable:
        is_paper = self._setup.protocol == "paper"
        folds = [0] if is_paper else self._setup.test_folds
        rows = [
            {"Composites": cell.datasets[0].title} | row
            for cell in self._planned[1]
            for row in self._rows(cell, folds, (TOPIC_ROWS | L1_ROWS).get(cell.variant))
        ]
        pairs = ", ".join(map(self._setup.name, self._setup.focus))
        priors = (
            "These are devset figures: priors and n-grams were chosen on the same documents."
            if is_paper
            else "Each fold uses the prior that was best on the others; the commonest is shown."
        )
        caption = (
            f"{pairs}; K known. {priors} Where BayesSeg does as well on writers of one L1, it is "
            "finding writers, not L1s."
        )
        return ResultTable("table1", "Table 1: the paper's models", caption, pd.DataFrame(rows))

    def _table_2(self) -> ResultTable:
        rows = [
            {"Pair": self._setup.name(cell.datasets[0].l1s)} | row
            for cell in self._planned[2]
            for row in self._rows(cell, self._setup.test_folds, TABLE_2[cell.variant])
        ]
        caption = (
            f"The two best models on held-out {trim_name(self._setup.trims[0])} composites, with "
            "priors chosen for each pair on other documents."
        )
        return ResultTable("table2", "Table 2: single pairs", caption, pd.DataFrame(rows))

    def _table_3(self) -> Iterator[ResultTable]:
        splits = {"dev": [0]} if self._setup.protocol == "paper" else {}
        splits["test"] = self._setup.test_folds
        scored = pd.concat(
            self._scored[cell][self._scored[cell]["fold"].isin(folds)].assign(
                Composites=f"{trim_name(cell.datasets[0].trimmed)}, {split}",
                split=split,
                Pair=self._setup.name(cell.datasets[0].l1s),
            )
            for split, folds in splits.items()
            for cell in self._planned[3]
        )
        rows = []
        for (kind, split, model), group in scored.groupby(
            ["Composites", "split", "model"], sort=False
        ):
            by_pair = group.groupby("Pair")[["pk", "wd"]].mean()
            rows.append(
                {"Composites": kind, "Model": model, "Pairs": len(by_pair)}
                | error_estimates(group, weights=1 / group.groupby("Pair")["pk"].transform("size"))
                | {"Pk SD": by_pair["pk"].std(), "WindowDiff SD": by_pair["wd"].std()}
                | self._beside(TABLE_3.get((model, split)))
            )
        caption = (
            "Means and standard deviations across L1 pairs, each with its own priors. "
            "L1SEG-COMP and L1SEG-ASYMP count CLAWS2-like trigrams; BayesSeg counts words."
        )
        yield ResultTable("table3", "Table 3: all pairs", caption, pd.DataFrame(rows))
        each = scored.pivot_table("pk", ["Composites", "Pair"], "model", sort=False)
        frame = each.rename_axis(columns=None).reset_index()
        yield ResultTable("pairs", "Pk for each pair", "The means behind Table 3.", frame)

    def _figure_1(self, datasets: list[Dataset]) -> Heatmap:
        trimmed = self._setup.trims[0]
        grid = pd.concat(self._grids[ASYMP, d] for d in datasets if d.trimmed == trimmed)
        if self._setup.protocol == "paper":
            grid = grid[grid["fold"] == 0]
        totals = grid.groupby(["c1", "c2"])[["pk", "documents"]].sum()
        frame = (totals["pk"] / totals["documents"]).unstack()
        frame = frame.rename_axis(
            index="c1, on the segment's own L1", columns="c2, on the other L1"
        )
        caption = f"L1SEG-ASYMP on {trim_name(trimmed)} composites. The diagonal is L1SEG-COMP."
        return Heatmap("figure1", "Figure 1: asymmetric priors", caption, frame, "Pk")

    def _figure_2(self, dataset: Dataset) -> NgramMap:
        corpus = self._setup.corpus
        fold = next(f for f in range(len(self._setup.folds)) if self._setup.recipes(dataset, f))
        essay = self._setup.recipes(dataset, fold)[0][0]
        marks = once(self._fan_out, PaperWork.marks, self._work, (ASYMP, dataset.l1s, fold, essay))
        caption = (
            f"One held-out essay by a {corpus.labels[corpus.classes[essay]]} writer: a row is a "
            "sentence and a square a token, coloured if it is in a discriminative trigram."
        )
        labels = [corpus.labels[l1] for l1 in dataset.l1s]
        rows = list(marks["marks"].to_numpy()[:_SENTENCES_SHOWN])
        return NgramMap("figure2", "Figure 2: discriminative n-grams", caption, rows, labels)
