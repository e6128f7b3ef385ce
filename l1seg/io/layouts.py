"""What is known about a file from around it: research corpora's layouts, and label tables."""

import csv
import logging
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from l1seg.io.document import Document
from l1seg.io.files import File
from l1seg.io.formats import suffix_of
from l1seg.io.records import Columns
from l1seg.io.tables import SHEETS, Lines, is_table, read_rows

log = logging.getLogger(__name__)

_ETS_ESSAY = re.compile(r"(.*/(?:responses|essays/([^/]+)))/(original|tokenized)/([^/]+\.txt)")
_TOEFL_SPLIT = re.compile(r"index-(train|dev|test)(?:ing)?\.csv")
_TOEFL_TEST_COLUMNS = ("id", "prompt", "proficiency")
_ICNALE_ESSAY = re.compile(r"(?<![^/])(?:WE?|SM)_([A-Z]{3})_([A-Z]{3})\d_(\d{3})_(\w+)\.txt$")
_ICNALE_OTHER = re.compile(r"(?<![^/])(?:WE?|SM)_(?:\d_|[A-Z]{3}[_.])|(?i:(?<!un)merged[^/]*/)")


class Layout:
    """Sorts files into those that hold texts and those that describe them.

    `authors` has what is known of some files already, by path. A label table overrules it.
    """

    def __init__(
        self, files: list[File], columns: Columns, authors: Mapping[str, dict[str, Any]]
    ) -> None:
        self._authors = authors
        self._by_path: dict[str, dict[str, Any]] = defaultdict(dict)
        self._by_name: dict[str, dict[str, Any]] = defaultdict(dict)
        self._label_tables: dict[File, set[str]] = {}  # with the ids that each describes
        self._used_ids: set[str] = set()
        tables = [file for file in files if is_table(file.id)] if len(files) > 1 else []
        paths = {file.path for file in files} if tables else set()
        for table in tables:
            self._read_labels(table, columns, paths)
        labelling = {table.path for table in self._label_tables}
        texts = [file for file in files if file.path not in labelling]
        self.files = self._ets_essays(texts) or self._with_icnale_once(texts)
        self.has_label_tables = bool(self._label_tables)

    def describe(self, document: Document, path: str = "") -> Document:
        """`document`, from the file at `path`, with its blank fields filled in."""
        known = dict(self._authors.get(path, {}))
        if self._by_name:
            name = posixpath.basename(document.id)
            for key in (posixpath.splitext(name)[0], name, document.id):
                if key in self._by_name:
                    known |= self._by_name[key]
                    self._used_ids.add(key)
        known |= self._by_path.get(path, {})
        blank = {key: value for key, value in known.items() if getattr(document, key) is None}
        return replace(document, **blank) if any(blank.values()) else document

    def unused_tables(self) -> list[File]:
        """Tables taken for labels that turned out to name no document."""
        return [table for table, ids in self._label_tables.items() if not ids & self._used_ids]

    def _read_labels(self, table: File, columns: Columns, paths: set[str]) -> None:
        rows: list[dict[str, Any]] = []
        with suppress(Exception):  # reading it as a table of texts will give the cause
            rows = list(_label_rows(table, columns))
        for row in rows:
            id_ = row.pop("id")
            self._label_tables.setdefault(table, set()).add(id_)
            path = posixpath.join(posixpath.dirname(table.path), id_.replace("\\", "/"))
            if path in paths:
                self._by_path[path].update(row)
                self._used_ids.add(id_)
            else:
                self._by_name[id_].update(row)

    def _ets_essays(self, files: list[File]) -> list[File]:
        """TOEFL11 and the 2017 shared task hold each essay twice, among much else."""
        essays: dict[tuple[str, str], File] = {}
        for file in files if self._label_tables else ():
            if match := _ETS_ESSAY.fullmatch(file.path):
                folder, split, form, name = match.groups()
                if form == "original" or (folder, name) not in essays:
                    essays[folder, name] = file
                if split:
                    self._by_path[file.path]["split"] = split
        if essays:
            self._label_tables.clear()
            log.info(
                "Found the TOEFL11 or shared-task layout: reading its %d essays and passing over "
                "%d tokenised copies and other files.",
                len(essays),
                len(files) - len(essays),
            )
            kept = set(essays.values())
            return [file for file in files if file in kept or file.problem]
        return []

    def _with_icnale_once(self, files: list[File]) -> list[File]:
        """ICNALE's release holds each essay in several folders, and again in merged files."""
        essays: dict[str, File] = {}
        for file in files:
            if match := _ICNALE_ESSAY.search(file.id):
                region, prompt, student, level = match.groups()
                first = essays.setdefault(match[0], file)
                if "tagged" in first.id.lower() and "tagged" not in file.id.lower():
                    essays[match[0]] = file
                self._by_path[file.path] = {
                    "l1": "English" if region == "ENS" else region,
                    "prompt": prompt,
                    "author": f"{region}_{student}",
                    "proficiency": level,
                } | self._by_path[file.path]
        if not essays:
            return files
        log.warning("ICNALE names a writer's region, used here as the label. It is not an L1.")
        chosen = set(essays.values())
        kept = [f for f in files if f in chosen or f.problem or not _ICNALE_OTHER.search(f.id)]
        if len(kept) < len(files):
            log.info("Passing over %d of ICNALE's copies and merged files.", len(files) - len(kept))
        return kept


def _label_rows(table: File, columns: Columns) -> Iterator[dict[str, Any]]:
    """The rows of a table that has ids and descriptions but no texts."""
    if split := _TOEFL_SPLIT.fullmatch(posixpath.basename(table.id)):  # these have no header
        for cells in filter(None, csv.reader(Lines(table))):
            has_l1 = len(cells) > 3  # the test set's index lacks it
            names = ("id", "prompt", "l1", "proficiency") if has_l1 else _TOEFL_TEST_COLUMNS
            yield dict(zip(names, map(str.strip, cells), strict=False), split=split[1])
    elif suffix_of(table.id) in SHEETS:
        rows = (row for _, row in read_rows(table, columns.header_score) if isinstance(row, dict))
        head = list(islice(rows, 10))
        found = columns.find(head[0]) if head else {}
        has_texts = "text" in found or columns.token_columns(head)
        if "id" in found and len(found) > 1 and not has_texts:
            yield from (row for row in map(columns.describe, chain(head, rows)) if "id" in row)
