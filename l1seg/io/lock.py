"""The lock that keeps two runs from writing one output folder at once."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from l1seg.io.folder import Folder
from l1seg.io.hashing import checksum

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Folder, purpose: str = "") -> Iterator[None]:
    """Wait until no other run is writing `folder`, and keep others out meanwhile.

    The system releases the lock when a process dies, so none is ever stale. For a folder that is
    not local, it keeps apart only the runs on this machine. A lock for a `purpose` is a separate
    one, for a short job that must not wait for a run.
    """
    folder.refuse_a_file()
    if folder.is_local:
        Path(folder.root).mkdir(mode=0o700, parents=True, exist_ok=True)
        path = Path(folder.root, f".l1seg-lock{purpose}")
    else:
        path = Path(tempfile.gettempdir(), f"l1seg-{checksum(folder.url)}{purpose}.lock")
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if not purpose:
            log.info("Another run is writing %s; waiting for it.", folder.url)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
