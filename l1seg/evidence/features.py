"""Sparse n-gram features, hashed so that a model holds no text."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from l1seg.arrays import Array, bounds_of, hash_strings, mix
from l1seg.compiled import compiled
from l1seg.evidence.base import PartKind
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
_LONGEST_LETTERS = 5


def _grammar(texts: Texts) -> tuple[list[str], Array]:
    """Function words and punctuation as they are, and every other word as its tag."""
    as_tags = texts.tags.astype(np.int32) + len(texts.words)
    return [*texts.lowered, *texts.tag_names], np.where(is_grammar(texts), texts.tokens, as_tags)


_STREAMS: dict[str, Callable[[Texts], tuple[list[str], Array]]] = {
    "word": lambda texts: (texts.lowered, texts.tokens),
    "cased": lambda texts: (texts.words, texts.tokens),
    "grammar": _grammar,
    "penn": lambda texts: tags_in(texts, "penn"),
    "claws2": lambda texts: tags_in(texts, "claws2"),
}


class Stream(NamedTuple):
    """The tokens seen in one way, such as by their tags."""

    names: list[str]
    ids: Array  # (tokens,) int32 into `names`
    hashes: Array  # (names,)


class Features:
    """The n-grams of some texts. None reaches across sentences."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        self._streams: dict[str, Stream] = {}

    def hashes(self, view: str) -> Array:
        """The hashes of a view's n-grams, token by token (for letters, by distinct word)."""
        if view == LETTERS:
            return self._letters[0]
        hashes = np.empty((len(self.texts.tokens), len(VIEWS[view])), np.uint64)
        for column, template in zip(hashes.T, VIEWS[view], strict=True):
            column[:] = self.hashed(template)
        return hashes.ravel()

    def presence(self, view: str, grams: Array, width: int, bounds: Array) -> tuple[Array, Array]:
        """The distinct n-grams in each stretch of tokens between `bounds`, as a ragged array.

        `grams` gives each of `hashes(view)` a number below `width`, or -1 to pass it over.
        """
        if view == LETTERS:
            return _distinct(grams, self._letters[1], self.texts.tokens, bounds, width)
        tokens, templates = len(self.texts.tokens), len(VIEWS[view])
        gram_bounds = np.arange(0, (tokens + 1) * templates, templates)
        return _distinct(grams, gram_bounds, np.arange(tokens, dtype=np.int32), bounds, width)

    def parts(self, template: Template, token: int) -> list[tuple[PartKind, str]]:
        """What each place of the n-gram at `token` holds."""
        places: dict[int, tuple[PartKind, str]] = dict.fromkeys(
            range(template[0][1], template[-1][1] + 1), ("any", "…")
        )
        bounds = self.texts.sentence_bounds
        sentence = bounds.searchsorted(token, side="right")
        for stream, offset in template:
            inside = bounds[sentence - 1] <= token + offset < bounds[sentence]
            places[offset] = self._part(stream, token + offset) if inside else ("edge", "¶")
        return list(places.values())

    def spell(self, template: Template, token: int) -> str:
        """The n-gram at `token`, for people to read."""
        return " ".join(value for _, value in self.parts(template, token))

    def spans(self, template: Template, tokens: Array) -> list[tuple[int, int]]:
        """The characters that the n-gram at each of `tokens` covers."""
        bounds = self.texts.sentence_bounds
        sentences = bounds.searchsorted(tokens, side="right")
        firsts = np.maximum(tokens + template[0][1], bounds[sentences - 1])
        lasts = np.minimum(tokens + template[-1][1], bounds[sentences] - 1)
        starts, ends = self.texts.starts[firsts].tolist(), self.texts.ends[lasts].tolist()
        return list(zip(starts, ends, strict=True))

    def _part(self, stream: str, token: int) -> tuple[PartKind, str]:
        texts, (names, ids, _) = self.texts, self._stream(stream)
        if stream in ("penn", "claws2"):
            return cast(PartKind, stream), names[ids[token]]
        tag = texts.tag_names[texts.tags[token]]
        is_masked = texts.words[texts.tokens[token]] == tag and tag[:1].isalpha()
        if is_masked or ids[token] >= len(texts.words):
            return "penn", tag
        return "word", names[ids[token]]

    def _stream(self, name: str) -> Stream:
        if name not in self._streams:
            names, ids = _STREAMS[name](self.texts)
            self._streams[name] = Stream(names, np.asarray(ids, np.int32), hash_strings(names))
        return self._streams[name]

    def hashed(self, template: Template) -> Array:
        """The hash of one template's n-gram at each token."""
        hashes = np.full(len(self.texts.tokens), hash_strings([repr(template)])[0])
        for name, offset in template:
            stream = self._stream(name)
            _mix_neighbours(hashes, stream.hashes, stream.ids, self.texts.sentence_bounds, offset)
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
    """Hash every run of up to five letters in each word, giving a ragged array by word."""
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
