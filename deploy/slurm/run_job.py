"""Run a job file on SLURM: python deploy/slurm/run_job.py JOB.toml WORKERS

Needs dask-jobqueue. Set your queue and account in Dask's jobqueue configuration.
"""

import sys
from pathlib import Path

from dask_jobqueue import SLURMCluster
from distributed import Client

import l1seg


def make_cluster(**options):
    keys = Path.home() / ".cache/l1seg"  # the workers read this run's TLS keys from here
    keys.mkdir(mode=0o700, parents=True, exist_ok=True)
    return SLURMCluster(
        cores=1,
        memory="4GiB",
        walltime="02:00:00",
        security=True,
        shared_temp_directory=str(keys),
        worker_extra_args=["--no-dashboard"],
        scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0", **options},
    )


if __name__ == "__main__":
    with make_cluster() as cluster, Client(cluster) as client:
        cluster.scale(int(sys.argv[2]))
        l1seg.run(sys.argv[1], scheduler=client)
