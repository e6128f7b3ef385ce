"""What to tell the user about a type of file that is not read."""

from l1seg.io.document import Unreadable
from l1seg.io.formats.filetypes import DOCUMENT_TYPES

UNSUPPORTED = {
    suffix: advice
    for advice, suffixes in {
        "save it as .docx, .pdf or .txt": ".doc .pages .wps .hwp .ppt .pptx .odp .gdoc .epub .ps",
        "save it as .xlsx or .csv": ".xls .ods .numbers",
        "unpack it first": ".rar .7z .tar .tgz",
        "images need OCR first": ".jpg .png .heic .gif .tif .webp",
        "it is markup, so save its text as .txt, .docx or .pdf": ".tex .bib .srt .xml",
    }.items()
    for suffix in suffixes.split()
}
"""What to do about each type that is not read."""

_CONTAINERS = ".doc", ".zip", ".json"  # many types of file are one of these inside
_NAMES = {
    ".docx": "a Word document (DOCX)",
    ".xlsx": "an Excel workbook (XLSX)",
    ".tex": "LaTeX",
    ".conllu": "CoNLL-U",
    ".bib": "BibTeX",
    ".zip": "a zip archive",
    ".gz": "a gzip file",
    ".jpg": "a JPEG image",
    ".png": "a PNG image",
    ".srt": "subtitles",
    ".ps": "PostScript",
}


def refusal(kind: str, named: str) -> Unreadable:
    """Why a file that is of type `kind`, and whose name says `named`, is not read."""
    if kind == ".doc" and named not in UNSUPPORTED:
        return Unreadable("the file is encrypted or an old .doc; save it as .docx with no password")
    if named in UNSUPPORTED and kind in (named, *_CONTAINERS):
        return Unreadable(f"{named} files are not supported; {UNSUPPORTED[named]}")
    if kind == ".zip" and named in DOCUMENT_TYPES:
        return Unreadable(
            f"the file is corrupt, or a zip archive and not {named}; rename it to .zip"
        )
    advice = UNSUPPORTED.get(kind, f"rename it to end in {kind}")
    if kind == ".xml":
        advice += ", or if it is TEI, rename it to end in .xml"
    return Unreadable(f"the file is really {name_of(kind)}; {advice}")


def name_of(kind: str) -> str:
    return _NAMES.get(kind, kind[1:].upper())
