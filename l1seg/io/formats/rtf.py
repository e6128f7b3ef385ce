"""Rich Text Format, read by striprtf once the parts that it mishandles are rewritten."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from l1seg.io.formats.plain import Body, Paragraph, join

_QUOTE_MARK = "\ue000"  # private use: carries a paragraph's indent through the conversion
_DELETED = re.compile(r"\{(?=(?:\\[a-z]+-?\d* ?){0,40}\\deleted\b)")
_INDENTED = re.compile(
    r"(\\pard\b(?:(?!\\fi-|\\ls\d|\\par\b)[^{}]){0,2000}?\\li(?:[5-9]\d\d|\d{4})"
    r"(?![^{}]{0,200}\\fi-)) ?"
)
_ASIDE = re.compile(r"\{(?:\\\*)?\\(?:footnote|shptxt)\b")
_BRACE = re.compile(r"\\.|[{}]")


def read_rtf(data: bytes) -> Body:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise ValueError("no RTF header")
    source = data.decode("cp1252", errors="replace")
    source = _DELETED.sub(r"{\\*\\deleted ", source)  # readers pass over `{\*...}` groups
    source = source.replace("HYPERLINK ", "LINK ")  # or each link's address is added to its text
    body = source[: source.rfind("}")] + "".join(rf"\par {{{each}" for each in _asides(source))
    text = rtf_to_text(_INDENTED.sub(rf"\1 {_QUOTE_MARK}", body + "}"), errors="replace")
    # RTF writes characters beyond 16 bits as surrogate pairs.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return join(
        Paragraph(cell.replace(_QUOTE_MARK, ""), _QUOTE_MARK in cell)
        for line in text.split("\n")
        for cell in (line.split("|") if line.endswith("|") else [line])  # a table row
    )


def _asides(source: str) -> Iterator[str]:
    """The content of each footnote and text box, with its closing brace."""
    end = 0
    while opening := _ASIDE.search(source, end):
        depth, end = 1, len(source)
        for brace in _BRACE.finditer(source, opening.end()):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if depth == 0:
                end = brace.end()
                yield source[opening.end() : end]
                break
