"""The fan-out that `train`, `experiment` and `scan` still use, on top of `Cluster`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from l1seg.io.store import Part
from l1seg.parallel import resolved
from l1seg.pipelines.cluster import Cluster


class Feed(list[Part]):
    def add(self, part: Part) -> None:
        self.append(part if part.data is not None else part.portable())


def flipped(function: Callable[[Any, Any], Any], item: Any, shared: Any) -> Any:
    return function(resolved(shared), item)


class Runner(Cluster):
    def feed(self) -> Feed:
        return Feed()

    def near(self, folder: Any) -> "Runner":
        return self if self.reaches(folder) else self.enter_context(type(self)())

    def __call__(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Iterable[Any],
        title: str,
        **options: Any,
    ) -> Iterator[Any]:
        return self.map(partial(flipped, function), items, shared, title=title, **options)
