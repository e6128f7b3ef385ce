"""Cells that the studies' tables share."""

from typing import Any

import pandas as pd

from l1seg.evaluation.intervals import estimate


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
