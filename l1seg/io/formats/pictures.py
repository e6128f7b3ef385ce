"""Whether a document's pictures could hold text that was not read. Areas are in square points."""

from collections.abc import Iterator

from l1seg.io.document import Notice

PAGE_AREA = 180_000  # over half of the text area of an A4 or Letter page
_FIGURE_AREA = 30_000  # five lines of text; logos and signatures are smaller
_FIGURE_WIDTH = 216
_CHARACTER_AREA = 90  # of 12-point text, with its line spacing


def is_figure(width: float, height: float) -> bool:
    """Whether a picture of this size in points has room for a paragraph."""
    return width >= _FIGURE_WIDTH and width * height >= _FIGURE_AREA


class Pictures:
    """The pictures met in one document."""

    def __init__(self) -> None:
        self.count = 0
        self._figure_areas: list[float] = []

    def add(self, width: float | None, height: float | None) -> None:
        """Count a picture. One of unknown size matters only if the document has no text."""
        self.count += 1
        if width and height and is_figure(width, height):
            self._figure_areas.append(width * height)

    def notices(self, characters: int) -> Iterator[Notice]:
        """What to say of the pictures, beside a text of this length."""
        if not (areas := self._figure_areas):
            return
        passed_over = "1 picture was" if len(areas) == 1 else f"{len(areas):,} pictures were"
        if max(areas) >= PAGE_AREA or sum(areas) > characters * _CHARACTER_AREA:
            advice = "Much of the document is pictures, so look at them for text."
            yield Notice("unread", f"{passed_over} not read. {advice}")
        else:
            yield Notice("picture", f"{passed_over} not read.")
