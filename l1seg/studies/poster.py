"""The five studies of Kríž, Holub and Pecina's poster.

Unlike the other studies, its tasks hold the whole corpus: each estimates language models from it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.evaluation.cells import accuracy_cells
from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evidence.families import FAMILIES, Family, families_for
from l1seg.evidence.poster import general_texts, statistics
from l1seg.evidence.scoring import highest_order
from l1seg.evidence.smoothing import Smoothing
from l1seg.options import SmoothingMethod
from l1seg.studies.context import Context
from l1seg.studies.identify import accuracy_tests, confusion_heatmap
from l1seg.studies.poster_work import run_combinations, run_family
from l1seg.studies.setup import Setup

_HIGHEST_ORDER = 8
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


class Variants:
    """The language models of each of the poster's tables, up to some order."""

    def __init__(self, max_order: int) -> None:
        def within_reach(families: list[Family]) -> list[Family]:
            return [replace(each, order=min(each.order, max_order)) for each in families]

        self.by_family = within_reach(families_for(list(FAMILIES)))
        self.combined = {family.name: family for family in within_reach(families_for())}
        self.by_smoothing = [replace(self.combined["T"], smoothing=each) for each in _SMOOTHINGS]
        self.by_case = [
            replace(self.combined[name], lowercase=lowercase)
            for name in ("C", "T", "S4")
            for lowercase in (False, True)
        ]
        self.by_order = [Family(name, n) for name in FAMILIES for n in range(3, max_order + 1)]
        self.alike: dict[str, list[Family]] = defaultdict(list)
        """The variants that share their counts, and so are run by one task."""
        for variant in dict.fromkeys([*self.by_order, *self.by_smoothing, *self.by_case]):
            self.alike[variant.name + " lower-cased" * variant.lowercase].append(variant)


def plan(context: Context) -> list[Any]:
    """Plan a task for each family and fold, and one for each fold's combinations."""
    setup, task = context.setup, context.task
    max_order = setup.max_order or min(_HIGHEST_ORDER, highest_order())
    variants, folds = Variants(max_order), range(len(setup.identification_folds))
    texts = context.texts.take(np.arange(len(setup.corpus)))
    general = general_texts(task, context.general)
    alone = {
        name: [
            context.kept_task(
                f"poster-family {name} to order {max_order}, fold {fold}",
                run_family,
                *(context.shared_setup, texts, general, alike, fold),
            )
            for fold in folds
        ]
        for name, alike in variants.alike.items()
    }
    measured, together = task("poster-statistics", statistics, texts), []
    for fold in folds:
        families = {
            name: (alone[name][fold], variants.alike[name].index(family))
            for name, family in variants.combined.items()
        }
        name = f"poster-combinations to order {max_order}, fold {fold}"
        arguments = context.shared_setup, measured, families, list(_COMBINATIONS), fold
        together.append(context.kept_task(name, run_combinations, *arguments))
    has_general = bool(context.general)
    return [context.exhibits("poster-tables", _tables, variants, alone, together, has_general)]


def _tables(
    setup: Setup,
    variants: Variants,
    alone: dict[str, list[pd.DataFrame]],
    together: list[pd.DataFrame],
    has_general: bool,
) -> Iterator[Exhibit]:
    predicted = {
        variant: np.concatenate([frame["predicted"][row] for frame in alone[name]])
        for name, alike in variants.alike.items()
        for row, variant in enumerate(alike)
    }
    combined = {names: column.to_numpy() for names, column in pd.concat(together).items()}
    source = "the text given as --general" if has_general else "the training texts of every L1"
    yes_or_no = {True: "yes", False: "no"}

    def table(name: str, title: str, caption: str, rows: list[dict[str, Any]]) -> ResultTable:
        caption += f" {setup.identification_summary} The general model is of {source}."
        title = f"Cross-entropy system: {title}"
        return ResultTable(f"poster_{name}", title, caption, pd.DataFrame(rows))

    def order_row(family: Family) -> dict[str, Any]:
        published = dict(enumerate(_BY_ORDER[family.name], 3)).get(family.order)
        row = {"Family": FAMILIES[family.name], "Order": family.order}
        return row | _cells(setup, predicted[family], published)

    rows: list[dict[str, Any]] = [
        {"Smoothing": each.smoothing.method, "Interpolated": yes_or_no[each.smoothing.interpolate]}
        | _cells(setup, predicted[each])
        for each in variants.by_smoothing
    ]
    yield table("smoothing", "smoothing", "Token trigram models.", rows)
    rows = [
        {"Family": FAMILIES[each.name], "Order": each.order}
        | {"Lower-cased": yes_or_no[each.lowercase]}
        | _cells(setup, predicted[each])
        for each in variants.by_case
    ]
    yield table("case", "lower-casing", "Interpolated Kneser-Ney, as in the tables below.", rows)
    rows = list(map(order_row, variants.by_family))
    yield table("families", "families", "Each family alone, at its default order.", rows)
    rows = list(map(order_row, variants.by_order))
    yield table("orders", "orders", "Each family alone, at each order.", rows)
    rows = [
        {"Features": names} | _cells(setup, combined[names], published)
        for names, published in _COMBINATIONS.items()
    ]
    caption = (
        "C characters, T tokens, S4 four-letter suffixes, P tags, PR prompt and proficiency, "
        "ST text statistics."
    )
    yield table("combinations", "combinations", caption, rows)
    everything, title = next(iter(combined)), "Cross-entropy system: paired tests of accuracy"
    yield from accuracy_tests("poster_tests", title, setup, everything, combined)
    yield confusion_heatmap("poster_confusion", "cross-entropy system", setup, combined[everything])


def _cells(setup: Setup, predicted: Array, published: float | None = None) -> dict[str, float]:
    corpus, tested = setup.corpus, setup.identified
    cells = accuracy_cells(corpus.classes[tested], predicted, corpus.authors[tested])
    if published and setup.protocol == "paper":
        cells["Published accuracy"] = published / 100
    return cells
