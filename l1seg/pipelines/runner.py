"""Runs work as Dask bags: in this process, on a LocalCluster, or on someone's scheduler."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from operator import length_hint
from time import monotonic
from typing import TYPE_CHECKING, Any, Self, TypeVar
from uuid import uuid4

import dask.bag
from dask.system import CPU_COUNT
from dask.task_spec import Task as Node

from l1seg.errors import InputError, RunError
from l1seg.io.folder import CLAIM, Folder, is_shared
from l1seg.parallel import FanOut, Later, one_by_one
from l1seg.pipelines.feeds import Feed, Inbox
from l1seg.pipelines.progress import tracked
from l1seg.pipelines.tasks import SHARED, Done, Task, one_thread, run_task, shared_value

if TYPE_CHECKING:
    from distributed import Client, Future

Result = TypeVar("Result")
Repairs = Callable[[Any], Iterable[Any]]
"""What to try, in turn, in place of an item whose worker died."""
_WINDOW = 4  # tasks submitted as one bag
_AHEAD_PER_WORKER = 4  # tasks in flight; nothing piles up beyond these
_RECOUNT_SECONDS = 2
_ATTEMPTS = 3
_LOST = "The scheduler was lost; run the command again to go on from the finished parts."
_WORKER_BYTES, _USABLE_MEMORY = 700e6, 0.7


class WorkerDied(RunError):
    def __str__(self) -> str:
        return (
            "A worker died again and again on one task, probably out of memory; "
            "use fewer or larger workers."
        )


class Runner(ExitStack):
    """A `FanOut`. The cluster starts with the first task, so a run with no work starts none."""

    def __init__(
        self, workers: int | None = None, scheduler: Any = None, dashboard: bool = False
    ) -> None:
        super().__init__()
        if workers and scheduler is not None:
            raise InputError("--workers starts a cluster and --scheduler joins one; give only one.")
        self._workers, self._scheduler, self._dashboard = workers, scheduler, dashboard
        self._shared: dict[tuple[int, bool], tuple[str, Any]] = {}
        self._flying: list[deque[tuple[Task, Future]]] = []
        self.storage: set[str] = set()
        """Shared URLs that workers must be able to reach."""

    def __enter__(self) -> Self:
        self.enter_context(one_thread())
        return self

    def feed(self) -> Feed:
        return self.enter_context(closing(Feed()))

    def expect(self, seconds: float, held_bytes: float, fragile: bool) -> None:
        """Ask for a LocalCluster if the work would take one core long, or could crash it.

        It gets no more workers than fit in memory, if each holds `held_bytes` of the job.
        """
        worthwhile = seconds > 8 and CPU_COUNT > 1
        if self._in_process and (worthwhile or fragile or self._dashboard):
            from distributed.system import MEMORY_LIMIT

            fitting = int(_USABLE_MEMORY * MEMORY_LIMIT / (_WORKER_BYTES + held_bytes))
            self._workers = max(1, min(CPU_COUNT, 1 + int(seconds / 4), fitting))

    def will_write(self, folder: Folder) -> None:
        """Have a claimed folder checked before any work, if it is the workers who will write it."""
        if is_shared(folder.fs):
            self.storage.add(folder.url_of(CLAIM))

    def near(self, folder: Folder) -> FanOut:
        """For work on a folder's files: the workers if it is shared, and else this process."""
        return self if is_shared(folder.fs) else one_by_one

    @cached_property
    def _cluster(self) -> "Client":
        from l1seg.pipelines import checks, cluster, sharing  # distributed is slow to import

        if self._scheduler is None:
            return self.enter_context(cluster.local_client(self._workers or 1, self._dashboard))
        client = self.enter_context(cluster.remote_client(self._scheduler))
        self.push(_explain_lost_connection)
        checks.check_cluster(client, sorted(self.storage))
        client.register_plugin(sharing.Sweeper())
        return client

    @property
    def _in_process(self) -> bool:
        return self._scheduler is None and not self._workers

    def __call__(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Iterable[Any],
        title: str,
        *,
        total: int = 0,
        into: Folder | None = None,
        repairs: Repairs | None = None,
    ) -> Iterator[Any]:
        """With `into`, `function` returns `WithFiles`."""
        total = total or length_hint(items)
        out = into.url if into and self._reaches(into) else None
        tasks = (Task(function, self._share(shared), item, out) for item in items)
        results = map(_run_here, tasks) if self._in_process else self._stream(tasks, repairs)
        if into:
            results = (result.written_to(into).value for result in results)
        return tracked(results, title, total)

    def survives(self, function: Callable[[Any, Any], Any], shared: Any, item: Any) -> bool:
        """Whether a worker can live through `function(shared, item)`."""
        try:
            self._insist(Task(function, self._share(shared), item))
        except WorkerDied:
            return False
        return True

    def settle(self) -> None:
        """Wait for the tasks still in flight, which could yet write to the output."""
        for flying in self._flying:
            for _, future in flying:
                with suppress(Exception):
                    future.result()

    def _reaches(self, folder: Folder) -> bool:
        return is_shared(folder.fs) or (folder.is_local and self._scheduler is None)

    def _share(self, value: Any) -> str:
        if (id(value), self._in_process) not in self._shared:
            if self._in_process:
                SHARED[key := uuid4().hex] = value
                self.callback(SHARED.pop, key)
            else:
                key = self._send(value)
            self._shared[id(value), self._in_process] = key, value  # so its id is not reused
        return self._shared[id(value), self._in_process][0]

    def _send(self, value: Any) -> str:
        from l1seg.pipelines.sharing import Share

        client = self._cluster
        key, is_feed = f"{client.id}-{uuid4().hex}", isinstance(value, Feed)
        if is_feed:
            value.serve(client, key)
            value = Inbox(key)
        elif isinstance(value, Later):
            arguments = (
                Later(shared_value, self._share(each)) if isinstance(each, Later | Feed) else each
                for each in value.arguments
            )
            value = Later(value.make, *arguments)
        client.register_plugin(Share(key, value))
        self.callback(self._take_back, key, is_feed)
        return key

    def _take_back(self, key: str, is_feed: bool) -> None:
        if self._cluster.status == "running":
            with suppress(OSError):
                self._cluster.unregister_worker_plugin(key)
                if is_feed:
                    self._cluster.unsubscribe_topic(key)

    def _stream(self, tasks: Iterator[Task], repairs: Repairs | None) -> Iterator[Any]:
        flying: deque[tuple[Task, Future]] = deque()
        self._flying.append(flying)
        ahead, counted = _WINDOW, -float("inf")
        while True:
            while len(flying) <= ahead and (window := list(islice(tasks, _WINDOW))):
                flying.extend(zip(window, self._submit(window), strict=True))
                if len(window) == _WINDOW and monotonic() > counted + _RECOUNT_SECONDS:
                    ahead = _AHEAD_PER_WORKER * max(1, len(self._cluster.nthreads()))
                    counted = monotonic()
            if not flying:
                return
            task, future = flying.popleft()
            try:
                yield _result(future)
            except WorkerDied:
                yield self._insist(task, repairs)

    def _insist(self, task: Task, repairs: Repairs | None = None) -> Any:
        for item in repairs(task.item) if repairs else [task.item]:
            for _ in range(_ATTEMPTS):
                with suppress(WorkerDied):
                    return _result(*self._submit([replace(task, item=item)]))
        raise WorkerDied

    def _submit(self, tasks: list[Task]) -> list["Future"]:
        # Results are taken in order, so earlier tasks must run first or workers would idle.
        bag = _bag(tasks)
        return list(
            self._cluster.get(bag.dask, bag.__dask_keys__(), sync=False, fifo_timeout="0ms")
        )


def _explain_lost_connection(kind: Any, error: BaseException | None, traceback: Any) -> None:
    from distributed.comm import CommClosedError

    if isinstance(error, CommClosedError):
        raise RunError(_LOST) from error


def _result(future: "Future") -> Any:
    from distributed import KilledWorker

    try:
        (done,) = future.result()
    except KilledWorker:
        raise WorkerDied from None
    except (CancelledError, OSError) as error:
        raise RunError(_LOST) from error
    return done.unwrap()


def _bag(tasks: list[Task]) -> dask.bag.Bag:
    """A partition for each task. A random name spares Dask hashing the essays."""
    name = f"l1seg-{uuid4().hex}"
    graph: Any = {(name, i): Node((name, i), _partition, task) for i, task in enumerate(tasks)}
    return dask.bag.Bag(graph, name, len(tasks))


def _partition(task: Task) -> list[Done]:
    return [run_task(task)]


def _run_here(task: Task) -> Any:
    bag = _bag([task])
    (done,) = dask.get(bag.dask, (bag.name, 0))  # `compute` would import distributed
    return done.unwrap()
