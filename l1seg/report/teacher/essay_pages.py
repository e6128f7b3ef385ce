"""An essay's three pages: the teacher's, the student's copy, and the record."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from l1seg import __version__
from l1seg.patchwriting.accounting import with_dismissed
from l1seg.patchwriting.decisions import Decision, essay_subject, verdict
from l1seg.patchwriting.results import NOTICES_TO_REVIEW, Essay, Scanned, Summary
from l1seg.report.pages import render
from l1seg.report.teacher.cards import (
    marked_essay,
    neighbouring_drafts,
    student_cards,
    teacher_cards,
)
from l1seg.report.teacher.cases import STANDINGS, Case, Report, Standing
from l1seg.report.teacher.names import Label
from l1seg.report.teacher.stored import Replacement
from l1seg.report.teacher.triage import bands_of

_NAMED_SHARERS = 12
_NAMED_READINGS = 100
_RECORDS_FOR_ALL = 500  # in a larger scan, `review` makes a clear essay's record when it is asked


class Sharers(NamedTuple):
    """The other students in a group."""

    number: int
    first: list[Label]


class Sheet(NamedTuple):
    """All that an essay's pages show besides the stored essay. Equal sheets give equal pages."""

    label: Label
    essay_key: str
    standing: Standing
    decisions: dict[str, list[Decision]]
    lapsed: list[Decision]
    replaced: Sequence[Replacement]
    sharers: dict[str, Sharers]  # by group
    following: Label | None
    news: list[str]
    has_record: bool

    @classmethod
    def of(cls, report: Report, case: Case) -> "Sheet":
        result = case.row.result
        groups = [report.groups[each.group] for each in result.findings if each.group]
        sharers = {}
        for group in groups:
            others = [
                member for member in group.members[: _NAMED_SHARERS + 1] if member != result.id
            ]
            labels = [report.cases[member].label for member in others]
            sharers[group.id] = Sharers(len(group.members) - 1, labels)
        has_a_story = result.status == "review" or case.decisions or case.lapsed or case.replaced
        return cls(
            case.label,
            case.row.key,
            case.standing,
            case.decisions,
            case.lapsed,
            case.replaced,
            sharers,
            report.following.get(result.id),
            case.news,
            has_record=bool(has_a_story) or len(report.cases) <= _RECORDS_FOR_ALL,
        )


class Basis(NamedTuple):
    """What the essays were compared with, counting only what was read."""

    date: str
    readings: int
    first_readings: list[str]
    essays: int  # none, if classmates were not compared
    archived: int
    templates: int
    detectors: list[str]
    limits: list[str]  # what was not done, in sentences
    unchecked: int  # readings, templates and past essays that could not be read whole

    @classmethod
    def of(cls, report: Report) -> "Basis":
        summary: Summary = report.contents.summary
        read = sum(case.standing != "unread" for case in report.cases.values())
        return cls(
            report.contents.changed,
            len(summary.sources),
            summary.sources[:_NAMED_READINGS],
            read if summary.classmates else 0,
            summary.archived,
            summary.templates,
            summary.detectors,
            [notice.message for notice in summary.notices],
            len(summary.unchecked),
        )


def teacher_page(essay: Essay, sheet: Sheet, is_live: bool = False) -> str:
    """The essay beside its evidence. A live page, which `review` serves, has the buttons."""
    return render("teacher/essay.html", **_for_teacher(essay, sheet), is_live=is_live)


def record(essay: Essay, sheet: Sheet, basis: Basis, is_live: bool = False) -> str:
    """One file that holds the evidence, the decisions, and how both came about."""
    values = _for_teacher(essay, sheet) | {"basis": basis, "version": __version__}
    return render("teacher/record.html", **values, is_live=is_live)


def student_copy(essay: Essay, sheet: Sheet) -> str:
    """A page to hand out. Its template is given nothing that the student should not see."""
    cards = student_cards(essay, _decided(essay, sheet))
    return render(
        "teacher/student.html",
        label=sheet.label,
        cards=cards,
        text=marked_essay(essay, cards, for_teacher=False),
        is_partly_read=any(each.kind in ("unread", "garbled") for each in essay.result.notices),
    )


def _for_teacher(essay: Essay, sheet: Sheet) -> dict[str, Any]:
    result = _decided(essay, sheet)
    cards = teacher_cards(essay, result)
    previous, following = neighbouring_drafts(result)
    return {
        "essay": essay,
        "sheet": sheet,
        "result": result,
        "standing": STANDINGS[sheet.standing],
        "bands": bands_of(result),
        "cards": cards,
        "text": marked_essay(essay, cards, for_teacher=True),
        "subject": essay_subject(essay),
        "previous": previous,
        "next": following,
        "drafts": [(each, Label(each.id, result.author)) for each in result.drafts],
        "serious": NOTICES_TO_REVIEW,
    }


def _decided(essay: Essay, sheet: Sheet) -> Scanned:
    dismissed = {id_ for id_, own in sheet.decisions.items() if verdict(own) == "dismissed"}
    return with_dismissed(essay, dismissed) if dismissed else essay.result
