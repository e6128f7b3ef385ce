"""A scan's results as tables, for spreadsheets and programs."""

import pyarrow as pa

from l1seg.io.store import to_parquet
from l1seg.patchwriting.decisions import verdict
from l1seg.report.tables import to_csv
from l1seg.report.teacher.cases import Report

NAMES = ("findings.csv", "findings.parquet", "essays.csv", "groups.csv")

# Programs read these columns by place too, so a new one goes at the end.
_FINDINGS = pa.schema(
    dict.fromkeys(("id", "author", "finding", "kind"), pa.string())
    | {"start": pa.int64(), "end": pa.int64(), "score": pa.float64(), "source": pa.string()}
    | {"source_start": pa.int64(), "source_end": pa.int64()}
    | dict.fromkeys(("verbatim", "cited", "archived", "dismissed", "new"), pa.bool_())
    | dict.fromkeys(("reworded", "quoted"), pa.bool_())
    | dict.fromkeys(("group", "decision"), pa.string())
)
_ESSAYS = ("id", "author", "status", "reason", "findings", "page", "student_copy", "notices")
_GROUPS = ("group", "words", "set_aside", "id", "author")


def table_files(report: Report) -> dict[str, bytes | str]:
    """The content of each file in `NAMES`."""
    findings, essays = [], []
    for case in report.cases.values():
        result, label, unseen = case.result, case.label, report.unseen(case)
        for finding in result.findings + result.dismissed:
            decision = verdict(case.decisions.get(finding.id, ()))
            findings.append(
                vars(finding)
                | {"id": result.id, "author": result.author, "finding": finding.id}
                | {"dismissed": decision == "dismissed", "new": finding.id in unseen}
                | {"decision": decision}
            )
        pages = ("", "") if result.reason else (label.page, label.student_copy)
        notices = " ".join(notice.message for notice in result.notices)
        essays.append((*label, result.status, result.reason, len(result.findings), *pages, notices))
    members = (
        (group.id, group.words, group.set_aside, *case.label)
        for group in report.groups.values()
        for case in report.members(group)
    )
    contents = (
        to_csv(_FINDINGS.names, ([row[name] for name in _FINDINGS.names] for row in findings)),
        to_parquet(pa.Table.from_pylist(findings, _FINDINGS)),
        to_csv(_ESSAYS, essays),
        to_csv(_GROUPS, members),
    )
    return dict(zip(NAMES, contents, strict=True))
