"""Run a job file on SLURM: python deploy/slurm/run_job.py JOB.toml WORKERS

Needs dask-jobqueue. Set your queue, account, memory and network interface in
Dask's jobqueue configuration.
"""

import sys
from pathlib import Path

import dask
from dask_jobqueue import SLURMCluster
from distributed import Client

from l1seg.cli import call
from l1seg.pipelines import tls

WORKER_ARGUMENTS = [
    "--preload",
    tls.__name__,
    "--no-dashboard",
    "--dashboard-address",
    "127.0.0.1:0",
]


def configured(name):
    return dask.config.get(f"jobqueue.slurm.{name}")


def main(job, workers):
    keys = Path.home() / ".cache/l1seg"  # the workers read this run's TLS keys from here
    keys.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        dask.config.set({"distributed.scheduler.http.routes": []}),
        SLURMCluster(
            cores=1,
            memory=configured("memory") or "4GiB",
            walltime="02:00:00",
            security=True,
            shared_temp_directory=str(keys),
            worker_extra_args=[*WORKER_ARGUMENTS, *(configured("worker-extra-args") or [])],
            scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            | configured("scheduler-options"),
        ) as cluster,
        Client(cluster) as client,
    ):
        cluster.scale(workers)
        call("run", {"job": job, "scheduler": client}, as_json=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
