"""The parts of a web page that are not running text: its menus and footers, and its notes."""

import re
from collections import Counter
from itertools import chain, islice
from urllib.parse import unquote

from lxml.etree import _Element as Element

_FURNITURE_TAGS = {"nav", "footer", "dialog"}
_FURNITURE_IF_LINKED = {"header", "aside", "form"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "complementary"}
_FURNITURE_NAMES = re.compile(
    r"(?<![a-z])(nav(bar|igation)?|menu(bar)?|footer|sidebar|breadcrumbs?|masthead|skip"
    r"|cookies?|consent|share|social|newsletter|advert\w*)(?![a-z])"
)
_LONGEST_FURNITURE = 100  # words outside links; more is prose, wherever it stands
_LONGEST_MENU_ITEM = 4  # words
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[ivxl]{1,7}|[a-z]|[*†‡§]{1,3})[\])]?")
_BACK_LINK = re.compile(rf"{_NOTE_MARK.pattern}\.?|[↩↑^]\W?")
_NOTE_BLOCKS = {"p", "li", "div", "aside", "dd"}
_NEVER_NOTES = {"h1", "h2", "h3", "h4", "h5", "h6", "figure", "table"}
_LONGEST_NOTE = 800  # words


class WebPage:
    """What each element of a page holds, and which elements are notes.

    `marks` maps each link to a note to that note, and `back_links` lead from notes to their marks.
    """

    def __init__(self, root: Element) -> None:
        self.words: Counter[Element] = Counter()
        self._linked_words: Counter[Element] = Counter()
        self._links: Counter[Element] = Counter()
        for element in reversed(list(root.iter())):  # children before their parents
            self._count(element)
        self.marks = self._find_marks(root)
        self.notes = set(self.marks.values())
        links_in_notes = (link for note in self.notes for link in note.iter("a"))
        self.back_links = {link for link in links_in_notes if self._is_inner_link(link, _BACK_LINK)}
        self._holds_content = set[Element]()
        for element in (*self.notes, *root.iter("main", "article", "body")):
            while element is not None and element not in self._holds_content:
                self._holds_content.add(element)
                element = element.getparent()

    def is_furniture(self, element: Element) -> bool:
        """Whether a block is a site's menu, banner or footer, by its markup and lack of prose."""
        links, linked = self._links[element], self._linked_words[element]
        unlinked = self.words[element] - linked
        if unlinked > _LONGEST_FURNITURE or element in self._holds_content:
            return False
        parent = element.getparent()
        if parent is None or parent.tag in ("blockquote", "figure"):  # a footer there is a source
            return False
        names = f"{element.get('id', '')} {element.get('class', '')}".lower()
        if element.get("role") in _FURNITURE_ROLES or _FURNITURE_NAMES.search(names):
            return True
        if element.tag in _FURNITURE_IF_LINKED:
            return links > 0 and not (element.tag == "header" and parent.tag in ("article", "main"))
        is_menu = links > 2 and 4 * unlinked < linked <= _LONGEST_MENU_ITEM * links
        return is_menu or element.tag in _FURNITURE_TAGS

    def _count(self, element: Element) -> None:
        own_text = (element.text, *(child.tail for child in element))
        self.words[element] += sum(_count_words(text) for text in own_text if text)
        # An address that is spelt out is a reference, not an item of a menu.
        is_spelt_out = (element.text or "").startswith(("http", "www."))
        if element.tag == "a" and element.get("href") is not None and not is_spelt_out:
            self._links[element] += 1
            self._linked_words[element] = self.words[element]
        if (parent := element.getparent()) is not None:
            for counts in (self.words, self._linked_words, self._links):
                if counts[element]:
                    counts[parent] += counts[element]

    def _find_marks(self, root: Element) -> dict[Element, Element]:
        """Every tool writes a footnote as a short link to a block further down the page."""
        marks: dict[Element, Element] = {}
        waiting: dict[str, list[Element]] = {}
        for element in root.iter():
            for name in {element.get("id"), element.get("name")} & waiting.keys():
                links, note = waiting.pop(name), self._note_around(element)
                if note is not None:
                    marks |= {link: note for link in links if note not in link.iterancestors()}
            if self._is_inner_link(element, _NOTE_MARK):
                waiting.setdefault(unquote(element.get("href", "")[1:]), []).append(element)
        return marks

    def _is_inner_link(self, element: Element, label: re.Pattern[str]) -> bool:
        if element.tag != "a" or not element.get("href", "").startswith("#"):
            return False
        pieces = islice(element.itertext(), 9)  # a label may be in parts, as in "[", "1", "]"
        return bool(label.fullmatch("".join(pieces).strip()))

    def _note_around(self, target: Element) -> Element | None:
        for element in chain([target], target.iterancestors()):
            if element.tag in _NEVER_NOTES:
                return None  # a cross-reference, as in "see section 2"
            if element.tag in _NOTE_BLOCKS:
                return element if self.words[element] < _LONGEST_NOTE else None
        return None


def _count_words(text: str) -> int:
    """The bars and dots between a menu's items are not words."""
    return sum(len(chunk) > 1 or chunk.isalnum() for chunk in text.split())
