"""The poster's views of a sentence: tokens, characters, suffixes and tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of, encode, take_rows
from l1seg.errors import InputError
from l1seg.evidence.scoring import check_order
from l1seg.evidence.smoothing import Smoothing
from l1seg.options import SmoothingMethod
from l1seg.text.texts import Texts

FAMILIES = {
    "C": "Characters",
    **{f"S{length}": f"Suffixes ({length})" for length in range(2, 7)},
    "T": "Tokens",
    "P": "Tags",
}


class Symbols(NamedTuple):
    """Sentences as sequences of one family's symbols."""

    names: list[str]
    ids: Array  # (symbols,) into `names`
    bounds: Array  # (sentences + 1,)


@dataclass(frozen=True)
class Family:
    """One set of language models: what they see, and how they are estimated."""

    name: str
    order: int
    lowercase: bool = False
    smoothing: Smoothing = Smoothing()  # noqa: RUF009  # frozen

    def __post_init__(self) -> None:
        if self.name not in FAMILIES:
            raise InputError(f"There is no family {self.name!r}; use {', '.join(FAMILIES)}.")

    def symbols(self, texts: Texts) -> Symbols:
        """Return the sentences of `texts` as this family sees them."""
        if self.name == "P":
            return Symbols(texts.tag_names, texts.tags.astype(np.int32), texts.sentence_bounds)
        words = texts.lowered if self.lowercase else texts.words
        if self.name == "C":
            names, letters = encode("".join(f"{word} " for word in words))
            positions, bounds = take_rows(bounds_of([len(w) + 1 for w in words]), texts.tokens)
            return Symbols(names, letters[positions], bounds[texts.sentence_bounds])
        length = 0 if self.name == "T" else int(self.name[1:])
        names, ids = encode(word[-length:] for word in words)
        return Symbols(names, ids[texts.tokens], texts.sentence_bounds)

    def symbols_in(self, texts: Texts, vocabulary: dict[str, int]) -> Symbols:
        """Like `symbols`, but numbered as in a model's `vocabulary`, with -1 for what it lacks."""
        names, ids, bounds = self.symbols(texts)
        known = np.array([vocabulary.get(name, -1) for name in names], np.int32)
        return Symbols(list(vocabulary), known[ids], bounds)


def families_for(
    names: Sequence[str] | None = None,
    order: int | None = None,
    smoothing: SmoothingMethod = "kneser-ney",
    interpolate: bool | None = None,
    lowercase: bool = False,
) -> list[Family]:
    """Return the families that these options ask for, by default the poster's best combination.

    An order that KenLM cannot load is refused.
    """
    if order is not None:
        check_order(order)
    smoothed = Smoothing(
        smoothing, smoothing != "good-turing" if interpolate is None else interpolate
    )
    return [
        Family(name, order or (6 if name == "C" else 3), lowercase, smoothed)
        for name in map(str.upper, names or ("C", "T", "S4", "P"))
    ]
