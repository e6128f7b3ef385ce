"""How code below `pipelines` asks for parallel work without knowing of Dask."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

Result = TypeVar("Result")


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
