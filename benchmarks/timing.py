"""Wall time, and the peak memory of a process and of its largest worker."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    client: float  # megabytes
    worker: float

    def __str__(self):
        return f"{duration(self.seconds)}, {max(self.client, self.worker):,.0f} MB"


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


def start_command(command, *inputs, **options):
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    words = map(str, (sys.executable, "-m", "l1seg", command, *inputs, *flags))
    return psutil.Popen(list(words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def finish(process):
    errors = process.communicate()[1]
    assert process.returncode == 0, errors.decode()


def measure_command(command, *inputs, **options):
    process = start_command(command, *inputs, **options)
    return measure(lambda: finish(process), process)
