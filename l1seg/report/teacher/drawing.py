"""Bringing a report's files up to date. Only the pages that would change are drawn."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from l1seg.errors import RunError
from l1seg.io.folder import Folder
from l1seg.io.hashing import checksum
from l1seg.report.pages import templates_version
from l1seg.report.teacher import tables
from l1seg.report.teacher.cases import Report
from l1seg.report.teacher.essay_pages import Basis, Sheet, record, student_copy, teacher_page
from l1seg.report.teacher.ledger import LEDGER, Ledger, write_unlinked
from l1seg.report.teacher.names import INDEX
from l1seg.report.teacher.overview import overview, with_time
from l1seg.report.teacher.stored import CONTENTS, EssayPart, contents_file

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
    ledger, key = Ledger(folder), checksum(templates_version() + report.fingerprint())
    if ledger.is_whole and ledger.keys.get(INDEX) == key:
        keys = ledger.keys
        with ledger.replacing([CONTENTS, INDEX]) as places:
            write_unlinked(folder, places[CONTENTS], contents_file(report.contents))
            page = with_time(folder.read(INDEX), report.contents.scanned)
            write_unlinked(folder, places[INDEX], page)
    else:
        keys = _draw_changes(folder, report, ledger, map)
        keys |= dict.fromkeys([*tables.NAMES, INDEX], key)
    ledger.save(keys)
    return {*keys, *report.contents.parts, CONTENTS, LEDGER}


def _draw_changes(folder: Folder, report: Report, ledger: Ledger, map: Map) -> dict[str, str]:
    """Draw the overview, the tables and the pages that are out of date. Give every page's key."""
    _refuse_open_tables(folder)
    basis = Basis.of(report)
    basis_key = checksum(repr(basis))
    keys: dict[str, str] = {}
    sheets, stale = defaultdict[str, list[Sheet]](list), defaultdict[str, list[str]](list)
    for case in report.cases.values():
        if case.standing != "unread":
            sheet = Sheet.of(report, case)
            own = _page_keys(sheet, basis_key)
            keys |= own
            if names := [name for name, key in own.items() if ledger.keys.get(name) != key]:
                sheets[case.row.part].append(sheet)
                stale[case.row.part] += names

    # The overview comes last: once it is in place, the new report is the one that is seen.
    with ledger.replacing([*chain(*stale.values()), *tables.NAMES, CONTENTS, INDEX]) as places:
        jobs = [
            Job(part, sheets[part], {name: places[name] for name in names})
            for part, names in stale.items()
        ]
        if jobs:
            list(map(partial(_draw_pages, folder.url, basis), jobs))
        files = tables.table_files(report)
        files |= {CONTENTS: contents_file(report.contents), INDEX: overview(report)}
        for name, content in files.items():
            write_unlinked(folder, places[name], content)
    return keys


def _refuse_open_tables(folder: Folder) -> None:
    """Windows cannot replace a file that Excel has open, and that must not stop a move half way."""
    for name in filter(folder.exists, tables.NAMES if folder.is_local else ()):
        try:
            Path(folder.root, name).open("r+b").close()
        except PermissionError as error:
            raise RunError(
                f"{folder.url_of(name)} is open in another program, or read-only; close it, and "
                "scan again."
            ) from error


def _page_keys(sheet: Sheet, basis_key: str) -> dict[str, str]:
    """By the name of each of an essay's pages, something that changes whenever the page would."""
    key = checksum(templates_version() + repr(sheet))
    keys = {sheet.label.page: key, sheet.label.student_copy: key}
    if sheet.has_record:
        keys[sheet.label.record] = key + basis_key
    return keys


def _draw_pages(url: str, basis: Basis, job: Job) -> None:
    folder = Folder(url)
    essays = EssayPart(folder, job.part)
    for sheet in job.sheets:
        essay, label = essays[sheet.label.id], sheet.label
        if place := job.places.get(label.page):
            write_unlinked(folder, place, teacher_page(essay, sheet))
        if place := job.places.get(label.student_copy):
            write_unlinked(folder, place, student_copy(essay, sheet))
        if sheet.has_record and (place := job.places.get(label.record)):
            write_unlinked(folder, place, record(essay, sheet, basis))
