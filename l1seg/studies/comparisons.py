"""The tables of paired tests between systems."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from l1seg.evaluation.exhibits import ResultTable
from l1seg.evaluation.intervals import holm


def comparison_table(
    name: str, title: str, rows: list[dict[str, Any]], caption: str = ""
) -> Iterator[ResultTable]:
    """Yield a table of rows that each end in the cells of `paired_test`, if there are any."""
    if not rows:
        return
    frame = pd.DataFrame(rows)
    frame["Holm p"] = holm(frame["p"])
    caption = (caption or "Each difference is the first system's figure less the second's.") + (
        " Both are measured on the same texts. The test is a two-sided permutation test over the "
        "bootstrap's clusters, and Holm's p allows for all the rows of this table."
    )
    yield ResultTable(name, title, caption, frame)
