"""Run a job file on SLURM: python deploy/slurm/run_job.py JOB.toml WORKERS

Needs dask-jobqueue. Set your queue, account, memory and network interface in Dask's jobqueue
configuration. If the nodes see the job's folders, set DASK_L1SEG__SHARED_DISK=true as well.
"""

import sys
from contextlib import contextmanager
from pathlib import Path

import dask
from dask_jobqueue import SLURMCluster
from distributed import Client

from l1seg.cli.declaring import call
from l1seg.pipelines import tls

WALLTIME = "02:00:00"
# Each worker hands over its results and leaves before SLURM would kill it, and not all at once.
WORKER_ARGUMENTS = [
    *("--lifetime", "105m", "--lifetime-stagger", "8m"),
    *("--preload", tls.__name__),
    *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
]
DEFAULTS = {"l1seg": {"worker-seconds": 7 * 24 * 3600}}  # a worker may be queued for days


def configured(name):
    return dask.config.get(f"jobqueue.slurm.{name}")


@contextmanager
def slurm_client(workers):
    """A client of so many workers, over TLS. A worker whose time is up is replaced."""
    keys = Path.home() / ".cache/l1seg"  # the workers read this run's TLS keys from here
    keys.mkdir(mode=0o700, parents=True, exist_ok=True)
    dask.config.update_defaults(DEFAULTS)
    with (
        dask.config.set({"distributed.scheduler.http.routes": []}),
        SLURMCluster(
            cores=1,
            memory=configured("memory") or "4GiB",
            walltime=WALLTIME,
            security=tls.TidySecurity.temporary(),
            shared_temp_directory=str(keys),
            worker_extra_args=[*WORKER_ARGUMENTS, *(configured("worker-extra-args") or [])],
            scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            | configured("scheduler-options"),
        ) as cluster,
        Client(cluster) as client,
    ):
        cluster.adapt(minimum=workers, maximum=workers)  # `scale` would ask for them only once
        yield client


if __name__ == "__main__":
    with slurm_client(int(sys.argv[2])) as client:
        call("run", {"job": sys.argv[1], "scheduler": client}, as_json=True)
