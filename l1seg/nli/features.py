"""Sparse n-gram features, hashed so that a model holds no text."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from l1seg.arrays import Array, bounds_of, hash_strings, mix, ranges, row_of
from l1seg.tagging.english import is_grammar
from l1seg.tagging.tagsets import tags_in
from l1seg.tagging.texts import Texts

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
        self._texts = texts
        grammar = np.where(
            texts.per_token(is_grammar, bool),
            texts.tokens,
            texts.tags.astype(np.int32) + len(texts.words),
        )
        lower = [word.lower() for word in texts.words]
        self._streams = {
            "word": (lower, texts.tokens),
            "cased": (texts.words, texts.tokens),
            "grammar": ([*lower, *texts.tag_names], grammar),
            "penn": tags_in(texts, "penn"),
            "claws2": tags_in(texts, "claws2"),
        }
        self._hashes = {name: hash_strings(names) for name, (names, _) in self._streams.items()}
        self._sentence = row_of(texts.sentence_bounds).astype(np.int32)

    def hashes(self, view: str) -> tuple[Array, Array]:
        """A view's n-grams, with bounds by token (or by distinct word, for letters)."""
        if view == LETTERS:
            return self._letters
        hashes = np.column_stack([self._hash(template) for template in VIEWS[view]])
        return hashes.ravel(), np.arange(len(hashes) + 1) * hashes.shape[1]

    def presence(self, view: str, vocabulary: Array, bounds: Array) -> csr_array:
        """Ones where an n-gram of `vocabulary` occurs in a stretch of tokens between `bounds`."""
        hashes, hash_bounds = self.hashes(view)
        columns = _find(hashes, vocabulary)
        known = columns >= 0
        occurrences = _ones(columns[known], bounds_of(known)[hash_bounds], len(vocabulary))
        if view == LETTERS:
            rows = _ones(self._texts.tokens, bounds, len(self._texts.words))
        else:
            rows = _ones(np.arange(bounds[-1]), bounds, bounds[-1])
        matrix = rows @ occurrences  # merges repeats without sorting
        matrix.data[:] = 1
        return matrix

    def spell(self, template: Template, token: int) -> str:
        """The n-gram at `token`, for people to read."""
        places = dict.fromkeys(range(template[0][1], template[-1][1] + 1), "…")
        for stream, offset in template:
            names, ids = self._streams[stream]
            at = token + offset
            inside = 0 <= at < len(ids) and self._sentence[at] == self._sentence[token]
            places[offset] = names[ids[at]] if inside else _EDGE
        return " ".join(places.values())

    def columns(self, view: str, vocabulary: Array) -> Iterator[tuple[Template, Array]]:
        """Each template, with the index in `vocabulary` of its n-gram at each token, or -1."""
        found = _find(self.hashes(view)[0], vocabulary).reshape(-1, len(VIEWS[view]))
        return zip(VIEWS[view], found.T, strict=True)

    def _hash(self, template: Template) -> Array:
        hashes = np.full(len(self._sentence), hash_strings([repr(template)])[0])
        for stream, offset in template:
            values = np.roll(self._hashes[stream][self._streams[stream][1]], -offset)
            bounds = self._texts.sentence_bounds
            for step in range(abs(offset)):
                outside = bounds[:-1] + step if offset < 0 else bounds[1:] - 1 - step
                values[outside.clip(0, len(values) - 1)] = 0
            hashes = mix(hashes, values)
        return hashes

    @cached_property
    def _letters(self) -> tuple[Array, Array]:
        padded = [f" {word[:40]} " for word in self._texts.words]
        letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
        lengths = np.array([len(word) for word in padded], np.int64)
        grams = np.empty((len(letters), _LONGEST_LETTERS), np.uint64)
        running = np.zeros(len(letters), np.uint64)
        for n in range(_LONGEST_LETTERS):
            grams[:, n] = running = mix(running, np.roll(letters, -n))
        room = np.repeat(lengths, lengths) - ranges(lengths * 0, lengths)
        fits = np.arange(_LONGEST_LETTERS) < room[:, None]
        return grams[fits], bounds_of(fits.sum(axis=1))[bounds_of(lengths)]


def _find(hashes: Array, vocabulary: Array) -> Array:
    return pc.index_in(hashes, pa.array(vocabulary)).fill_null(-1).to_numpy()


def _ones(columns: Array, bounds: Array, width: int) -> csr_array:
    data = np.ones(len(columns), np.float32)
    return csr_array(
        (data, columns.astype(np.int32), bounds.astype(np.int32)), (len(bounds) - 1, width)
    )
