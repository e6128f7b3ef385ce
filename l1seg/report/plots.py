"""The studies' figures."""

import io

import numpy as np
from matplotlib import rc_context
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from l1seg.report.segments import COLOURS
from l1seg.studies.findings import Heatmap, NgramMap

_NO_DATE = {"png": {}, "pdf": {"CreationDate": None}}  # the same results give the same bytes


def draw(finding: Heatmap | NgramMap) -> dict[str, bytes]:
    """The figure as PNG and PDF."""
    with rc_context({"text.parse_math": False}):  # labels are the user's text
        figure = _heatmap(finding) if isinstance(finding, Heatmap) else _ngram_map(finding)
        files = {extension: io.BytesIO() for extension in _NO_DATE}
        for extension, file in files.items():
            figure.savefig(
                file, format=extension, dpi=130, metadata=_NO_DATE[extension], bbox_inches="tight"
            )
    return {extension: file.getvalue() for extension, file in files.items()}


def _heatmap(heatmap: Heatmap) -> Figure:
    frame = heatmap.frame
    values, are_counts = frame.to_numpy(), heatmap.frame.to_numpy().dtype.kind == "i"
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
        figure.colorbar(
            axes.imshow(values, cmap="viridis_r", origin="lower"), label=heatmap.quantity
        )
    ticks = np.arange(len(frame))[slice(None) if are_counts else slice(2, None, 3)]
    axes.set_xticks(ticks, frame.columns[ticks], rotation=90 * (are_counts and len(frame) > 4))
    axes.set_yticks(ticks, frame.index[ticks])
    axes.set(xlabel=frame.columns.name, ylabel=frame.index.name)
    return figure


def _ngram_map(ngrams: NgramMap) -> Figure:
    cells = np.full((len(ngrams.rows), min(80, max(map(len, ngrams.rows)))), np.nan)
    for cell_row, marks in zip(cells, ngrams.rows, strict=True):
        cell_row[: len(marks)] = marks[: len(cell_row)]
    colours = ["#dde3e8", *COLOURS[:2], "#333333"]
    figure = Figure((7, 1 + 7 * len(cells) / max(cells.shape[1], 30)))
    axes = figure.subplots()
    axes.pcolormesh(cells, cmap=ListedColormap(colours), vmin=0, vmax=3, edgecolors="white")
    axes.set(xlabel="Token", ylabel="Sentence", aspect="equal", ylim=(len(cells), 0), yticks=[])
    names = ["neither", *ngrams.labels, "both"]
    patches = [Patch(color=colour, label=name) for colour, name in zip(colours, names, strict=True)]
    axes.legend(handles=patches, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return figure
