"""Rich Text Format."""

import re

from striprtf.striprtf import rtf_to_text

from l1seg.corpus.formats.plain import Body, Paragraph, join

_QUOTE_MARK = "\ue000"  # private use: carries a paragraph's indent through the conversion
# Tracked deletions become `{\*...}` groups, which readers ignore.
_DELETED = re.compile(r"\{(?=(?:\\[a-z]+-?\d* ?){0,40}\\deleted\b)")
_INDENTED = re.compile(
    r"(\\pard\b(?:(?!\\fi-|\\ls\d|\\par\b)[^{}]){0,2000}?\\li(?:[5-9]\d\d|\d{4})) ?"
)


def read_rtf(data: bytes) -> Body:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise ValueError("no RTF header")
    source = _DELETED.sub(r"{\\*\\deleted ", data.decode("cp1252", errors="replace"))
    text = rtf_to_text(_INDENTED.sub(rf"\1 {_QUOTE_MARK}", source), errors="replace")
    # RTF writes characters beyond 16 bits as surrogate pairs.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return join(
        Paragraph(cell.replace(_QUOTE_MARK, ""), _QUOTE_MARK in cell)
        for line in text.split("\n")
        for cell in (line.split("|") if line.endswith("|") else [line])  # a table row
    )
