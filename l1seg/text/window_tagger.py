"""The shipped tagger: a network with one hidden layer over a window of words.

The hidden layer is linear in each word's embedding, so a word's contribution at each window
position is computed once per distinct word. A token then costs seven additions and one small
matrix product.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from l1seg.arrays import Array, row_of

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


@dataclass(frozen=True)
class WindowTagger:
    """Predicts each token's Penn tag, and whether a sentence starts at it.

    The weights are `embeddings` (ROWS, width), `window` (2 * REACH + 1, width, hidden),
    `window_bias` (hidden,), `output` (hidden, labels + 1) and `output_bias` (labels + 1,).
    """

    labels: list[str]
    weights: dict[str, Array]

    def predict(self, words: Sequence[str], ids: Array, bounds: Array) -> tuple[Array, Array]:
        """Indices into `labels`, and log odds of a sentence start, both of shape (tokens,).

        `ids` index the distinct `words`; no window reaches across `bounds`.
        """
        weights = self.weights
        rows = np.array([feature_rows(word) for word in (*words, "")])  # "" pads the edges
        embedded = sum(weights["embeddings"].take(feature, axis=0) for feature in rows.T)
        contributions = embedded @ weights["window"]  # (window positions, words + 1, hidden)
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

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name, array in self.weights.items():
            np.save(folder / name, array.astype(np.float16))
        (folder / "labels.txt").write_text("\n".join(self.labels), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "WindowTagger":
        labels = (folder / "labels.txt").read_text(encoding="utf-8").split()
        weights = {file.stem: np.load(file).astype(np.float32) for file in folder.glob("*.npy")}
        return cls(labels, weights)
