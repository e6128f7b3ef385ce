"""DOCX, ODT, HTML and Markdown: one walk over a tree, with a dialect for each."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element
from markdown_it import MarkdownIt

from l1seg.io.document import Unreadable
from l1seg.io.formats.plain import Body, Paragraph, join, read_plain
from l1seg.io.limits import MARKUP_BYTES, check_size

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_QUOTE_STYLE = re.compile(r"quot|block_?(20_)?text", re.I)
_QUOTE_INDENT_TWIPS = 500


@dataclass(frozen=True)
class Dialect:
    """What elements mean, by local name."""

    blocks: set[str]
    dropped: set[str]
    asides: set[str] = field(default_factory=set)  # read after the body, not in mid-sentence
    characters: Mapping[str, str] = field(default_factory=dict)
    holds_text: Callable[[str], bool] = lambda name: True
    is_quote: Callable[[Element], bool] = lambda element: False
    continues: Callable[[Element], bool] = lambda element: False


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _attribute(element: Element | None, name: str) -> str:
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")


def _paragraphs(roots: list[Element], dialect: Dialect) -> Iterator[Paragraph]:
    queue, pieces = list(roots), list[str]()

    def flush(quoted: bool) -> Paragraph:
        text = re.sub(r" {2,}", " ", "".join(pieces))
        pieces.clear()
        return Paragraph(text, quoted)

    def add(text: str | None, parent: str) -> None:
        if text and dialect.holds_text(parent):
            pieces.append(text.replace("\r", " ").replace("\n", " "))

    def walk(element: Element, outer_quoted: bool) -> Iterator[Paragraph]:
        name = _name(element)
        quoted = outer_quoted or (name in dialect.blocks and dialect.is_quote(element))
        pieces.append(dialect.characters.get(name, ""))
        add(element.text, name)
        for child in element:
            child_name = _name(child)
            if child_name in dialect.asides:
                queue.append(child)
            elif child_name and child_name not in dialect.dropped:
                if child_name in dialect.blocks and not dialect.continues(child.getprevious()):
                    yield flush(quoted)
                yield from walk(child, quoted)
            add(child.tail, name)
        if name in dialect.blocks and not dialect.continues(element):
            yield flush(quoted)

    for root in queue:
        yield from walk(root, False)
        yield flush(False)


def _parse_member(archive: ZipFile, name: str) -> Element:
    check_size(archive.getinfo(name).file_size, MARKUP_BYTES, "the document's content")
    return etree.parse(archive.open(name), etree.XMLParser(resolve_entities=False)).getroot()


def _is_word_quote(paragraph: Element) -> bool:
    if _QUOTE_STYLE.search(_attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")):
        return True
    indent = paragraph.find("{*}pPr/{*}ind")
    left = _attribute(indent, "left") or _attribute(indent, "start")
    is_list = paragraph.find("{*}pPr/{*}numPr") is not None
    hangs = _attribute(indent, "hanging") not in ("", "0")
    return left.isdigit() and int(left) >= _QUOTE_INDENT_TWIPS and not (is_list or hangs)


_WORD = Dialect(
    blocks={"p"},
    dropped={"del", "moveFrom", "Fallback", "pPr", "rt"},  # Fallback repeats a text box
    asides={"txbxContent"},
    characters={"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"},
    holds_text=lambda name: name == "t",
    is_quote=_is_word_quote,
    # A deleted paragraph mark joins two paragraphs.
    continues=lambda element: (
        element is not None and element.find("{*}pPr/{*}rPr/{*}del") is not None
    ),
)
_HTML = Dialect(
    blocks=set(
        "address article aside blockquote caption dd div dl dt figcaption h1 h2 h3 h4 h5 h6 "
        "header footer hr li main ol p pre section table td th tr ul".split()
    ),
    dropped={"head", "script", "style", "template", "noscript", "nav", "del", "svg"},
    characters={"br": "\n"},
    is_quote=lambda element: element.tag == "blockquote",
)


def read_docx(data: bytes) -> Body:
    if data.startswith(_OLE_SIGNATURE):
        raise Unreadable("the file is encrypted or an old .doc; save it as .docx with no password")
    archive = ZipFile(BytesIO(data))
    parts = [
        name
        for pattern in (r"word/document\d*\.xml", r"word/footnotes\.xml", r"word/endnotes\.xml")
        for name in filter(re.compile(pattern).fullmatch, archive.namelist()[:10_000])
    ]
    if not parts:
        raise KeyError("word/document.xml")
    return join(_paragraphs([_parse_member(archive, name) for name in parts[:3]], _WORD))


def read_odt(data: bytes) -> Body:
    archive = ZipFile(BytesIO(data))
    if _parse_member(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("the file is encrypted; save it with no password")
    root = _parse_member(archive, "content.xml")
    parents = {
        _attribute(style, "name"): _attribute(style, "parent-style-name")
        for style in root.iterfind("{*}automatic-styles/{*}style")
    }

    def is_quote(paragraph: Element) -> bool:
        style = _attribute(paragraph, "style-name")
        return bool(_QUOTE_STYLE.search(parents.get(style, style)))

    dialect = Dialect(
        blocks={"p", "h"},
        dropped={"tracked-changes", "annotation", "note-citation", "title", "desc", "binary-data"},
        asides={"note-body", "text-box"},
        characters={"s": " ", "tab": "\t", "line-break": "\n"},
        is_quote=is_quote,
    )
    return join(_paragraphs(root.findall("{*}body"), dialect))


def _read_html_text(text: str) -> Body:
    check_size(len(text), MARKUP_BYTES, "the document's content")
    root = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    return join(_paragraphs([] if root is None else [root], _HTML))


def read_html(data: bytes) -> Body:
    return _read_html_text(read_plain(data))


def read_markdown(data: bytes) -> Body:
    check_size(len(data), MARKUP_BYTES, "the document's content")
    text = re.sub(r"\A---\r?\n\w+:.*?\n---\r?\n", "", read_plain(data), flags=re.S)  # front matter
    # Writers indent paragraphs without meaning code.
    return _read_html_text(MarkdownIt().enable("table").disable("code").render(text))
