"""A fan-out whose results are kept as Parquet, so that a second run redoes only what is missing."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from l1seg.io.folder import Folder
from l1seg.io.store import from_parquet, to_parquet
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.tasks import WithFiles

WORK_NAMES = r"work/[0-9a-f]{32}\.parquet"
Work = Callable[[Any, Any], pa.Table]


class Resumable:
    """`key` stands for everything shared; each item's `repr` must tell the rest."""

    def __init__(self, runner: Runner, folder: Folder, key: str) -> None:
        self._runner, self._folder, self._key = runner, folder, key
        self._finished = folder.own_files()
        self.used: set[str] = set()

    def __call__(
        self, function: Work, shared: Any, items: Iterable[Any], title: str
    ) -> Iterator[pa.Table]:
        named = [(self._name(function, item), item) for item in items]
        self.used.update(name for name, _ in named)
        tables = {name: self._stored(name) for name, _ in named}
        missing = {name: item for name, item in named if tables[name] is None}
        made = self._runner(
            partial(_keeping, function), shared, list(missing.items()), title, into=self._folder
        )
        tables.update(zip(missing, made, strict=True))
        return (tables[name] for name, _ in named)

    def _name(self, function: Work, item: Any) -> str:
        key = repr((self._key, function.__qualname__, item)).encode()
        return f"work/{hashlib.sha256(key).hexdigest()[:32]}.parquet"

    def _stored(self, name: str) -> pa.Table | None:
        try:
            return from_parquet(self._folder.read(name)) if name in self._finished else None
        except (OSError, pa.ArrowException):
            return None


def _keeping(function: Work, shared: Any, named: tuple[str, Any]) -> WithFiles[pa.Table]:
    table = function(shared, named[1])
    return WithFiles(table, {named[0]: to_parquet(table)})
