"""What a PDF page draws besides text, and whether text can be seen against it."""

from ctypes import c_float, c_int
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from l1seg.io.formats.look import WHITE, Colour, are_alike

_THICKEST_RULE = 4  # points; underlines and borders hide no text
_MOST_PIXELS = 1200  # along a rendering's longer side
_LEAST_INK = 4  # the change in a pixel that counts as drawing something
_DEEPEST_FORM = 15


class Box(NamedTuple):
    """A rectangle in points, with y growing upwards."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return max(0, self.right - self.left)

    @property
    def height(self) -> float:
        return max(0, self.top - self.bottom)

    def holds_centre_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def within(self, other: "Box") -> "Box":
        """The part of this box that lies in the other."""
        lower_left, upper_right = map(max, self[:2], other[:2]), map(min, self[2:], other[2:])
        return Box(*lower_left, *upper_right)


class Graphics:
    """The pictures and filled shapes of one page."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page_box = Box(*page.get_bbox())
        self.pictures: list[Box] = []
        self.path_segments = 0
        self._page = page
        self._text_objects: list[Any] = []
        self._has_filled_areas = False
        for index in range(raw.FPDFPage_CountObjects(page)):
            self._visit(raw.FPDFPage_GetObject(page, index), pdfium.PdfMatrix(), depth=0)

    def shows(self, box: Box, colour: Colour, is_latin: bool) -> bool:
        """Whether text in this box and colour stands out from its background, and is not covered.

        Other scripts are not checked for being covered, as their fonts may not be installed.
        """
        if not self._has_filled_areas:
            return not are_alike(colour, WHITE)
        background, inked, scale = self._rendering
        page = self.page_box
        area = np.s_[
            max(0, int((page.top - box.top) * scale)) : int((page.top - box.bottom) * scale) + 1,
            max(0, int((box.left - page.left) * scale)) : int((box.right - page.left) * scale) + 1,
        ]
        behind = background[area].reshape(-1, 3)
        if not len(behind) or (is_latin and not inked[area].any()):
            return False
        if not are_alike(colour, behind[0].tolist()):
            return True
        return not all(are_alike(colour, each.tolist()) for each in (behind.min(0), behind.max(0)))

    @cached_property
    def _rendering(self) -> tuple[Any, Any, float]:
        """The page without its text (y, x, 3), where text changes it (y, x), and pixels a point."""
        scale = min(1, _MOST_PIXELS / max(self.page_box.width, self.page_box.height, 1))
        self._page.set_rotation(0)

        def pixels() -> Any:
            bitmap = self._page.render(scale, rev_byteorder=True, draw_annots=False)
            return bitmap.to_numpy()[:, :, :3].astype(np.int16)

        whole = pixels()
        for text in self._text_objects:
            raw.FPDFPageObj_SetIsActive(text, False)
        background = pixels()
        change = np.abs(whole - background)
        return background, change[..., 0] + change[..., 1] + change[..., 2] > _LEAST_INK, scale

    def _visit(self, item: Any, to_page: pdfium.PdfMatrix, depth: int) -> None:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            self._text_objects.append(item)
        elif kind != raw.FPDF_PAGEOBJ_FORM:
            self._add_shape(item, kind, to_page)
        elif depth < _DEEPEST_FORM:
            matrix = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(item, matrix)
            inner = pdfium.PdfMatrix.from_raw(matrix).multiply(to_page)
            for index in range(raw.FPDFFormObj_CountObjects(item)):
                self._visit(raw.FPDFFormObj_GetObject(item, index), inner, depth + 1)

    def _add_shape(self, item: Any, kind: int, to_page: pdfium.PdfMatrix) -> None:
        if kind == raw.FPDF_PAGEOBJ_PATH:
            self.path_segments += raw.FPDFPath_CountSegments(item)
            fill_mode = c_int()
            raw.FPDFPath_GetDrawMode(item, fill_mode, c_int())
            if fill_mode.value == raw.FPDF_FILLMODE_NONE or self._has_filled_areas:
                return
        sides = [c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(item, *sides)
        box = Box(*to_page.on_rect(*(side.value for side in sides))).within(self.page_box)
        self._has_filled_areas |= min(box.width, box.height) > _THICKEST_RULE
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            self.pictures.append(box)
