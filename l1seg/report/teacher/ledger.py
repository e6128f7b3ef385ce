"""Which of a report's files are up to date, and how new ones replace them all at once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import pyarrow as pa

from l1seg.io.folder import Folder, stamp_of
from l1seg.io.hashing import checksum
from l1seg.io.store import from_parquet, to_parquet

LEDGER = "state/pages.parquet"
STAGED_NAMES = r"state/staged-[0-9a-f]{32}"
_PLACES = ("", "essays/", "for-students/", "records/")


class Ledger:
    """For each file, the key of what was drawn in it and the size and time that it then had.

    A file that anything else has touched since no longer matches its entry, so it is drawn again.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder, self._stamps = folder, _stamps(folder, _PLACES)
        try:
            table = from_parquet(folder.read(LEDGER), ["name", "key", "stamp"])
            names, keys, stamps = table.to_pydict().values()
        except (OSError, ValueError, pa.ArrowException):  # missing or damaged: nothing is known
            names, keys, stamps = [], [], []
        self.keys: dict[str, str] = {
            name: key
            for name, key, stamp in zip(names, keys, stamps, strict=True)
            if self._stamps.get(name) == stamp
        }
        """The key of each file that is as it was written, by name."""
        self.is_whole = len(self.keys) == len(names)

    @contextmanager
    def replacing(self, names: Iterable[str]) -> Iterator[dict[str, str]]:
        """Say where to write each file, and once all are written, move them into place in order.

        A file that the report has already is written under another name, so that a full disk or a
        lost worker leaves the old report whole. The old report has no link to any other file.
        """
        folder, places = self._folder, {}
        for name in names:
            is_new_page = name.startswith(_PLACES[1:]) and name not in self._stamps
            places[name] = name if is_new_page else f"state/staged-{checksum(name)}"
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
        self._stamps |= _stamps(folder, {name[: name.rfind("/") + 1] for name in places})

    def save(self, keys: dict[str, str]) -> None:
        """Record that the report's files are now these, by name."""
        stamps = [self._stamps.get(name) for name in keys]
        columns = {"name": list(keys), "key": list(keys.values()), "stamp": stamps}
        self._folder.write(LEDGER, to_parquet(pa.table(columns)))


def write_unlinked(folder: Folder, place: str, content: bytes | str) -> None:
    """Write to a place that `replacing` gave. Nothing links there, so half a file does no harm.

    Without a temporary file and a move for each page, writing takes half the time.
    """
    data, path = content.encode() if isinstance(content, str) else content, folder.url_of(place)
    if folder.is_local and os.path.isdir(os.path.dirname(path)):
        with open(path, "wb", opener=partial(os.open, mode=0o600)) as file:
            file.write(data)
    else:
        folder.write(place, data)


def _stamps(folder: Folder, prefixes: Iterable[str]) -> dict[str, str]:
    """Something that changes when a file does, for the files in these subfolders."""
    stamps = {}
    for prefix in prefixes:
        path = f"{folder.root}/{prefix}"
        if not folder.fs.isdir(path):
            continue
        if folder.is_local:  # several times as fast as fsspec's listing
            for entry in os.scandir(path):
                with suppress(FileNotFoundError):  # a decision was just saved
                    status = entry.stat()
                    stamps[prefix + entry.name] = f"{status.st_size} {status.st_mtime_ns}"
        else:
            for info in folder.fs.ls(path, detail=True):
                name = prefix + info["name"].rpartition("/")[2]
                stamps[name] = stamp_of(info) or str(info["size"])
    return stamps
