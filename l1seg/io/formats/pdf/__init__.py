"""A PDF's text, with the page layout undone: words, then lines, then notes and paragraphs."""

import re
from collections.abc import Container, Iterator
from itertools import groupby, pairwise
from statistics import median

import pypdfium2 as pdfium

from l1seg.io.document import Notice, Unreadable
from l1seg.io.formats.body import Body
from l1seg.io.formats.look import Look
from l1seg.io.formats.pdf.furniture import heads_and_page_numbers, without_line_numbers
from l1seg.io.formats.pdf.lines import Line, column_by_column, lines_of
from l1seg.io.formats.pdf.notes import Mark, split_off_notes
from l1seg.io.formats.pdf.paragraphs import PageLayout, leading_of
from l1seg.io.formats.pdf.words import HYPHEN, Page, read_page
from l1seg.io.formats.pictures import is_figure
from l1seg.io.lexicon import word_ranks
from l1seg.io.limits import TEXT_CHARACTERS, check_size

_IMAGE_PAGE_SHARE = 0.37  # of the paper, which is over half of what lies within the margins
_CAPTION_CHARACTERS = 200
_OUTLINED_TEXT_SEGMENTS = 3000  # a few lines of letters that were turned into shapes
_BROKEN_RANGE = re.compile(r"\d[-–]")
_PLAIN, _RAISED = Look(), Look(raised=True)


def read_pdf(data: bytes, body: Body) -> None:
    """Write a PDF's text layer to `body`, and say which pages have none."""
    pages = list(_pages(data))
    body.hidden_characters += sum(page.hidden_characters for page in pages)
    lines = _lines_in_reading_order(pages)
    if not (lines or body.hidden_characters or any(any(page.asides) for page in pages)):
        raise Unreadable("the PDF is a scan with no text layer; run OCR on it", "skipped")
    _account_for_pictures(pages, body)
    writer = _Writer(body, lines)
    if lines:
        body_size = median(line.size for line in lines)
        text, notes = split_off_notes(lines, body_size, leading_of(lines))
        for paragraph, look in PageLayout(text).paragraphs(text):
            writer.write(paragraph, look, marks=notes)
        for mark, note in notes.items():
            body.open_aside(mark)
            writer.write(note, _PLAIN)
            body.close_aside()
    writer.reach_page(len(pages) - 1)
    # A watermark is on every page, and is read once.
    for aside in dict.fromkeys(aside for page in pages for aside in page.asides):
        body.open_aside()
        body.write(aside, _PLAIN)
        body.close_aside()


def _pages(data: bytes) -> Iterator[Page]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise Unreadable("the PDF is encrypted; save it with no password") from error
        raise
    with document:
        length = 0
        for page in document:
            characters = page.get_textpage()
            length += characters.count_chars()
            check_size(length, TEXT_CHARACTERS, "the text")
            yield read_page(page, characters)
            page.close()


def _lines_in_reading_order(pages: list[Page]) -> list[Line]:
    words = without_line_numbers([page.words for page in pages])
    laid_out = [lines_of(own, number) for number, own in enumerate(words)]
    furniture = heads_and_page_numbers([lines for lines, _ in laid_out], [p.box for p in pages])
    return [
        line
        for lines, gutters in laid_out
        for line in column_by_column([line for line in lines if line not in furniture], gutters)
    ]


def _account_for_pictures(pages: list[Page], body: Body) -> None:
    image_pages = [number for number, page in enumerate(pages, 1) if _is_image_page(page)]
    if image_pages:
        subject = "Page {} is" if len(image_pages) == 1 else "Each of pages {} is"
        message = " wholly or mostly an image, which was not read. Run OCR on the PDF."
        body.notices.append(Notice("unread", subject.format(_as_ranges(image_pages)) + message))
    for page in pages:
        for picture in () if _is_image_page(page) else page.unread_pictures:
            body.pictures.add(picture.width, picture.height)


def _is_image_page(page: Page) -> bool:
    area = sum(picture.width * picture.height for picture in page.unread_pictures)
    if area > _IMAGE_PAGE_SHARE * page.box.width * page.box.height:
        return True
    has_figure = any(is_figure(picture.width, picture.height) for picture in page.unread_pictures)
    has_little_text = sum(len(word.text) for word in page.words) < _CAPTION_CHARACTERS
    return has_little_text and (has_figure or page.path_segments > _OUTLINED_TEXT_SEGMENTS)


def _as_ranges(numbers: list[int]) -> str:
    """Such as `2, 3, 5 to 9`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    return ", ".join(
        f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs
    )


class _Writer:
    """Writes paragraphs of lines to a `Body`, with broken words rejoined."""

    def __init__(self, body: Body, lines: list[Line]) -> None:
        self._body = body
        self._page = -1
        self._vocabulary = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).lower()))

    def reach_page(self, number: int) -> None:
        while self._page < number:
            self._page += 1
            self._body.start_page()

    def write(self, paragraph: list[Line], look: Look, marks: Container[Mark] = ()) -> None:
        for line, following in pairwise([*paragraph, None]):
            assert line is not None
            self.reach_page(line.page)
            self._write_line(line, marks)
            if line.text.endswith(HYPHEN):
                if not following or is_compound(line.text, following.text, self._vocabulary):
                    self._body.write("-", _PLAIN)
            elif not _BROKEN_RANGE.fullmatch(line.text[-2:]):
                self._body.write(" ", _PLAIN)
        self._body.end_paragraph(look)

    def _write_line(self, line: Line, marks: Container[Mark]) -> None:
        pending = ""  # most words need nothing special, and are written together
        for before, word in pairwise([line.words[0], *line.words]):
            text = word.text.rstrip(HYPHEN)
            is_first, is_raised = word is before, line.is_raised(word)
            has_room = word.left - before.right > 0.15 * line.size
            is_mark = is_raised and (line.page, word) in marks
            if word.spaced and not (is_first or (is_raised and not has_room)):
                pending += " "
            if not (is_raised or word.follows_hidden):
                pending += text
                continue
            self._body.write(pending, _PLAIN)
            pending = ""
            if word.follows_hidden:
                self._body.leave_gap(takes_room=has_room)
            if is_mark:
                self._body.anchor((line.page, word))
            else:
                self._body.write(text, _RAISED if is_raised else _PLAIN)
        self._body.write(pending, _PLAIN)


def is_compound(line: str, next_line: str, vocabulary: Container[str]) -> bool:
    """Whether the hyphen that ends a line belongs there, as in `well-known` and not `informa-tion`.

    `vocabulary` has the document's own words, in lower case.
    """
    head = re.split(r"\W", line[:-1].lower())[-1]
    tail = re.split(r"\W", next_line.lower())[0]
    if not (head and tail) or f"{head}-{tail}" in vocabulary:
        return True
    known = word_ranks()
    if head + tail in vocabulary or head + tail in known:
        return False
    return next_line[0].isupper() or (head in known and tail in known)
