"""The files of `markers`: one page, with its tables as CSV and LaTeX."""

from collections.abc import Sequence

import pandas as pd

from l1seg.evaluation.exhibits import ResultTable
from l1seg.evaluation.markers import FALSE_DISCOVERY_RATE, MarkerTables
from l1seg.evaluation.provenance import Provenance
from l1seg.report.exhibits import Files, exhibit_files, file_pattern
from l1seg.report.tables import to_csv

FILE_NAMES = file_pattern(r"summary|markers(_\d+)?|concordance")
_HEADINGS = {
    "use": "Use",
    "gloss": "In plain words",
    "pattern": "Pattern",
    "rate": "Rate",
    "others_rate": "Others' rate",
    "writers": "Writers",
    "others_writers": "Other writers",
    "log_ratio": "Log ratio",
    "log_ratio_low": "Log ratio low",
    "log_ratio_high": "Log ratio high",
    "corrected_p": "Corrected p",
}


def marker_files(tables: MarkerTables, provenance: Provenance, cautions: Sequence[str]) -> Files:
    """Return the page and the tables by their file names. `cautions` stand at the page's top."""
    caption = (
        f"Patterns that pass at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}. Rare ones "
        "are not tested. The last column is a control that should find next to nothing."
    )
    exhibits = [ResultTable("summary", "The corpus and the test", caption, tables.summary)]
    everyone = tables.summary["Writers"].sum()
    for number, (l1, writers) in enumerate(tables.summary[["L1", "Writers"]].to_numpy(), 1):
        if len(own := tables.shown[tables.shown["l1"] == l1]):
            caption = (
                f"{writers:,} {l1} writers against {everyone - writers:,} others. Rates are per "
                "1,000 words, and writers are those who use the pattern. The log ratio is the "
                "binary logarithm of the ratio of rates, with a 95% interval. The test is over "
                "writers, with the Benjamini-Hochberg correction."
            )
            frame = own[list(_HEADINGS)].rename(columns=_HEADINGS)
            exhibits.append(ResultTable(f"markers_{number}", f"Markers of {l1}", caption, frame))
    glosses = tables.shown[["l1", "kind", "pattern", "gloss"]]
    lines = tables.concordance.merge(glosses).to_dict("records")
    files = exhibit_files("markers.html", exhibits, provenance, cautions=cautions, lines=lines)
    latex = (str(files[f"{each.name}.tex"]) for each in exhibits[1:] or exhibits)
    return {
        "markers.csv": _csv(tables.tested),
        "markers.tex": "\n".join(latex),
        "concordance.csv": _csv(tables.concordance),
    } | files


def _csv(frame: pd.DataFrame) -> str:
    return to_csv(list(frame.columns), frame.itertuples(index=False))
