"""Segmented texts as a page, or inside a notebook."""

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from l1seg.arrays import row_means
from l1seg.model.results import Segmented
from l1seg.report.pages import render

if TYPE_CHECKING:
    import pandas as pd

# Okabe and Ito's colours, which stay apart under colour blindness. Labels are always written too.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")
_STRIP_WIDTH, _STRIP_HEIGHT, _STRIP_STEPS = 1000, 60, 500
_IN_NOTEBOOK = 20


class Segmentations(list[Segmented]):
    """One result for each document. A notebook shows them as coloured text."""

    def to_frame(self) -> "pd.DataFrame":
        """One row for each segment."""
        import pandas as pd

        return pd.DataFrame(
            {"id": each.id, **vars(segment), "text": each.text[segment.start : segment.end]}
            for each in self
            for segment in each.segments
        )

    def to_html(self) -> str:
        used = [segment.label for each in self for segment in each.segments if segment.label]
        labels = list(
            dict.fromkeys([*sorted(set(used)), *(n for each in self for n in each.labels)])
        )
        colours = {label: COLOURS[i % len(COLOURS)] for i, label in enumerate(labels)}
        strips = [_strip(each) for each in self]
        documents = zip(self, strips, strict=True)
        return render("segments.html", documents=documents, colours=colours, plain=COLOURS[:2])

    def _repr_html_(self) -> str:
        page = escape(Segmentations(self[:_IN_NOTEBOOK]).to_html())
        return f'<iframe srcdoc="{page}" style="width:100%;height:32em;border:0"></iframe>'


def _strip(result: Segmented) -> list[dict[str, Any]]:
    """Each label's probability along the text, as stacked SVG polygons."""
    if result.unit_probabilities is None:
        return []
    units = len(result.unit_starts)
    bounds = np.unique(np.linspace(0, units, _STRIP_STEPS + 1).astype(int))
    shares = row_means(result.unit_probabilities, bounds)
    edges = (
        np.append(result.unit_starts, len(result.text))[bounds] * _STRIP_WIDTH / len(result.text)
    )
    tops = _STRIP_HEIGHT * (1 - np.cumsum(shares, axis=1))
    bands = []
    for label, top in zip(result.labels, tops.T, strict=True):
        points = zip(np.repeat(edges, 2)[1:-1], np.repeat(top, 2), strict=True)
        outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        base = f"{_STRIP_WIDTH},{_STRIP_HEIGHT} {edges[0]:.1f},{_STRIP_HEIGHT}"
        bands.append({"label": label, "points": f"{outline} {base}"})
    return bands[::-1]  # the tallest is painted first
