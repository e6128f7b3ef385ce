"""A worker's share of a scan: matching submissions, and making their pages."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1seg.arrays import bounds_of, encode
from l1seg.io.store import Part
from l1seg.patchwriting.findings import Scanned, findings_of
from l1seg.patchwriting.index import SOURCE, TEMPLATE
from l1seg.patchwriting.matching import Collection, Matches
from l1seg.patchwriting.preparing import Role
from l1seg.pipelines.scan_state import digest
from l1seg.pipelines.tasks import WithFiles
from l1seg.report.scan import Essay, essay_pages, page_names

_COLUMNS = ["id", "author", "reason", "status", "excluded", "lookalikes", "hints", "key"]


class Judging:
    """Every document in the order of `keys`, where `rows` says which have which role."""

    def __init__(
        self,
        parts: Iterable[Part],
        keys: list[str],
        rows: Mapping[Role, range],
        classmates: bool,
        dismissed: set[str],
        written: set[str],
    ) -> None:
        table = pa.concat_tables(part.table() for part in parts)
        order = pc.index_in(pa.array(keys), table["key"].combine_chunks()).to_numpy()
        # Slices copy nothing, and the parts are nearly in order.
        runs = np.split(order, np.flatnonzero(np.diff(order) != 1) + 1)
        self._table = pa.concat_tables(table.slice(run[0], len(run)) for run in runs)
        self._rows, self._classmates = rows, classmates
        self._dismissed, self._written = dismissed, written

    def judge(self, rows: range) -> WithFiles[list[tuple[str, Scanned]]]:
        """Each submission's page key and result, and the pages that are not written yet."""
        results, pages = [], dict[str, str]()
        listed = self._table.slice(rows.start, len(rows)).select(_COLUMNS).to_pylist()
        for row, known in zip(rows, listed, strict=True):
            essay = self._essay(row, known, self._collection.match(row, bool(known["hints"])))
            results.append((essay.key, essay.result))
            if not self._written.issuperset(page_names(essay.key, essay.result)):
                pages |= essay_pages(essay)
        return WithFiles(results, pages)

    @cached_property
    def _collection(self) -> Collection:
        table = self._table
        names = table["author"].to_pylist()
        authors = encode(
            " ".join(name.casefold().split()) if name else row for row, name in enumerate(names)
        )[1]
        authors[self._rows.get("source", range(0))] = SOURCE
        authors[self._rows.get("template", range(0))] = TEMPLATE
        stems, weights = (pc.list_flatten(table[name]).to_numpy() for name in ("stems", "weights"))
        stems = np.require(stems, requirements="W")  # or numba compiles its kernels again
        bounds = bounds_of(pc.list_value_length(table["stems"]).to_numpy())
        compared = authors >= 0
        compared[self._rows["submission"].start :] = self._classmates
        return Collection(stems, weights, bounds, authors, compared)

    def _essay(self, row: int, known: dict[str, Any], matches: Matches) -> Essay:
        found = findings_of(
            self._table, row, matches, known["hints"], self._rows.get("archive", range(0))
        )
        findings = [finding for finding, _ in found if finding.id not in self._dismissed]
        status: Any = "review" if findings else "clear"
        result = Scanned(
            known["id"],
            status if known["status"] == "ok" else known["status"],
            known["reason"],
            known["author"],
            findings,
            dismissed=[finding for finding, _ in found if finding.id in self._dismissed],
            excluded=known["excluded"],
            lookalikes=known["lookalikes"],
        )
        excerpts = {finding.id: excerpt for finding, excerpt in found}
        return Essay(
            digest(known["key"], result, excerpts),
            result,
            self._table["text"][row].as_py(),
            excerpts,
        )
