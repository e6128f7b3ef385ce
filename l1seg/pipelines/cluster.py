"""Where a command's tasks run: in this process, on a LocalCluster, or on someone's scheduler."""

import logging
import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from operator import length_hint
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4
from weakref import WeakSet

from l1seg.errors import InputError, RunError, WorkerDied
from l1seg.io.folder import CLAIM, Folder, is_shared
from l1seg.pipelines import tasks
from l1seg.pipelines.progress import tracked
from l1seg.pipelines.tasks import Guarded, TaskFailed, task

# Dask is imported where it is used: a small input needs none of it, and would wait for it.
if TYPE_CHECKING:
    from dask.delayed import Delayed
    from distributed import Client, Future

log = logging.getLogger(__name__)

_WORTH_A_CLUSTER_SECONDS = 8
_SECONDS_PER_WORKER = 4  # of work, for one more worker to repay its start
_WORKER_BYTES = 1.5e9
_PARTITIONS_PER_WORKER = 2  # in each bag of a stream; two bags are in flight


class Cluster(ExitStack):
    """The place where one command's tasks run. Use it as a context manager.

    Nothing starts until the first task, so a run with no work starts no cluster.

    Parameters
    ----------
    workers
        Start a LocalCluster of this size.
    scheduler
        Join this scheduler, given as an address or a `distributed.Client`.
    dashboard
        Serve the LocalCluster's dashboard on loopback.

    With none of them, tasks run in this process unless `expect` hears of enough work.
    """

    def __init__(
        self, workers: int | None = None, scheduler: Any = None, dashboard: bool = False
    ) -> None:
        super().__init__()
        if workers and scheduler is not None:
            raise InputError("--workers starts a cluster and --scheduler joins one; give only one.")
        self.workers, self._scheduler, self._dashboard = workers, scheduler, dashboard
        self._expected = 0.0, False
        self._futures: WeakSet[Future] = WeakSet()
        self.storage: set[str] = set()
        """URLs on shared storage. Workers are asked to open them before any work is sent."""

    def __enter__(self) -> Self:
        tasks.is_client = True
        self.enter_context(tasks.one_thread())
        return self

    @property
    def in_process(self) -> bool:
        """Whether tasks run in this process, one after another."""
        return self._scheduler is None and not self.workers

    def expect(self, seconds: float, fragile: bool = False) -> None:
        """Choose a LocalCluster if the work would take one core long, or could crash a process."""
        self._expected = seconds, fragile
        is_long = seconds > _WORTH_A_CLUSTER_SECONDS
        if self.in_process and (is_long or fragile or self._dashboard):
            from dask.system import CPU_COUNT
            from distributed.system import MEMORY_LIMIT

            useful = 1 + int(seconds / _SECONDS_PER_WORKER)
            fitting = int(MEMORY_LIMIT / _WORKER_BYTES)
            self.workers = max(1, min(CPU_COUNT, useful, fitting))

    def reaches(self, folder: Folder) -> bool:
        """Whether tasks can read and write this folder themselves."""
        if self.in_process or is_shared(folder.fs):
            return True
        from dask import config

        has_our_disk = self._scheduler is None or config.get("l1seg.shared-disk", False)
        return bool(folder.is_local and has_our_disk)

    def near(self, folder: Folder) -> "Cluster":
        """Return this cluster if it reaches the folder, and otherwise one on this machine."""
        if self.reaches(folder):
            return self
        local = self.enter_context(Cluster())
        if folder.is_local:
            local.expect(*self._expected)
        return local

    def will_write(self, folder: Folder) -> None:
        """Have a claimed folder checked before any work, if it is on shared storage."""
        if is_shared(folder.fs):
            self.storage.add(folder.url_of(CLAIM))

    @cached_property
    def scratch(self) -> str | None:
        """A temporary folder that a LocalCluster's workers share. Other clusters have none."""
        if not self.workers:
            return None
        folder = tempfile.TemporaryDirectory(prefix="l1seg-", ignore_cleanup_errors=True)
        return self.enter_context(folder)

    def share(self, value: Any, name: str = "shared") -> "Delayed":
        """Send a value to the cluster once, as a future that any number of tasks may take."""
        import cloudpickle
        from dask import delayed

        if self.in_process:
            return delayed(value, name=f"{name}-{uuid4().hex}", traverse=False)
        # As a task, unlike scattered data, it outlives its worker and needs none to exist yet.
        return self.persist(task(name, cloudpickle.loads, cloudpickle.dumps(value)))

    def persist(self, graph: Any) -> Any:
        """Start the tasks in `graph`, and return the same structure with their results kept."""
        from dask.base import unpack_collections

        results, repack = unpack_collections(graph)
        if self.in_process:
            return repack([self.share(value) for value in _compute_here(results)])[0]
        return repack(self._submit(self._client.persist, results))[0]

    def compute(
        self, graph: Any, title: str, on_result: Callable[[int, Any], Any] | None = None
    ) -> Any:
        """Run the tasks in `graph`, which may be nested in lists, dicts and dataclasses.

        Returns the same structure with each task replaced by its result. `on_result` is given each
        of those as soon as it is ready, after the task's index among them.
        """
        from dask.base import unpack_collections

        results, repack = unpack_collections(graph)
        if self.in_process:
            return repack(_compute_here(results, on_result))[0]
        from l1seg.pipelines.waiting import as_completed

        futures, values = self._submit(self._client.compute, results), {}
        for index, value in tracked(as_completed(self._client, futures), title, len(futures)):
            values[index] = value
            if on_result:
                on_result(index, value)
        return repack([values[index] for index in range(len(futures))])[0]

    def map(
        self,
        function: Callable[..., Any],
        items: Iterable[Any],
        *shared: Any,
        title: str,
        total: int = 0,
        into: Folder | None = None,
        repairs: Callable[[Any], Iterable[Any]] | None = None,
    ) -> Iterator[Any]:
        """Yield `function(item, *shared)` for each item, in order.

        Items are taken a bag at a time, so neither they nor their results pile up.

        Parameters
        ----------
        shared
            Values that each worker is sent once, or the results of `share` and `persist`.
        title, total
            For the progress bar and the dashboard. `total` may be an estimate.
        into
            The folder to write to, if `function` returns `WithFiles`.
        repairs
            Given an item that kills its worker, it yields others to try in its place.
        """
        out = into.url if into and self.reaches(into) else None
        apply = partial(_map_partition, function, out)
        results: Iterator[Any]
        if self.in_process:
            values = [_compute_here([each])[0] if _is_task(each) else each for each in shared]
            results = (apply([_Sealed(item)], *values)[0] for item in items)
        else:
            results = self._map_bags(apply, iter(items), shared, title, repairs)
        if into:
            results = (result.written_to(into).value for result in results)
        return tracked(results, title, total or length_hint(items))

    def _map_bags(
        self,
        apply: Callable[..., list[Any]],
        items: Iterator[Any],
        shared: Sequence[Any],
        title: str,
        repairs: Callable[[Any], Iterable[Any]] | None,
    ) -> Iterator[Any]:
        import dask.bag

        def submit(window: list[Any]) -> list["Future"]:
            bag = dask.bag.from_sequence(map(_Sealed, window), partition_size=1)
            mapped = bag.map_partitions(Guarded(apply), *shared, token=_task_name(title))
            return self._submit(self._client.compute, mapped.to_delayed(optimize_graph=False))

        def result(item: Any, future: "Future") -> Any:
            with suppress(WorkerDied):
                return self._result(future)[0]
            for repaired in repairs(item) if repairs else ():
                with suppress(WorkerDied):
                    return self._result(*submit([repaired]))[0]
            raise WorkerDied

        flying: deque[tuple[Any, Future]] = deque()
        size = _PARTITIONS_PER_WORKER
        try:
            while window := list(islice(items, size)):
                shared = [each if _is_task(each) else self.share(each) for each in shared]
                flying.extend(zip(window, submit(window), strict=True))
                while len(flying) > size:
                    yield result(*flying.popleft())
                if len(window) == size:  # more may follow, and workers may have joined
                    size = _PARTITIONS_PER_WORKER * (1 + len(self._client.nthreads()))
            while flying:
                yield result(*flying.popleft())
        except (InputError, GeneratorExit):
            # The caller may now tidy the output, which tasks in flight could yet write to.
            with suppress(Exception):
                for _, future in flying if self._client.status == "running" else ():
                    self._result(future)
            raise

    def _submit(self, method: Callable[..., Any], results: list["Delayed"]) -> list[Any]:
        from dask import config
        from distributed import futures_of

        # Models and batches of text are meant to travel inside graphs.
        with config.set({"distributed.admin.large-graph-warning-threshold": "16GB"}):
            # Results are taken in order, so earlier graphs must run first or workers would idle.
            submitted = list(method(results, optimize_graph=False, fifo_timeout="0ms"))
        self._futures.update(futures_of(submitted))
        return submitted

    def _result(self, future: "Future") -> Any:
        from l1seg.pipelines.waiting import result_of

        return result_of(self._client, future)

    @cached_property
    def _client(self) -> "Client":
        from l1seg.pipelines import checks, connecting, waiting

        if self.workers and self.scratch:
            local = connecting.local_client(self.workers, self._dashboard, self.scratch)
            return self.enter_context(local)
        client = self.enter_context(connecting.remote_client(self._scheduler))
        self.push(_explain_lost_connection)
        # A caller's client lives on, and a traceback would keep our futures and their texts alive.
        self.callback(lambda: [future.release() for future in list(self._futures)])
        if not client.nthreads():
            log.info("Waiting for a worker to join.")
            # An adaptive cluster starts a worker only for a task, and keeps it for its result.
            first = client.submit(os.getpid, pure=False)
            self.callback(first.release)
            waiting.result_of(client, first, is_first=True)
        checks.check_cluster(client, sorted(self.storage))
        return client


@dataclass(frozen=True, repr=False)
class _Sealed:
    """An item of a bag, which Dask must not print, hash or look into."""

    item: Any

    def __dask_tokenize__(self) -> str:
        return uuid4().hex


def _map_partition(
    function: Callable[..., Any], out: str | None, partition: list[_Sealed], *shared: Any
) -> list[Any]:
    results = (function(sealed.item, *shared) for sealed in partition)
    return [result.written_to(Folder(out)) if out else result for result in results]


def _compute_here(
    results: Sequence["Delayed"], on_result: Callable[[int, Any], Any] | None = None
) -> tuple[Any, ...]:
    import dask

    indices = {result.key: index for index, result in enumerate(results)}

    def after_task(key: str, value: Any, *_: Any) -> None:
        if on_result and key in indices:
            on_result(indices[key], value)

    callbacks = [(None, None, None, after_task, None)]
    try:
        return dask.compute(*results, scheduler=dask.get, optimize_graph=False, callbacks=callbacks)
    except TaskFailed as failure:
        raise failure.error from failure.error.__cause__


def _is_task(value: Any) -> bool:
    return hasattr(type(value), "__dask_graph__")


def _task_name(title: str) -> str:
    return title.lower().replace(" ", "-")


def _explain_lost_connection(kind: Any, error: BaseException | None, traceback: Any) -> None:
    from distributed.comm import CommClosedError

    from l1seg.pipelines.waiting import SCHEDULER_LOST

    if isinstance(error, CommClosedError):
        raise RunError(SCHEDULER_LOST) from error
