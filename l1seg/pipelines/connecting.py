"""Starting or joining a Dask cluster, safely."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from typing import Any

import dask
from distributed import Client, LocalCluster
from distributed.comm import CommClosedError, get_address_host_port, parse_address
from distributed.system import MEMORY_LIMIT

from l1seg.errors import InputError, RunError
from l1seg.pipelines.checks import check_cluster
from l1seg.pipelines.tls import TidySecurity
from l1seg.pipelines.waiting import SCHEDULER_LOST, result_of

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_LEAVE_CTRL_C_TO_THE_CLIENT = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"
# Imports and batches make many objects and next to no cycles.
_COLLECT_SELDOM = "import gc\ngc.set_threshold(200_000)"
_LOCAL_CONFIG = {
    "distributed.scheduler.allowed-failures": 2,
    # By default a worker that is down 15 s after any of its deaths is never started again.
    "distributed.deploy.lost-worker-timeout": "30d",
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.limit": "1h",  # compiled loops keep the event loop waiting
    # Looking after itself would otherwise cost each process a few percent of a core.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "500ms",
    # Most of a worker's memory is its running task's, so a paused one would never resume.
    "distributed.worker.memory.pause": False,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 28,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
}


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Keep each new worker from running the caller's script again if it has no main guard."""
    main = sys.modules["__main__"]
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


@contextmanager
def local_client(workers: int, dashboard: bool, scratch: str) -> Iterator[Client]:
    """Start workers here, reachable only on loopback and with this run's own TLS keys."""
    config = _LOCAL_CONFIG | ({} if dashboard else {"distributed.scheduler.http.routes": []})
    with (
        dask.config.set(config),
        _main_hidden(),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT // min(workers, 2),  # tasks differ, so equal shares waste it
            host=_LOOPBACK,
            protocol="tls://",
            security=TidySecurity.temporary(),
            dashboard_address=f"{_LOOPBACK}:{8787 if dashboard else 0}",
            scheduler_kwargs={"dashboard": dashboard},
            local_directory=scratch,
            preload=[
                _LEAVE_CTRL_C_TO_THE_CLIENT,
                _COLLECT_SELDOM,
                *dask.config.get("distributed.worker.preload"),
            ],
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        if dashboard:
            log.info("Dashboard: %s", cluster.dashboard_link)
        yield client


@contextmanager
def remote_client(scheduler: str | Client, storage: Sequence[str]) -> Iterator[Client]:
    """Join a scheduler, and check its cluster and that its workers reach these URLs.

    A caller's own client is left open.
    """
    with ExitStack() as stack:
        is_given = isinstance(scheduler, Client)
        client: Any = scheduler if is_given else stack.enter_context(_connect(str(scheduler)))
        try:
            if not client.nthreads():
                log.info("Waiting for a worker to join.")
                # An adaptive cluster starts a worker only for a task, and keeps it for its result.
                first = client.submit(os.getpid, pure=False)
                stack.callback(first.release)
                result_of(client, first, is_first=True)
            check_cluster(client, storage)
            yield client
        except CommClosedError as error:
            raise RunError(SCHEDULER_LOST) from error


def _connect(scheduler: str) -> Client:
    """Connect, with TLS as Dask is configured."""
    try:
        # A Client that fails on one of these takes a minute to go away.
        get_address_host_port(scheduler)
        uses_tls = parse_address(scheduler)[0] == "tls"
        if uses_tls and not dask.config.get("distributed.comm.tls.ca-file"):
            raise ValueError("Dask has no TLS keys; set distributed.comm.tls in its configuration.")
        security = TidySecurity() if uses_tls else None
        return Client(scheduler, security=security, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"Cannot use the scheduler address {scheduler}: {error}") from error
    except (OSError, RuntimeError) as error:
        raise RunError(
            f"Cannot reach a scheduler at {scheduler}; check the address and Dask's TLS settings."
        ) from error
