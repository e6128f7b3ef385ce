"""TEI documents and corpora: what each writer wrote, and what the header says about them."""

import re
from collections.abc import Iterator
from typing import Any

from l1seg.io import limits
from l1seg.io.annotated import Annotated, Row
from l1seg.io.files import File

_ROOT = re.compile(rb"<(?:\w+:)?(?:TEI|TEI\.2|teiCorpus|teiCorpus\.2)[\s>]")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_BLOCKS = {"p", "ab", "head", "div", "lg", "l", "u", "item", "cell", "opener", "closer", "salute"}
_TOKENS = {"w", "pc", "tok"}
_NOT_THE_WRITERS = {"note", "del", "fw", "rdg", "figDesc", "desc", "interp", "fs", "back"}
_EDITORS_READINGS = {"corr", "reg", "expan"}  # each stands in a <choice> beside what was written
_FIRST_LANGUAGE = {"l1", "first", "native", "mother", "mothertongue"}


def is_tei(file: File) -> bool:
    return bool(_ROOT.search(file.head(4096).replace(b"\0", b"")))  # UTF-16 too


def tei_rows(file: File) -> Iterator[Row]:
    """A record for each <TEI> element that has a text."""
    from lxml import etree

    with file.open() as stream:
        data = limits.read_within(stream, limits.MARKUP_BYTES, "the XML")
    root = etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True))
    documents = (
        each for each in root.iter("{*}TEI", "{*}TEI.2") if each.find("{*}text") is not None
    )
    for number, document in enumerate(documents, 1):
        text = Annotated()
        _add_element(document.find("{*}text"), text)
        yield number, _description(document) | {"text": text}


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _words_in(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def _description(document: Any) -> dict[str, Any]:
    """Every named value in the header. Corpora agree on no one place for an L1 or a prompt."""
    text = document.find("{*}text")
    found: dict[str, Any] = {**text.attrib, **document.attrib}
    for element in document.iterfind("{*}teiHeader//{*}*"):
        name, value = _name(element), _words_in(element)
        label = next(filter(None, map(element.get, ("level", "type", "name", "n", "key"))), "")
        if name in ("langKnown", "language") and label.lower() in _FIRST_LANGUAGE:
            found.setdefault("l1", value or element.get("tag") or element.get("ident"))
        elif name == "person":
            found.setdefault("author", element.get(_XML_ID))
        elif value:
            found.setdefault(label if label and name != "author" else name, value)
    described = {key: value for key, value in found.items() if key.lower() not in ("id", "text")}
    ids = (each.get(key) for key in (_XML_ID, "id") for each in (document, text))
    return described | {"id": next(filter(None, ids), None)}


def _add_element(element: Any, text: Annotated) -> None:
    name = _name(element)
    if name in _NOT_THE_WRITERS:
        return
    if name in _EDITORS_READINGS and _name(element.getparent()) == "choice":
        return
    _mark_edge(element, text, side="left")
    has_own_text = name != "choice"  # the space between its readings is only layout
    _add_characters(element.text if has_own_text else None, text)
    for child in element:
        _add_element(child, text)
        _add_characters(child.tail if has_own_text else None, text)
    _mark_edge(element, text, side="right")


def _mark_edge(element: Any, text: Annotated, side: str) -> None:
    """Put in the gap, if any, that belongs on this side of an element."""
    name = _name(element)
    if name in _BLOCKS:
        text.end_paragraph()
    elif name == "s":
        text.end_sentence()
    elif name in ("lb", "pb", "cb", "gap") and element.get("break") != "no":
        text.end_word()
    elif name == "w" and side == "left" and element.get("join") not in ("left", "both"):
        before = element.getprevious()
        follows_a_word = before is not None and not before.tail and _name(before) in _TOKENS
        if follows_a_word and before.get("join") not in ("right", "both"):
            text.end_word()


def _add_characters(characters: str | None, text: Annotated) -> None:
    if characters:
        if characters[0].isspace():
            text.end_word()
        text.add(" ".join(characters.split()))
        if characters[-1].isspace():
            text.end_word()
