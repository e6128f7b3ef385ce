"""How code below `pipelines` asks for parallel work without knowing of Dask."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

Result = TypeVar("Result")


class FanOut(Protocol):
    def __call__(
        self, function: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any], title: str
    ) -> Iterator[Result]:
        """`function(shared, item)` for each item, in order. `shared` reaches each worker once."""


def one_by_one(
    function: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any], title: str
) -> Iterator[Result]:
    return (function(shared, item) for item in items)
