"""Bytes to text, and the signs that they were decoded wrongly. No code page is ever guessed."""

import codecs
import re

from l1seg.io.document import Notice

DEFAULT_CODE_PAGE = "cp1252"

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's mark, with which it starts
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_LATIN_1_RUN = re.compile("[\x80-\xff\ufffd][\x80-\xff]*")
_GARBLED = re.compile(
    r"""[\x80-\x9f\ufffd]                   # a byte that has no character
      | ¡[¢-¿] | £[¡-¿] | [a-z]¡[A-Za-z]    # Chinese and Korean punctuation
      | [a-z.,][ÒÓÕ]                        # Mac Roman quotation marks
      | â€ | [ÂÃ][\xa0-¿]                   # UTF-8 that was once read as Windows-1252
      | ([°-ÿ])(?!\1)[¡-ÿ]{3}               # a word in another script
    """,
    re.X,
)


def encoding_of(data: bytes, code_page: str | None = None) -> str:
    """What a byte-order mark names, else UTF-8 if the bytes are that, else `code_page`.

    The code page is Windows-1252 unless one is given. Text counts as UTF-8 in spite of stray
    bytes if it has at least as many well-formed accents and marks.
    """
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    if code_page and (b"\0" in data or data.isascii()):
        return code_page  # UTF-16 with no mark, and ISO-2022, would pass for UTF-8
    if data.isascii():
        return "utf-8"
    well_formed = data.decode("utf-8", "ignore")
    stray_bytes = len(data) - len(well_formed.encode())
    beyond_ascii = len(well_formed) - len(well_formed.encode("ascii", "ignore"))
    return "utf-8" if stray_bytes <= beyond_ascii else code_page or DEFAULT_CODE_PAGE


def decode(data: bytes, code_page: str | None = None) -> str:
    """The text in `encoding_of` the bytes. What cannot be decoded becomes U+FFFD."""
    return data.decode(encoding_of(data, code_page), "replace")


def garbling_notices(text: str) -> list[Notice]:
    """A notice if the text has characters that come of reading it in the wrong encoding."""
    runs = () if text.isascii() else _LATIN_1_RUN.finditer(text)  # far quicker to look for
    signs = (_GARBLED.search(text, max(0, run.start() - 1), run.end() + 1) for run in runs)
    first = next(filter(None, signs), None)
    if first is None:
        return []
    line = text.count("\n", 0, first.start()) + 1
    message = (
        f"Some characters are garbled, first in line {line}: the text is in another encoding "
        "than it was read in, or mixes two. Name its code page with --encoding (such as gbk, "
        "cp949, big5 or shift_jis), or save it again from the original as UTF-8."
    )
    return [Notice("garbled", message)]
