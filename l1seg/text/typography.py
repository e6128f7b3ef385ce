"""Fold away typography, so that it never passes for a change of writer."""

import unicodedata

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0e\ufe0f"
_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛′´`ʼ", "'")
    | dict.fromkeys("“”„‟″«»", '"')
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


def _fold_marks(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_PLAIN)).replace(" ", "")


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
    pieces = [fold(text[a:b]) for a, b in zip(starts, [*starts[1:], len(text)], strict=True)]
    offsets = [start for start, piece in zip(starts, pieces, strict=True) for _ in piece]
    return "".join(pieces), [*offsets, len(text)]


def has_lookalike(token: str) -> bool:
    """Whether a word mixes Latin letters with their twins from another script."""
    if token.isascii() or not any(char.isascii() and char.isalpha() for char in token):
        return False
    return fold(token) != _fold_marks(token)
