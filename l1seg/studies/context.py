"""What a study plans its tasks with, and how studies share the tasks that they have in common."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Protocol, TypeVar, cast

from l1seg.arrays import Array
from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evidence.base import Evidence
from l1seg.parallel import Task
from l1seg.segmenters.base import Segmenter
from l1seg.studies.setup import Setup

Planner = TypeVar("Planner", bound=Callable[..., Any])


class Partitioned(Protocol):
    """The texts of a corpus, which only tasks can see."""

    def take(self, rows: Array) -> Any:
        """Return a task result of the `Texts` at these rows of the catalogue."""

    def regrouped(self, groups: Array) -> "Partitioned":
        """Return the same texts, partitioned so that each group of rows is quick to take."""


@dataclass(frozen=True)
class Context:
    """One run of `experiment`. It lives on the client, and holds no text."""

    setup: Setup
    shared_setup: Any  # the same as a task result, which is how tasks should be given it
    texts: Partitioned
    task: Task
    kept_task: Task  # for a DataFrame that a second run can reuse; the name must identify it
    evidence: Evidence | None = None  # in place of the default model's n-grams
    segmenter: Segmenter | None = None  # to be tested beside auto
    general: Sequence[Any] = ()  # task results of `Texts` for the general language model
    planned: dict[Any, Any] = field(default_factory=dict)  # see `once_per_run`

    @property
    def model_task(self) -> Task:
        """The `Task` for a DataFrame that depends on a trained model.

        It is not kept if a user's own evidence or segmenter had a part in it, since nothing would
        show that their code had changed by the next run.
        """
        return self.task if self.evidence or self.segmenter else self.kept_task

    def exhibits(self, name: str, make: Callable[..., Iterable[Exhibit]], *arguments: Any) -> Any:
        """Return a task result of a list of what `make(setup, *arguments)` yields."""
        return self.task(name, _listed, make, self.shared_setup, *arguments)


def _listed(make: Callable[..., Iterable[Exhibit]], *arguments: Any) -> list[Exhibit]:
    """A table with no rows, as when a small test set makes no composite, is left out."""
    return [
        each
        for each in make(*arguments)
        if not (isinstance(each, ResultTable) and each.frame.empty)
    ]


def once_per_run(planner: Planner) -> Planner:
    """Make `planner(context, *key)` plan its tasks once, however many studies ask for them."""

    @wraps(planner)
    def plan_once(context: Context, *key: Any) -> Any:
        if (planner, key) not in context.planned:
            context.planned[planner, key] = planner(context, *key)
        return context.planned[planner, key]

    return cast(Planner, plan_once)
