"""The class overview: who needs a talk first, what is shared, and what was not checked."""

import re
from collections import Counter
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from l1seg.patchwriting.decisions import Decision
from l1seg.patchwriting.results import Group
from l1seg.report.pages import counted, render
from l1seg.report.teacher.cases import STANDINGS, Case, Report
from l1seg.report.teacher.essay_pages import Basis
from l1seg.report.teacher.names import Label
from l1seg.report.teacher.triage import (
    BANDS,
    FLAGGED_BANDS,
    Band,
    bands_of,
    look_of,
    need_for_a_talk,
)
from l1seg.report.teacher.wording import NOTICE_NAMES, wording_of

_MOST_LINES = 30_000  # a browser is still quick with these; essays.csv holds them all
_LONGEST_LIST = 200  # of groups, members or unread files; the tables hold them all
_PLACE_OF_STANDING = {standing: place for place, standing in enumerate(STANDINGS)}


class EssayLine(NamedTuple):
    """One essay's line in the table."""

    label: Label
    case: Case
    bands: list[Band]
    unseen: list[str]

    @property
    def flagged(self) -> list[Band]:
        return [band for band in self.bands if band.name in FLAGGED_BANDS]

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(each.group for each in self.case.result.findings if each.group))

    @property
    def remarks(self) -> list[str]:
        """What the bar cannot show."""
        result = self.case.result
        hints = Counter(
            wording_of(each).title.lower()
            for each in result.findings
            if look_of(each) not in FLAGGED_BANDS
        )
        remarks = [counted(count, name) if count > 1 else name for name, count in hints.items()]
        remarks += sorted({NOTICE_NAMES[notice.kind] for notice in self.case.gaps})
        if result.lookalikes:
            remarks.append("look-alike letters")
        if self.case.replaced:
            remarks.append("replaced a file with open findings")
        if result.dismissed:
            remarks.append(f"{len(result.dismissed)} dismissed")
        return remarks


class Shared(NamedTuple):
    """One group's card."""

    group: Group
    members: list[Case]
    decisions: list[Decision]  # by which the teacher has called it the assignment's wording
    still_open: set[str]  # the members that have an open finding for it

    @property
    def is_set_aside(self) -> bool:
        return self.group.set_aside or bool(self.decisions and not self.still_open)


def in_order(cases: Iterable[Case]) -> list[Case]:
    """The essays that are still open come first, and among them those that most need a talk."""

    def place(case: Case) -> tuple[int, float, str]:
        need = need_for_a_talk(case.result) if case.result.findings else 0
        return _PLACE_OF_STANDING[case.standing], -need, case.label.name.casefold()

    return sorted(cases, key=place)


def overview(report: Report, is_live: bool = False) -> str:
    """The page that a teacher opens first. A live one, which `review` serves, has the buttons."""
    cases = in_order(report.cases.values())
    shared = [_shared(report, group) for group in report.groups.values()]
    flagged = [each for each in shared if not each.is_set_aside]
    lines = [
        EssayLine(case.label, case, bands_of(case.result), report.unseen(case))
        for case in cases[:_MOST_LINES]
    ]
    drawn = {band.name for line in lines for band in line.bands}
    return render(
        "teacher/overview.html",
        lines=lines,
        legend={name: words for name, words in BANDS.items() if name in drawn},
        unseen=[each for line in lines for each in line.unseen],
        total=len(cases),
        counts=Counter(case.standing for case in cases),
        standings=STANDINGS,
        unread=[case for case in cases if case.standing == "unread"],
        partly_read=[case for case in cases if case.gaps and case.standing != "unread"],
        replaced=[case for case in cases if case.replaced],
        groups=report.groups,
        shared=flagged,
        carded={each.group.id for each in flagged[:_LONGEST_LIST]},
        set_aside=[each for each in shared if each.is_set_aside],
        contents=report.contents,
        basis=Basis.of(report),
        longest_list=_LONGEST_LIST,
        is_live=is_live,
    )


def with_time(page: bytes, scanned: str) -> bytes:
    """A written overview with the time of a later scan, which found nothing to change."""
    return re.sub(rb"(?<=<time>)[^<]*", escape(scanned).encode(), page, count=1)


def _shared(report: Report, group: Group) -> Shared:
    members = report.members(group)
    decisions = {
        decision.id: decision
        for case in members
        for finding in case.result.dismissed
        if finding.group == group.id
        for decision in case.decisions[finding.id]
        if decision.action == "assignment"
    }
    still_open = {
        case.result.id
        for case in members
        if any(finding.group == group.id for finding in case.result.findings)
    }
    return Shared(group, members, list(decisions.values()), still_open)
