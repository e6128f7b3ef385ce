"""What `evaluate` shows: its tables as text, and its page and files."""

from collections.abc import Iterator, Sequence

import pandas as pd

from l1seg.evaluation.exhibits import Exhibit, Heatmap, ResultTable
from l1seg.evaluation.provenance import Provenance
from l1seg.report.exhibits import Files, exhibit_files, file_pattern
from l1seg.report.result_tables import for_reading
from l1seg.report.tables import to_csv

FILE_NAMES = file_pattern(
    "identify|per_l1|unknown|confusion|calibration|gold|composites|predictions"
)


def frame_of(exhibit: Exhibit) -> pd.DataFrame:
    """Return an exhibit's numbers as a plain table."""
    assert isinstance(exhibit, ResultTable | Heatmap)
    is_matrix = isinstance(exhibit, Heatmap)
    return exhibit.frame.rename_axis(columns=None).reset_index() if is_matrix else exhibit.frame


def as_lines(exhibit: Exhibit) -> Iterator[str]:
    """Lay a table out for a terminal."""
    columns, rows = for_reading(frame_of(exhibit))
    widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
    yield f"{exhibit.title}. {exhibit.caption}"
    for row in (columns, *rows):
        cells = zip(row, widths, columns.values(), strict=True)
        yield "  ".join(
            cell.rjust(width) if is_numeric else cell.ljust(width)
            for cell, width, is_numeric in cells
        ).rstrip()


def evaluation_files(
    exhibits: Sequence[Exhibit], predictions: pd.DataFrame, provenance: Provenance
) -> Files:
    """Return the page, each exhibit's files and `predictions.csv`, by name."""
    judged = int((predictions["status"] == "ok").sum())
    counts = {"judged": judged, "unjudged": len(predictions) - judged}
    cells = predictions.astype(object).where(predictions.notna(), None)
    table = to_csv(list(predictions.columns), cells.itertuples(index=False))
    return {"predictions.csv": table} | exhibit_files(
        "evaluation.html", exhibits, provenance, None, **counts
    )
