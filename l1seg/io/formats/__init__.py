"""One file's bytes to one document's text."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath

from l1seg.io.document import Document, Unreadable
from l1seg.io.formats.plain import Body, read_plain, with_gold_boundaries

# Imported on use: most runs meet one format, and start-up time counts.
_READERS = {
    ".docx": ("markup", "read_docx"),
    ".odt": ("markup", "read_odt"),
    ".html": ("markup", "read_html"),
    ".htm": ("markup", "read_html"),
    ".md": ("markup", "read_markdown"),
    ".markdown": ("markup", "read_markdown"),
    ".rtf": ("rtf", "read_rtf"),
    ".pdf": ("pdf", "read_pdf"),
}
_ADVICE = (
    dict.fromkeys(
        (".doc", ".pages", ".wps", ".ppt", ".pptx", ".gdoc"), "save it as .docx, .pdf or .txt"
    )
    | dict.fromkeys((".xls", ".ods", ".numbers"), "save it as .xlsx or .csv")
    | dict.fromkeys((".rar", ".7z", ".tar", ".tgz"), "unpack it first")
    | dict.fromkeys((".jpg", ".jpeg", ".png", ".heic", ".gif"), "images need OCR first")
)


def suffix_of(name: str) -> str:
    """The extension that tells the format: `.csv` for `A.CSV.gz`."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def with_text(document: Document, data: bytes, encoding: str | None = None) -> Document:
    """`document` with the text in `data`, read as its id's extension says."""
    document = replace(document, sha256=hashlib.sha256(data).hexdigest())
    suffix = suffix_of(document.id)
    if suffix in _ADVICE:
        raise Unreadable(f"{suffix} files are not supported; {_ADVICE[suffix]}")
    if suffix not in _READERS or not data:
        return with_gold_boundaries(replace(document, text=read_plain(data, encoding)))
    module, function = _READERS[suffix]
    reader: Callable[[bytes], Body] = getattr(import_module(f"{__name__}.{module}"), function)
    body = reader(data)
    return replace(document, text=body.text, block_quotes=body.block_quotes)
