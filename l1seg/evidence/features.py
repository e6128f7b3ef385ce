"""Sparse n-gram features, hashed so that a model holds no text."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from l1seg.arrays import Array, bounds_of, hash_strings, mix
from l1seg.compiled import compiled
from l1seg.evidence.vocabulary import Vocabulary
from l1seg.text.english import is_grammar
from l1seg.text.tagsets import tags_in
from l1seg.text.texts import Texts

Template = tuple[tuple[str, int], ...]
"""An n-gram around a token: for each of its places, a stream and an offset."""


def _grams(stream: str, *orders: int) -> list[Template]:
    return [tuple((stream, i - n // 2) for i in range(n)) for n in orders]


LETTERS = "letters"
VIEWS: dict[str, list[Template]] = {
    "words": _grams("word", 1),
    "word pairs": _grams("word", 2),
    "cased words": _grams("cased", 1, 2),
    "gapped pairs": [(("word", -1), ("word", 1))],
    "words with tags": [(("word", -1), ("penn", 0)), (("penn", -1), ("word", 0))],
    "grammar": _grams("grammar", 1, 2, 3),
    "tags": _grams("penn", 1, 2, 3),
    "long tags": _grams("penn", 4),
    "fine tags": _grams("claws2", 1, 2, 3),
    LETTERS: [],  # 1 to 5 letters within a word
}
_EDGE = "¶"
_LONGEST_LETTERS = 5


class Features:
    """The n-grams of some texts. None reaches across sentences."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        grammar = np.where(
            is_grammar(texts),
            texts.tokens,
            texts.tags.astype(np.int32) + len(texts.words),
        )
        lower = texts.lowered
        streams = {
            "word": (lower, texts.tokens),
            "cased": (texts.words, texts.tokens),
            "grammar": ([*lower, *texts.tag_names], grammar),
            "penn": tags_in(texts, "penn"),
            "claws2": tags_in(texts, "claws2"),
        }
        self._streams = {
            name: (names, ids.astype(np.int32, copy=False))
            for name, (names, ids) in streams.items()
        }
        self._hashes = {name: hash_strings(names) for name, (names, _) in streams.items()}

    def hashes(self, view: str) -> tuple[Array, Array]:
        """A view's n-grams, with bounds by token (or by distinct word, for letters)."""
        if view == LETTERS:
            return self._letters
        hashes = np.column_stack([self._hash(template) for template in VIEWS[view]])
        return hashes.ravel(), np.arange(len(hashes) + 1) * hashes.shape[1]

    def presence(self, view: str, vocabulary: Vocabulary, bounds: Array) -> tuple[Array, Array]:
        """The distinct n-grams of `vocabulary` in each stretch of tokens, and their bounds."""
        hashes, hash_bounds = self.hashes(view)
        owners = self.texts.tokens if view == LETTERS else np.arange(bounds[-1], dtype=np.int32)
        return _distinct(vocabulary.find(hashes), hash_bounds, owners, bounds, len(vocabulary))

    def spell(self, template: Template, token: int) -> str:
        """The n-gram at `token`, for people to read."""
        places = dict.fromkeys(range(template[0][1], template[-1][1] + 1), "…")
        bounds = self.texts.sentence_bounds
        sentence = bounds.searchsorted(token, side="right")
        for stream, offset in template:
            names, ids = self._streams[stream]
            at = token + offset
            inside = bounds[sentence - 1] <= at < bounds[sentence]
            places[offset] = names[ids[at]] if inside else _EDGE
        return " ".join(places.values())

    def columns(self, view: str, vocabulary: Vocabulary) -> Iterator[tuple[Template, Array]]:
        """Each template, with the index in `vocabulary` of its n-gram at each token, or -1."""
        found = vocabulary.find(self.hashes(view)[0]).reshape(-1, len(VIEWS[view]))
        return zip(VIEWS[view], found.T, strict=True)

    def _hash(self, template: Template) -> Array:
        hashes = np.full(len(self.texts.tokens), hash_strings([repr(template)])[0])
        for stream, offset in template:
            ids = self._streams[stream][1]
            _mix_neighbours(hashes, self._hashes[stream], ids, self.texts.sentence_bounds, offset)
        return hashes

    @cached_property
    def _letters(self) -> tuple[Array, Array]:
        padded = [f" {word[:40]} " for word in self.texts.words]
        letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
        return _letter_grams(letters, bounds_of([len(word) for word in padded]))


_mix = compiled(mix)


@compiled
def _mix_neighbours(hashes: Array, values: Array, ids: Array, bounds: Array, offset: int) -> None:
    """Fold in the value `offset` tokens away, or 0 if that lies outside the sentence."""
    for sentence in range(len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        for token in range(start, end):
            inside = start <= token + offset < end
            hashes[token] = _mix(
                hashes[token], values[ids[token + offset]] if inside else np.uint64(0)
            )


@compiled
def _letter_grams(letters: Array, bounds: Array) -> tuple[Array, Array]:
    grams, gram_bounds = np.empty(len(letters) * _LONGEST_LETTERS, np.uint64), np.zeros_like(bounds)
    count = 0
    for word in range(len(bounds) - 1):
        for start in range(bounds[word], bounds[word + 1]):
            state: Any = np.uint64(0)
            for letter in letters[start : min(start + _LONGEST_LETTERS, bounds[word + 1])]:
                grams[count] = state = _mix(state, letter)
                count += 1
        gram_bounds[word + 1] = count
    return grams[:count], gram_bounds


@compiled
def _distinct(
    grams: Array, gram_bounds: Array, owners: Array, bounds: Array, width: int
) -> tuple[Array, Array]:
    """A token's n-grams are the row of `grams` that `owners` names."""
    most = 0
    for owner in owners:
        most += gram_bounds[owner + 1] - gram_bounds[owner]
    found, found_bounds = np.empty(most + 1, np.int32), np.zeros(len(bounds), np.int64)
    last_seen, count = np.full(width + 1, -1, np.int32), 0
    for stretch in range(len(bounds) - 1):
        last_seen[0] = stretch  # where unknown n-grams go
        for owner in owners[bounds[stretch] : bounds[stretch + 1]]:
            for at in range(gram_bounds[owner], gram_bounds[owner + 1]):
                found[count] = gram = grams[at]
                count += last_seen[gram + 1] != stretch
                last_seen[gram + 1] = stretch
        found_bounds[stretch + 1] = count
    return found[:count].copy(), found_bounds
