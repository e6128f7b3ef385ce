"""Tables as CSV and LaTeX, in which users' text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"–": "--", "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}"}
)


def to_csv(header: Sequence[Any], rows: Iterable[Iterable[Any]]) -> str:
    """A spreadsheet would run a cell that starts like a formula, so those get an apostrophe."""

    def safe(cell: Any) -> Any:
        if isinstance(cell, str):
            return f"'{cell}" if _FORMULA.match(cell) else cell
        return "" if _is_blank(cell) else cell

    out = io.StringIO()
    csv.writer(out).writerows(map(safe, row) for row in (header, *rows))
    return "\ufeff" + out.getvalue()  # without the mark, Excel misreads UTF-8


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def for_reading(frame: "pd.DataFrame") -> tuple[dict[str, bool], list[list[str]]]:
    """Columns, each marked if numeric, and rounded cells with their intervals folded in."""
    columns = {
        name: frame[name].dtype.kind in "if"
        for name in frame.columns
        if not name.endswith((" low", " high")) or name.rpartition(" ")[0] not in frame
    }

    def cell(row: dict[str, Any], name: str) -> str:
        value = row[name]
        if _is_blank(value):
            return ""
        if f"{name} low" in row:
            return f"{value:.3f} ({row[f'{name} low']:.2f}–{row[f'{name} high']:.2f})"
        return (
            f"{value:.{1 if name == 'Mean k' else 3}f}" if isinstance(value, float) else str(value)
        )

    return columns, [[cell(row, name) for name in columns] for row in frame.to_dict("records")]


def to_latex(frame: "pd.DataFrame", caption: str) -> str:
    """Needs the booktabs package."""
    columns, rows = for_reading(frame)
    header, *body = (
        " & ".join(c.translate(_LATEX) for c in row) + r" \\" for row in [columns, *rows]
    )
    alignment = "".join("r" if numeric else "l" for numeric in columns.values())
    lines = [r"\begin{table*}", r"\centering\small", rf"\begin{{tabular}}{{{alignment}}}"]
    lines += [r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([*lines, rf"\caption{{{caption.translate(_LATEX)}}}", r"\end{table*}", ""])
