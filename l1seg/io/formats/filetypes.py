"""What a file really is, whatever its name says. A type is named by its usual extension."""

import re
from io import BytesIO
from zipfile import BadZipFile, ZipFile

DOCUMENT_TYPES = frozenset({".docx", ".odt", ".rtf", ".pdf", ".html", ".mht"})
"""The types that are told by their content and read as one document."""

_HEAD = 4096
_SIGNATURES = {
    ".pdf": r"\s*%PDF-",
    ".rtf": r"(\xef\xbb\xbf)?\s*\{\\rtf",
    ".doc": r"\xd0\xcf\x11\xe0",  # also old Excel files, and anything that Office encrypted
    ".png": r"\x89PNG",
    ".jpg": r"\xff\xd8\xff",
    ".gif": r"GIF8[79]a",
    ".tif": r"II\*\0|MM\0\*",
    ".heic": r"\0...ftyp(hei|mif)",
    ".webp": r"RIFF....WEBP",
    ".gz": r"\x1f\x8b",
    ".rar": r"Rar!\x1a",
    ".7z": r"7z\xbc\xaf",
    ".parquet": r"PAR1\x15",
    ".mht": r"(?i:(From: <Saved by.{0,1000}?)?MIME-Version:.{0,300}?multipart/related)",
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
_PROLOGUE = r"(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+"
_OPENINGS = {
    ".html": _PROLOGUE
    + r"(?i:<!doctype\s+html|<(?:html|meta|p)[\s>]|<(?:head|body|div|h\d|span|article)\b.*</)",
    ".xml": r"<(?:\?xml|!DOCTYPE|TEI|teiCorpus)\b",
    ".json": r'(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:',
    ".bib": r"@[A-Za-z]+\{[^\s,]++,",
    ".ps": r"%!PS",
}
_TELLTALE_LINES = {
    ".tex": r"[ \t]*+\\(?:documentclass|usepackage|begin\{document\})",
    ".conllu": r"1\t(?:[^\t\n]++\t){8}[^\t\n]++(?!\t)",
    ".srt": r"[\d:]{5,8}[.,]\d{3} --> \d",
}
_SCATTERED_MARKUP = {
    ".xml": r"<(?!s>)([A-Za-z][\w:.-]*+)(?:\s[^<>]*+)?>(?=.*?</\1>)",  # <s> is a word to models
    ".tex": r"\\[a-z]{3,}+\*?(?:\[[^\]\n]*+\])?\{[^{}\n]*+\}",
}
_LEAST_MARKUP = 0.03  # of the characters, in tags or commands


def _any_of(patterns: dict[str, str], before: str = "") -> re.Pattern[str]:
    """One pattern in which the group that matches is named for its type."""
    groups = "|".join(f"(?P<_{kind[1:]}>{pattern})" for kind, pattern in patterns.items())
    return re.compile(f"{before}(?:{groups})", re.S)


def _type_of(match: re.Match[str] | None) -> str | None:
    return f".{match.lastgroup[1:]}" if match and match.lastgroup else None


_SIGNATURE, _OPENING = _any_of(_SIGNATURES), _any_of(_OPENINGS)
_TELLTALE_LINE = _any_of(_TELLTALE_LINES, before="\n")


def binary_type(data: bytes) -> str | None:
    """The type that a file's signature names, such as `.pdf`, or None if it has none.

    A zip archive is told by its members: `.docx`, `.odt`, `.xlsx` and so on, or else `.zip`.
    """
    if data.startswith(b"PK\x03\x04"):
        try:
            return archive_type(ZipFile(BytesIO(data)))
        except BadZipFile:
            return None
    signature = _SIGNATURE.match(data[:_HEAD].decode("latin-1"))
    return _type_of(signature)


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
    head = text[:_HEAD].lstrip()
    if opening := _OPENING.match(head) or _TELLTALE_LINE.search(f"\n{head}"):
        return _type_of(opening)
    for kind, pattern in _SCATTERED_MARKUP.items():
        found = [match[0] for match in re.finditer(pattern, head, re.S)]
        # Prose may mention a tag or two, but it does not open with one.
        opens = bool(found) and head.startswith(found[0])
        if (len(found) >= 3 and sum(map(len, found)) > _LEAST_MARKUP * len(head)) or (
            opens and text.rstrip().endswith(">")
        ):
            return kind
    return None
