"""What runs inside a worker, and the values that all its tasks share."""

import faulthandler
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

import dask.config
from threadpoolctl import ThreadpoolController

from l1seg import __version__
from l1seg.errors import RunError
from l1seg.io.folder import Folder
from l1seg.parallel import resolved

Result = TypeVar("Result")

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
    out: str | None = None  # the output folder, if the worker can reach it
    version: str = __version__


@dataclass(frozen=True, repr=False)
class WithFiles(Generic[Result]):
    """A result, and files for the output folder. Whoever first can reach the folder writes them."""

    value: Result
    files: Mapping[str, bytes | str]

    def written_to(self, folder: Folder) -> "WithFiles[Result]":
        for name, data in self.files.items():
            folder.write(name, data)
        return WithFiles(self.value, {})


@dataclass(frozen=True, repr=False)
class Done:
    """An error travels as a value, which keeps it, and any text in it, out of cluster logs."""

    value: Any = None
    error: Exception | None = None

    def unwrap(self) -> Any:
        if self.error:
            raise self.error
        return self.value


def shared_value(key: str) -> Any:
    return resolved(SHARED[key])


def run_task(task: Task) -> Done:
    try:
        if task.version != __version__:
            raise RunError(
                f"A worker with l1seg {__version__} joined; install {task.version} on it."
            )
        with _ONE_AT_A_TIME, one_thread():
            result = task.function(shared_value(task.shared), task.item)
        return Done(result.written_to(Folder(task.out)) if task.out else result)
    except Exception as error:
        return Done(error=error)


def one_thread() -> Any:
    """Limit BLAS and OpenMP, which also makes sums come out the same everywhere."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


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
