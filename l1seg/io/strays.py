"""What a scan puts up with, because a teacher cannot choose what students hand in.

Elsewhere two documents with one id end the run. In a scan, files of one name are told apart, and a
table that is not the teacher's own fails alone.
"""

import posixpath
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace

from l1seg.io.files import File
from l1seg.io.records import Columns, table_documents
from l1seg.io.tables import holds_records

_LARGEST_STRAY_BYTES = 64 << 20  # a larger table is an export, and not worth reading twice


def told_apart(inputs: Iterable[tuple[str, list[File]]]) -> list[File]:
    """The files of several inputs, each given with a prefix that names it, under distinct ids."""
    found: dict[str, tuple[str, list[File]]] = {}
    for prefix, files in inputs:
        for file in files:
            # Inputs that overlap give one file twice, and a zip can hold two under one path.
            first_prefix, same_path = found.setdefault(file.path, (prefix, []))
            if prefix == first_prefix and file not in same_path:
                same_path.append(file)
    bearers = Counter(file.id for _, files in found.values() for file in files)
    taken = set(bearers)
    distinct = []
    for prefix, files in found.values():
        for file in files:
            if bearers[file.id] > 1:
                file = replace(file, id=_free_id(prefix + file.id, taken))
            distinct.append(file)
    return distinct


def _free_id(wanted: str, taken: set[str]) -> str:
    folder, name = posixpath.split(wanted)
    free, number = wanted, 0
    while free in taken:
        number += 1
        free = posixpath.join(folder, f"({number}) {name}")  # the extension must stay last
    taken.add(free)
    return free


def with_stray_tables_refused(
    files: list[File], columns: Columns, students_own: Container[str], named: Container[str]
) -> list[File]:
    """The files, with each table refused that is a student's own or would clash with other ids.

    The paths in `named` were given as inputs by the user, and are taken at their word.
    """
    tables = [file for file in files if file.path not in named and holds_records(file)]
    if not tables:
        return files
    ids, problems = {file.id for file in files}, {}
    is_among_essays = sum(file.path not in named for file in files) > len(tables)
    for table in tables:
        if table.path in students_own:
            problems[table] = "it is a table, not an essay; to scan its rows, give it as an input"
        elif is_among_essays and table.size <= _LARGEST_STRAY_BYTES:
            own = Counter(row.id for row in table_documents(table, columns) if row.id != table.id)
            if clashes := [id_ for id_, rows in own.items() if rows > 1 or id_ in ids]:
                problems[table] = f"the id {clashes[0][:60]!r} is used twice; give each row its own"
            else:
                ids.update(own)
    return [file.refused(problems[file]) if file in problems else file for file in files]
