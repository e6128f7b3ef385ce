"""Which of a report's files are up to date, and how new ones replace them all at once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa

from l1seg.io.folder import Folder, stamp_of
from l1seg.io.store import from_parquet, to_parquet
from l1seg.report.teacher.stored import checksum

LEDGER = "state/pages.parquet"
STAGED_NAMES = r"state/staged-[0-9a-f]{32}"
_PAGE_FOLDERS = ("essays", "for-students", "records")


class Ledger:
    """For each page, the key of what was drawn on it and the size and time that the file then had.

    A page that anything else has touched since no longer matches its entry, so it is drawn again.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder, self._stamps = folder, _stamps(folder)
        try:
            table = from_parquet(folder.read(LEDGER), ["name", "entry"])
            self._entries = dict(zip(*table.to_pydict().values(), strict=True))
        except (OSError, ValueError, pa.ArrowException):  # missing or damaged: nothing is known
            self._entries = {}

    def is_current(self, name: str, key: str) -> bool:
        return self._entries.get(name) == f"{key} {self._stamps.get(name)}"

    def exists(self, name: str) -> bool:
        return name in self._stamps if name.startswith(_PAGE_FOLDERS) else self._folder.exists(name)

    def save(self, keys: dict[str, str]) -> None:
        """Record that the report's pages are now these, by name."""
        if keys.keys() != self._entries.keys() or not all(
            map(self.is_current, keys, keys.values())
        ):
            stamps = _stamps(self._folder)
            entries = [f"{key} {stamps.get(name)}" for name, key in keys.items()]
            columns = {"name": list(keys), "entry": entries}
            self._folder.write(LEDGER, to_parquet(pa.table(columns)))

    @contextmanager
    def replacing(self, names: Iterable[str]) -> Iterator[dict[str, str]]:
        """Say where to write each file, and once all are written, move them into place in order.

        A file that the report has already is written under another name, so that a full disk or a
        lost worker leaves the old report whole. The old report has no link to any other file.
        """
        folder = self._folder
        places = {n: f"state/staged-{checksum(n)}" if self.exists(n) else n for n in names}
        try:
            yield places
        except BaseException:
            for place in places.values():
                with suppress(OSError):
                    folder.fs.rm_file(f"{folder.root}/{place}")
            raise
        move = os.replace if folder.is_local else folder.fs.mv
        for name, place in places.items():
            if place != name:
                move(f"{folder.root}/{place}", f"{folder.root}/{name}")


def _stamps(folder: Folder) -> dict[str, str]:
    stamps = {}
    for subfolder in _PAGE_FOLDERS:
        path = f"{folder.root}/{subfolder}"
        if not folder.fs.isdir(path):
            continue
        if folder.is_local:  # several times as fast as fsspec's listing
            for entry in os.scandir(path):
                status = entry.stat()
                stamps[f"{subfolder}/{entry.name}"] = f"{status.st_size} {status.st_mtime_ns}"
        else:
            for name, info in folder.fs.find(path, detail=True).items():
                stamps[subfolder + name.removeprefix(path)] = stamp_of(info) or str(info["size"])
    return stamps
