"""Wall time, and the peak memory of a process and of its largest worker."""

import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

from l1seg.pipelines.connecting import local_client


class Measured(NamedTuple):
    seconds: float
    client: float  # megabytes
    worker: float

    @property
    def largest(self):
        return max(self.client, self.worker)

    def __str__(self):
        return f"{duration(self.seconds)}, {self.largest:,.0f} MB"

    def in_full(self):
        return f"{self} (client {self.client:,.0f} MB, worker {self.worker:,.0f} MB)"


def duration(seconds):
    return (
        f"{seconds * 1000:.3g} ms"
        if seconds < 0.1
        else f"{seconds:,.{2 if seconds < 10 else 0}f} s"
    )


def seconds_of(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure(function, process=None):
    process, done = process or psutil.Process(), threading.Event()
    own, workers = [0], [0]

    def look():
        with suppress(psutil.Error):
            own.append(process.memory_info().rss / 1e6)
            workers.extend(child.memory_info().rss / 1e6 for child in process.children())

    def watch():
        while not done.wait(0.1):
            look()

    threading.Thread(target=watch).start()
    try:
        seconds = seconds_of(function)
    finally:
        done.set()
    look()
    return Measured(seconds, max(own), max(workers))


@contextmanager
def two_workers():
    """A client of a LocalCluster that outlasts any one run."""
    with tempfile.TemporaryDirectory() as scratch, local_client(2, False, scratch) as client:
        yield client


def start_command(command, *inputs, **options):
    flags = [
        f"--no-{name}" if value is False else f"--{name}={value}" for name, value in options.items()
    ]
    words = map(str, (sys.executable, "-m", "l1seg", command, *inputs, *flags))
    return psutil.Popen(list(words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def finish(process):
    errors = process.communicate()[1]
    assert process.returncode == 0, errors.decode()


def measure_command(command, *inputs, **options):
    process = start_command(command, *inputs, **options)
    return measure(lambda: finish(process), process)
