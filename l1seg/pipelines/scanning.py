"""The scan: prepare what is new, match everything, and write the pages that changed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from l1seg import __version__
from l1seg.arrays import bounds_of, encode
from l1seg.corpus.batches import Batch, Item, batched, content_key
from l1seg.corpus.reading import Reader
from l1seg.patchwriting.findings import Scanned, findings_of
from l1seg.patchwriting.index import SOURCE, TEMPLATE
from l1seg.patchwriting.matching import Collection, Matches
from l1seg.patchwriting.preparing import Preparing, Role
from l1seg.pipelines.documents import (
    TAGGED_BYTES_A_SECOND,
    Tally,
    outcomes_of,
    over_batches,
    tagged,
)
from l1seg.pipelines.runner import Runner
from l1seg.pipelines.scan_state import ScanState, digest
from l1seg.report.scan import Essay, essay_pages, overview_files, page_names
from l1seg.tagging.settings import TAGGER_VERSION, TagSettings

_ESSAYS_A_TASK = 250
_EFFORT = 4  # the whole scan, as a multiple of tagging


@dataclass(frozen=True)
class Preparation:
    settings: TagSettings
    preparing: Preparing
    role: Role
    salt: str  # stands for the settings and the model

    def key(self, item: Item) -> str:
        return digest(self.salt, self.role, content_key(item))

    def run(self, batch: Batch) -> pa.Table:
        table = self.preparing(tagged(self.settings, batch), self.role)
        return table.append_column("key", [list(map(self.key, batch.items))])


def _render(_: None, essays: list[Essay]) -> dict[str, str]:
    return {name: page for essay in essays for name, page in essay_pages(essay).items()}


def _chunks(items: Iterator[Any]) -> Iterator[list[Any]]:
    while chunk := list(islice(items, _ESSAYS_A_TASK)):
        yield chunk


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
        salt = digest(__version__, TAGGER_VERSION, settings, model_key)
        keys: list[str] = []
        for role, reader in self.readers.items():
            own = self._prepare(Preparation(settings, preparing, role, salt), reader)
            self._rows[role] = range(len(keys), len(keys) + len(own))
            keys += own
        table = self.state.select(keys)
        unread_others = self._tally(table)

        key = digest(keys, self.classmates, sorted(self.dismissed))
        before = self.state.last_results()
        is_unchanged = before and key == self.state.manifest["key"]
        if is_unchanged and self.state.files >= _pages(before):
            results = before
        else:
            results = self._judge(table)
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
        keys: list[str] = []
        places: list[int] = []  # in `keys`, of the documents sent out

        def unknown() -> Iterator[Item]:
            for item in reader.one_by_one():
                keys.append(preparation.key(item))
                if keys[-1] not in self.state.keys:
                    places.append(len(keys) - 1)
                    yield item

        # What is stored costs little, so only the rest counts towards starting a cluster.
        share_new = max(0.0, 1 - self.state.characters / max(1, reader.size))
        self.runner.storage += reader.shared_urls
        self.runner.expect(
            _EFFORT * share_new * reader.size / TAGGED_BYTES_A_SECOND, reader.has_pdfs
        )
        title, done = f"Reading each {preparation.role}", 0
        for table in over_batches(
            self.runner, Preparation.run, preparation, batched(unknown()), title, reader.size
        ):
            self.state.add(table)
            for key in table["key"].to_pylist():  # a file that crashed a worker has another key
                keys[places[done]] = key
                done += 1
        return keys

    def _tally(self, table: pa.Table) -> list[tuple[Role, str, str | None]]:
        """Count the submissions, and list the other documents that could not be read."""
        unread: list[tuple[Role, str, str | None]] = []
        for role, rows in self._rows.items():
            tally = Tally()
            tally.add(outcomes_of(table.slice(rows.start, len(rows))))
            if role != "submission":
                unread += [(role, outcome.id, outcome.reason) for outcome in tally.unjudged]
            if role != "archive" and not (role == "submission" and self.state.manifest):
                tally.require_any()
            tally.report("" if role == "submission" else f"{role.capitalize()} files: ")
        return unread

    def _collection(self, table: pa.Table) -> Collection:
        names = table["author"].to_pylist()
        authors = encode(
            " ".join(name.casefold().split()) if name else row for row, name in enumerate(names)
        )[1]
        authors[self._rows.get("source", range(0))] = SOURCE
        authors[self._rows.get("template", range(0))] = TEMPLATE
        stems, weights = (pc.list_flatten(table[name]).to_numpy() for name in ("stems", "weights"))
        bounds = bounds_of(pc.list_value_length(table["stems"]).to_numpy())
        compared = authors >= 0
        compared[self._rows["submission"].start :] = self.classmates
        return Collection(stems, weights, bounds, authors, compared)

    def _judge(self, table: pa.Table) -> list[tuple[str, Scanned]]:
        rows = self._rows["submission"]
        columns = ["id", "author", "reason", "status", "excluded", "lookalikes", "hints", "key"]
        known = table.slice(rows.start).select(columns).to_pylist()
        jobs = list(
            _chunks((row, bool(each["hints"])) for row, each in zip(rows, known, strict=True))
        )
        matched = self.runner(Collection.match_all, self._collection(table), jobs, "Matching")
        essays = [
            self._essay(table, row, each, matches)
            for row, each, matches in zip(rows, known, chain.from_iterable(matched), strict=True)
        ]
        missing = (
            essay._replace(text=table["text"][row].as_py())
            for row, essay in zip(rows, essays, strict=True)
            if not self.state.files.issuperset(page_names(essay.key, essay.result))
        )
        for pages in self.runner(_render, None, _chunks(missing), "Writing pages", total=len(jobs)):
            for name, page in pages.items():
                self.state.folder.write(name, page)
        return [(essay.key, essay.result) for essay in essays]

    def _essay(self, table: pa.Table, row: int, known: dict[str, Any], matches: Matches) -> Essay:
        found = findings_of(
            table, row, matches, known["hints"], self._rows.get("archive", range(0))
        )
        findings = [finding for finding, _ in found if finding.id not in self.dismissed]
        status: Any = "review" if findings else "clear"
        result = Scanned(
            known["id"],
            status if known["status"] == "ok" else known["status"],
            known["reason"],
            known["author"],
            findings,
            dismissed=[finding for finding, _ in found if finding.id in self.dismissed],
            excluded=known["excluded"],
            lookalikes=known["lookalikes"],
        )
        excerpts = {finding.id: excerpt for finding, excerpt in found}
        return Essay(digest(known["key"], result, excerpts), result, "", excerpts)
