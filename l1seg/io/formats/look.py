"""How a stretch of text looks on the page, in the same terms for every format."""

import re
from typing import Any, NamedTuple

Colour = tuple[int, int, int]
"""Red, green and blue, each from 0 to 255."""

Formatting = dict[str, Any]
"""The fields of a `Look` that a style or an element sets."""

WHITE: Colour = (255, 255, 255)
SMALLEST_POINTS = 3.5
_LEAST_CONTRAST = 25  # in at least one of the three channels
_POINTS_PER_UNIT = {"pt": 1, "px": 0.75, "pc": 12, "pi": 12, "in": 72, "cm": 28.35, "mm": 2.835}
_LENGTH = re.compile(r"\s*([-+]?(?:\d{1,12}(?:\.\d*)?|\.\d+))\s*([a-z%]*)\s*")
_QUOTATION_STYLE = re.compile(r"quot|block[ _]?(20_)?text", re.I)
_OUTLINE_STYLE = re.compile(r"(toc|contents|heading|index)\b", re.I)


class Look(NamedTuple):
    """The formatting that decides whether text is seen, and whether it is set off as a quotation.

    Lengths are in points.
    """

    colour: Colour | None = None  # None is automatic, which shows on any background
    background: Colour | None = WHITE  # None is unknown, as over a picture
    size: float = 12
    scale: float = 1  # shrinks or narrows the letters, on top of `size`
    concealed: bool = False  # the format's own "hidden" setting
    raised: bool = False
    indent: float = 0
    hangs: bool = False  # the first line starts left of the others, as in a reference list
    listed: bool = False  # an item of a list or of a table of contents
    quotation: bool = False  # by the name of its style or element

    def with_formatting(self, formatting: Formatting) -> "Look":
        return self._replace(**formatting) if formatting else self

    @property
    def takes_no_room(self) -> bool:
        return self.concealed or self.size * self.scale < SMALLEST_POINTS

    @property
    def blends_in(self) -> bool:
        """Whether the text has the colour of what is behind it."""
        if self.colour is None or self.background is None:
            return False
        return are_alike(self.colour, self.background)


def are_alike(first: Colour, second: Colour) -> bool:
    """Whether text in the one colour cannot be read on the other."""
    return all(abs(a - b) < _LEAST_CONTRAST for a, b in zip(first, second, strict=True))


def hex_colour(value: str) -> Colour | None:
    """The colour written as `FF8000` or `#ff8000`, or None for anything else, such as `auto`."""
    if not re.fullmatch(r"#?[0-9a-fA-F]{6}", value):
        return None
    red, green, blue = bytes.fromhex(value[-6:])
    return red, green, blue


def points(value: str, other_units: dict[str, float] | None = None) -> float | None:
    """A length such as `1.25cm` in points, or None if it is no length.

    `other_units` gives the points in each further unit; its key `""` is for bare numbers.
    """
    match = _LENGTH.fullmatch(value)
    units = _POINTS_PER_UNIT | (other_units or {})
    return float(match[1]) * units[match[2]] if match and match[2] in units else None


def formatting_of_style_name(name: str) -> Formatting:
    """What a paragraph style's name says. Word processors store their own names in English."""
    if _QUOTATION_STYLE.search(name):
        return {"quotation": True}
    return {"listed": True} if _OUTLINE_STYLE.match(name) else {}
