"""The parts of a web page that are not running text: its menus and footers, and its notes."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from lxml.etree import _Element as Element

_FURNITURE_TAGS = {"nav", "footer", "header", "aside", "form", "dialog", "ul"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "complementary"}
_FURNITURE_NAMES = re.compile(
    r"(?<![a-z])(nav(bar|igation)?|menu(bar)?|footer|sidebar|breadcrumbs?|masthead|skip"
    r"|cookies?|consent|share|social|newsletter|advert\w*)(?![a-z])"
)
_LONGEST_FURNITURE = 600  # characters outside links; more is prose, wherever it stands
_LONGEST_MENU_ITEM = 30
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[ivxl]{1,7}|[a-z]|[*†‡§]{1,3})[\])]?")
_BACK_LINK = re.compile(rf"{_NOTE_MARK.pattern}\.?|[↩↑^]\W?")
_NOTE_BLOCKS = ("p", "li", "div", "aside", "dd")
_LONGEST_NOTE = 5000


class PageNotes(NamedTuple):
    marks: dict[Element, Element]  # each link to a note, and that note
    back_links: set[Element]


def text_of(element: Element, most: int = 10_000) -> str:
    """An element's text with single spaces, read only until it has `most` characters."""
    pieces, length = [], 0
    for piece in element.itertext():
        pieces.append(piece)
        length += len(piece.strip()) or 1
        if length > most:
            break
    return " ".join("".join(pieces).split())


def is_furniture(element: Element) -> bool:
    """Whether an element is a site's menu, banner or footer, by its markup and lack of prose."""
    names = f"{element.get('id', '')} {element.get('class', '')}".lower()
    is_named = element.get("role") in _FURNITURE_ROLES or bool(_FURNITURE_NAMES.search(names))
    if not (is_named or element.tag in _FURNITURE_TAGS):
        return False
    if element.tag == "footer" and element.getparent().tag in ("blockquote", "figure"):
        return False  # it names the quotation's source
    links = [text_of(link, 200) for link in element.iter("a")]
    linked = sum(map(len, links))
    unlinked = len(text_of(element, 2 * (linked + _LONGEST_FURNITURE))) - linked
    if is_named or element.tag in ("nav", "footer", "dialog"):
        has_article = next(element.iter("main", "article"), None) is not None
        return unlinked < _LONGEST_FURNITURE and not has_article
    if element.tag == "ul":  # a list of short links, unlike a list of references
        return len(links) > 2 and 4 * unlinked < linked < _LONGEST_MENU_ITEM * len(links)
    is_title = element.tag == "header" and element.getparent().tag in ("article", "main")
    return bool(links) and unlinked < _LONGEST_FURNITURE and not is_title


def find_notes(root: Element) -> PageNotes:
    """Footnotes, which every tool writes as a short link to a block further down the page."""
    marks: dict[Element, Element] = {}
    waiting: dict[str, list[Element]] = {}
    for element in root.iter():
        for name in {element.get("id"), element.get("name")} & waiting.keys():
            links, note = waiting.pop(name), _note_around(element)
            if note is not None:
                marks |= {link: note for link in links if note not in link.iterancestors()}
        if _is_inner_link(element, _NOTE_MARK):
            waiting.setdefault(unquote(element.get("href", "")[1:]), []).append(element)
    links_in_notes = (link for note in set(marks.values()) for link in note.iter("a"))
    back_links = {link for link in links_in_notes if _is_inner_link(link, _BACK_LINK)}
    return PageNotes(marks, back_links)


def _is_inner_link(element: Element, label: re.Pattern[str]) -> bool:
    if element.tag != "a" or not element.get("href", "").startswith("#"):
        return False
    return bool(label.fullmatch(text_of(element, 20)))


def _note_around(target: Element) -> Element | None:
    for element in (target, *target.iterancestors()):
        if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6", "figure", "table"):
            return None  # a cross-reference, as in "see section 2"
        if element.tag in _NOTE_BLOCKS:
            return element if len(text_of(element, 2 * _LONGEST_NOTE)) < _LONGEST_NOTE else None
    return None
