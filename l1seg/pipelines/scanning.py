"""The scan: prepare what is new, match everything, and write the pages that changed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa

from l1seg import __version__
from l1seg.io.batches import Batch, Item, content_key
from l1seg.io.reading import Reader
from l1seg.io.store import Part
from l1seg.parallel import Later
from l1seg.patchwriting.findings import Scanned
from l1seg.patchwriting.preparing import Preparing, Role
from l1seg.pipelines.documents import batches_of, over_batches, pieces_of, prepare, tagged
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.scan_judging import Judging
from l1seg.pipelines.scan_state import Listing, ScanState, digest, stored
from l1seg.pipelines.tally import Tally
from l1seg.pipelines.tasks import WithFiles, deadline
from l1seg.report.scan import overview_files, page_names
from l1seg.text.settings import TAGGER_VERSION, TagSettings

_TASK_BYTES, _PAGE_BYTES = 2 << 20, 5000  # of pages, and of a page with no text
_EFFORT = 4


@dataclass(frozen=True)
class Preparation:
    settings: TagSettings
    preparing: Preparing
    role: Role
    salt: str  # stands for the settings and the model
    known: set[str]  # keys that the state has

    def key(self, item: Item) -> str:
        return digest(self.salt, self.role, content_key(item))

    def run(self, batch: Batch) -> WithFiles[tuple[int, list[str], Listing]]:
        """The batch's number and keys, and a part with those of its documents that are new."""
        with deadline():
            items = list(batch.singles())
        keys = list(map(self.key, items))
        new = {key: item for key, item in zip(keys, items, strict=True) if key not in self.known}
        if not new:
            return WithFiles((batch.number, keys, {}), {})
        table = tagged(Batch(batch.number, list(new.values())), self.settings)
        table = pa.concat_tables(self.preparing(piece, self.role) for piece in pieces_of(table))
        part = stored(table.append_column("key", [list(new)]))
        return WithFiles((batch.number, keys, part.value), part.files)


def _pages(results: list[tuple[str, Scanned]]) -> set[str]:
    return {name for key, result in results for name in page_names(key, result)}


def _ids(results: list[tuple[str, Scanned]]) -> set[str]:
    """Of the essays and of their findings."""
    findings = (finding for _, each in results for finding in each.findings + each.dismissed)
    return {each.id for _, each in results} | {finding.id for finding in findings}


@dataclass
class Scan:
    runner: Runner
    state: ScanState
    readers: Mapping[Role, Reader]  # sources first and submissions last
    classmates: bool
    dismissed: set[str]
    _rows: dict[Role, range] = field(default_factory=dict)

    def run(self, settings: TagSettings, preparing: Preparing, model_key: str) -> list[Scanned]:
        # What is stored costs little, so only the rest counts towards starting a cluster.
        size = max(1, sum(reader.size for reader in self.readers.values()))
        share_new = max(0.0, 1 - self.state.characters / size)
        prepare(self.runner, *self.readers.values(), effort=_EFFORT * share_new)
        salt = digest(__version__, TAGGER_VERSION, settings, model_key)
        keys, known = list[str](), set(self.state.rows)
        for role, reader in self.readers.items():
            own = self._prepare(Preparation(settings, preparing, role, salt, known), reader)
            self._rows[role] = range(len(keys), len(keys) + len(own))
            keys += own
        unread_others = self._tally(keys)
        self.state.keep(keys)

        key = digest(keys, self.classmates, sorted(self.dismissed))
        before = self.state.last_results()
        is_unchanged = before and key == self.state.manifest["key"]
        if is_unchanged and self.state.files >= _pages(before):
            results = before
        else:
            results = self._judge(keys)
        summary = {
            "when": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
            "sources": len(self._rows.get("source", ())),
            "archived": len(self._rows.get("archive", ())),
            "classmates": self.classmates,
            "unread_others": unread_others,
        }
        files = overview_files(results, _ids(results) - _ids(before), summary)
        for name, data in files.items():
            self.state.folder.write(name, data)
        self.state.finish(key, results, files.keys() | _pages(results))
        return [result for _, result in results]

    def _prepare(self, preparation: Preparation, reader: Reader) -> list[str]:
        """Tag and store the documents that the state lacks, and give every document's key."""
        keys: dict[int, list[str]] = {}  # by batch

        def unknown() -> Iterator[Batch]:
            for batch in batches_of(self.runner, reader):
                own = list(map(preparation.key, batch.items)) if preparation.known else []
                if own and preparation.known.issuperset(own):
                    keys[batch.number] = own
                else:
                    yield batch

        title, folder = f"Reading each {preparation.role}", self.state.folder
        for number, own, listing in over_batches(
            self.runner, preparation.run, unknown(), title=title, size=reader.size, into=folder
        ):
            keys[number] = own
            self.state.add(listing)
        return [key for number in sorted(keys) for key in keys[number]]

    def _tally(self, keys: list[str]) -> list[tuple[Role, str, str | None]]:
        """Count the submissions, and list the other documents that could not be read."""
        unread: list[tuple[Role, str, str | None]] = []
        for role, rows in self._rows.items():
            tally = Tally()
            tally.add(self.state.rows[keys[row]].outcome for row in rows)
            if role != "submission":
                unread += [(role, outcome.id, outcome.reason) for outcome in tally.unjudged]
            if role != "archive" and not (role == "submission" and self.state.manifest):
                tally.require_any()
            tally.report("" if role == "submission" else f"{role.capitalize()} files: ")
        return unread

    def _judge(self, keys: list[str]) -> list[tuple[str, Scanned]]:
        folder, rows, feed = self.state.folder, self._rows["submission"], self.runner.feed()
        for name in self.state.parts:
            feed.add(Part(folder.url, name))
        judging = Later(
            Judging, feed, keys, self._rows, self.classmates, self.dismissed, self.state.files
        )
        totals = np.cumsum([_PAGE_BYTES + self.state.rows[keys[row]].size for row in rows])
        starts = np.flatnonzero(np.diff(totals // _TASK_BYTES, prepend=-1)).tolist()
        jobs = [rows[start:end] for start, end in pairwise([*starts, len(rows)])]
        return list(
            chain.from_iterable(self.runner(Judging.judge, judging, jobs, "Matching", into=folder))
        )
