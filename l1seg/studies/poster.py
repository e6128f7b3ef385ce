"""The five studies of Kríž, Holub and Pecina's poster."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evidence.families import FAMILIES, Family, families_for
from l1seg.evidence.smoothing import Smoothing
from l1seg.options import SmoothingMethod
from l1seg.parallel import FanOut, Later
from l1seg.studies.identify import accuracies, confusion, predictions
from l1seg.studies.poster_work import Combinations, PosterWork
from l1seg.studies.setup import Setup
from l1seg.text.texts import Texts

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


class PosterStudy:
    def __init__(self, setup: Setup, texts: Later[Texts], max_order: int, fan_out: FanOut) -> None:
        self._setup, self._orders = setup, range(3, max_order + 1)
        self._best = {f.name: replace(f, order=min(f.order, max_order)) for f in families_for()}
        self._smoothed = [replace(self._best["T"], smoothing=each) for each in _SMOOTHINGS]
        self._cased = [
            replace(self._best[n], lowercase=low) for n in ("C", "T", "S4") for low in (False, True)
        ]
        by_order = [Family(name, order) for name in FAMILIES for order in self._orders]
        alike = defaultdict(list)  # these share their counts
        for cell in dict.fromkeys([*by_order, *self._best.values(), *self._smoothed, *self._cased]):
            alike[cell.name, cell.lowercase].append(cell)

        work, folds = Later(PosterWork, setup, texts), range(len(setup.nli_folds))
        best = tuple(self._best.values())
        jobs = [(tuple(variants), best, fold) for variants in alike.values() for fold in folds]
        found: dict[Any, list[Array]] = defaultdict(list)  # predictions, by system and then fold
        features: list[dict[str, Array]] = [{} for _ in folds]
        tables = fan_out(PosterWork.alone, work, jobs, "Language models")
        for (variants, _, fold), table in zip(jobs, tables, strict=True):
            for row, variant in enumerate(variants):
                found[variant].append(table["predicted"][row].values.to_numpy())
                if variant in best:
                    features[fold][variant.name] = table["features"][row].values.to_numpy()
        combined = [Combinations(tuple(_COMBINATIONS), best, f, features[f]) for f in folds]
        for table in fan_out(PosterWork.together, work, combined, "Combining families"):
            for names in _COMBINATIONS:
                found[names].append(table[names].to_numpy())
        tested = np.concatenate([fold.test for fold in setup.nli_folds])
        self._predicted = {
            key: predictions(tested, np.concatenate(each)).to_pandas()
            for key, each in found.items()
        }

    def _row(self, key: Any, published: float | None = None) -> dict[str, Any]:
        row = accuracies(self._setup.corpus, self._predicted[key])
        if published and self._setup.protocol == "paper":
            row["Published accuracy"] = published / 100
        return row

    def findings(self) -> Iterator[Exhibit]:
        def table(name: str, title: str, caption: str, rows: list[dict[str, Any]]) -> ResultTable:
            return ResultTable(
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
