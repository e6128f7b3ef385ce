"""Wall time, and the peak memory of the largest process."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def measure(function, processes=lambda: [psutil.Process()]):
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            with suppress(psutil.Error):
                peak.append(max((each.memory_info().rss for each in processes()), default=0))

    threading.Thread(target=watch).start()
    start = time.perf_counter()
    try:
        function()
        return Measured(time.perf_counter() - start, max(peak) / 1e6)
    finally:
        done.set()


def measure_command(*arguments):
    command = [sys.executable, "-m", "l1seg", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def finish():
        errors = process.communicate()[1]
        assert process.returncode == 0, errors.decode()

    return measure(finish, lambda: [process, *process.children(recursive=True)])
