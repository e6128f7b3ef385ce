"""What a scan remembers between runs, and the lock that keeps two runs apart."""

import hashlib
import json
import logging
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from l1seg.corpus.folder import MANIFEST, Folder
from l1seg.corpus.formats.plain import read_plain
from l1seg.corpus.store import from_parquet, to_parquet
from l1seg.patchwriting.findings import FINDING_ID, Scanned
from l1seg.patchwriting.preparing import SCHEMA
from l1seg.report.scan import FILE_NAMES

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
DISMISSED = "dismissed.txt"
_STATE_NAMES = r"state/[0-9a-f]{32}\.(parquet|json)"
_DISMISSED_HEADER = "# One finding id on each line. Delete a line to see that finding again.\n"


def digest(*content: Any) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:32]


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    """The system releases this lock when a process dies, so none is ever stale."""
    if folder.fs.isfile(folder.root):
        folder.claim("scan", "")  # says what is wrong
    if folder.is_local:
        Path(folder.root).mkdir(mode=0o700, parents=True, exist_ok=True)
        path = Path(folder.root, ".l1seg-lock")
    else:
        path = Path(tempfile.gettempdir(), f"l1seg-{digest(folder.url)}.lock")
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another scan is writing %s; waiting for it.", folder.url)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class ScanState:
    """Prepared documents in Parquet parts, each row under the key of its content and settings."""

    def __init__(self, folder: Folder) -> None:
        folder.claim("scan", f"{FILE_NAMES}|{_STATE_NAMES}|{re.escape(DISMISSED)}")
        self.folder, self.files = folder, folder.own_files()
        self.manifest = (
            folder.read_manifest("scan", FORMAT_VERSION) if MANIFEST in self.files else {}
        )
        # Parts are found by listing, so those of a killed run count too.
        self._parts: dict[str, pa.Table] = {}
        for name in sorted(self.files):
            if re.fullmatch(r"state/.*\.parquet", name):
                with suppress(OSError, pa.ArrowException):  # a damaged part is made again
                    self._parts[name] = from_parquet(folder.read(name))
        self.keys = {key for table in self._parts.values() for key in table["key"].to_pylist()}
        self.characters = sum(table["text"].nbytes for table in self._parts.values())

    def add(self, table: pa.Table) -> None:
        name = f"state/{digest(table['key'].to_pylist())}.parquet"
        self.folder.write(name, to_parquet(table))
        self._parts[name] = table

    def select(self, keys: list[str]) -> pa.Table:
        """The rows for `keys`, in order. Parts are rewritten without any other row."""
        wanted, held = set(keys), set[str]()
        for name, table in list(self._parts.items()):
            own = table["key"].to_pylist()
            stays = [key in wanted and key not in held for key in own]
            held.update(own)
            if not all(stays):
                del self._parts[name]
                if any(stays):
                    self.add(table.filter(stays))
        empty = SCHEMA.append(pa.field("key", pa.string())).empty_table()
        table = pa.concat_tables([empty, *self._parts.values()])
        return table.take(pc.index_in(pa.array(keys, pa.string()), table["key"].combine_chunks()))

    def dismissed(self, more: Iterable[str]) -> set[str]:
        """The teacher's list, with `more` added. The file is theirs to edit."""
        known = DISMISSED in self.files
        text = read_plain(self.folder.read(DISMISSED)) if known else _DISMISSED_HEADER
        listed = set(re.findall(FINDING_ID, re.sub("#.*", "", text.lower())))
        added = sorted(set(more) - listed)
        if added or not known:
            self.folder.write(DISMISSED, "\n".join([text.rstrip(), *added, ""]))
        return listed | set(added)

    def last_results(self) -> list[tuple[str, Scanned]]:
        """Each submission's page key and result, as the last finished scan left them."""
        try:
            stored = json.loads(self.folder.read(self.manifest["results"]))
        except (KeyError, OSError, ValueError):
            return []
        return [(key, Scanned.from_json(result)) for key, result in stored]

    def finish(self, key: str, results: list[tuple[str, Scanned]], report: Iterable[str]) -> None:
        """Write the manifest, then delete whatever the new report does not need."""
        name = f"state/{key}.json"
        if self.manifest.get("results") != name or name not in self.files:
            self.folder.write(name, json.dumps([(page, each.to_json()) for page, each in results]))
        self.folder.write_manifest("scan", FORMAT_VERSION, key=key, results=name)
        self.folder.keep_only({name, DISMISSED, *self._parts, *report})
