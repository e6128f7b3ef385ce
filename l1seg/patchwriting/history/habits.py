"""A writer's habits, counted so that neither a file's format nor its typography changes them.

Line breaks, runs of spaces, and the shapes of quotation marks and dashes are left out. They do
tell writers apart, but they also change when a student moves to another editor.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, encode, hash_strings, mix, ngram_hashes
from l1seg.text.english import FUNCTION_WORDS
from l1seg.text.typography import fold

FEATURES = 1 << 20
"""Habits are hashed to this many features."""

VIEW_WEIGHTS = {
    "words": 0.18,
    "word pairs": 0.22,
    "characters": 0.22,
    "grammar": 0.2,
    "grammar pairs": 0.08,
    "punctuation": 0.07,
    "sentences": 0.03,
}
"""Each view's share in the likeness of two texts."""

_TOKEN = re.compile(r"( ?)([^\W_]+(?:'[^\W_]+)?|\.\.\.|[.,;:!?()/&%-])")
_DASH = re.compile(r" ?--+ ?| - ?|- ")
_ENDING = re.compile(r"(?:ing|ed|ly|ion|ment|ity|ness|al|ive|ous|ble|er|s)$")
_CHARACTERS = 5  # in a character n-gram
# A teacher would put a change in these down to the task, so they are never named.
_PERSONAL = frozenset(
    "i me my myself we us our you your he him his she her they them their was were had".split()
)
_NAMED_WORDS = FUNCTION_WORDS - _PERSONAL
_LONG_WORD = 9  # letters
_MARKS = {
    ",": "Commas",
    ";": "Semicolons",
    ":": "Colons",
    "!": "Exclamation marks",
    "?": "Question marks",
    "(": "Brackets",
    ".": "Full stops",
}


class HabitCounts(NamedTuple):
    """The features of one kind that a text has, and how often it has each."""

    features: Array
    counts: Array


@dataclass(frozen=True)
class Habits:
    """What one text shows of its writer."""

    words: int
    views: dict[str, HabitCounts]
    prose: str  # with its typography folded

    @cached_property
    def named(self) -> Counter[str]:
        """The habits that a teacher can see, by their names in plain words."""
        return _named(Counter(token for _, token in _TOKEN.findall(self.prose)))


@lru_cache(600)  # Most essays are needed twice: as their author's, and as a classmate's.
def habits_of(prose: str) -> Habits:
    """Count the habits in a text from which quotations and references were taken out."""
    plain = _DASH.sub(" - ", " ".join(map(_folded, prose.split())))
    spaces, tokens = zip(*_TOKEN.findall(plain) or [("", ".")], strict=True)
    types, ids = encode(tokens)
    typed = hash_strings(types)[ids]
    lower = hash_strings(token.lower() for token in types)[ids]
    grammar = hash_strings(map(_grammar_of, types))[ids]
    is_word = np.array([token[0].isalnum() for token in types])[ids]
    is_spaced = np.array(list(map(bool, spaces)), np.uint64)
    characters = "".join(map(add, spaces, tokens))

    marks = np.flatnonzero(~is_word[1:-1]) + 1
    spacing = mix(mix(typed[marks], is_spaced[marks]), is_spaced[marks + 1])
    stops = np.flatnonzero(np.isin(typed[:-3], hash_strings(".!?")))
    commas = np.cumsum(typed == hash_strings(","))
    hashes = {
        "words": [typed],
        "word pairs": [ngram_hashes(lower, 2)],
        "grammar": [grammar],
        "grammar pairs": [ngram_hashes(grammar, 2)],
        "characters": [
            ngram_hashes(np.frombuffer(characters.encode("utf-32-le"), "<u4"), _CHARACTERS)
        ],
        "punctuation": [
            typed[marks],
            spacing,
            mix(spacing, grammar[marks + 1]),
            mix(grammar[marks - 1], typed[marks]),
        ],
        "sentences": [
            typed[stops + 1],
            ngram_hashes(grammar, 2)[stops + 1],
            2 * np.log2(np.diff(stops)),  # The length, in steps of half a doubling.
            np.diff(commas[stops]),
        ],
    }
    views = {name: _view(name, values) for name, values in hashes.items()}
    return Habits(max(1, int(is_word.sum())), views, plain)


@lru_cache(50_000)
def _folded(chunk: str) -> str:
    return fold(chunk)


@lru_cache(50_000)
def _grammar_of(token: str) -> str:
    """A function word or a mark as it is, and of any other word only its ending."""
    lower = token.lower()
    if lower in FUNCTION_WORDS or not lower[0].isalnum():
        return lower
    if "'" in lower:
        return lower[lower.index("'") :]
    if not token[0].islower():
        return "A*"
    ending = _ENDING.search(lower)
    return "-" + (ending[0] if ending else "*")


def _view(name: str, kinds: list[Array]) -> HabitCounts:
    salts = hash_strings(f"{name} {number}" for number in range(len(kinds)))
    hashes = [mix(kind.astype(np.uint64), salt) for kind, salt in zip(kinds, salts, strict=True)]
    features = np.concatenate(hashes) % np.uint64(FEATURES)
    distinct, counts = np.unique(features.astype(np.int32), return_counts=True)
    return HabitCounts(distinct, counts.astype(np.float32))


def _named(tokens: Counter[str]) -> Counter[str]:
    named = Counter[str]()
    for token, count in tokens.items():
        lower = token.lower()
        if token in _MARKS:
            named[_MARKS[token]] += count
        elif lower in _NAMED_WORDS:
            named[f'The word "{lower}"'] += count
        elif "'" in lower and (lower == "it's" or not lower.endswith("'s")):
            named['Contractions such as "don\'t"'] += count
        elif len(token) >= _LONG_WORD:
            named["Words of nine letters or more"] += count
    return named
