"""Plain text, and the plain text that other formats boil down to."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from l1seg.io.document import Document, Unreadable
from l1seg.io.formats.encodings import decode

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SEPARATOR = re.compile(r"^={10}(?=[ \t\r]*$)", re.M)


class Paragraph(NamedTuple):
    text: str
    quoted: bool = False


class Body(NamedTuple):
    text: str
    block_quotes: list[tuple[int, int]]


def read_plain(data: bytes, encoding: str | None = None) -> str:
    text = decode(data, encoding)
    head = text[:4096]
    if len(_CONTROLS.findall(head)) > 8 + len(head) // 25:
        raise Unreadable("the file is binary, not text; save it as UTF-8 text, .docx or .pdf")
    return text


def join(paragraphs: Iterable[Paragraph]) -> Body:
    """Paragraphs with blank lines between them."""
    texts, quotes, offset = [], [], 0
    for paragraph in paragraphs:
        if text := paragraph.text.strip():
            texts.append(text)
            if paragraph.quoted:
                quotes.append((offset, offset + len(text)))
            offset += len(text) + 2
    # Where most of a text is indented, that is its layout and not quotation.
    is_layout = 3 * sum(end - start for start, end in quotes) > 2 * offset
    return Body("\n\n".join(texts), [] if is_layout else quotes)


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
