"""The cells of an Excel workbook, as they were typed."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any
from zipfile import ZipFile

from l1seg.io import limits

Sheet = Callable[[], Iterator[list[Any]]]
"""Gives a sheet's rows from the top, each time that it is called."""

# Strict workbooks are the usual ones under other namespaces, which openpyxl does not know.
_STRICT = b"http://purl.oclc.org/ooxml/"
_USUAL = b"http://schemas.openxmlformats.org/"
_STRICT_NAMESPACE = re.compile(re.escape(_STRICT) + rb"(spreadsheetml|officeDocument)/")
# Excel escapes only what XML cannot hold, and an underscore that would look like an escape.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)
_CHUNK_BYTES = 1 << 20


def sheets_of(stream: IO[bytes]) -> list[Sheet]:
    from openpyxl import load_workbook

    archive = ZipFile(stream)
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_size(unpacked, limits.WORKBOOK_BYTES, "the unpacked workbook")
    if _STRICT in archive.read("_rels/.rels"):
        stream = _with_usual_namespaces(archive)
    workbook = load_workbook(stream, read_only=True, data_only=True)
    return [partial(_rows, sheet) for sheet in workbook.worksheets]


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # writers often state them wrongly
    for row in sheet.values:
        yield [_unescaped(cell) if isinstance(cell, str) else cell for cell in row]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def _with_usual_namespaces(strict: ZipFile) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115  # it goes when the workbook does
    with ZipFile(copy, "w") as usual:
        for name in strict.namelist():
            with strict.open(name) as source, usual.open(name, "w") as target:
                # Namespaces are declared, and parts related, in the first lines of a part.
                target.write(
                    _STRICT_NAMESPACE.sub(_USUAL + rb"\1/2006/", source.read(_CHUNK_BYTES))
                )
                shutil.copyfileobj(source, target)
    return copy
