"""Waiting for a future without waiting for ever, and explaining why one failed."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

import dask.config
from distributed import Client, Future, KilledWorker

from l1seg.errors import RunError, WorkerDied
from l1seg.pipelines.tasks import TaskFailed

SCHEDULER_LOST = "The scheduler was lost; run the command again to go on from the finished parts."
_LOOK_EVERY_SECONDS = 2
_RESTART_SECONDS = 60  # for a lost worker to come back
_QUEUE_SECONDS = 3600  # for a worker that a job queue or an autoscaler has yet to start
_MOST_DEATHS = 3


def result_of(client: Client, future: Future, is_first: bool = False) -> Any:
    """Return a future's result, or raise the error that its task raised.

    With `is_first`, no worker has been seen yet, so one may take long to join.
    """
    deaths = 0
    while True:
        try:
            _while_workers_last(client, future.exception, is_first)
            return future.result()
        except TaskFailed as failure:
            raise failure.error from failure.error.__cause__
        except KilledWorker as killed:
            deaths += 1 + killed.allowed_failures
            if deaths >= _MOST_DEATHS:
                raise WorkerDied from None
            future.retry()  # this cluster is set to give up sooner than we do
        except (CancelledError, OSError) as error:
            raise RunError(SCHEDULER_LOST) from error


def as_completed(client: Client, futures: Sequence[Future]) -> Iterator[tuple[int, Any]]:
    """Yield each future's index and result as soon as it has one."""
    done: SimpleQueue[int] = SimpleQueue()
    for index, future in enumerate(futures):
        future.add_done_callback(lambda _, index=index: done.put(index))
    for _ in futures:
        index = _while_workers_last(client, done.get)
        yield index, result_of(client, futures[index])


def _while_workers_last(client: Client, get: Callable[..., Any], is_first: bool = False) -> Any:
    """Call `get` with a timeout until it answers. Fail if the cluster stays without workers."""
    is_adaptive = getattr(client.cluster, "_adaptive", None) is not None
    usual = _QUEUE_SECONDS if is_first or is_adaptive else _RESTART_SECONDS
    patience = float(dask.config.get("l1seg.worker-seconds", usual))
    last_seen = monotonic()
    try:
        while monotonic() < last_seen + patience:
            with suppress(TimeoutError, Empty):
                return get(timeout=_LOOK_EVERY_SECONDS)
            if client.nthreads():
                last_seen = monotonic()
    except (CancelledError, OSError) as error:
        raise RunError(SCHEDULER_LOST) from error
    what = "No worker joined" if is_first else "All workers were lost and none joined"
    raise RunError(
        f"{what} within {patience:.0f} s; start workers and run the command again, "
        "or set DASK_L1SEG__WORKER_SECONDS to wait longer."
    )
