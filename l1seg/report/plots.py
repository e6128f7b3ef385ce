"""Exhibits drawn as figures."""

import io
from functools import singledispatch
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from l1seg.evaluation.exhibits import Exhibit, Heatmap, LinePlot, NgramMap
from l1seg.report.segments import COLOURS

_NO_DATE = {"png": {}, "pdf": {"CreationDate": None}}  # the same results give the same bytes
_STYLE: Any = {
    "text.parse_math": False,  # labels are the user's text
    "pdf.fonttype": 42,  # publishers refuse matplotlib's default, Type 3
}
_MOST_TOKENS_SHOWN = 80


def draw(exhibit: Exhibit) -> dict[str, bytes]:
    """Return the figure as PNG and PDF, by extension."""
    files = {}
    with rc_context(_STYLE):
        figure = _figure(exhibit)
        for extension, metadata in _NO_DATE.items():
            file = io.BytesIO()
            figure.savefig(file, format=extension, dpi=130, metadata=metadata, bbox_inches="tight")
            files[extension] = file.getvalue()
    return files


@singledispatch
def _figure(exhibit: Exhibit) -> Figure:
    raise TypeError(f"A {type(exhibit).__name__} cannot be drawn.")


@_figure.register
def _heatmap(heatmap: Heatmap) -> Figure:
    frame, values = heatmap.frame, heatmap.frame.to_numpy()
    are_counts = values.dtype.kind == "i"
    side = max(3.5, 0.45 * len(frame)) if are_counts else 5
    figure = Figure((side + 1, side))
    axes = figure.subplots()
    if are_counts:
        shares = values / np.maximum(values.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(values):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=8)
    else:
        image = axes.imshow(values, cmap="viridis_r", origin="lower")
        figure.colorbar(image, label=heatmap.quantity)
    ticked = slice(None) if are_counts else slice(2, None, 3)
    rows, columns = (np.arange(size)[ticked] for size in values.shape)
    is_narrow = len(columns) > 4 or len(rows) > len(columns)  # a cell has no room for a name
    rotation = 90 if are_counts and is_narrow else 0
    axes.set_xticks(columns, frame.columns[columns], rotation=rotation)
    axes.set_yticks(rows, frame.index[rows])
    axes.set(xlabel=frame.columns.name, ylabel=frame.index.name)
    return figure


@_figure.register
def _line_plot(plot: LinePlot) -> Figure:
    figure = Figure((4.8, 2.6 * len(plot.y) + 0.6))
    panels = figure.subplots(len(plot.y), sharex=True, squeeze=False)[:, 0]
    lines = list(plot.frame.groupby(plot.series, sort=False)) if plot.series else [("", plot.frame)]
    for axes, y in zip(panels, plot.y, strict=True):
        for (label, rows), colour in zip(lines, cycle(COLOURS)):
            axes.plot(rows[plot.x], rows[y], marker="o", color=colour, label=label)
            if f"{y} low" in rows:
                band = rows[f"{y} low"], rows[f"{y} high"]
                axes.fill_between(rows[plot.x], *band, color=colour, alpha=0.15, linewidth=0)
        axes.set(ylabel=y)
        axes.grid(color="#dde3e8")
    panels[-1].set(xlabel=plot.x)
    if plot.log_x:
        panels[-1].set_xscale("log")
        panels[-1].xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panels[-1].xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        panels[-1].xaxis.set_minor_formatter(NullFormatter())
    if plot.series:
        panels[0].legend(frameon=False)
    return figure


@_figure.register
def _ngram_map(ngrams: NgramMap) -> Figure:
    width = min(_MOST_TOKENS_SHOWN, max(map(len, ngrams.rows)))
    cells = np.full((len(ngrams.rows), width), np.nan)
    for cell_row, marks in zip(cells, ngrams.rows, strict=True):
        cell_row[: len(marks)] = marks[:width]
    colours = ["#dde3e8", *COLOURS[:2], "#333333"]
    figure = Figure((7, 1 + 7 * len(cells) / max(width, 30)))
    axes = figure.subplots()
    axes.pcolormesh(cells, cmap=ListedColormap(colours), vmin=0, vmax=3, edgecolors="white")
    axes.set(xlabel="Token", ylabel="Sentence", aspect="equal", ylim=(len(cells), 0), yticks=[])
    names = ["neither", *ngrams.labels, "both"]
    patches = [Patch(color=colour, label=name) for colour, name in zip(colours, names, strict=True)]
    axes.legend(handles=patches, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return figure
