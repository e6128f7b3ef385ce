"""Sending a model or corpus to each worker once, also to workers that join later."""

import os

import pyarrow as pa
from distributed import Worker, WorkerPlugin
from threadpoolctl import threadpool_limits

from l1seg.pipelines import tasks


class Share(WorkerPlugin):
    def __init__(self, key: str, value: object) -> None:
        self.name, self._value, self._client_process = key, value, os.getpid()

    def setup(self, worker: Worker) -> None:
        tasks.SHARED[self.name] = self._value
        if os.getpid() != self._client_process or worker.nanny:
            tasks.is_expendable = True
            threadpool_limits(1)
            pa.set_cpu_count(1)

    def teardown(self, worker: Worker) -> None:
        tasks.SHARED.pop(self.name, None)
