"""The studies that `experiment` can run. A new one is a module with a `plan`, and a line here."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from l1seg.errors import InputError
from l1seg.studies import auto, curves, footnotes, identify, paper, poster
from l1seg.studies.context import Context


class Study(NamedTuple):
    """How to run one study."""

    plan: Callable[[Context], list[Any]]  # returns results of `Context.exhibits`
    exhibit_names: str  # a pattern, by which the output folder tells these files from a user's


STUDIES = {
    "auto": Study(auto.plan, "auto|auto_(pairs|proficiency|tests)|whole"),
    "paper": Study(paper.plan, "table[123]|table3_tests|pairs|figure[12]"),
    "footnotes": Study(footnotes.plan, "footnote[45]"),
    "identify": Study(identify.plan, "identify|identify_(proficiency|tests)|confusion"),
    "curves": Study(curves.plan, "curves|curves_(plot|trend)"),
    "poster": Study(poster.plan, "poster_[a-z]+"),
}


def find_studies(names: Sequence[str]) -> list[Study]:
    """Return the studies of these names, in the order in which the report shows them."""
    for name in names:
        if name not in STUDIES:
            raise InputError(f"There is no study {name!r}; choose from {', '.join(STUDIES)}.")
    return [study for name, study in STUDIES.items() if name in names]
