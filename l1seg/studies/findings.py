"""What a study hands to the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.evaluation.metrics import interval


@dataclass(frozen=True)
class Table:
    """A column `x` with `x low` and `x high` beside it is an estimate with its 95% interval."""

    name: str
    title: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class Heatmap:
    name: str
    title: str
    caption: str
    frame: pd.DataFrame  # its index and columns are named, and label the axes
    quantity: str


@dataclass(frozen=True)
class NgramMap:
    name: str
    title: str
    caption: str
    rows: Sequence[Array]  # for each sentence and token: 0 neither, 1 and 2 the L1s, 3 both
    labels: Sequence[str] = field(default_factory=list)


Finding = Table | Heatmap | NgramMap


def estimate(name: str, values: Any, clusters: Any, weights: Any = None) -> dict[str, float]:
    if len(values) == 0:
        return {}
    weights = None if weights is None else np.asarray(weights, float)
    mean, low, high = interval(np.asarray(values, float), np.asarray(clusters), weights).tolist()
    return {name: mean, f"{name} low": low, f"{name} high": high}


def error_estimates(scored: pd.DataFrame, weights: Any = None) -> dict[str, float]:
    """From rows with `pk`, `wd`, `window` and `cluster`."""
    return {
        "Documents": len(scored),
        "Mean k": round(scored["window"].mean(), 1),
        **estimate("Pk", scored["pk"], scored["cluster"], weights),
        **estimate("WindowDiff", scored["wd"], scored["cluster"], weights),
    }


def trim_name(trimmed: bool) -> str:
    return "trimmed" if trimmed else "whole"
