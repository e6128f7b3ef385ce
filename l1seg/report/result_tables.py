"""Tables of results as people read them: rounded, with intervals, on a page or in LaTeX."""

import math
from typing import Any

import pandas as pd

_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"–": "--", "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "|": r"\textbar{}"}
)


def for_reading(frame: pd.DataFrame) -> tuple[dict[str, bool], list[list[str]]]:
    """Return the columns to show, each marked if it is numeric, and the rows as text.

    The columns `x low` and `x high` are folded into the cells of `x`.
    """
    interval_ends = {f"{name} {end}" for name in frame.columns for end in ("low", "high")}
    columns = {
        name: frame[name].dtype.kind in "iuf" for name in frame.columns if name not in interval_ends
    }
    return columns, [[_cell(row, name) for name in columns] for row in frame.to_dict("records")]


def _cell(row: dict[str, Any], name: str) -> str:
    value = row[name]
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    if name == "p" or name.endswith(" p"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    low, high = row.get(f"{name} low", math.nan), row.get(f"{name} high", math.nan)
    if pd.isna(low) or pd.isna(high):
        return f"{value:.{1 if name == 'Mean k' else 3}f}"
    between = " to " if low < 0 else "–"  # a dash would be taken for a minus sign
    return f"{value:z.3f} ({low:z.2f}{between}{high:z.2f})"


def to_latex(frame: pd.DataFrame, caption: str) -> str:
    """Return a `table*` environment, which needs the booktabs package."""
    columns, rows = for_reading(frame)
    header, *body = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in [columns, *rows]
    )
    alignment = "".join("r" if numeric else "l" for numeric in columns.values())
    lines = [r"\begin{table*}", r"\centering\small", rf"\begin{{tabular}}{{{alignment}}}"]
    lines += [r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join([*lines, rf"\caption{{{caption.translate(_LATEX)}}}", r"\end{table*}", ""])
