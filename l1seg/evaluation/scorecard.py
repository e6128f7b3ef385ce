"""The tables of `evaluate`, made from one row for each text and each way of cutting one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from l1seg.evaluation.cells import accuracy_cells, error_cells
from l1seg.evaluation.exhibits import Exhibit, Heatmap, ResultTable
from l1seg.evaluation.intervals import estimate
from l1seg.evaluation.metrics import calibration_error

NONE_OF_THESE = "none of these"
_CONFIDENT = 0.9


def identification(texts: pd.DataFrame, labels: list[str]) -> Iterator[Exhibit]:
    """Yield the exhibits on naming L1s.

    `texts` has the columns `l1`, `label` (missing for "none of these"), `confidence`, `writer`
    and `segments`. `labels` are the model's.
    """
    texts = texts.assign(label=texts["label"].fillna(NONE_OF_THESE))
    texts["right"] = texts["label"] == texts["l1"]
    texts["answered"] = texts["label"] != NONE_OF_THESE
    is_known = texts["l1"].isin(labels)
    if is_known.any():
        yield _accuracy(texts[is_known])
        yield _per_l1(texts, labels)
    if not is_known.all():
        yield _unknown_l1s(texts[~is_known])
    counts = pd.crosstab(texts["l1"], texts["label"])
    counts = counts.reindex(columns=[*labels, NONE_OF_THESE], fill_value=0)
    counts = counts.rename_axis(index="True L1", columns="Predicted L1")
    yield Heatmap("confusion", "Confusion", "Numbers of texts.", counts, "Texts")
    if (is_known & texts["answered"]).any():
        yield _calibration(texts[is_known & texts["answered"]])


def _segmentation(name: str, title: str, caption: str, scores: pd.DataFrame) -> ResultTable:
    """Tabulate rows with `method`, `pk`, `wd`, `window`, `sentences`, `cluster` and `right`."""
    rows = []
    for method, own in scores.groupby("method", sort=False):
        rows.append({"Model": method} | error_cells(own))
        if "right" in own and own["right"].notna().all():
            rows[-1] |= estimate("Sentences right", own["right"], own["cluster"], own["sentences"])
    caption += " Pk and WindowDiff are error rates over windows of k sentences; 0 is perfect."
    return ResultTable(name, title, caption, pd.DataFrame(rows))


def against_gold(scores: pd.DataFrame) -> ResultTable:
    """Tabulate the scores of texts that came with their true boundaries."""
    return _segmentation("gold", "Gold boundaries", "The texts that came with them.", scores)


def on_composites(scores: pd.DataFrame) -> ResultTable:
    """Tabulate the scores of composites that were made from labelled texts."""
    caption = (
        "Three to five essays on one prompt, in two alternating L1s, each less its first and last "
        "sentence."
    )
    return _segmentation("composites", "Composites", caption, scores)


def _share(name: str, texts: pd.DataFrame, holds: pd.Series) -> dict[str, float]:
    """The share of the texts of which something holds, with an interval over their writers."""
    return estimate(name, holds[texts.index].astype(float), texts["writer"])


def _left_whole(texts: pd.DataFrame) -> dict[str, float]:
    return _share("Left whole", texts[texts["segments"].notna()], texts["segments"] == 1)


def _accuracy(texts: pd.DataFrame) -> ResultTable:
    classes = pd.Index(sorted(set(texts["l1"])))
    truth, writers = classes.get_indexer(texts["l1"]), texts["writer"].to_numpy()
    model = accuracy_cells(truth, classes.get_indexer(texts["label"]), writers)
    model |= _share("Answered", texts, texts["answered"]) | _left_whole(texts)
    commonest = accuracy_cells(truth, np.full(len(truth), np.bincount(truth).argmax()), writers)
    rows = [
        {"System": system, "Texts": len(texts)} | cells
        for system, cells in (("The model", model), ("Always the commonest L1", commonest))
    ]
    caption = f"Texts in L1s that the model knows. “{NONE_OF_THESE.capitalize()}” counts as wrong."
    return ResultTable("identify", "Naming the L1", caption, pd.DataFrame(rows))


def _per_l1(texts: pd.DataFrame, labels: list[str]) -> ResultTable:
    rows = []
    for label in labels:
        own, named = texts[texts["l1"] == label], texts[texts["label"] == label]
        rows.append(
            {"L1": label, "Texts": len(own), "Writers": own["writer"].nunique()}
            | _share("Precision", named, texts["right"])
            | _share("Recall", own, texts["right"])
        )
    caption = "Precision counts the texts in L1s that the model does not know, too."
    return ResultTable("per_l1", "Each L1", caption, pd.DataFrame(rows))


def _unknown_l1s(texts: pd.DataFrame) -> ResultTable:
    is_confident = texts["answered"] & (texts["confidence"] >= _CONFIDENT)
    rows = [
        {"L1": l1, "Texts": len(own)}
        | _share(NONE_OF_THESE.capitalize(), own, ~texts["answered"])
        | _share(f"Labelled at {_CONFIDENT} or more", own, is_confident)
        | _left_whole(own)
        for l1, own in texts.groupby("l1")
    ]
    caption = f"The only right answer for these is “{NONE_OF_THESE}”."
    return ResultTable("unknown", "L1s that the model does not know", caption, pd.DataFrame(rows))


def _calibration(texts: pd.DataFrame) -> ResultTable:
    tenths = np.minimum(texts["confidence"] * 10, 9).astype(int)
    table = pd.DataFrame(
        {"Confidence": f"{tenth / 10:.1f}–{(tenth + 1) / 10:.1f}", "Texts": len(own)}
        | {"Mean confidence": own["confidence"].mean()}
        | _share("Accuracy", own, texts["right"])
        for tenth, own in texts.groupby(tenths)
    )
    error = calibration_error(texts["confidence"].to_numpy(), texts["right"].to_numpy())
    caption = (
        "Texts in known L1s that got a label. A calibrated model's accuracy equals its confidence; "
        f"the mean gap, or calibration error, is {error:.3f}."
    )
    return ResultTable("calibration", "Calibration", caption, table)
