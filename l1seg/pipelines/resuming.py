"""A fan-out whose results are kept as Parquet, so that a second run redoes only what is missing."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from l1seg.corpus.folder import Folder
from l1seg.corpus.store import from_parquet, to_parquet
from l1seg.parallel import FanOut

WORK_NAMES = r"work/[0-9a-f]{32}\.parquet"


class Resumable:
    """`key` stands for everything shared; each item's `repr` must tell the rest."""

    def __init__(self, fan_out: FanOut, folder: Folder, key: str) -> None:
        self._fan_out, self._folder, self._key = fan_out, folder, key
        self.used: set[str] = set()

    def __call__(
        self,
        function: Callable[[Any, Any], pa.Table],
        shared: Any,
        items: Iterable[Any],
        title: str,
    ) -> Iterator[pa.Table]:
        items = list(items)
        keys = (repr((self._key, function.__qualname__, item)).encode() for item in items)
        names = [f"work/{hashlib.sha256(key).hexdigest()[:32]}.parquet" for key in keys]
        self.used.update(names)
        tables = {name: self._stored(name) for name in names}
        missing = {n: item for n, item in zip(names, items, strict=True) if tables[n] is None}
        made = self._fan_out(function, shared, list(missing.values()), title)
        for name, table in zip(missing, made, strict=True):
            self._folder.write(name, to_parquet(table))
            tables[name] = table
        return (tables[name] for name in names)

    def _stored(self, name: str) -> pa.Table | None:
        try:
            return from_parquet(self._folder.read(name))
        except (OSError, pa.ArrowException):
            return None
