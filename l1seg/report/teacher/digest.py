"""The few lines that a scan prints when something is new or wrong, for cron to mail."""

from collections.abc import Collection

from l1seg.io.hashing import checksum
from l1seg.report.pages import counted
from l1seg.report.teacher.cases import Case, Report
from l1seg.report.teacher.overview import in_order
from l1seg.report.teacher.wording import NOTICE_NAMES

_LONGEST_LIST = 20


def tellable(report: Report) -> list[str]:
    """An id for each thing in the report that a digest tells of once."""
    ids = [each for case in report.cases.values() for each in case.news]
    return ids + [checksum(problem)[:12] for problem in _problems(report)]


def digest(report: Report, told: Collection[str], arrived: int, url: str) -> list[str]:
    """What has not been told before, or nothing. It holds no essay text.

    `arrived` counts the submissions that are new or changed, and `url` is the overview's.
    """
    fresh = in_order(
        case
        for case in report.cases.values()
        if any(each not in told for each in report.unseen(case))
    )
    problems = [each for each in _problems(report) if checksum(each)[:12] not in told]
    if not (fresh or problems or arrived):
        return []
    waiting = sum(case.standing == "open" for case in report.cases.values())
    headline = f"{waiting:,} of {counted(len(report.cases), 'submission')} to look at."
    if arrived:
        headline = f"{counted(arrived, 'new or changed submission')}; {headline}"
    lines = [f"{case.result.id}\t{_news(case)}" for case in fresh]
    return [headline, *_shortened(problems), *_shortened(lines), f"Report: {url}"]


def _problems(report: Report) -> list[str]:
    summary = report.contents.summary
    unchecked = [f"{id_}\t{role} not read whole: {why}" for role, id_, why in summary.unchecked]
    return [notice.message for notice in summary.notices] + unchecked


def _news(case: Case) -> str:
    result = case.result
    if result.reason:
        return f"not checked: {result.reason}"
    found = sorted({finding.kind for finding in result.findings})
    found += sorted({NOTICE_NAMES[notice.kind] for notice in case.gaps})
    if case.replaced:
        found.append("replaces a file that had open findings")
    return f"to look at: {', '.join(found)}"


def _shortened(lines: list[str]) -> list[str]:
    rest = len(lines) - _LONGEST_LIST
    return [*lines[:_LONGEST_LIST], f"…and {rest:,} more."] if rest > 1 else lines
