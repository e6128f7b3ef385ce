"""What a scan remembers between runs."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from l1seg.io.folder import MANIFEST, Folder
from l1seg.io.formats.plain import read_plain
from l1seg.io.store import Part, to_parquet
from l1seg.model.results import Outcome
from l1seg.patchwriting.findings import FINDING_ID, Scanned
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.tasks import WithFiles
from l1seg.report.scan import FILE_NAMES

FORMAT_VERSION = 1
DISMISSED = "dismissed.txt"
_STATE_NAMES = r"state/[0-9a-f]{32}\.(parquet|json)"
_DISMISSED_HEADER = "# One finding id on each line. Delete a line to see that finding again.\n"


def digest(*content: Any) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:32]


class Row(NamedTuple):
    """What the client keeps of a prepared document."""

    part: str
    size: int  # of its text, in bytes
    outcome: Outcome


Listing = dict[str, Row]
"""By the key of a document's content and settings."""


def stored(table: pa.Table) -> WithFiles[Listing]:
    """Prepared documents as a part."""
    name = f"state/{digest(table['key'].to_pylist())}.parquet"
    return WithFiles(_listing(name, table), {name: to_parquet(table)})


def _listing(name: str, table: pa.Table) -> Listing:
    columns = [table[column].to_pylist() for column in ("key", "id", "status", "reason")]
    rows = zip(pc.binary_length(table["text"]).to_pylist(), *columns, strict=True)
    return {key: Row(name, size, Outcome(*outcome)) for size, key, *outcome in rows}


def _inspect(url: str, name: str) -> Listing:
    table = Part(url, name).if_intact()
    return {} if table is None else _listing(name, table)


def _thin(url: str, job: tuple[str, list[str]]) -> Listing:
    table = Part(url, job[0]).table()
    return (
        stored(table.filter(pc.is_in(table["key"], pa.array(job[1])))).written_to(Folder(url)).value
    )


class ScanState:
    """Prepared documents, in Parquet parts that stay in the folder."""

    def __init__(self, folder: Folder, runner: Runner) -> None:
        folder.claim("scan", f"{FILE_NAMES}|{_STATE_NAMES}|{re.escape(DISMISSED)}")
        runner.will_write(folder)
        self.folder, self.files, self._fan_out = folder, folder.own_files(), runner.near(folder)
        self.manifest = (
            folder.read_manifest("scan", FORMAT_VERSION) if MANIFEST in self.files else {}
        )
        self.rows: Listing = {}
        self._sizes: dict[str, int] = {}  # rows in each part
        # Parts are found by listing, so those of a killed run count too.
        parts = sorted(name for name in self.files if re.fullmatch(r"state/.*\.parquet", name))
        for listing in self._fan_out(_inspect, folder.url, parts, "Checking the state"):
            self.add(listing)
        self.characters = sum(row.size for row in self.rows.values())

    def add(self, listing: Listing) -> None:
        self.rows |= listing
        self._sizes.update(Counter(row.part for row in listing.values()))

    def keep(self, keys: Iterable[str]) -> None:
        """Rewrite the parts that hold any other row."""
        self.rows = {key: self.rows[key] for key in keys}
        by_part = defaultdict(list)
        for key, row in self.rows.items():
            by_part[row.part].append(key)
        stale = [(part, own) for part, own in by_part.items() if len(own) < self._sizes[part]]
        for listing in self._fan_out(_thin, self.folder.url, stale, "Dropping old documents"):
            self.add(listing)

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(row.part for row in self.rows.values()))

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
        self.folder.keep_only({name, DISMISSED, *self.parts, *report})
