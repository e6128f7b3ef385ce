"""What is known about a file from around it: research corpora's layouts, and label tables."""

import csv
import logging
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from l1seg.io import courses
from l1seg.io.document import Document
from l1seg.io.files import File
from l1seg.io.formats import suffix_of
from l1seg.io.records import Columns
from l1seg.io.tables import SHEETS, open_text, read_rows

log = logging.getLogger(__name__)

_ETS_ESSAY = re.compile(r"(.*/(?:responses|essays/([^/]+)))/(original|tokenized)/([^/]+\.txt)")
_TOEFL_SPLIT = re.compile(r"index-(train|dev|test)(?:ing)?\.csv")
_ICNALE = re.compile(r"(?:WE|SM)_([A-Z]{3})_([A-Z]{3})\d_(\d{3})_(\w+)\.txt")


class Layout:
    """Sorts files into those that hold texts and those that describe them."""

    def __init__(self, files: list[File], columns: Columns) -> None:
        self._by_path: dict[str, dict[str, Any]] = defaultdict(dict)
        self._by_name: dict[str, dict[str, Any]] = defaultdict(dict)
        self._unused: dict[File, set[str]] = {}
        self._used: set[str] = set()
        paths = {file.path for file in files}
        texts = [
            file for file in files if len(files) == 1 or not self._read_labels(file, columns, paths)
        ]
        self.files = self._ets_essays(texts) or texts
        self.has_tables = bool(self._unused)
        self._authors = courses.authors(file.id for file in self.files)
        self._read_icnale_names()

    def describe(self, document: Document, path: str = "") -> Document:
        """`document` with its blank fields filled in."""
        if not (self._by_name or self._by_path or self._authors):
            return document
        name = posixpath.basename(document.id)
        known: dict[str, Any] = {"author": self._authors.get(document.id)}
        for key in (posixpath.splitext(name)[0], name, document.id):
            if key in self._by_name:
                known |= self._by_name[key]
                self._used.add(key)
        known |= self._by_path.get(path, {})
        blank = {key: value for key, value in known.items() if getattr(document, key) is None}
        return replace(document, **blank) if any(blank.values()) else document

    def unused_tables(self) -> list[File]:
        """Tables taken for labels that turned out to name no document."""
        return [file for file, keys in self._unused.items() if not keys & self._used]

    def _read_labels(self, file: File, columns: Columns, paths: set[str]) -> bool:
        rows: list[dict[str, Any]] = []
        with suppress(Exception):  # reading it as a table of texts will give the cause
            rows = list(_label_rows(file, columns))
        keys = set()
        for row in rows:
            key = row.pop("id")
            path = posixpath.join(posixpath.dirname(file.path), key)
            (self._by_path[path] if path in paths else self._by_name[key]).update(row)
            keys.add(key)
            if path in paths:
                self._used.add(key)
        if rows:
            self._unused[file] = keys
        return bool(rows)

    def _ets_essays(self, files: list[File]) -> list[File]:
        """TOEFL11 and the 2017 shared task hold each essay twice, among much else."""
        essays: dict[tuple[str, str], File] = {}
        for file in files if self._unused else ():
            if match := _ETS_ESSAY.fullmatch(file.path):
                folder, split, form, name = match.groups()
                if form == "original" or (folder, name) not in essays:
                    essays[folder, name] = file
                if split:
                    self._by_path[file.path]["split"] = split
        if essays:
            self._unused.clear()
            log.info(
                "Found the TOEFL11 or shared-task layout: reading its %d essays and passing over "
                "%d tokenised copies and other files.",
                len(essays),
                len(files) - len(essays),
            )
        return list(essays.values())

    def _read_icnale_names(self) -> None:
        found = False
        for file in self.files:
            if match := _ICNALE.fullmatch(posixpath.basename(file.id)):
                region, prompt, student, level = match.groups()
                found = True
                self._by_path[file.path] = {
                    "l1": "English" if region == "ENS" else region,
                    "prompt": prompt,
                    "author": f"{region}_{student}",
                    "proficiency": level,
                } | self._by_path[file.path]
        if found:
            log.warning("ICNALE names a writer's region, used here as the label. It is not an L1.")


def _label_rows(file: File, columns: Columns) -> Iterator[dict[str, Any]]:
    """The rows of a table that has ids and descriptions but no texts."""
    if split := _TOEFL_SPLIT.fullmatch(posixpath.basename(file.id)):  # these have no header
        with open_text(file) as text:
            for cells in filter(None, csv.reader(text)):
                names = ("id", "prompt", *["l1"] * (len(cells) > 3), "proficiency")
                yield dict(zip(names, map(str.strip, cells), strict=False), split=split[1])
    elif suffix_of(file.id) in SHEETS:
        for _, first in islice(read_rows(file, columns.header_score), 1):
            found = columns.find(first) if isinstance(first, dict) else {}
            if "id" in found and "text" not in found and len(found) > 1:
                rows = (row for _, row in read_rows(file, columns.header_score))
                described = (columns.describe(row) for row in rows if isinstance(row, dict))
                yield from (row for row in described if "id" in row)
