"""The five studies of Kríž, Holub and Pecina's poster."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.nli import poster
from l1seg.nli.cross_entropy import Counts
from l1seg.nli.families import FAMILIES, Family, families_for
from l1seg.nli.passages import stratified_group_folds
from l1seg.nli.smoothing import Smoothing
from l1seg.options import SmoothingMethod
from l1seg.parallel import FanOut
from l1seg.studies.findings import Finding, Table
from l1seg.studies.identify import accuracies, confusion, predictions
from l1seg.studies.setup import Setup

_INNER_FOLDS = 4
_SMOOTHINGS = [
    Smoothing(method, interpolate)
    for method in get_args(SmoothingMethod)
    for interpolate in (True, False)
    if not (interpolate and method == "good-turing")
]
# The poster's accuracies on TOEFL11: each combination, then each family at orders 3 to 8.
_COMBINATIONS = {
    "C T S4 P PR ST": 82.43,
    "C T S4 P PR": 82.18,
    "C T S4 PR": 82.16,
    "T S4 P PR": 81.97,
    "C T S4 PR ST": 81.91,
    "C T S4": 81.31,
    "T S4": 81.07,
    "C T": 80.94,
    "C S4 P PR ST": 78.29,
    "T": 77.99,
}
_BY_ORDER = {
    "C": (61.4, 70.5, 73.0, 74.1, 74.6, 74.9),
    "S2": (68.8, 68.4, 68.3, 68.3, 68.3, 68.2),
    "S3": (73.6, 73.2, 73.2, 73.2, 73.1, 73.0),
    "S4": (75.5, 75.3, 75.4, 75.5, 75.4, 75.4),
    "S5": (77.1, 76.9, 77.2, 77.1, 77.1, 77.1),
    "S6": (77.7, 77.8, 77.8, 77.8, 77.7, 77.8),
    "T": (78.0, 78.0, 77.9, 78.0, 77.9, 78.0),
    "P": (53.1, 53.2, 52.0, 50.4, 49.1, 48.2),
}


class PosterWork:
    """Shared with each worker once. Tasks come family by family, so one index is kept."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._counted: tuple[Family, Counts] | None = None

    def features(self, job: tuple[tuple[Family, ...], int]) -> pa.Table:
        """For variants of one family on one fold: the training texts' features, then the test's."""
        variants, fold = list(job[0]), job[1]
        corpus, (train, test) = self.setup.corpus, self.setup.nli_folds[fold]
        longest = max(variants, key=lambda variant: variant.order)
        if not self._counted or self._counted[0] != longest:
            self._counted = None  # frees the old index first
            self._counted = longest, Counts(corpus.texts, corpus.classes, longest)
        counts = self._counted[1]
        inner = stratified_group_folds(corpus.classes[train], corpus.authors[train], _INNER_FOLDS)
        parts = (
            poster.cross_fit(counts, variants, train, inner),
            counts.held_out(variants, train, test),
        )
        features = np.concatenate(parts, axis=1).astype(np.float32)
        return pa.table({str(i): values.ravel() for i, values in enumerate(features)})


def _classify(setup: Setup, job: tuple[str, "Blocks"]) -> pa.Table:
    corpus, tables = setup.corpus, []
    for (train, test), features in zip(setup.nli_folds, job[1].by_fold, strict=True):
        svm = poster.Svm.fit(features[: len(train)], corpus.classes[train], len(corpus.labels))
        tables.append(predictions(test, svm.scores(features[len(train) :]).argmax(axis=1)))
    return pa.concat_tables(tables)


class Blocks:
    """Features for each fold. The name beside them identifies the work, so they have no repr."""

    def __init__(self, by_fold: list[Array]) -> None:
        self.by_fold = by_fold

    def __repr__(self) -> str:
        return "..."


class PosterStudy:
    def __init__(self, setup: Setup, max_order: int, fan_out: FanOut) -> None:
        self._setup, self._orders = setup, range(3, max_order + 1)
        self._best = {f.name: replace(f, order=min(f.order, max_order)) for f in families_for()}
        self._smoothed = [replace(self._best["T"], smoothing=each) for each in _SMOOTHINGS]
        self._cased = [
            replace(self._best[n], lowercase=low) for n in ("C", "T", "S4") for low in (False, True)
        ]
        by_order = [Family(name, order) for name in FAMILIES for order in self._orders]
        cells = dict.fromkeys([*by_order, *self._best.values(), *self._smoothed, *self._cased])
        features = self._features(list(cells), fan_out)
        systems: dict[Any, list[list[Array]]] = {cell: [features[cell]] for cell in cells}
        named = {name: features[family] for name, family in self._best.items()} | self._extras()
        systems |= {names: [named[name] for name in names.split()] for names in _COMBINATIONS}
        jobs = [
            (
                repr((key, self._best)),
                Blocks([np.hstack(fold) for fold in zip(*blocks, strict=True)]),
            )
            for key, blocks in systems.items()
        ]
        tables = fan_out(_classify, setup, jobs, "Classifying")
        self._predicted = {
            key: table.to_pandas() for key, table in zip(systems, tables, strict=True)
        }

    def _features(self, cells: list[Family], fan_out: FanOut) -> dict[Family, list[Array]]:
        alike = defaultdict(list)  # these share their counts
        for cell in cells:
            alike[cell.name, cell.lowercase].append(cell)
        folds = range(len(self._setup.nli_folds))
        jobs = [(tuple(variants), fold) for variants in alike.values() for fold in folds]
        tables = fan_out(PosterWork.features, PosterWork(self._setup), jobs, "Language models")
        features = defaultdict(list)
        for (variants, _), table in zip(jobs, tables, strict=True):
            for variant, column in zip(variants, table.columns, strict=True):
                features[variant].append(
                    column.to_numpy().reshape(-1, len(self._setup.corpus.labels))
                )
        return features

    def _extras(self) -> dict[str, list[Array]]:
        corpus = self._setup.corpus
        values = poster.context_values(corpus.described)
        context = poster.context_features(corpus.described, values, len(corpus))
        extras = {"ST": poster.statistics(corpus.texts), "PR": context}
        rows = [np.concatenate(fold) for fold in self._setup.nli_folds]
        return {name: [block[each] for each in rows] for name, block in extras.items()}

    def _row(self, key: Any, published: float | None = None) -> dict[str, Any]:
        row = accuracies(self._setup.corpus, self._predicted[key])
        if published and self._setup.protocol == "paper":
            row["Published accuracy"] = published / 100
        return row

    def findings(self) -> Iterator[Finding]:
        def table(name: str, title: str, caption: str, rows: list[dict[str, Any]]) -> Table:
            return Table(
                f"poster_{name}", f"Cross-entropy system: {title}", caption, pd.DataFrame(rows)
            )

        def by_order(name: str, order: int) -> dict[str, Any]:
            published = dict(enumerate(_BY_ORDER[name], 3)).get(order)
            return {"Family": FAMILIES[name], "Order": order} | self._row(
                Family(name, order), published
            )

        yes = {True: "yes", False: "no"}
        rows = [
            {"Smoothing": f.smoothing.method, "Interpolated": yes[f.smoothing.interpolate]}
            | self._row(f)
            for f in self._smoothed
        ]
        yield table("smoothing", "smoothing", "Token trigram models.", rows)
        rows = [
            {"Family": FAMILIES[f.name], "Order": f.order, "Lower-cased": yes[f.lowercase]}
            | self._row(f)
            for f in self._cased
        ]
        yield table(
            "case", "lower-casing", "Interpolated Kneser-Ney, as in the tables below.", rows
        )
        rows = [by_order(name, self._best["C"].order if name == "C" else 3) for name in FAMILIES]
        yield table("families", "families", "Each family alone, at its default order.", rows)
        rows = [by_order(name, order) for name in FAMILIES for order in self._orders]
        yield table("orders", "orders", "Each family alone, at each order.", rows)
        rows = [
            {"Features": names} | self._row(names, known) for names, known in _COMBINATIONS.items()
        ]
        caption = (
            "C characters, T tokens, S4 four-letter suffixes, P tags, PR prompt and proficiency, "
            "ST text statistics."
        )
        yield table("combinations", "combinations", caption, rows)
        everything = self._predicted[next(iter(_COMBINATIONS))]
        yield confusion("poster_confusion", "cross-entropy system", self._setup.corpus, everything)
