"""What the readers of XML and HTML share: a walk over a tree, and a zipped package of parts."""

from collections.abc import Callable, Hashable
from io import BytesIO
from typing import TypeVar
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from l1seg.io.formats.body import Body
from l1seg.io.formats.look import Formatting, Look
from l1seg.io.limits import MARKUP_BYTES, check_size

Key = TypeVar("Key", bound=Hashable)
_MOST_ATTRIBUTES = 500  # no word processor writes more, and lxml lists them in quadratic time
_LONGEST_STYLE_CHAIN = 30  # also ends a chain that loops


def local_name(element: Element) -> str:
    """A tag without its namespace, which differs between strict and transitional files."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attributes(element: Element | None) -> dict[str, str]:
    """An element's attributes by local name; none if there is no element."""
    if element is None:
        return {}
    if len(element.attrib) > _MOST_ATTRIBUTES:
        raise ValueError("too many attributes")
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def inherited(
    key: Key | None, style_of: Callable[[Key], tuple[Formatting, Key | None]]
) -> Formatting:
    """A style's formatting over its ancestors'. `style_of` gives a style's own, and its parent."""
    formatting: Formatting = {}
    for _ in range(_LONGEST_STYLE_CHAIN):
        if key is None:
            break
        own, key = style_of(key)
        formatting = own | formatting
    return formatting


class TreeReader:
    """Walks a tree in document order, handing each element the look of its parent."""

    def __init__(self, body: Body) -> None:
        self.body = body

    def enter(self, element: Element, look: Look) -> Look | None:
        """Start an element. Returns the look of its content, or None to pass over it."""
        raise NotImplementedError

    def leave(self, element: Element, look: Look) -> None:
        """End an element that was entered."""
        raise NotImplementedError

    def text(self, text: str, look: Look) -> None:
        """Take text from inside or between elements. Its line breaks are only the file's layout."""
        self.body.write(text.replace("\r", " ").replace("\n", " ").replace("\t", " "), look)

    def walk(self, root: Element, look: Look) -> None:
        looks = [look]
        passed_over = None
        events = etree.iterwalk(root, events=("start", "end"))
        for event, element in events:
            if event == "end":
                if element is not passed_over:
                    self.leave(element, looks.pop())
                if element.tail and element is not root:
                    self.text(element.tail, looks[-1])
            elif (inner := self.enter(element, looks[-1])) is None:
                passed_over = element
                events.skip_subtree()
            else:
                looks.append(inner)
                if element.text:
                    self.text(element.text, inner)


class Package:
    """A document that is a zip of parts. One inside another counts towards the outer's limit."""

    def __init__(self, data: bytes, outer: "Package | None" = None) -> None:
        self._archive = ZipFile(BytesIO(data))
        self._outermost: Package = outer._outermost if outer else self
        self._unpacked_bytes = 0
        self.names = set(self._archive.namelist())

    def read(self, name: str) -> bytes:
        self._outermost._unpacked_bytes += self._archive.getinfo(name).file_size
        check_size(self._outermost._unpacked_bytes, MARKUP_BYTES, "the document's content")
        return self._archive.read(name)

    def tree(self, name: str) -> Element:
        """A part as XML. A part that the package lacks is an empty element."""
        if name not in self.names:
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name), parser)
