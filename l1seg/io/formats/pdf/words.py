"""The words that a reader sees on one PDF page, with their places."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from ctypes import addressof, c_double, c_uint, c_ushort
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from l1seg.io.formats.look import SMALLEST_POINTS, Colour
from l1seg.io.formats.pdf.graphics import Box, Graphics
from l1seg.io.formats.pictures import is_figure

HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that ends a line
_WORD = re.compile(rf"[^\s\0{HYPHEN}]+{HYPHEN}?|{HYPHEN}")
_FILLED = {raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_FILL_CLIP}
_STROKED = {raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP}
_UNPAINTED = {raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP}
_TEXT_OF_ANNOTATION = {raw.FPDF_ANNOT_FREETEXT: b"Contents", raw.FPDF_ANNOT_WIDGET: b"V"}
_STRING = raw.FPDF_OBJECT_STRING
_TALLEST_LETTERING = 60  # points
_LEAST_ALPHA = 25  # of 255
_CAPTION_CHARACTERS = 80  # a picture with more text on it is a backdrop, or a scan after OCR
_MOST_PICTURES = 200  # the largest of a page are enough to judge it


class Word(NamedTuple):
    """A word, or a part of one in its own style. Lengths are in points, on an upright page."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    spaced: bool  # whether a space comes before it
    follows_hidden: bool


class Page(NamedTuple):
    words: list[Word]  # in the order in which they are drawn
    asides: list[str]  # text that runs another way than the rest, or was typed over the page
    box: Box
    hidden_characters: int
    unread_pictures: list[Box]
    path_segments: int


class _Style(NamedTuple):
    size: float
    colours: list[Colour]  # of the letters' fill and outline, where they are painted
    angle: int  # in degrees, anticlockwise


class _Drawn(NamedTuple):
    text: str
    box: Box
    origin: tuple[float, float]
    style: _Style
    spaced: bool


def read_page(page: pdfium.PdfPage, characters: pdfium.PdfTextPage) -> Page:
    """What is on a page. Text that is tiny, off the page, unpainted or covered is only counted."""
    drawn, graphics = list(_drawn_words(characters)), Graphics(page)
    pictures = sorted(graphics.pictures, key=lambda box: -box.width * box.height)[:_MOST_PICTURES]
    lengths = np.array([len(word.text) for word in drawn], int)
    legible = np.array([_is_legible(word, graphics.page_box) for word in drawn], bool)
    seen = legible & np.array([_is_painted(word, graphics) for word in drawn], bool)
    on_picture = np.array(
        [[picture.holds_centre_of(word.box) for word in drawn] for picture in pictures], bool
    ).reshape(len(pictures), len(drawn))

    # OCR lays unseen text over or under a scan, and then that text is all that there is to read.
    over_pictures = legible & on_picture.any(axis=0)
    is_scan = is_figure(graphics.page_box.width, _mean_height(pictures, graphics.page_box))
    if is_scan and lengths[over_pictures & ~seen].sum() > lengths[over_pictures & seen].sum():
        seen, unread = seen | over_pictures, []
    else:
        # Word does the same for lettering with a shadow or a glow, one line at a time.
        is_lettering = np.array([box.height < _TALLEST_LETTERING for box in pictures], bool)
        seen |= legible & on_picture[is_lettering].any(axis=0)
        text_on = on_picture @ (lengths * seen)
        unread = [box for box, n in zip(pictures, text_on, strict=True) if n < _CAPTION_CHARACTERS]

    angles = Counter(word.style.angle for word, is_seen in zip(drawn, seen, strict=True) if is_seen)
    angle = angles.most_common(1)[0][0] if angles else 0
    words, turned_text = _upright_words(drawn, seen.tolist(), angle)
    box = _turned(graphics.page_box, angle)
    asides, hidden = [turned_text, *_typed_over(page)], int(lengths[~seen].sum())
    return Page(words, asides, box, hidden, unread, graphics.path_segments)


def _typed_over(page: pdfium.PdfPage) -> Iterator[str]:
    """The text in form fields and in boxes added with a PDF viewer. Comments are left out."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        key = _TEXT_OF_ANNOTATION.get(raw.FPDFAnnot_GetSubtype(annotation))
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if key and not is_hidden and raw.FPDFAnnot_GetValueType(annotation, key) == _STRING:
            size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            buffer = (c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
            yield bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
        raw.FPDFPage_CloseAnnot(annotation)


def _mean_height(pictures: list[Box], page: Box) -> float:
    """How tall the pictures would be as one that is as wide as the page. Scans come in strips."""
    return sum(box.width * box.height for box in pictures) / max(1, page.width)


def _drawn_words(characters: pdfium.PdfTextPage) -> Iterator[_Drawn]:
    handle, text = characters.raw, _text_by_index(characters)
    styles: dict[int, _Style] = {}
    first_box, last_box, x, y = raw.FS_RECTF(), raw.FS_RECTF(), c_double(), c_double()

    def object_at(index: int) -> int:
        pointer = raw.FPDFText_GetTextObject(handle, index)
        return addressof(pointer.contents) if pointer else 0

    for match in _WORD.finditer(text):
        start, end = match.span()
        parts = [(object_at(start), end - start)]
        if end - start > 1 and object_at(end - 1) != parts[0][0]:
            parts = [(key, len(list(run))) for key, run in groupby(range(start, end), object_at)]
        for key, length in parts:
            if key not in styles:
                styles[key] = _style_at(characters, start)
            raw.FPDFText_GetCharOrigin(handle, start, x, y)
            raw.FPDFText_GetLooseCharBox(handle, start, first_box)
            raw.FPDFText_GetLooseCharBox(handle, start + length - 1, last_box)
            box = Box(
                min(first_box.left, last_box.left),
                min(first_box.bottom, last_box.bottom),
                max(first_box.right, last_box.right),
                max(first_box.top, last_box.top),
            )
            spaced = text[start - 1 : start].isspace()
            yield _Drawn(text[start : start + length], box, (x.value, y.value), styles[key], spaced)
            start += length


def _text_by_index(characters: pdfium.PdfTextPage) -> str:
    """The page's text with exactly one code point for each of PDFium's characters."""
    count, text = characters.count_chars(), characters.get_text_range(errors="surrogatepass")
    if len(text) == count:
        return text
    codes = (raw.FPDFText_GetUnicode(characters.raw, index) for index in range(count))
    return "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes).replace(
        "\2", HYPHEN
    )


def _style_at(characters: pdfium.PdfTextPage, index: int) -> _Style:
    handle, matrix = characters.raw, raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(handle, index))
    colours = []
    for get_colour, unused_in in (
        (raw.FPDFText_GetFillColor, _STROKED),
        (raw.FPDFText_GetStrokeColor, _FILLED),
    ):
        if mode not in unused_in and mode not in _UNPAINTED:
            red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
            get_colour(handle, index, red, green, blue, alpha)
            if alpha.value >= _LEAST_ALPHA:
                colours.append((red.value, green.value, blue.value))
    # A scan's lines lean by a few degrees, which must not count as another direction.
    return _Style(
        size, colours, 15 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) % 360
    )


def _size_of(word: _Drawn) -> float:
    """A bitmap font may state any size, however tiny, and scale its letters by itself."""
    if word.style.size >= SMALLEST_POINTS:
        return word.style.size
    return max(word.style.size, min(word.box.height / 1.5, 2 * word.box.width / len(word.text)))


def _is_legible(word: _Drawn, page: Box) -> bool:
    smallest = SMALLEST_POINTS * min(1, max(page.width, page.height) / 600)  # a page may be small
    return page.holds_centre_of(word.box) and _size_of(word) >= smallest


def _is_painted(word: _Drawn, graphics: Graphics) -> bool:
    is_latin = word.text.isascii() or word.text in "“”‘’"
    return any(graphics.shows(word.box, colour, is_latin) for colour in word.style.colours)


def _upright_words(drawn: list[_Drawn], seen: list[bool], angle: int) -> tuple[list[Word], str]:
    """The seen words that run at the page's main angle, turned upright, and the rest as text."""
    words, turned = [], []
    spaced = follows_hidden = False
    for word, is_seen in zip(drawn, seen, strict=True):
        spaced |= word.spaced
        if not is_seen:
            follows_hidden = True
            continue
        if word.style.angle == angle:
            box, origin = _turned(word.box, angle), _turned(Box(*word.origin, *word.origin), angle)
            place = (origin.left, box.right, origin.bottom, _size_of(word))
            words.append(Word(word.text, *place, spaced, follows_hidden))
        else:
            turned.append(" " * spaced + word.text)
        spaced = follows_hidden = False
    return words, "".join(turned).replace(HYPHEN, "-")


def _turned(box: Box, angle: int) -> Box:
    """The box after the quarter turns that make text at this angle upright."""
    for _ in range(round(angle / 90) % 4):
        box = Box(box.bottom, -box.right, box.top, -box.left)
    return box
