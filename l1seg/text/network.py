"""The shipped tagger: a spaCy component with one hidden layer over a window of words.

The hidden layer is linear in each word's embedding, so a word's contribution at each window
position is computed once per distinct word. A token then costs seven additions and one small
matrix product.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array
from spacy.language import Language
from spacy.tokens import Doc

from l1seg.arrays import Array, encode, row_of
from l1seg.text.typography import fold

REACH = 3  # words seen on each side
ROWS = 1 << 15
IDENTITY_FEATURES = 2  # the first features name the word; training hides them now and then
_BLOCK = 1024  # tokens whose activations stay in cache
_REPEATS = re.compile(r"(.)\1{2,}")
_SHAPES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "x" * 26 + "X" * 26 + "d" * 10
)


@lru_cache(100_000)
def feature_rows(word: str) -> tuple[int, ...]:
    """The embedding rows whose sum stands for `word`."""
    lower = word.lower()
    shape = _REPEATS.sub(r"\1\1", word.translate(_SHAPES))
    affixes = (lower[:1], lower[:3], lower[-1:], lower[-2:], lower[-3:], lower[-4:])
    features = (lower, lower[::-1], shape, *affixes)
    return tuple(crc32(f"{text} {kind}".encode()) % ROWS for kind, text in enumerate(features))


def bag_matrix(rows: Array) -> csr_array:
    """Feature rows (n, features) as a matrix (n, ROWS) that sums their embeddings."""
    bounds = np.arange(0, rows.size + 1, rows.shape[1])
    return csr_array((np.ones(rows.size, np.float32), rows.ravel(), bounds), (len(rows), ROWS))


class WindowTagger:
    """Predicts each token's Penn tag, and whether a sentence starts at it."""

    def __init__(self) -> None:
        self.weights: dict[str, Array] = {}
        self.labels: list[str] = []

    def predict(self, words: Sequence[str], ids: Array, bounds: Array) -> tuple[Array, Array]:
        """Indices into `labels`, and log odds of a sentence start, both of shape (tokens,).

        `ids` index the distinct `words`; no window reaches across `bounds`.
        """
        weights = self.weights
        rows = np.array([feature_rows(word) for word in (*words, "")])  # "" pads the edges
        contributions = (bag_matrix(rows) @ weights["embeddings"]) @ weights["window"]
        contributions[REACH] += weights["window_bias"]
        padded = np.full(len(ids) + REACH * len(bounds), len(words))
        position = np.arange(len(ids)) + REACH * row_of(bounds)
        padded[position + REACH] = ids

        tags, starts = np.empty(len(ids), np.int32), np.empty(len(ids), np.float32)
        for first in range(0, len(ids), _BLOCK):
            block = slice(first, first + _BLOCK)
            hidden = contributions[0].take(padded[position[block]], axis=0)
            for offset in range(1, 2 * REACH + 1):
                hidden += contributions[offset].take(padded[position[block] + offset], axis=0)
            scores = np.maximum(hidden, 0, out=hidden) @ weights["output"] + weights["output_bias"]
            tags[block], starts[block] = scores[:, :-1].argmax(axis=1), scores[:, -1]
        return tags, starts

    def __call__(self, doc: Doc) -> Doc:
        tokens = [token for token in doc if not token.is_space]
        words, ids = encode(fold(token.text) for token in tokens)
        tags, _ = self.predict(words, ids, np.array([0, len(ids)]))
        for token, tag in zip(tokens, tags, strict=True):
            token.tag_ = self.labels[tag]
        return doc

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        path.mkdir(exist_ok=True)
        for name, array in self.weights.items():
            np.save(path / name, array.astype(np.float16))
        (path / "labels.txt").write_text("\n".join(self.labels), encoding="utf-8")

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> "WindowTagger":
        self.weights = {file.stem: np.load(file).astype(np.float32) for file in path.glob("*.npy")}
        self.labels = (path / "labels.txt").read_text(encoding="utf-8").split()
        return self


@Language.factory("l1seg_tagger", assigns=["token.tag"])
def make_tagger(nlp: Language, name: str) -> WindowTagger:
    return WindowTagger()
