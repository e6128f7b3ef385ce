"""What the cells of a record mean, as people and programs fill them in."""

import re
from typing import Any

from l1seg.io.document import Unreadable


def as_string(value: Any) -> str | None:
    """A cell as text. Spreadsheets and data frames turn 3 into 3.0, and blank into NaN."""
    if value is None or value != value:
        return None
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return valid_unicode(text).strip() or None


def unless_missing(value: Any) -> str | None:
    """R and spreadsheets spell a missing value; "NA" is no author and no language."""
    text = as_string(value)
    return None if text and text.upper() in ("NA", "N/A", "#N/A", "NAN", "NULL", "-") else text


def valid_unicode(text: str) -> str:
    """JSON and Python strings may hold lone surrogates, which no file can."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def as_text(value: Any) -> str:
    """A document's text, with its white space kept so that offsets point into the cell."""
    if isinstance(value, list | dict | bytes):
        raise Unreadable(f"the text is a {type(value).__name__}; make it one string")
    return valid_unicode(value) if isinstance(value, str) else as_string(value) or ""


def as_segments(value: Any) -> int | None:
    """The known number of segments, if the cell gives one."""
    if (typed := unless_missing(value)) is None:
        return None
    if not (match := re.fullmatch(r"0*([1-9]\d{0,8})([.,]0*)?", typed)):
        raise Unreadable(f"segments is {typed[:20]!r}; make it a whole number from 1")
    return int(match[1])


def as_boundaries(value: Any, text_length: int) -> list[int] | None:
    """Offsets in the text, from a list or as typed in a cell: `[120, 340]` or `120; 340`.

    An empty list says that the text is one segment, and a blank cell that nothing is known.
    """
    is_list = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    if (typed := f"[{' '.join(map(str, value))}]" if is_list else unless_missing(value)) is None:
        return None
    items = re.split(r"[\s,;|]+", typed.strip("[](){} "))
    matches = [re.fullmatch(r"(\d{1,9})(\.0{1,2})?", item) for item in items if item]
    offsets = {int(match[1]) for match in matches if match}
    if not all(matches) or max(offsets, default=0) > text_length:
        raise Unreadable(
            f"gold_boundaries is {typed[:30]!r}; make it a list of the characters at which "
            f"segments start, such as [120, 340], each within the text's {text_length}"
        )
    return sorted(offsets - {0, text_length})
