"""Bringing a report's files up to date. Only the pages that would change are drawn."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from l1seg.io.folder import Folder
from l1seg.report.pages import templates_version
from l1seg.report.teacher import tables
from l1seg.report.teacher.cases import Report
from l1seg.report.teacher.essay_pages import Basis, Sheet, record, student_copy, teacher_page
from l1seg.report.teacher.ledger import LEDGER, Ledger
from l1seg.report.teacher.names import INDEX
from l1seg.report.teacher.overview import overview
from l1seg.report.teacher.stored import CONTENTS, Part, checksum, contents_file

Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]
"""Calls a function on each item as the built-in `map` does, here or on a cluster."""


class Job(NamedTuple):
    """The pages to draw for the essays of one stored part."""

    part: str
    sheets: list[Sheet]
    places: dict[str, str]  # where to write each page that is out of date, by its name


def draw(folder: Folder, report: Report, map: Map = map) -> set[str]:
    """Write the report, all of it or none, and give the names of the files that it is made of.

    The caller holds the folder's lock.
    """
    ledger, basis = Ledger(folder), Basis.of(report)
    basis_key = checksum(repr(basis))
    keys: dict[str, str] = {}
    stale = defaultdict[str, list[tuple[Sheet, list[str]]]](list)
    for case in report.cases.values():
        if case.standing != "unread":
            sheet = Sheet.of(report, case)
            own = _page_keys(sheet, basis_key)
            keys |= own
            if names := [name for name, key in own.items() if not ledger.is_current(name, key)]:
                stale[case.row.part].append((sheet, names))

    pages = [name for essays in stale.values() for _, names in essays for name in names]
    # The overview comes last: once it is in place, the new report is the one that is seen.
    with ledger.replacing([*pages, *tables.NAMES, CONTENTS, INDEX]) as places:
        jobs = [
            Job(part, [s for s, _ in essays], {n: places[n] for _, names in essays for n in names})
            for part, essays in stale.items()
        ]
        list(map(partial(_draw_pages, folder.url, basis), jobs) if jobs else ())
        for name, data in tables.table_files(report).items():
            folder.write(places[name], data)
        folder.write(places[CONTENTS], contents_file(report.contents))
        folder.write(places[INDEX], overview(report))
    ledger.save(keys)
    return {*keys, *tables.NAMES, *report.contents.parts, CONTENTS, LEDGER, INDEX}


def _page_keys(sheet: Sheet, basis_key: str) -> dict[str, str]:
    """By the name of each of an essay's pages, something that changes whenever the page would."""
    key = checksum(templates_version() + repr(sheet))
    keys = {sheet.label.page: key, sheet.label.student_copy: key}
    if sheet.has_record:
        keys[sheet.label.record] = key + basis_key
    return keys


def _draw_pages(url: str, basis: Basis, job: Job) -> None:
    folder = Folder(url)
    essays = Part(folder, job.part)
    for sheet in job.sheets:
        essay, label = essays[sheet.label.id], sheet.label
        if place := job.places.get(label.page):
            folder.write(place, teacher_page(essay, sheet))
        if place := job.places.get(label.student_copy):
            folder.write(place, student_copy(essay, sheet))
        if sheet.has_record and (place := job.places.get(label.record)):
            folder.write(place, record(essay, sheet, basis))
