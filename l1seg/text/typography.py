"""Fold away typography, so that it never passes for a change of writer."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal

SUPERSCRIPT_NUMBER = re.compile(r"[⁰¹²³⁴-⁹]+(?:[,⁻][⁰¹²³⁴-⁹]+)*")
"""A note's mark, an exponent, or a list of them."""

OTHER_ALPHABET = re.compile("[\u0370-\u1dff\u1f00-\u1fff\u3040-\ud7ff]")
"""A letter that is not Latin. Search folded words, since a look-alike stands for a Latin one."""

# Soft hyphens, zero-width spaces and joiners, direction marks and variation selectors.
_INVISIBLE = [
    chr(code)
    for first, last in (
        *((0xAD, 0xAD), (0x34F, 0x34F), (0x180E, 0x180E), (0x200B, 0x200F), (0x202A, 0x202E)),
        *((0x2060, 0x2069), (0xFE00, 0xFE0F), (0xFEFF, 0xFEFF)),
    )
    for code in range(first, last + 1)
]
_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛′´`ʼ‹›｀", "'")
    | dict.fromkeys("“”„‟″«»「」『』｢｣《》〝〞〟❝❞", '"')
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("—―", "--")
    | {"。": ".", "、": ","}
    | dict.fromkeys(_INVISIBLE, "")
)
# Cyrillic, then Greek, letters that look the same as Latin ones in common fonts.
_LOOKALIKES = str.maketrans(
    "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅ" + "οινΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdhqwlABEKMHOPCTXYIJS" + "oivABEZHIKMNOPTYX",
)


# A cut before an ASCII character never changes how text is normalised.
_LONGEST_STRETCH = 200
_STRETCH = re.compile(rf".{{1,{_LONGEST_STRETCH}}}(?![^\0-\x7f])|.{{{_LONGEST_STRETCH}}}", re.S)


def normalize(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Unicode normalisation in linear time. `unicodedata` is quadratic in a run of accents."""
    if len(text) <= _LONGEST_STRETCH:
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, stretch) for stretch in _STRETCH.findall(text))


def _fold_marks(text: str) -> str:
    return normalize("NFKC", text.translate(_PLAIN)).replace(" ", "")


def fold(text: str) -> str:
    """A word with straight quotes, no ligatures or invisible marks, and Latin look-alikes."""
    if text.isascii():
        return text.replace("`", "'")
    folded = _fold_marks(text)
    latin = folded.translate(_LOOKALIKES)
    # A real Russian or Greek word keeps letters that have no Latin twin.
    return folded if any("\u0370" <= letter <= "\u052f" for letter in latin) else latin


def fold_with_offsets(text: str) -> tuple[str, list[int]]:
    """Fold `text`, and give where each folded character, and the end, stands in it."""
    starts = [i for i, char in enumerate(text) if i == 0 or not unicodedata.combining(char)]
    pieces = [fold(text[a:b]) for a, b in pairwise([*starts, len(text)])]
    offsets = [start for start, piece in zip(starts, pieces, strict=True) for _ in piece]
    return "".join(pieces), [*offsets, len(text)]


def has_lookalike(token: str) -> bool:
    """Whether a word mixes Latin letters with their twins from another script."""
    if token.isascii() or not any(char.isascii() and char.isalpha() for char in token):
        return False
    return fold(token) != _fold_marks(token)
