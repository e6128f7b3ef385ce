"""Named Dask tasks, and what surrounds each call on a worker."""

import faulthandler
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar
from uuid import uuid4

import pyarrow as pa
from threadpoolctl import ThreadpoolController

from l1seg import __version__
from l1seg.errors import RunError
from l1seg.io.folder import Folder

Result = TypeVar("Result")

_ONE_AT_A_TIME = threading.RLock()  # neither spaCy's vocabulary nor PDFium is thread-safe
_FILE_SECONDS = 120
is_client = False
"""Whether this process has started a run. Any other is a worker, which may die and be replaced."""


def task(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Describe a call as a `dask.delayed` task. This is the real `l1seg.parallel.Task`.

    Parameters
    ----------
    name
        What the dashboard and the logs call the task. It must hold no essay text.
    function, *arguments
        The call. Other tasks among the arguments, in lists too, become its dependencies. Dask
        looks through lists and dataclasses for them, so pass large values as arrays, or by
        `Cluster.share`.
    """
    from dask import delayed

    # Dask logs a failed task's arguments only if its key is short, and this one never is.
    key = f"{name}-{uuid4().hex}"
    return delayed(Guarded(function), name=name, traverse=False)(*arguments, dask_key_name=key)


class TaskFailed(Exception):
    """What Dask records of a failed task. The error itself may quote an essay, so no log has it."""

    def __init__(self, error: Exception) -> None:
        super().__init__(error)
        self.error = error

    def __repr__(self) -> str:
        return f"TaskFailed({type(self.error).__name__})"

    __str__ = __repr__


class Guarded:
    """A function that runs alone in its process, on one thread, and fails with `TaskFailed`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._version = function, __version__

    def __call__(self, *arguments: Any) -> Any:
        try:
            if self._version != __version__:
                raise RunError(
                    f"A worker with l1seg {__version__} joined; install {self._version} on it."
                )
            if not is_client:
                pa.set_cpu_count(1)
            with _ONE_AT_A_TIME, one_thread():
                return self._function(*arguments)
        except Exception as error:
            raise TaskFailed(error) from error


@dataclass(frozen=True, repr=False)
class WithFiles(Generic[Result]):
    """A result, and files for the output folder. Whoever first can reach the folder writes them."""

    value: Result
    files: Mapping[str, bytes | str]

    def written_to(self, folder: Folder) -> "WithFiles[Result]":
        """Write the files, and return the result without them."""
        for name, data in self.files.items():
            folder.write(name, data)
        return WithFiles(self.value, {})


def one_thread() -> AbstractContextManager[Any]:
    """Limit BLAS and OpenMP to one thread, which also makes sums come out the same everywhere."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(module_count: int) -> ThreadpoolController:
    """Find the thread pools. That takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def deadline() -> Iterator[None]:
    """End this worker if reading one file takes too long; nothing else stops native code."""
    if is_client:
        yield
        return
    import dask.config

    seconds = float(dask.config.get("l1seg.file-seconds", _FILE_SECONDS))
    with open(os.devnull, "w") as silence:
        faulthandler.dump_traceback_later(seconds, exit=True, file=silence)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
