"""From a scan's stored essays to its report, and from a teacher's decisions to the same again."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from l1seg.errors import InputError
from l1seg.io.folder import Folder
from l1seg.patchwriting.decision_files import (
    DECISIONS,
    DISMISSED,
    Decisions,
    add_to_list,
    editing,
    listed_ids,
)
from l1seg.patchwriting.decisions import Decision
from l1seg.patchwriting.results import Notice, Scanned, Summary
from l1seg.report.teacher import tables
from l1seg.report.teacher.cases import Essays, Report
from l1seg.report.teacher.digest import digest, tellable
from l1seg.report.teacher.drawing import Map, draw
from l1seg.report.teacher.ledger import LEDGER, STAGED_NAMES
from l1seg.report.teacher.names import INDEX, PAGE_NAMES
from l1seg.report.teacher.stored import (
    CONTENTS,
    PART_NAMES,
    Contents,
    Damaged,
    Replacement,
    read_contents,
)

_SINGLE_FILES = (INDEX, *tables.NAMES, DECISIONS, DISMISSED, CONTENTS, LEDGER)
FILE_NAMES = "|".join([*map(re.escape, _SINGLE_FILES), PAGE_NAMES, PART_NAMES, STAGED_NAMES])
"""A regular expression for every name that a report may write in its folder."""


class Published(NamedTuple):
    """What a scan gives back once its report is written."""

    results: list[Scanned]  # with the teacher's dismissals applied
    digest: list[str]  # the lines to print; none if nothing is new or wrong
    files: set[str]  # the report's files. Any other of `FILE_NAMES` is left over from an old one


def publish(
    folder: Folder,
    parts: Sequence[str],
    summary: Summary,
    dismiss: Collection[str] = (),
    map: Map = map,
) -> Published:
    """Apply the teacher's decisions to a scan's essays, and write the report.

    Parameters
    ----------
    folder
        The report's folder, whose lock the caller holds. The last report's parts are still in it.
    parts
        The names of the files that `essays_part` made, in the order of the submissions.
    summary
        What to say of the scan as a whole.
    dismiss
        Ids of findings to add to dismissed.txt. An unknown one is an error, and nothing is written.
    map
        Runs the tasks that draw pages. They write into `folder` themselves.
    """
    last = read_contents(folder)
    essays, outgoing = Essays(folder, parts), _outgoing(folder, last, parts)
    decisions, unknown = follow_dismissals(folder, [essays, outgoing], dismiss)
    if unknown:
        summary = replace(summary, notices=[*summary.notices, _unknown_ids(unknown)])

    now = datetime.now().astimezone()
    today = f"{now:%Y-%m-%d}"
    is_same = last is not None and (last.parts, last.summary) == (parts, summary)
    contents = Contents(
        parts=list(parts),
        summary=summary,
        scanned=f"{now:%Y-%m-%d %H:%M %Z}",
        changed=last.changed if last and is_same else today,
        replaced=_replacements(last, outgoing, essays, decisions, today) if last else {},
        told=[],
    )
    report = Report(contents, essays, decisions)
    report.contents = replace(contents, told=tellable(report))
    files = draw(folder, report, map)

    told = set(last.told if last else ())
    lines = digest(report, told, _arrivals(last, outgoing, essays), folder.url_of(INDEX))
    results = [case.result for case in report.cases.values()]
    return Published(results, lines, files | {DECISIONS, DISMISSED})


def follow_dismissals(
    folder: Folder, known: Sequence[Essays], dismiss: Collection[str] = ()
) -> tuple[Decisions, list[str]]:
    """Take in dismissed.txt and `dismiss`. Give the decisions, and the file's ids of no finding."""

    def dismissal(finding: str) -> Decision | None:
        return next(filter(None, (essays.dismissal(finding) for essays in known)), None)

    with editing(folder) as decisions:
        listed = listed_ids(folder)
        unknown = decisions.follow_list({*listed, *dismiss}, dismissal)
        if mistaken := sorted(set(unknown).intersection(dismiss) - listed):
            raise InputError(
                f"No finding has the id {', '.join(mistaken)}; copy one from an essay's page or "
                "from findings.csv."
            )
        add_to_list(folder, dismiss)
    return decisions, unknown


def _unknown_ids(ids: Sequence[str]) -> Notice:
    return Notice(
        "dismissal",
        f"No finding has the id {', '.join(ids)}, so {DISMISSED} dismisses nothing by it. "
        "Correct the line, or delete it.",
    )


def _outgoing(folder: Folder, last: Contents | None, parts: Sequence[str]) -> Essays:
    """The last report's essays in those parts that the new one does not share."""
    with suppress(Damaged):
        return Essays(folder, set(last.parts if last else ()).difference(parts))
    return Essays(folder, ())


def _arrivals(last: Contents | None, outgoing: Essays, essays: Essays) -> int:
    """How many submissions the last report did not have as they are now."""
    shared_parts = set(last.parts if last else ())
    before = {(id_, row.text_hash) for id_, row in outgoing.rows.items()}
    return sum(
        row.part not in shared_parts and (id_, row.text_hash) not in before
        for id_, row in essays.rows.items()
    )


def _replacements(
    last: Contents, outgoing: Essays, essays: Essays, decisions: Decisions, today: str
) -> dict[str, list[Replacement]]:
    """The replaced files that are known already, and those that this scan finds.

    A file is replaced when its text changes, or when it goes and another of its author's arrives.
    """
    replaced = {id_: own for id_, own in last.replaced.items() if id_ in essays.rows}
    arrived, shared_parts = defaultdict(list), set(last.parts)
    for id_, row in essays.rows.items():
        if row.result.author and row.part not in shared_parts and id_ not in outgoing.rows:
            arrived[row.result.author].append(id_)
    for id_, case in Report(last, outgoing, decisions).cases.items():
        successors = [id_] if id_ in essays.rows else arrived.get(case.result.author or "", [])
        if any(essays.rows[each].text_hash == case.row.text_hash for each in successors):
            continue  # the same text, if perhaps under a new name
        earlier = list(case.replaced)
        if successors and case.result.findings and case.standing in ("open", "confirmed"):
            earlier.append(Replacement(today, id_, outgoing[id_].sha256, len(case.result.findings)))
        if earlier:
            replaced |= dict.fromkeys(successors, earlier)
    return replaced
