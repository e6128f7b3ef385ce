"""What runs inside a worker, and the values that all its tasks share."""

import faulthandler
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dask.config

from l1seg import __version__
from l1seg.errors import RunError

SHARED: dict[str, Any] = {}
"""Models and corpora in this process, by key."""

_ONE_AT_A_TIME = threading.RLock()  # neither spaCy's vocabulary nor PDFium is thread-safe
_FILE_SECONDS = 120
is_expendable = False
"""Whether this process is a worker, which can die without ending the run."""


@dataclass(frozen=True, repr=False)  # Dask logs a task's arguments, and these hold essays
class Task:
    function: Callable[[Any, Any], Any]
    shared: str
    item: Any
    version: str = __version__


@dataclass(frozen=True, repr=False)
class Done:
    """An error travels as a value, which keeps it, and any text in it, out of cluster logs."""

    value: Any = None
    error: Exception | None = None

    def unwrap(self) -> Any:
        if self.error:
            raise self.error
        return self.value


def run_task(task: Task) -> Done:
    try:
        if task.version != __version__:
            raise RunError(
                f"A worker with l1seg {__version__} joined; install {task.version} on it."
            )
        with _ONE_AT_A_TIME:
            return Done(task.function(SHARED[task.shared], task.item))
    except Exception as error:
        return Done(error=error)


@contextmanager
def deadline() -> Iterator[None]:
    """End this worker if reading one file takes too long; nothing else stops native code."""
    if not is_expendable:
        yield
        return
    with open(os.devnull, "w") as silence:
        seconds = float(dask.config.get("l1seg.file-seconds", _FILE_SECONDS))
        faulthandler.dump_traceback_later(seconds, exit=True, file=silence)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
