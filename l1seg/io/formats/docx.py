"""Word documents, transitional or strict, with tracked changes accepted."""

import posixpath
import re
from zipfile import BadZipFile

from lxml.etree import _Element as Element

from l1seg.io.document import Notice, Unreadable
from l1seg.io.formats import reader_of
from l1seg.io.formats.body import Body
from l1seg.io.formats.encodings import decode
from l1seg.io.formats.filetypes import binary_type, markup_type
from l1seg.io.formats.look import WHITE, Colour, Look, hex_colour, points
from l1seg.io.formats.trees import Package, TreeReader, attributes, local_name
from l1seg.io.formats.word_styles import WordStyles

# `Fallback` repeats a drawing for old versions of Word, and `rt` is a pronunciation guide.
_PASSED_OVER = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "tblPr", "tcPr", "sectPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")
_HEADER_PART = re.compile(r"word/(header|footer)\d*\.xml")
_EMUS = {"": 1 / 12_700}


def read_docx(data: bytes, body: Body, outer: Package | None = None) -> None:
    """Write a Word document to `body`. `outer` is the document that embeds this one, if any."""
    package = Package(data, outer)
    main_part = min(filter(re.compile(r"word/document\d*\.xml").fullmatch, package.names))
    _WordReader(package, main_part, body).read()


class _WordReader(TreeReader):
    def __init__(self, package: Package, main_part: str, body: Body) -> None:
        super().__init__(body)
        self._package = package
        self._document = package.tree(main_part)
        relationships = package.tree(f"word/_rels/{posixpath.basename(main_part)}.rels")
        self._targets = {each.get("Id"): each.get("Target", "") for each in relationships}
        theme = package.tree("word/theme/theme1.xml")
        self._styles = WordStyles(package.tree("word/styles.xml"), theme)
        floating = list(self._document.iter("{*}anchor"))
        self._has_several_shapes = len(floating) > 1
        self._page = Look(background=self._page_colour(floating))
        self._page = self._page.with_formatting(self._styles.defaults)

    def read(self) -> None:
        self.walk(self._document, self._page)
        for kind in _NOTES:
            self.walk(self._package.tree(f"word/{kind}s.xml"), self._page)
        for name in filter(_HEADER_PART.fullmatch, self._package.names):
            paragraphs = self._package.tree(name).iter("{*}p")
            texts = ("".join(each.itertext("{*}t", with_tail=False)) for each in paragraphs)
            self.body.pass_over_header(" ".join(dict.fromkeys(texts)))  # a text box is there twice

    def text(self, text: str, look: Look) -> None:
        """Only `t` elements hold text; others hold field codes, deletions and positions."""

    def enter(self, element: Element, look: Look) -> Look | None:
        name = local_name(element)
        if name in _PASSED_OVER:
            return None
        if name == "t":
            super().text(element.text or "", look)
        elif name == "r":
            return look.with_formatting(self._styles.of_run(element.find("{*}rPr")))
        elif name == "p":
            return look.with_formatting(self._styles.of_paragraph(element.find("{*}pPr")))
        elif name in ("tbl", "tc"):
            return look.with_formatting(self._styles.of_table(element.find(f"{{*}}{name}Pr")))
        elif name in _CHARACTERS:
            self.body.write(_CHARACTERS[name], look)
        elif name in ("footnoteReference", "endnoteReference") and not look.concealed:
            self.body.anchor((self, name.removesuffix("Reference"), attributes(element).get("id")))
        elif name in _NOTES:
            self.body.open_aside((self, name, attributes(element).get("id")))
        elif name == "txbxContent":
            self.body.open_aside()
            background = self._fill_of_box(element, look.background)
            return self._page._replace(background=background, concealed=look.concealed)
        elif name in ("inline", "anchor", "imagedata"):
            self._count_picture(element)
        elif name == "altChunk":
            self._read_embedded(attributes(element).get("id"))
        return look

    def leave(self, element: Element, look: Look) -> None:
        name = local_name(element)
        if name == "p" and not _runs_into_the_next(element):
            self.body.end_paragraph(look)
        elif name in _NOTES or name == "txbxContent":
            self.body.close_aside()

    def _page_colour(self, floating: list[Element]) -> Colour | None:
        for shape in floating:
            if shape.get("behindDoc") in ("1", "true") and shape.find(".//{*}t") is None:
                return None  # a backdrop, which any paragraph may stand on
        background = attributes(self._document.find("{*}background"))
        return hex_colour(background.get("color", "")) or WHITE

    def _fill_of_box(self, content: Element, behind: Colour | None) -> Colour | None:
        shape = content.getparent().getparent()
        if (fill := shape.find("{*}spPr/{*}solidFill/*")) is not None:
            value, is_tinted = fill.get("val", ""), len(fill) > 0
            return None if is_tinted else hex_colour(value) or self._styles.theme_colour(value)
        if shape.find("{*}spPr") is None:  # the older drawing format
            return hex_colour(shape.get("fillcolor", "#ffffff")[:7])
        is_clear = shape.find("{*}spPr/{*}noFill") is not None
        return behind if is_clear and not self._has_several_shapes else None

    def _count_picture(self, element: Element) -> None:
        if local_name(element) == "imagedata":  # the older drawing format, and embedded objects
            style = element.getparent().get("style", "")
            size = dict(re.findall(r"(?<![\w-])(width|height):([^;]*)", style))
            self.body.pictures.add(points(size.get("width", "")), points(size.get("height", "")))
        elif next(element.iter("{*}blip", "{*}relIds"), None) is not None:  # or a diagram
            extent = attributes(element.find("{*}extent"))
            self.body.pictures.add(*(points(extent.get(side, ""), _EMUS) for side in ("cx", "cy")))

    def _read_embedded(self, relationship: str | None) -> None:
        """Read an `altChunk`: a file that Word shows in this place as part of the document."""
        target = posixpath.join("/word", self._targets.get(relationship, ""))
        name = posixpath.normpath(target).lstrip("/")
        try:
            data = self._package.read(name)
            kind = binary_type(data) or markup_type(decode(data))
            kind = ".html" if kind in (None, ".xml") and "htm" in name[-5:].lower() else kind
            if kind == ".docx":
                read_docx(data, self.body, self._package)
            elif kind in (".html", ".mht", ".rtf"):
                reader_of(kind)(data, self.body)
            elif kind is None:
                for line in decode(data, self.body.code_page).splitlines():
                    self.body.write(line, self._page)
                    self.body.end_paragraph(self._page)
            else:
                raise Unreadable(kind)
        except (KeyError, SyntaxError, BadZipFile, Unreadable):
            message = "A part that is embedded in the document could not be read."
            self.body.notices.append(Notice("unread", f"{message} Save it again from Word."))


def _runs_into_the_next(paragraph: Element) -> bool:
    """A drop cap is a paragraph of its own, and so is text before a deleted paragraph mark."""
    if (properties := paragraph.find("{*}pPr")) is None:
        return False
    is_drop_cap = attributes(properties.find("{*}framePr")).get("dropCap", "none") != "none"
    return is_drop_cap or properties.find("{*}rPr/{*}del") is not None
