"""A PDF's body text, with the page layout undone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2 as pdfium

from l1seg.io.document import Unreadable
from l1seg.io.formats.plain import Body, Paragraph, join
from l1seg.io.lexicon import word_ranks
from l1seg.io.limits import TEXT_CHARACTERS, check_size

_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that ends a line
_LINE = re.compile(rf"[^\s{_HYPHEN}](?:[^\r\n{_HYPHEN}]*[^\s{_HYPHEN}])?{_HYPHEN}?")
_PAGE_NUMBER = re.compile(r"\W*(page\s*)?(#|[ivx]+)(\s*(of|/)\s*#)?\W*")
_INDENT_POINTS = 12


class Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    bottom: float
    height: float


def read_pdf(data: bytes) -> Body:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise Unreadable("the PDF is encrypted; save it with no password") from error
        raise
    with document:
        lines = _without_page_furniture(list(_lines(document)))
    if not lines:
        raise Unreadable("the PDF is a scan with no text layer; run OCR on it", "skipped")
    words = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).lower()))
    return join(
        paragraph._replace(text=_mend_hyphens(paragraph.text, words))
        for paragraph in _paragraphs(lines)
    )


def _lines(document: pdfium.PdfDocument) -> Iterator[Line]:
    characters = 0
    for number in range(len(document)):
        page = document[number].get_textpage()
        characters += page.count_chars()
        check_size(characters, TEXT_CHARACTERS, "the text")
        text = page.get_text_range()
        for match in _LINE.finditer(text):
            first, last = (
                pdfium.raw.FPDFText_GetCharIndexFromTextIndex(page, index)
                for index in (match.start(), match.end() - 1)
            )
            left, bottom, _, top = page.get_charbox(first, loose=True)
            right = page.get_charbox(last, loose=True)[2]
            yield Line(match[0], number, left, right, bottom, top - bottom)


def _without_page_furniture(lines: list[Line]) -> list[Line]:
    """Drop page numbers, and lines that recur at one height on the edges of pages."""
    edges: dict[tuple[str, int], list[Line]] = defaultdict(list)
    furniture = set()
    for _, page in groupby(lines, key=lambda line: line.page):
        ordered = sorted(page, key=lambda line: line.bottom)
        for line in {*ordered[:2], *ordered[-2:]}:
            pattern = re.sub(r"\d+", "#", line.text.lower())
            edges[pattern, round(line.bottom)].append(line)
            if line in (ordered[0], ordered[-1]) and _PAGE_NUMBER.fullmatch(pattern):
                furniture.add(line)
    pages = lines[-1].page + 1 if lines else 0
    for repeats in edges.values():
        if len(repeats) >= (2 if pages <= 4 else 3):
            furniture.update(repeats)
    return [line for line in lines if line not in furniture]


def _paragraphs(lines: list[Line]) -> Iterator[Paragraph]:
    steps = [a.bottom - b.bottom for a, b in pairwise(lines)]
    leading = median([step for step in steps if step > 0] or [0])
    widths = sorted(line.right - line.left for line in lines)
    measure = widths[len(widths) * 9 // 10]
    margin = Counter(round(line.left) for line in lines).most_common(1)[0][0]

    def ends_paragraph(line: Line, following: Line) -> bool:
        if line.text.endswith(_HYPHEN):
            return False
        if following.text[0].islower() and line.text[-1] not in ".!?":
            return False
        character_width = (line.right - line.left) / len(line.text)
        next_word = (len(following.text.split()[0]) + 3) * character_width
        indent = max(0, min(line.left, following.left) - margin)
        return (
            line.right - line.left + next_word < 0.9 * measure - 2 * indent
            or (line.page == following.page and line.bottom - following.bottom > 1.3 * leading)
            or abs(line.height - following.height) > 0.15 * line.height
        )

    start = 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) or ends_paragraph(lines[end - 1], lines[end]):
            block = lines[start:end]
            indents = [line.left - margin for line in block]
            aligned = max(indents) - min(indents) < 2
            quoted = len(block) > 1 and aligned and _INDENT_POINTS < indents[0] < measure / 4
            yield Paragraph(" ".join(line.text for line in block), quoted)
            start = end


def _mend_hyphens(text: str, words: set[str]) -> str:
    """Rejoin `informa-tion`, and leave `well-known`."""

    def mend(match: re.Match[str]) -> str:
        head, tail = match[1].lower(), match[2].lower()
        known = word_ranks()
        compound = f"{head}-{tail}" in words or (
            head + tail not in words
            and head + tail not in known
            and (match[2][0].isupper() or (head in known and tail in known))
        )
        return match[1] + "-" * compound + match[2]

    return re.sub(rf"\b(\w+){_HYPHEN} (\w+)", mend, text).replace(_HYPHEN, "-")
