"""Exhibits as files: one page that shows them all, and each on its own to reuse."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from l1seg.evaluation.exhibits import Exhibit, Heatmap, LinePlot, ResultTable
from l1seg.evaluation.provenance import Provenance
from l1seg.io.store import to_parquet
from l1seg.report.pages import render
from l1seg.report.result_tables import for_reading, to_latex
from l1seg.report.tables import to_csv

PAGE = "report.html"
Files = dict[str, bytes | str]


def file_pattern(names: str) -> str:
    """Return a pattern for `Folder.claim`, given one that matches the exhibits' names."""
    return rf"report\.html|({names})\.(csv|parquet|tex|png|pdf)"


def exhibit_files(
    template: str,
    exhibits: Sequence[Exhibit],
    provenance: Provenance,
    conditions: Mapping[str, str] | None = None,
    **values: Any,
) -> Files:
    """Return the contents of `report.html` and of each exhibit's files, by name.

    A table becomes CSV, Parquet and LaTeX. A figure becomes PNG and PDF, and its numbers CSV and
    Parquet.

    Parameters
    ----------
    template
        One that extends `exhibits.html`, filling the blocks `title` and `introduction`, and
        `appendix` if it has more to show after the exhibits.
    conditions
        What holds for every exhibit, such as `{"Protocol": "strict"}`. It goes into each caption
        and becomes a column of each data file, so that no file is mistaken when it travels alone.
    values
        For the template.
    """
    conditions = conditions or {}
    stated = "".join(f"{name}: {value}. " for name, value in conditions.items())
    files: Files = {}
    sections = []
    for exhibit in exhibits:
        caption = stated + exhibit.caption
        section: dict[str, Any] = {"name": exhibit.name, "title": exhibit.title, "caption": caption}
        own = _data_files(exhibit, conditions)
        if isinstance(exhibit, ResultTable):
            own["tex"] = to_latex(exhibit.frame, f"{exhibit.title}. {caption}")
            section["columns"], section["rows"] = for_reading(exhibit.frame)
        else:
            from l1seg.report.plots import draw  # matplotlib is slow to import

            pictures = draw(exhibit)
            own |= pictures
            section["image"] = base64.b64encode(pictures["png"]).decode()
        files |= {f"{exhibit.name}.{extension}": data for extension, data in own.items()}
        sections.append(section | {"extensions": list(own)})
    files[PAGE] = render(template, sections=sections, provenance=provenance, **values)
    return files


def _data_files(exhibit: Exhibit, conditions: Mapping[str, str]) -> Files:
    if isinstance(exhibit, ResultTable | LinePlot):
        frame = exhibit.frame
    elif isinstance(exhibit, Heatmap):
        frame = exhibit.frame.rename(columns=str).reset_index()
    else:
        return {}
    frame = frame.assign(**conditions)
    cells = frame.astype(object).where(frame.notna(), None)
    return {
        "csv": to_csv(list(frame.columns), cells.itertuples(index=False)),
        "parquet": to_parquet(pa.Table.from_pandas(frame, preserve_index=False)),
    }
