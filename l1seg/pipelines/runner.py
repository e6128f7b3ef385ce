"""Runs work as Dask bags: in this process, on a LocalCluster, or on someone's scheduler."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import islice
from operator import length_hint
from typing import TYPE_CHECKING, Any, Self, TypeVar
from uuid import uuid4

import dask
import dask.bag
from dask.system import CPU_COUNT
from threadpoolctl import threadpool_limits

from l1seg.errors import InputError, RunError
from l1seg.pipelines.progress import tracked
from l1seg.pipelines.tasks import SHARED, Task, run_task

if TYPE_CHECKING:
    from distributed import Client, Future

Result = TypeVar("Result")
_WINDOW = 4  # tasks submitted as one bag
_AHEAD_PER_WORKER = 4  # tasks in flight; nothing piles up beyond these
_ATTEMPTS = 3


class WorkerDied(RunError):
    """A task's worker died each time it was tried."""


class Runner(ExitStack):
    """A `FanOut`. The cluster starts with the first task, so a run with no work starts none."""

    def __init__(
        self, workers: int | None = None, scheduler: Any = None, dashboard: bool = False
    ) -> None:
        super().__init__()
        if workers and scheduler is not None:
            raise InputError("--workers starts a cluster and --scheduler joins one; give only one.")
        self._workers, self._scheduler, self._dashboard = workers, scheduler, dashboard
        self._shared: dict[int, tuple[str, Any]] = {}
        self.storage: list[str] = []
        """Shared URLs that workers must be able to reach."""

    def __enter__(self) -> Self:
        self.enter_context(threadpool_limits(1))  # as on a worker, so that sums come out the same
        return self

    def expect(self, seconds: float, fragile: bool = False) -> None:
        """Ask for a LocalCluster if the work would take one core long, or could crash it."""
        worthwhile = seconds > 8 and CPU_COUNT > 1
        if (
            self._scheduler is None
            and not self._workers
            and (worthwhile or fragile or self._dashboard)
        ):
            self._workers = min(CPU_COUNT, 1 + int(seconds / 4))

    @cached_property
    def _cluster(self) -> "Client":
        from l1seg.pipelines import cluster  # importing distributed takes a third of a second

        if self._scheduler is None:
            return self.enter_context(cluster.local_client(self._workers or 1, self._dashboard))
        client = self.enter_context(cluster.remote_client(self._scheduler))
        cluster.check_workers(client, self.storage)
        return client

    @property
    def _in_process(self) -> bool:
        return self._scheduler is None and not self._workers

    def __call__(
        self,
        function: Callable[[Any, Any], Result],
        shared: Any,
        items: Iterable[Any],
        title: str,
        *,
        total: int = 0,
        rescue: Callable[[Any], Result] | None = None,
    ) -> Iterator[Result]:
        """`rescue` is given an item that killed its worker, and supplies the result."""
        total = total or length_hint(items)
        tasks = (Task(function, self._share(shared), item) for item in items)
        if self._in_process:
            return tracked(map(_run_here, tasks), title, total)
        return tracked(self._stream(tasks, rescue), title, total)

    def run(self, function: Callable[[Any, Any], Result], shared: Any, item: Any) -> Result:
        """One task on the cluster, tried again if its worker dies."""
        task = Task(function, self._share(shared), item)
        for _ in range(_ATTEMPTS - 1):
            with suppress(WorkerDied):
                return self._result(*self._submit([task]))
        return self._result(*self._submit([task]))

    def _share(self, value: Any) -> str:
        key = self._shared.get(id(value), (None,))[0]
        if key is None or (self._in_process != (key.startswith("local"))):
            key = f"{'local' if self._in_process else 'l1seg'}-{uuid4().hex}"
            self._shared[id(value)] = key, value  # holding it keeps its id from being reused
            if self._in_process:
                SHARED[key] = value
                self.callback(SHARED.pop, key)
            else:
                from l1seg.pipelines.sharing import Share

                self._cluster.register_plugin(Share(key, value))
                self.callback(self._unshare, key)
        return key

    def _unshare(self, key: str) -> None:
        if self._scheduler is not None and self._cluster.status == "running":
            with suppress(OSError):
                self._cluster.unregister_worker_plugin(key)

    def _stream(self, tasks: Iterator[Task], rescue: Callable[[Any], Any] | None) -> Iterator[Any]:
        flying: deque[tuple[Task, Future]] = deque()
        ahead = _WINDOW
        while True:
            while len(flying) <= ahead and (window := list(islice(tasks, _WINDOW))):
                flying.extend(zip(window, self._submit(window), strict=True))
                ahead = _AHEAD_PER_WORKER * max(1, len(self._cluster.nthreads()))
            if not flying:
                return
            task, future = flying.popleft()
            try:
                yield self._result(future)
            except WorkerDied:
                shared = next(value for key, value in self._shared.values() if key == task.shared)
                yield rescue(task.item) if rescue else self.run(task.function, shared, task.item)

    def _submit(self, tasks: list[Task]) -> list["Future"]:
        # Results are taken in order, so earlier tasks must run first or workers would idle.
        return list(self._cluster.compute(_bag(tasks).to_delayed(), fifo_timeout="0ms"))

    def _result(self, future: "Future") -> Any:
        from distributed import KilledWorker

        try:
            (done,) = future.result()
        except KilledWorker:
            raise WorkerDied(
                "A worker died again and again on one task, probably out of memory; "
                "use fewer or larger workers."
            ) from None
        except (CancelledError, OSError) as error:
            raise RunError(
                "The scheduler was lost; run the command again to go on from the finished parts."
            ) from error
        return done.unwrap()


def _bag(tasks: list[Task]) -> dask.bag.Bag:
    """A partition for each task. Random names spare Dask hashing the essays."""
    partitions = [
        dask.delayed([task], name=f"batch-{uuid4().hex}", traverse=False) for task in tasks
    ]
    return dask.bag.from_delayed(partitions).map(run_task)


def _run_here(task: Task) -> Any:
    return _bag([task]).compute(scheduler="synchronous")[0].unwrap()
