"""Graphs and bags on a Dask client."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import uuid4
from weakref import WeakSet

import cloudpickle
import dask.bag
import dask.config
from dask.delayed import Delayed
from distributed import Client, Future, futures_of

from l1seg.errors import InputError, WorkerDied
from l1seg.pipelines.tasks import Guarded, task
from l1seg.pipelines.waiting import as_completed, result_of

_PARTITIONS_PER_WORKER = 2  # in each bag of a stream; two bags are in flight


class Submissions:
    """What one run has submitted to a client. `Cluster` documents what the methods are for."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._futures: WeakSet[Future] = WeakSet()

    def close(self) -> None:
        """Drop the run's results. A caller's client lives on, and a traceback would keep them."""
        for future in list(self._futures):
            future.release()

    def share(self, value: Any, name: str) -> Delayed:
        """Make a value a future. Unlike scattered data, it needs no worker and outlives any."""
        unpickled = task(name, cloudpickle.loads, cloudpickle.dumps(value))
        return self._submit(self.client.persist, [unpickled])[0]

    def completed(self, results: Sequence[Delayed]) -> Iterator[tuple[int, Any]]:
        """Run tasks as one graph, and yield each one's index and result as soon as it is done."""
        return as_completed(self.client, self._submit(self.client.compute, list(results)))

    def map(
        self,
        function: Callable[..., Any],
        items: Iterator[Any],
        shared: Sequence[Any],
        name: str,
        repairs: Callable[[Any], Iterable[Any]] | None,
    ) -> Iterator[Any]:
        """Map `function` over a stream of items, one bag after another."""

        def submit(some: list[Any]) -> list[Future]:
            bag = dask.bag.from_sequence(map(_Sealed, some), partition_size=1)
            mapped = bag.map_partitions(Guarded(_OverPartition(function)), *shared, token=name)
            return self._submit(self.client.compute, mapped.to_delayed(optimize_graph=False))

        def result(item: Any, future: Future) -> Any:
            with suppress(WorkerDied):
                return result_of(self.client, future)[0]
            for repaired in repairs(item) if repairs else ():
                with suppress(WorkerDied):
                    return result_of(self.client, submit([repaired])[0])[0]
            raise WorkerDied

        shared = [self.share(value, "shared") for value in shared]
        flying: deque[tuple[Any, Future]] = deque()
        size = _PARTITIONS_PER_WORKER
        try:
            while some := list(islice(items, size)):
                flying.extend(zip(some, submit(some), strict=True))
                while len(flying) > size:
                    yield result(*flying.popleft())
                if len(some) == size:  # more may follow, and workers may have joined
                    size = _PARTITIONS_PER_WORKER * (1 + len(self.client.nthreads()))
            while flying:
                yield result(*flying.popleft())
        except (InputError, GeneratorExit):
            # The caller may now tidy the output, which tasks in flight could yet write to.
            with suppress(Exception):
                for _, future in flying if self.client.status == "running" else ():
                    result_of(self.client, future)
            raise

    def _submit(self, method: Callable[..., Any], results: list[Delayed]) -> list[Any]:
        # Models and batches of text are meant to travel inside graphs.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "16GB"}):
            # Results are taken in order, so earlier graphs must run first or workers would idle.
            submitted = list(method(results, optimize_graph=False, fifo_timeout="0ms"))
        self._futures.update(futures_of(submitted))
        return submitted


@dataclass(frozen=True, repr=False)
class _Sealed:
    """An item of a bag, which Dask must not print, hash or look into."""

    item: Any

    def __dask_tokenize__(self) -> str:
        return uuid4().hex


@dataclass(frozen=True)
class _OverPartition:
    function: Callable[..., Any]

    def __call__(self, partition: list[_Sealed], *shared: Any) -> list[Any]:
        return [self.function(sealed.item, *shared) for sealed in partition]
