"""One file's bytes to one document's text."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath

from l1seg.io.document import Document, Notice, Unreadable
from l1seg.io.formats.body import Body
from l1seg.io.formats.filetypes import DOCUMENT_TYPES, binary_type, markup_type
from l1seg.io.formats.plain import read_plain, typed_notes, with_gold_boundaries
from l1seg.io.formats.refusals import UNSUPPORTED, name_of, refusal

# Each type's module and function, imported on use: most runs meet one format.
_READERS = {
    ".docx": ("docx", "read_docx"),
    ".odt": ("odt", "read_odt"),
    ".rtf": ("rtf", "read_rtf"),
    ".pdf": ("pdf", "read_pdf"),
    ".html": ("html", "read_html"),
    ".mht": ("html", "read_mht"),
    ".md": ("html", "read_markdown"),
}
_OTHER_SPELLINGS = {
    **dict.fromkeys((".htm", ".xhtml"), ".html"),
    **dict.fromkeys((".docm", ".dotx"), ".docx"),
    ".markdown": ".md",
    ".mhtml": ".mht",
    ".ott": ".odt",
    ".jpeg": ".jpg",
    ".tiff": ".tif",
}


def suffix_of(name: str) -> str:
    """The extension that tells the format: `.csv` for `A.CSV.gz`."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def reader_of(kind: str) -> Callable[[bytes, Body], None]:
    """The function that writes a file of this type, such as `.docx`, to a `Body`."""
    module, function = _READERS[kind]
    return getattr(import_module(f"{__name__}.{module}"), function)


def with_text(document: Document, data: bytes, encoding: str | None = None) -> Document:
    """`document` with what a reader sees in the file `data`.

    The file's content decides how it is read, and the extension of the document's id only where
    the content cannot. `encoding` is for text that is not Unicode and declares no code page.
    Raises `Unreadable` if the file's type is not supported.
    """
    document = replace(document, sha256=hashlib.sha256(data).hexdigest())
    if not data:
        return document
    suffix = suffix_of(document.id)
    named = _OTHER_SPELLINGS.get(suffix, suffix)
    kind = binary_type(data) or (".pdf" if named == ".pdf" and b"%PDF-" in data[:1024] else None)
    if kind is None:
        text = _text_of(data, named, encoding)
        kind = _type_of_text(text, named)
        if kind == ".txt":
            return with_gold_boundaries(replace(document, text=text, notes=typed_notes(text)))
    if kind not in _READERS:
        raise refusal(kind, named)
    body = Body(encoding)
    if kind != named:
        message = f"The file is {name_of(kind)}, whatever its name says, and was read as that."
        body.notices.append(Notice("format", message))
    reader_of(kind)(data, body)
    document = body.fill(document)
    return replace(document, notes=sorted({*document.notes, *typed_notes(document.text)}))


def _text_of(data: bytes, named: str, encoding: str | None) -> str:
    """The text of a file that has no signature, or the likeliest reason that it has none."""
    try:
        if not data.startswith(b"PK\x03\x04"):
            return read_plain(data, encoding)
    except Unreadable:
        if named not in UNSUPPORTED and named not in DOCUMENT_TYPES - {".html"}:
            raise
    if named in UNSUPPORTED:
        raise refusal(named, named)
    raise Unreadable("the file is corrupt or cut short; save or download it again")


def _type_of_text(text: str, named: str) -> str:
    """The type of a file that is text. Markdown and HTML may hold tags, and quote other markup."""
    markup = markup_type(text)
    is_xml = markup == ".xml" and text.lstrip().startswith(("<?xml", "<TEI"))
    if named == ".md" or (named == ".html" and not is_xml):
        return named
    if markup is None and named in _READERS:
        raise Unreadable(
            f"the file is corrupt, or plain text and not {named}; save it again or name it .txt"
        )
    return markup or (named if named in UNSUPPORTED else ".txt")
