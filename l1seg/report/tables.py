"""Tables as CSV, in which users' text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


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
