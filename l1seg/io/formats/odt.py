"""OpenDocument text, with tracked changes accepted."""

from functools import cache

from lxml.etree import _Element as Element

from l1seg.io.document import Unreadable
from l1seg.io.formats.body import Body
from l1seg.io.formats.look import Formatting, Look, formatting_of_style_name, hex_colour, points
from l1seg.io.formats.trees import Package, TreeReader, attributes, inherited, local_name

StyleKey = tuple[str, str]
"""A style's family and name. The family's default style has the name `""`."""

_PASSED_OVER = {
    *("tracked-changes", "annotation", "note-citation", "number", "ruby-text"),
    *("title", "desc", "binary-data", "forms", "script"),
}
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
_PARAGRAPHS = {"p", "h"}
_SHAPES = {"custom-shape", "rect", "ellipse", "caption"}
_ASIDES = {"note", "text-box", *_SHAPES}
_FAMILIES = {
    **dict.fromkeys(_PARAGRAPHS, "paragraph"),
    **dict.fromkeys(("span", "a"), "text"),
    **dict.fromkeys(("frame", *_SHAPES), "graphic"),
    **{name: name for name in ("section", "table", "table-row", "table-cell")},
}
_PERCENT = {"%": 0.01}


def read_odt(data: bytes, body: Body) -> None:
    """Write an OpenDocument text to `body`."""
    package = Package(data)
    if package.tree("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("the file is encrypted; save it with no password")
    styles, content = package.tree("styles.xml"), package.tree("content.xml")
    for header in styles.iterfind("{*}master-styles/{*}master-page/*"):
        body.pass_over_header(" ".join(header.itertext()))
    reader = _OpenDocumentReader(styles, content, body)
    reader.walk(content.findall("{*}body")[0], reader.page)


class _OpenDocumentReader(TreeReader):
    def __init__(self, styles: Element, content: Element, body: Body) -> None:
        super().__init__(body)
        self._styles: dict[StyleKey, tuple[Formatting, StyleKey | None]] = {}
        named, automatic = styles.findall("{*}styles/*"), content.findall("{*}automatic-styles/*")
        for style in (*named, *automatic):
            self._add_style(style)
        self._named = cache(lambda key: inherited(key, self._style))
        self._has_several_shapes = len(list(content.iter("{*}frame", "{*}custom-shape"))) > 1
        self.page = Look().with_formatting(self._named(("paragraph", "")))
        for page in styles.iter("{*}page-layout-properties", "{*}drawing-page-properties"):
            self.page = self.page.with_formatting(_background(attributes(page)))

    def enter(self, element: Element, look: Look) -> Look | None:
        name = local_name(element)
        if name in _PASSED_OVER:
            return None
        given = attributes(element)
        if name == "note":
            self.body.anchor(element)
            self.body.open_aside(element)
            return self.page._replace(concealed=look.concealed)
        if name == "frame" or name in _SHAPES:
            # With no fill of its own, a shape may stand on any other.
            background = None if self._has_several_shapes else look.background
            look = self.page._replace(concealed=look.concealed, background=background)
        if name in _ASIDES:
            self.body.open_aside()
        elif name in _CHARACTERS:
            self.body.write(_CHARACTERS[name], look)
        elif name == "frame" and element.find("{*}image") is not None:
            self.body.pictures.add(points(given.get("width", "")), points(given.get("height", "")))
        if name in _FAMILIES and "style-name" in given:
            look = look.with_formatting(self._named((_FAMILIES[name], given["style-name"])))
        if name in ("list-item", "index-body"):
            return look._replace(listed=True)
        if _is_concealed(element, given):
            return look._replace(concealed=True)
        return look

    def leave(self, element: Element, look: Look) -> None:
        name = local_name(element)
        if name in _PARAGRAPHS:
            self.body.end_paragraph(look)
        elif name in _ASIDES:
            self.body.close_aside()

    def _style(self, key: StyleKey) -> tuple[Formatting, StyleKey | None]:
        return self._styles.get(key) or (_formatting_of_name(key), None)

    def _add_style(self, style: Element) -> None:
        given = attributes(style)
        family, parent = given.get("family", ""), given.get("parent-style-name")
        key = (family, given.get("name", ""))
        formatting = _formatting_of_name(key)
        for properties in style:
            formatting |= _formatting(local_name(properties), attributes(properties))
        self._styles[key] = (formatting, (family, parent) if parent else None)


def _is_concealed(element: Element, given: dict[str, str]) -> bool:
    """Whether a section, a field or a paragraph is hidden by itself rather than by its style."""
    if local_name(element) == "p":
        given = attributes(element.find("{*}hidden-paragraph"))
    return given.get("is-hidden") == "true" or given.get("display") == "none"


def _formatting_of_name(key: StyleKey) -> Formatting:
    family, name = key
    return formatting_of_style_name(name.replace("_20_", " ")) if family == "paragraph" else {}


def _formatting(kind: str, given: dict[str, str]) -> Formatting:
    """What one of a style's properties elements, such as `text-properties`, sets."""
    formatting = _background(given)
    if "display" in given:
        formatting["concealed"] = given["display"] in ("none", "false")
    if kind == "paragraph-properties":
        if (indent := points(given.get("margin-left") or given.get("margin", ""))) is not None:
            formatting["indent"] = indent
        if (first_line := points(given.get("text-indent", ""))) is not None:
            formatting["hangs"] = first_line < 0
    elif kind == "text-properties":
        formatting |= _text_formatting(given)
    return formatting


def _text_formatting(given: dict[str, str]) -> Formatting:
    formatting: Formatting = {}
    if given.get("use-window-font-color") == "true":
        formatting["colour"] = None
    elif "color" in given:
        formatting["colour"] = hex_colour(given["color"])
        if given.get("opacity") == "0%" and formatting["colour"]:
            formatting["concealed"] = True
    size = given.get("font-size", "")
    if (absolute := points(size)) is not None:
        formatting["size"] = absolute
    relative = size if size.endswith("%") else given.get("text-scale", "")
    if (scale := points(relative, _PERCENT)) is not None:
        formatting["scale"] = scale
    if position := given.get("text-position", "").split():
        formatting["raised"] = position[0] == "super" or (points(position[0], _PERCENT) or 0) > 0
    return formatting


def _background(given: dict[str, str]) -> Formatting:
    fill = given.get("fill")
    if fill not in (None, "none"):
        return {"background": hex_colour(given.get("fill-color", "")) if fill == "solid" else None}
    colour = hex_colour(given.get("background-color", ""))
    return {"background": colour} if colour else {}
