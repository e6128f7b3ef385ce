"""Starting or joining a Dask cluster, safely."""

import logging
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec

import dask
from distributed import Client, LocalCluster
from distributed.comm import get_address_host_port, parse_address
from distributed.system import MEMORY_LIMIT

from l1seg.errors import InputError, RunError
from l1seg.pipelines import tls

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_LEAVE_CTRL_C_TO_THE_CLIENT = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"
_LOCAL_CONFIG = {
    "distributed.scheduler.allowed-failures": 0,  # the runner retries, and finds the cause
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.limit": "1h",  # compiled loops keep the event loop waiting
    # Looking after itself would otherwise cost each process a few percent of a core.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "500ms",
    "distributed.admin.large-graph-warning-threshold": "1GB",
    # Workers hold no results that could be spilled, so pausing one would be for ever.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 1 << 28,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 1 << 25,
}


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Otherwise each worker would run the caller's script again, unless it guards its main."""
    main = sys.modules["__main__"]
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec


@contextmanager
def local_client(workers: int, dashboard: bool) -> Iterator[Client]:
    """Processes on this machine, reachable only on loopback and with this run's own TLS keys."""
    config = _LOCAL_CONFIG | ({} if dashboard else {"distributed.scheduler.http.routes": []})
    with (
        dask.config.set(config),
        _main_hidden(),
        tempfile.TemporaryDirectory(prefix="l1seg-") as scratch,
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT // min(workers, 2),  # tasks differ, so equal shares waste it
            host=_LOOPBACK,
            protocol="tls://",
            security=True,
            dashboard_address=f"{_LOOPBACK}:{8787 if dashboard else 0}",
            scheduler_kwargs={"dashboard": dashboard},
            local_directory=scratch,
            preload=[
                tls.__name__,
                _LEAVE_CTRL_C_TO_THE_CLIENT,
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
def remote_client(scheduler: str | Client) -> Iterator[Client]:
    """TLS follows Dask's own configuration. A caller's client is left open."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    try:
        # A Client that fails on one of these takes a minute to go away.
        get_address_host_port(scheduler)
        if parse_address(scheduler)[0] == "tls" and not dask.config.get(
            "distributed.comm.tls.ca-file"
        ):
            raise ValueError("Dask has no TLS keys; set distributed.comm.tls in its configuration.")
        client = Client(scheduler, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"Cannot use the scheduler address {scheduler}: {error}") from error
    except (OSError, RuntimeError) as error:
        raise RunError(
            f"Cannot reach a scheduler at {scheduler}; check the address and Dask's TLS settings."
        ) from error
    with client:
        yield client
