"""Input that a Python caller hands over as objects: texts, records and DataFrames."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from l1seg.errors import InputError
from l1seg.io.cells import valid_unicode
from l1seg.io.document import Document, Unreadable
from l1seg.io.records import Columns

_FRAME_ROWS = 1000  # converted at a time
_TYPICAL_ROW_BYTES = 1500


def is_frame(given: Any) -> bool:
    return hasattr(given, "iloc") and hasattr(given, "columns")


def is_path(given: str) -> bool:
    """A string is a text if it reads like one and names no file."""
    if os.path.exists(given.replace("\0", " ")) or re.fullmatch(r"\w+://.+|\S+", given):
        return True
    if "\n" in given or len(given) >= 256:
        return False
    return bool(re.search(r"^(?:[./~\\]|[A-Za-z]:[\\/])|\w\.\w{2,8}$|[\\/]\*", given))


def size_of(given: Any) -> int:
    """Roughly the bytes of text in `given`."""
    return _TYPICAL_ROW_BYTES * len(given) if is_frame(given) else len(str(given))


def documents_in(given: Any, number: int, columns: Columns) -> Iterator[Document]:
    """The documents in the caller's input number `number`."""
    if isinstance(given, Document):
        yield given
    elif isinstance(given, str):
        yield Document(f"text:{number}", valid_unicode(given))
    elif isinstance(given, Mapping) or is_frame(given):
        rows = enumerate(_frame_rows(given), 1) if is_frame(given) else [(number, dict(given))]
        try:
            yield from columns.documents(rows, "row")
        except Unreadable as cause:
            raise InputError(f"Cannot read the records: {cause}.") from None
    else:
        raise InputError(
            f"Cannot read a {type(given).__name__}; give a path, text, record or DataFrame."
        )


def _frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    for start in range(0, len(frame), _FRAME_ROWS):
        rows = frame.iloc[start : start + _FRAME_ROWS].astype(object)
        yield from rows.where(rows.notna(), None).to_dict("records")
