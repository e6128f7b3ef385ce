"""How code below `pipelines` asks for parallel work without knowing of Dask."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

Result = TypeVar("Result")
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


class FanOut(Protocol):
    def __call__(
        self, function: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any], title: str
    ) -> Iterator[Result]:
        """`function(shared, item)` for each item, in order. `shared` reaches each worker once."""


class Later(Generic[Result]):
    """A shared value that each worker makes for itself on first use, so the client never holds it.

    Arguments may be `Later` too.
    """

    def __init__(self, make: Callable[..., Result], *arguments: Any) -> None:
        self.make, self.arguments = make, arguments

    @cached_property
    def value(self) -> Result:
        return self.make(*map(resolved, self.arguments))


def resolved(shared: Any) -> Any:
    return shared.value if isinstance(shared, Later) else shared


def one_by_one(
    function: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any], title: str
) -> Iterator[Result]:
    return (function(resolved(shared), item) for item in items)


def once(
    fan_out: FanOut, function: Callable[[Any, Any], Result], shared: Any, item: Any = None
) -> Result:
    (result,) = fan_out(function, shared, [item], "Preparing")
    return result
