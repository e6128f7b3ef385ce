"""HTML, and the formats that come down to it: Markdown and single-file web pages."""

import re

from lxml import etree
from lxml.etree import _Element as Element

from l1seg.io.document import Notice, Unreadable
from l1seg.io.formats.body import Body
from l1seg.io.formats.encodings import DEFAULT_CODE_PAGE
from l1seg.io.formats.look import Look, points
from l1seg.io.formats.plain import read_plain
from l1seg.io.formats.trees import TreeReader
from l1seg.io.formats.webpages import WebPage
from l1seg.io.limits import MARKUP_BYTES, check_size

_BLOCKS = set(
    "address article aside blockquote body caption center dd details dialog div dl dt "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html li main nav ol p pre section "
    "summary table td th tr ul".split()
)
_NOT_TEXT = ("title", "script", "template", "noscript", "del", "svg", "rt")
_CONTROLS = ("button", "select", "iframe")
_ATTRIBUTES_AS_CSS = {"color": "color", "text": "color", "bgcolor": "background-color"}
_HAS_STYLES = etree.XPath("boolean(//style) or boolean(//@style)")
_DECLARED_CHARSET = re.compile(
    rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)=["']?([\w-]+)""", re.I
)
_PIXELS = {"": 0.75}


def read_html(data: bytes, body: Body) -> None:
    """Write a web page to `body`, decoded as it declares unless its bytes are UTF-8."""
    declared = _DECLARED_CHARSET.search(data[:65_536])
    code_page = _code_page(declared[1].decode()) if declared else None
    _write_html(read_plain(data, code_page or body.code_page), body)


def read_mht(data: bytes, body: Body) -> None:
    """Write the page in a single-file web archive to `body`."""
    import email

    parts = email.message_from_bytes(data).walk()
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise Unreadable("the web archive holds no page; save it as .html or .pdf")
    body.code_page = _code_page(page.get_content_charset("")) or body.code_page
    content = page.get_payload(decode=True)
    assert isinstance(content, bytes)
    read_html(content, body)


def read_markdown(data: bytes, body: Body) -> None:
    """Write Markdown to `body`, with its footnotes and without its front matter."""
    from markdown_it import MarkdownIt

    check_size(len(data), MARKUP_BYTES, "the document's content")
    text = read_plain(data, body.code_page)
    text = re.sub(r"\A---\r?\n\w+:.*?\n---\r?\n", "", text, flags=re.S)
    text = re.sub(r"^\[\^([\w-]{1,60})\]:", r'\n<a id="note-\1"></a>', text, flags=re.M)
    text = re.sub(r"\[\^([\w-]{1,60})\]", r'<a href="#note-\1">*</a>', text)
    # Writers indent paragraphs without meaning code.
    _write_html(MarkdownIt().enable("table").disable("code").render(text), body)


def _code_page(label: str) -> str | None:
    """The codec that browsers use for a label, or None if the label says no more than a default."""
    import webencodings

    encoding = webencodings.lookup(label)
    name = encoding.codec_info.name if encoding else DEFAULT_CODE_PAGE
    is_default = name == DEFAULT_CODE_PAGE or name.startswith(("utf-", "replacement", "x-user"))
    return None if is_default else name


def _write_html(text: str, body: Body) -> None:
    check_size(len(text), MARKUP_BYTES, "the document's content")
    # Browsers show what follows these end tags, and libxml2 drops it.
    text = re.sub(r"(?i)</(?:body|html)\s*>", "", text)
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(text.encode(), parser)
    if parser.error_log.filter_from_fatals():
        message = "The HTML is too broken to be read to its end. Save it again from a browser."
        body.notices.append(Notice("unread", message))
    if root is not None:
        _HtmlReader(root, body).read()


def _empty(root: Element, *tags: str) -> None:
    for element in list(root.iter(*tags)):
        element.clear(keep_tail=True)


class _HtmlReader(TreeReader):
    def __init__(self, root: Element, body: Body) -> None:
        super().__init__(body)
        self._root = root
        self._styles: dict[Element, dict[str, str]] = {}
        _empty(root, *_NOT_TEXT, *_CONTROLS)
        if _HAS_STYLES(root):
            from l1seg.io.formats.css import cascade  # most Markdown has no styles to parse

            self._styles = cascade(root)
        _empty(root, "style")
        self._page = WebPage(root)
        self._block_looks = [Look()]
        self._preformatted_depth = 0
        self._furniture_words = 0

    def read(self) -> None:
        self.walk(self._root, Look())
        if self._furniture_words:
            message = (
                f"The page's menus and footers were left out: {self._furniture_words:,} words."
            )
            self.body.notices.append(Notice("format", message))

    def text(self, text: str, look: Look) -> None:
        if self._preformatted_depth:
            self.body.write(text, look)
        else:
            super().text(text, look)

    def enter(self, element: Element, look: Look) -> Look | None:
        if element in self._page.back_links:
            return None
        if element in self._page.marks:
            self.body.anchor(self._page.marks[element])
            return None
        if element.tag in _BLOCKS and self._page.is_furniture(element):
            self._furniture_words += self._page.words[element]
            self.body.end_paragraph(self._block_looks[-1])
            return None
        look = self._look_of(element, look)
        if element in self._page.notes:
            self.body.open_aside(element)
        if element.tag in _BLOCKS:
            self.body.end_paragraph(self._block_looks[-1])
            self._block_looks.append(look)
            self._preformatted_depth += element.tag == "pre"
        elif element.tag == "br":
            self.body.write("\n", look)
        elif element.tag == "img":
            style = self._styles.get(element, {})
            sides = (style.get(side) or element.get(side, "") for side in ("width", "height"))
            self.body.pictures.add(*(points(side, _PIXELS) for side in sides))
        return look

    def leave(self, element: Element, look: Look) -> None:
        if element.tag in _BLOCKS:
            self.body.end_paragraph(self._block_looks.pop())
            self._preformatted_depth -= element.tag == "pre"
        if element in self._page.notes:
            self.body.close_aside()

    def _look_of(self, element: Element, look: Look) -> Look:
        if element.tag == "blockquote":
            look = look._replace(quotation=True)
        elif element.tag == "sup":
            look = look._replace(raised=True)
        elif element.tag in ("ul", "ol"):
            look = look._replace(listed=True)
        if element.get("hidden") is not None:
            look = look._replace(concealed=True)
        style = {
            as_css: value.strip().lower()
            for name, as_css in _ATTRIBUTES_AS_CSS.items()
            if (value := element.get(name))
        } | self._styles.get(element, {})
        if not style:
            return look
        from l1seg.io.formats.css import styled

        look = styled(look, style, element.tag in _BLOCKS)
        # Sites hide the whole page until their scripts have run.
        return look._replace(concealed=False) if element.tag in ("html", "body") else look
