"""Sending a value to each worker once, also to those that join later, and taking it back."""

import os

import pyarrow as pa
from distributed import Scheduler, SchedulerPlugin, Worker, WorkerPlugin

from l1seg.pipelines import tasks


class Share(WorkerPlugin):
    def __init__(self, key: str, value: object) -> None:
        self.name, self._value, self._client_process = key, value, os.getpid()

    def setup(self, worker: Worker) -> None:
        tasks.SHARED[self.name] = self._value
        if os.getpid() != self._client_process or worker.nanny:
            tasks.is_expendable = True
            pa.set_cpu_count(1)

    def teardown(self, worker: Worker) -> None:
        tasks.SHARED.pop(self.name, None)


class Sweeper(SchedulerPlugin):
    """A client that is killed cannot take its essays back from the workers, so this does."""

    name, idempotent = "l1seg-sweeper", True

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        for name in [name for name in scheduler.worker_plugins if name.startswith(f"{client}-")]:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name)
