"""Contextual word vectors, from a small transformer that is shipped with the package."""

import importlib.util
import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from l1seg.arrays import Array, bounds_of
from l1seg.text.typography import fold

SHIPPED = Path(__file__).parents[1] / "data" / "encoder"
MOST_PIECES = 256
"""The longest input of the transformer, with the two pieces that mark its start and its end."""

DIMENSIONS = 384

_UNKNOWN, _START, _END = 100, 101, 102  # their places in BERT's vocabulary
_LETTERS_OR_MARK = re.compile(r"[^\W_]+|\S")
_LONGEST_WORD = 40  # characters; anything longer is one unknown piece


class Encoder(Protocol):
    """Gives each word a vector that depends on its meaning in the sentence."""

    def encode(self, words: Sequence[str]) -> Array:
        """The vectors of one sentence's words, shape (words, dimensions)."""


@dataclass(frozen=True)
class ShippedEncoder:
    """The first three layers of all-MiniLM-L6-v2, and further layers that judge style.

    The layers compute in 8-bit integers, with a scale that is taken from their whole input. Each
    sentence is therefore run alone, so that its result cannot depend on any other sentence.
    """

    def encode(self, words: Sequence[str]) -> Array:
        """The vectors of one sentence's words, shape (words, 384)."""
        pieces = [word_pieces(word) for word in words]
        states = np.concatenate([piece_states(window)[1:-1] for window in windows(pieces)])
        bounds = bounds_of([len(each) for each in pieces])
        return np.add.reduceat(states, bounds[:-1]) / np.diff(bounds).astype(np.float32)[:, None]

    def style_vector(self, words: Sequence[str]) -> Array:
        """How one sentence is written, shape (384,). Punctuation counts, so pass it too."""
        states = [
            _run("style", piece_states(window))[1:-1] for window in windows(map(word_pieces, words))
        ]
        return np.concatenate(states).mean(axis=0)

    def __repr__(self) -> str:
        return f"ShippedEncoder({_checksum():08x})"


def is_available() -> bool:
    """Whether the shipped encoder can run. ONNX Runtime is not built for every platform."""
    return importlib.util.find_spec("onnxruntime") is not None


@lru_cache(maxsize=1 << 16)
def word_pieces(word: str) -> tuple[int, ...]:
    """A word's places in BERT's uncased WordPiece vocabulary. There is always at least one."""
    decomposed = unicodedata.normalize("NFD", fold(word).lower())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    pieces = chain.from_iterable(map(_longest_pieces, _LETTERS_OR_MARK.findall(plain)))
    return tuple(pieces) or (_UNKNOWN,)


def _longest_pieces(letters: str) -> list[int]:
    """Cut off the longest known piece, again and again."""
    if len(letters) > _LONGEST_WORD:
        return [_UNKNOWN]
    vocabulary, pieces, start = _vocabulary(), [], 0
    while start < len(letters):
        prefix = "##" if start else ""
        ends = range(len(letters), start, -1)
        end = next((end for end in ends if prefix + letters[start:end] in vocabulary), None)
        if end is None:
            return [_UNKNOWN]
        pieces.append(vocabulary[prefix + letters[start:end]])
        start = end
    return pieces


def windows(pieces_of_words: Iterable[Sequence[int]]) -> list[Array]:
    """A sentence's pieces as inputs of the transformer: one, unless it is very long."""
    pieces, room = list(chain.from_iterable(pieces_of_words)), MOST_PIECES - 2
    starts = range(0, len(pieces), room)
    return [np.array([_START, *pieces[at : at + room], _END], np.int64) for at in starts]


def piece_states(window: Array) -> Array:
    """The output of the layers that both jobs share, shape (pieces, 384)."""
    return _run("meaning", _embedded(window))


@lru_cache(maxsize=1 << 14)
def static_vector(word: str) -> Array:
    """A word's vector out of context, of length 1. It costs almost nothing."""
    vector = (_embedded(list(word_pieces(word))) - _embeddings()["centre"]).sum(axis=0)
    return vector / np.linalg.norm(vector)


def _embedded(pieces: Array | list[int]) -> Array:
    return _embeddings()["rows"][pieces] * _embeddings()["scales"][pieces]


@cache
def _embeddings() -> dict[str, Array]:
    with np.load(SHIPPED / "embeddings.npz") as arrays:
        return dict(arrays)


def _run(graph: str, values: Array) -> Array:
    return _session(graph).run(None, {"input": values[None]})[0][0]


@cache
def _session(graph: str) -> Any:
    # ONNX Runtime reports its use to Microsoft unless this is set before it is loaded.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the workers are the parallelism
    # The recipe writes the graphs as they should run; the fused normalisation is slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    path = str(SHIPPED / f"{graph}.onnx")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


@cache
def _vocabulary() -> dict[str, int]:
    pieces = (SHIPPED / "vocabulary.txt").read_text(encoding="utf-8").split()
    return {piece: place for place, piece in enumerate(pieces)}


@cache
def _checksum() -> int:
    checksum = 0
    for path in sorted(SHIPPED.iterdir()):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum
