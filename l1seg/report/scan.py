"""A scan's pages and tables: the class overview, each essay, and the student's copy."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from l1seg.io.store import to_parquet
from l1seg.patchwriting.findings import Finding, Scanned, Span
from l1seg.report.pages import render
from l1seg.report.tables import to_csv

INDEX = "index.html"
FILE_NAMES = (
    r"index\.html|findings\.(csv|parquet)|essays\.csv|(essays|for-students)/[0-9a-f]{32}\.html"
)
_FINDINGS = pa.schema(
    dict.fromkeys(("id", "author", "finding", "kind"), pa.string())
    | {"start": pa.int64(), "end": pa.int64(), "score": pa.float64(), "source": pa.string()}
    | {"source_start": pa.int64(), "source_end": pa.int64()}
    | dict.fromkeys(("verbatim", "cited", "archived", "dismissed", "new"), pa.bool_())
)

Mark = tuple[int, int, str, Any]
"""Start, end, CSS class, and a finding's number or an exclusion's kind."""


class Essay(NamedTuple):
    """All that one essay's pages show."""

    key: str
    result: Scanned
    text: str
    excerpts: dict[str, str]  # the other document's passage, by finding id


def page_names(key: str, result: Scanned) -> list[str]:
    """The teacher's page, then the student's copy. An unread file has neither."""
    return [] if result.reason else [f"essays/{key}.html", f"for-students/{key}.html"]


def essay_pages(essay: Essay) -> dict[str, str]:
    result, names = essay.result, page_names(essay.key, essay.result)
    marks: list[Mark] = [
        (f.start, f.end, f.kind, number) for number, f in enumerate(result.findings, 1)
    ]
    marks += [(each["start"], each["end"], "excluded", each["kind"]) for each in result.excluded]
    marks += [(each["start"], each["end"], "lookalike", None) for each in result.lookalikes]
    values = {
        "result": result,
        "stretches": list(_stretches(essay.text, marks)),
        "sides": [_sides(finding, essay) for finding in result.findings],
        "student_copy": f"../{names[1]}",
    }
    return {
        name: render("essay.html", for_student=bool(i), **values) for i, name in enumerate(names)
    }


def _stretches(text: str, marks: list[Mark]) -> Iterator[dict[str, Any]]:
    """The text cut wherever a mark starts or ends, since marks overlap and HTML tags cannot."""
    waiting, active = sorted(marks, key=lambda mark: mark[0], reverse=True), []
    for start, end in pairwise(
        sorted({0, len(text), *(edge for mark in marks for edge in mark[:2])})
    ):
        while waiting and waiting[-1][0] <= start:
            active.append(waiting.pop())
        active = [mark for mark in active if mark[1] > start]
        yield {
            "text": text[start:end],
            "classes": " ".join(sorted({mark[2] for mark in active})),
            "title": ", ".join(f"Not checked: {m[3]}" for m in active if m[2] == "excluded"),
            "numbers": [m[3] for m in active if m[1] == end and isinstance(m[3], int)],
        }


def _sides(finding: Finding, essay: Essay) -> list[list[dict[str, Any]]]:
    def side(text: str, offset: int, changed: list[Span]) -> list[dict[str, Any]]:
        return list(
            _stretches(text, [(a - offset, b - offset, "changed", None) for a, b in changed])
        )

    own = side(essay.text[finding.start : finding.end], finding.start, finding.changed)
    other = side(
        essay.excerpts.get(finding.id, ""), finding.source_start or 0, finding.source_changed
    )
    return [own, other]


def overview_files(
    keyed: Sequence[tuple[str, Scanned]], new: Collection[str], summary: dict[str, Any]
) -> dict[str, bytes | str]:
    """The index comes last: once it is written, the new report is the one that is seen."""
    results = [result for _, result in keyed]
    findings = [
        vars(finding)
        | {"id": result.id, "author": result.author, "finding": finding.id}
        | {"dismissed": is_dismissed, "new": finding.id in new}
        for result in results
        for is_dismissed, listed in ((False, result.findings), (True, result.dismissed))
        for finding in listed
    ]
    pages = [page_names(key, result) for key, result in keyed]
    rows: list[dict[str, Any]] = [
        {
            "result": result,
            "page": names[0],
            "new": result.id in new or any(f.id in new for f in result.findings),
        }
        for result, names in zip(results, pages, strict=True)
        if names
    ]
    rows.sort(key=lambda row: -sum(f.end - f.start for f in row["result"].findings))
    essays = (
        (
            result.id,
            result.author,
            result.status,
            result.reason,
            len(result.findings),
            *(names or ["", ""]),
        )
        for result, names in zip(results, pages, strict=True)
    )
    return {
        "findings.csv": to_csv(
            _FINDINGS.names, ([row[n] for n in _FINDINGS.names] for row in findings)
        ),
        "findings.parquet": to_parquet(pa.Table.from_pylist(findings, _FINDINGS)),
        "essays.csv": to_csv(
            ("id", "author", "status", "reason", "findings", "page", "student_copy"), essays
        ),
        INDEX: render("class.html", rows=rows, unread=[r for r in results if r.reason], **summary),
    }
