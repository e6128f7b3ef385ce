"""Extracts: quoted lines that have neither marks nor an indent, as plain text often leaves them."""

import re

_REACH = 200  # characters of the extract that may lie outside the part that was matched
_LONGEST_NUMBERS = 25  # characters; two students who give the same lines share those too
_LEAD_IN = re.compile(r"(?:\w\S* +){4}(?P<last_words>\w\S* +\w\S*): *\n\s*(?:.+\n)*.*\Z")
_LINE_NUMBERS = re.compile(r"(?:.+\n)*?.*?\((?:[\dIViv]+[.,] ?)*(?:lines )?\d+[-–]\d+\)\.? *\n")


def extract_frame(text: str, start: int, end: int) -> str | None:
    """What shows a passage to be an extract, if anything does.

    That is the end of a sentence that leads up to it with a colon and a line break, or an empty
    string if only the numbers of its lines follow it.
    """
    if _LINE_NUMBERS.match(
        text[max(start, end - _LONGEST_NUMBERS) : end + _REACH].replace("\r", "")
    ):
        return ""
    lead_in = _LEAD_IN.search(text[max(0, start - _REACH) : start].replace("\r", ""))
    return lead_in["last_words"].casefold() if lead_in else None
