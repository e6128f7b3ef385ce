"""Where a command's tasks run: in this process, on a LocalCluster, or on someone's scheduler."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property, partial
from itertools import chain, islice
from operator import length_hint
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from l1seg.errors import InputError
from l1seg.io.folder import CLAIM, Folder, is_shared
from l1seg.pipelines import tasks
from l1seg.pipelines.progress import tracked
from l1seg.pipelines.tasks import TaskFailed, WithFiles

# Dask is imported where it is used: a small input needs none of it, and would wait for it.
if TYPE_CHECKING:
    from dask.delayed import Delayed

    from l1seg.pipelines.distributing import Submissions

_WORTH_A_CLUSTER_SECONDS = 8
_SECONDS_PER_WORKER = 4  # of work, for one more worker to repay its start
_WORKER_BYTES = 1.5e9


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
        if not self.in_process:
            return self._submissions.share(value, name)
        from dask import delayed

        return delayed(value, name=f"{name}-{uuid4().hex}", traverse=False)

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
        values = {}
        for index, value in tracked(self._submissions.completed(results), title, len(results)):
            values[index] = value
            if on_result:
                on_result(index, value)
        return repack([values[index] for index in range(len(results))])[0]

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
            Values that each worker is sent once.
        title, total
            For the progress bar and the dashboard. `total` may be an estimate.
        into
            The folder to write to, if `function` returns `WithFiles`.
        repairs
            Given an item that kills its worker, it yields others to try in its place.
        """
        total, items = total or length_hint(items), iter(items)
        if into and self.reaches(into):
            function = partial(_then_write, function, into.url)
        results: Iterator[Any]
        if self.in_process:
            results = (function(item, *shared) for item in items)
        elif first := list(islice(items, 1)):  # with no items, no cluster starts
            name = title.lower().replace(" ", "-")
            results = self._submissions.map(function, chain(first, items), shared, name, repairs)
        else:
            results = iter(())
        if into:
            results = (result.written_to(into).value for result in results)
        return tracked(results, title, total)

    @cached_property
    def _submissions(self) -> "Submissions":
        from l1seg.pipelines import connecting
        from l1seg.pipelines.distributing import Submissions

        if self.workers and self.scratch:
            opened = connecting.local_client(self.workers, self._dashboard, self.scratch)
        else:
            opened = connecting.remote_client(self._scheduler, sorted(self.storage))
        return self.enter_context(closing(Submissions(self.enter_context(opened))))


def _then_write(function: Callable[..., WithFiles[Any]], url: str, *arguments: Any) -> Any:
    return function(*arguments).written_to(Folder(url))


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
