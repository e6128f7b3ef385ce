"""Plain text, and the little structure that it can have."""

import re
from dataclasses import replace

from l1seg.io.document import Document, Note, Unreadable
from l1seg.io.formats.encodings import decode

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SEPARATOR = re.compile(r"^={10}(?=[ \t\r]*$)", re.M)
_SUPERSCRIPT_NUMBER = re.compile(r"[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹]*")
_NOTE_TEXT = re.compile(r"[ \t.)]*+(\S[^\r\n]*)")


def read_plain(data: bytes, code_page: str | None = None) -> str:
    """The text of a file that is not binary. `code_page` is used if it is not Unicode."""
    text = decode(data, code_page)
    head = text[:4096]
    if len(_CONTROLS.findall(head)) > 8 + len(head) // 25:
        if 3 * head.count("\0") > len(head) and re.search(r"(?:[a-z]\0){4}", head):
            order = "be" if head.startswith("\0") else "le"
            advice = f"save it as UTF-8, or give --encoding utf-16-{order}"
            raise Unreadable(f"the file seems to be UTF-16 with no byte-order mark; {advice}")
        raise Unreadable("the file is binary, not text; save it as UTF-8 text, .docx or .pdf")
    return text


def typed_notes(text: str) -> list[Note]:
    """Notes made by hand: a superscript number in the text, and a later line that opens with it."""
    notes, anchors = [], dict[str, int]()
    for mark in () if text.isascii() else _SUPERSCRIPT_NUMBER.finditer(text):
        if text[mark.start() - 1 : mark.start()] not in ("\n", "\r"):
            anchors[mark[0]] = mark.start()
        elif mark[0] in anchors and (note := _NOTE_TEXT.match(text, mark.end())):
            notes.append(Note(anchors.pop(mark[0]), mark.start(), note.end()))
    return notes


def with_gold_boundaries(document: Document) -> Document:
    """Read BayesSeg's and Choi's `==========` lines as known boundaries."""
    text = document.text
    # A lone rule under a title is decoration; these corpora open or close with one.
    if not (_SEPARATOR.match(text) or _SEPARATOR.search(text.rstrip()[-11:])):
        return document
    blanked = _SEPARATOR.sub(" " * 10, text)  # keeps every offset
    first, last = len(blanked) - len(blanked.lstrip()), len(blanked.rstrip())
    inner = re.finditer(r"(?:^={10}[ \t\r]*\n\s*)+", text, re.M)
    boundaries = [match.end() for match in inner if first < match.end() < last]
    return replace(
        document,
        text=blanked,
        gold_boundaries=boundaries,
        sentence_per_line=True,
        segments=len(boundaries) + 1,
    )
