"""What a file really is, whatever its name says. A type is named by its usual extension."""

import re
from io import BytesIO
from zipfile import BadZipFile, ZipFile

DOCUMENT_TYPES = frozenset({".docx", ".odt", ".rtf", ".pdf", ".html", ".mht"})
"""The types that are told by their content and read as one document."""

_HEAD = 4096
_SIGNATURES = {
    ".pdf": rb"\s*%PDF-",
    ".rtf": rb"(\xef\xbb\xbf)?\s*\{\\rtf",
    ".doc": rb"\xd0\xcf\x11\xe0",  # also old Excel files, and anything that Office encrypted
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".tif": rb"II\*\0|MM\0\*",
    ".heic": rb"\0...ftyp(hei|mif)",
    ".webp": rb"RIFF....WEBP",
    ".gz": rb"\x1f\x8b",
    ".rar": rb"Rar!\x1a",
    ".7z": rb"7z\xbc\xaf",
    ".parquet": rb"PAR1\x15",
    ".mht": rb"(?i:(From: <Saved by.{0,1000}?)?MIME-Version:.{0,300}?multipart/related)",
}
_ZIP_MEMBERS = {
    ".docx": r"word/document\d*\.xml",
    ".xlsx": r"xl/workbook\.xml",
    ".pptx": r"ppt/presentation\.xml",
    ".pages": r"Index/Document\.iwa",
}
_ZIP_MIMETYPES = {
    b"opendocument.text": ".odt",
    b"opendocument.spreadsheet": ".ods",
    b"opendocument.presentation": ".odp",
    b"epub": ".epub",
}
_PROLOGUE = r"\A\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+"
_MARKUP = {
    ".html": _PROLOGUE
    + r"(?i:<!doctype\s+html|<(?:html|meta|p)[\s>]|<(?:head|body|div|h\d|span|article)\b.*</)",
    ".xml": r"\A\s*+<(?:\?xml|!DOCTYPE|TEI|teiCorpus)\b",
    ".tex": r"(?m:^[ \t]*+\\(?:documentclass|usepackage|begin\{document\}))",
    ".conllu": r"(?m:^1\t(?:[^\t\n]++\t){8}[^\t\n]++$)",
    ".json": r'\A\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:',
    ".bib": r"\A\s*+@[A-Za-z]+\{[^\s,]++,",
    ".srt": r"(?m:^[\d:]{5,8}[.,]\d{3} --> \d)",
    ".ps": r"\A%!PS",
}
# Markup with no opening of its own. Language models' <s> and </s> are ordinary words.
_SCATTERED_MARKUP = {
    ".xml": r"<(?!s>)([A-Za-z][\w:.-]*+)(?:\s[^<>]*+)?>(?=.*?</\1>)",
    ".tex": r"\\[a-z]{3,}+\*?(?:\[[^\]\n]*+\])?\{[^{}\n]*+\}",
}
_LEAST_MARKUP = 0.03  # of the characters, in tags or commands


def binary_type(data: bytes) -> str | None:
    """The type that a file's signature names, such as `.pdf`, or None if it has none.

    A zip archive is told by its members: `.docx`, `.odt`, `.xlsx` and so on, or else `.zip`.
    """
    if data.startswith(b"PK\x03\x04"):
        try:
            return archive_type(ZipFile(BytesIO(data)))
        except BadZipFile:
            return None
    head = data[:_HEAD]
    return next((kind for kind, sign in _SIGNATURES.items() if re.match(sign, head, re.S)), None)


def archive_type(archive: ZipFile) -> str:
    """The type of document that an open zip archive is, or `.zip` if it just holds files."""
    names = archive.namelist()
    for kind, member in _ZIP_MEMBERS.items():
        if any(map(re.compile(member).fullmatch, names)):
            return kind
    if "mimetype" in names:
        mimetype = archive.open("mimetype").read(100)
        return next((kind for sign, kind in _ZIP_MIMETYPES.items() if sign in mimetype), ".zip")
    return ".odt" if {"content.xml", "META-INF/manifest.xml"} <= set(names) else ".zip"


def markup_type(text: str) -> str | None:
    """The markup that a text is written in, such as `.html` or `.tex`, or None for prose."""
    head = text[:_HEAD]
    for kind, opening in _MARKUP.items():
        if re.search(opening, head, re.S):
            return kind
    for kind, pattern in _SCATTERED_MARKUP.items():
        found = [match[0] for match in re.finditer(pattern, head, re.S)]
        # Prose may mention a tag or two, but it does not open with one.
        opens = bool(found) and head.lstrip().startswith(found[0])
        if (len(found) >= 3 and sum(map(len, found)) > _LEAST_MARKUP * len(head)) or (
            opens and text.rstrip().endswith(">")
        ):
            return kind
    return None
