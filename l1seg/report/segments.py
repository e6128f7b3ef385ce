"""Segmented texts as a page, or inside a notebook."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from l1seg.arrays import row_means
from l1seg.model.results import Identification, Segment, Segmented
from l1seg.report.pages import render
from l1seg.report.teacher.marking import Mark, Stretch, stretches

if TYPE_CHECKING:
    import pandas as pd

# Okabe and Ito's colours, which stay apart under colour blindness. Labels are always written too.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")
_STRIP_WIDTH, _STRIP_HEIGHT, _STRIP_STEPS = 1000, 60, 500
_IN_NOTEBOOK = 20


class Segmentations(list[Segmented]):
    """One result for each document. A notebook shows them as coloured text."""

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with one row for each segment."""
        import pandas as pd

        return pd.DataFrame(
            {"id": each.id, **vars(segment), "text": each.text[segment.start : segment.end]}
            for each in self
            for segment in each.segments
        )

    def to_html(self) -> str:
        """Return one page with every text, and the patterns that spoke for each label marked."""
        return _page("Segments", self)

    def _repr_html_(self) -> str:
        page = escape(Segmentations(self[:_IN_NOTEBOOK]).to_html())
        return f'<iframe srcdoc="{page}" style="width:100%;height:32em;border:0"></iframe>'


def identified_page(results: Sequence[Identification]) -> str:
    """Return the same page for `identify`, on which each text is one segment."""

    def as_segmented(result: Identification) -> Segmented:
        confidence = result.probabilities[result.label] if result.label else None
        whole = Segment(
            0,
            len(result.text),
            result.label,
            confidence,
            patterns=result.patterns,
            reason=result.reason,
        )
        return Segmented(
            result.id,
            result.status,
            result.reason,
            notices=result.notices,
            segments=[whole] if result.status == "ok" else [],
            calibrated=result.calibrated if result.label else None,
            text=result.text,
        )

    return _page("L1s", list(map(as_segmented, results)))


def _page(title: str, results: Sequence[Segmented]) -> str:
    used = {segment.label for each in results for segment in each.segments if segment.label}
    labels = dict.fromkeys([*sorted(used), *(label for each in results for label in each.labels)])
    return render(
        "segments.html",
        title=title,
        documents=[(each, _strip(each)) for each in results],
        marked=_marked,
        colours={label: COLOURS[place % len(COLOURS)] for place, label in enumerate(labels)},
        plain=COLOURS[:2],
    )


def _marked(text: str, segment: Segment) -> list[Stretch]:
    """Cut a segment's text where its patterns start and end. Pattern i has the class `pi`."""
    marks = [
        Mark(start, end, f"p{number}")
        for number, pattern in enumerate(segment.patterns)
        for start, end in pattern.spans
    ]
    own = text[segment.start : segment.end]
    return stretches(own.strip(), marks, segment.end - len(own.lstrip()))


def _strip(result: Segmented) -> list[dict[str, Any]]:
    """Draw each label's probability along the text, as stacked SVG polygons."""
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
