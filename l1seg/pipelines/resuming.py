"""Tasks whose results are kept in the output folder, so that a second run does only the rest."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import pyarrow as pa

from l1seg.io.folder import Folder
from l1seg.io.hashing import digest
from l1seg.io.store import from_parquet, to_parquet
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.tasks import task

WORK_NAMES = r"work/[0-9a-f]{32}\.parquet"


class Checkpoints:
    """The kept results of one run.

    Parameters
    ----------
    folder
        Where they are kept. The client writes it, so workers need not reach it.
    key
        Stands for everything that results depend on, apart from the names of their tasks.
    """

    def __init__(self, folder: Folder, key: str) -> None:
        self._folder, self._key = folder, key
        self._finished = folder.own_files()
        self._results: dict[str, Any] = {}  # tasks that give frames, by file name
        self._unfinished: dict[str, Any] = {}  # tasks that give the files' contents

    @property
    def files(self) -> set[str]:
        """The files that this run reads or writes."""
        return set(self._results)

    def task(self, name: str, function: Callable[..., pd.DataFrame], *arguments: Any) -> Any:
        """A `Task` for functions that return a DataFrame with no essay text in it.

        If an earlier run finished the task of this name, its result is read instead. It then
        depends on nothing, so the tasks among `arguments` do not run for its sake.
        """
        file = f"work/{digest(self._key, name)}.parquet"
        if file not in self._results:
            contents = self._read(file)
            if contents is None:
                contents = self._unfinished[file] = task(name, _as_parquet, function, *arguments)
            # A fresh result also passes through Parquet, and so is the same as a resumed one.
            self._results[file] = task("read-result", _as_frame, contents)
        return self._results[file]

    def compute(self, cluster: Cluster, results: list[Any], title: str) -> list[Any]:
        """Return the values of `results`, saving each kept result as soon as it is ready."""
        files = list(self._unfinished)

        def save(index: int, value: Any) -> None:
            if index < len(files):
                self._folder.write(files[index], value)

        values = cluster.compute([*self._unfinished.values(), *results], title, save)
        return list(values[len(files) :])

    def _read(self, file: str) -> bytes | None:
        """Return the contents of a finished file, unless it is damaged."""
        if file not in self._finished:
            return None
        try:
            from_parquet(contents := self._folder.read(file))
        except (OSError, pa.ArrowException):
            return None
        return contents


def _as_parquet(function: Callable[..., pd.DataFrame], *arguments: Any) -> bytes:
    return to_parquet(pa.Table.from_pandas(function(*arguments), preserve_index=False))


def _as_frame(contents: bytes) -> pd.DataFrame:
    return from_parquet(contents).to_pandas()
