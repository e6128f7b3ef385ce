"""Word's styles, theme and direct formatting, as changes to a `Look`."""

from functools import cache

from lxml.etree import _Element as Element

from l1seg.io.formats.look import (
    WHITE,
    Colour,
    Formatting,
    are_alike,
    formatting_of_style_name,
    hex_colour,
    points,
)
from l1seg.io.formats.trees import attributes, inherited, local_name

_TWIPS, _HALF_POINTS, _PERCENT = {"": 1 / 20}, {"": 1 / 2}, {"": 0.01, "%": 0.01}
_THEME_SLOTS = {
    **dict.fromkeys(("background1", "light1", "bg1"), "lt1"),
    **dict.fromkeys(("background2", "light2", "bg2"), "lt2"),
    **dict.fromkeys(("text1", "dark1", "tx1"), "dk1"),
    **dict.fromkeys(("text2", "dark2", "tx2"), "dk2"),
}
_SETTINGS = {"vanish", "color", "sz", "w", "vertAlign", "shd", "highlight", "numPr", "ind"}
_HIGHLIGHTS = {"white": WHITE, "black": (0, 0, 0), "yellow": (255, 255, 0)}


class WordStyles:
    """The styles of one document, from its `styles.xml` and its theme."""

    def __init__(self, styles: Element, theme: Element) -> None:
        self._theme: dict[str, Colour | None] = {"lt1": WHITE}
        for colour in theme.iterfind(".//{*}clrScheme/*/*"):
            value = colour.get("lastClr") or colour.get("val", "")
            self._theme[local_name(colour.getparent())] = hex_colour(value)
        self._styles: dict[str, Element] = {}
        self._default_style = ""
        for style in styles.iterfind("{*}style"):
            described = attributes(style)
            self._styles[described.get("styleId", "")] = style
            if described.get("type") == "paragraph" and described.get("default") in ("1", "true"):
                self._default_style = described.get("styleId", "")
        self.defaults = self._direct(styles.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._own = cache(self._own_formatting)
        self._named = cache(lambda style_id: inherited(style_id, self._own))
        self._is_shaded = cache(self._has_shading)

    def of_paragraph(self, properties: Element | None) -> Formatting:
        style_id = _value(properties, "pStyle") or self._default_style
        return self._named(style_id) | self._direct(properties)

    def of_run(self, properties: Element | None) -> Formatting:
        if properties is None:
            return {}
        return self._named(_value(properties, "rStyle")) | self._direct(properties)

    def of_table(self, properties: Element | None) -> Formatting:
        """Of a table or a cell. Which cells a table style shades is not worked out."""
        unknown = {"background": None} if self._is_shaded(_value(properties, "tblStyle")) else {}
        return unknown | self._direct(properties)

    def theme_colour(self, name: str) -> Colour | None:
        return self._theme.get(_THEME_SLOTS.get(name, name))

    def _own_formatting(self, style_id: str) -> tuple[Formatting, str | None]:
        style = self._styles.get(style_id)
        # An id may be localised (`Zitat`, `a3`), but a built-in style's name never is.
        formatting = formatting_of_style_name(_value(style, "name") or style_id)
        if style is not None:
            formatting |= self._direct(style.find("{*}pPr")) | self._direct(style.find("{*}rPr"))
        return formatting, _value(style, "basedOn")

    def _has_shading(self, style_id: str | None) -> bool:
        if style_id not in self._styles:
            return False
        shadings = (self._shading(attributes(e)) for e in self._styles[style_id].iter("{*}shd"))
        return any(fill and not are_alike(fill, WHITE) for fill in shadings)

    def _direct(self, properties: Element | None) -> Formatting:
        """What the children of a properties element, such as `rPr`, set."""
        formatting: Formatting = {}
        highlight: Formatting = {}
        for setting in () if properties is None else properties:
            name = local_name(setting)
            if name not in _SETTINGS:
                continue
            given = attributes(setting)
            value = given.get("val", "")
            if name == "vanish":
                formatting["concealed"] = value not in ("0", "false", "off")
            elif name == "color":
                formatting["colour"] = self._colour(given, "val", "themeColor")
            elif name == "sz" and (size := points(value, _HALF_POINTS)) is not None:
                formatting["size"] = size
            elif name == "w":
                formatting["scale"] = points(value, _PERCENT) or 1
            elif name == "vertAlign":
                formatting["raised"] = value == "superscript"
            elif name == "shd" and (fill := self._shading(given)):
                formatting["background"] = fill
            elif name == "highlight" and value != "none":
                highlight["background"] = _HIGHLIGHTS.get(value)
            elif name == "numPr":
                formatting["listed"] = _value(setting, "numId") != "0"
            elif name == "ind":
                formatting |= _indents(given)
        return formatting | highlight

    def _shading(self, given: dict[str, str]) -> Colour | None:
        if given.get("val") == "solid":  # a pattern that covers the fill
            return self._colour(given, "color", "themeColor") or (0, 0, 0)
        return self._colour(given, "fill", "themeFill")

    def _colour(self, given: dict[str, str], plain: str, themed: str) -> Colour | None:
        """The theme's colour wins, unless it is tinted: then Word stores the result beside it."""
        is_tinted = any(name.endswith(("Tint", "Shade")) for name in given)
        from_theme = None if is_tinted else self.theme_colour(given.get(themed, ""))
        return from_theme or hex_colour(given.get(plain, ""))


def _value(parent: Element | None, child: str) -> str | None:
    return None if parent is None else attributes(parent.find(f"{{*}}{child}")).get("val")


def _indents(given: dict[str, str]) -> Formatting:
    formatting: Formatting = {}
    # East Asian versions of Word measure indents in hundredths of a character.
    in_characters = points(given.get("leftChars") or given.get("startChars", ""), {"": 0.105})
    left = in_characters or points(given.get("left") or given.get("start", ""), _TWIPS)
    if left is not None:
        formatting["indent"] = left
    if "hanging" in given or "firstLine" in given:
        formatting["hangs"] = bool(points(given.get("hanging", ""), _TWIPS))
    return formatting
