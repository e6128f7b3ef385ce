"""How code below `pipelines` asks for parallel work without knowing of Dask."""

from collections.abc import Callable
from typing import Any, Protocol

_FAN_IN = 8


class Task(Protocol):
    """Describes one step of a computation, which may run later and elsewhere.

    Passing a step's result to another step, also inside a list, makes the second depend on the
    first. Nothing but another step may look inside a result. `at_once` runs each step on the
    spot, and `l1seg.pipelines.tasks.task` builds a Dask graph.
    """

    def __call__(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return what stands for `function(*arguments)`. The dashboard shows `name`."""


def at_once(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Run a step right away, in this process."""
    return function(*arguments)


def reduced(task: Task, name: str, combine: Callable[[list[Any]], Any], results: list[Any]) -> Any:
    """Combine the results of many steps in a tree, so that no step takes more than a few."""
    while len(results) > _FAN_IN:
        starts = range(0, len(results), _FAN_IN)
        results = [task(name, combine, results[at : at + _FAN_IN]) for at in starts]
    return task(name, combine, results)
