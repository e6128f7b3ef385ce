"""Exhibits: the titled tables and figures in which results are published.

An exhibit holds only numbers and words. `report.exhibits` turns a list of them into files.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from l1seg.arrays import Array


@dataclass(frozen=True)
class Exhibit:
    """What every table and figure has. `name` is the stem of its files and its anchor."""

    name: str
    title: str
    caption: str


@dataclass(frozen=True)
class ResultTable(Exhibit):
    """A table. Columns `x`, `x low` and `x high` are shown as an estimate with its interval.

    A column called `p`, or whose name ends in ` p`, is shown as a p-value.
    """

    frame: pd.DataFrame


@dataclass(frozen=True)
class Heatmap(Exhibit):
    """A matrix of `quantity`, whose named index and columns label the axes.

    A matrix of integers is drawn as a confusion matrix, with each count written in its cell.
    """

    frame: pd.DataFrame
    quantity: str


@dataclass(frozen=True)
class LinePlot(Exhibit):
    """A panel for each column in `y` against the column `x`, with a band for its interval.

    If `series` names a column, each of its values gets a line of its own.
    """

    frame: pd.DataFrame
    x: str
    y: Sequence[str]
    series: str | None = None
    log_x: bool = False


@dataclass(frozen=True)
class NgramMap(Exhibit):
    """A text drawn as squares: a row for each sentence, and a square for each token.

    A token is marked 0 if no n-gram of the two `labels` covers it, 1 or 2 if one label's does,
    and 3 if both do.
    """

    rows: Sequence[Array]
    labels: Sequence[str]
