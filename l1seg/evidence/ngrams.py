"""N-gram language models, estimated with array operations and written as ARPA.

Symbols are numbers, so no user's token can be mistaken for `<s>`, `</s>` or `<unk>`.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1seg.arrays import Array, bounds_of, row_of, take_rows
from l1seg.evidence.smoothing import Smoothing

_START, _END, _RESERVED = 0, 1, 2


class Level(NamedTuple):
    """The distinct n-grams of one order."""

    at: Array  # (positions,) the n-gram that ends there, or -1
    context: Array  # (n-grams,) all but its last symbol, as an n-gram of the order below
    suffix: Array  # all but its first symbol
    symbol: Array
    opens_sentence: Array


class NgramIndex:
    """Every n-gram of some sentences, numbered once, so that any subset is counted in one pass."""

    def __init__(self, symbols: Array, bounds: Array, order: int) -> None:
        self.bounds = bounds + 2 * np.arange(len(bounds))
        padded = np.full(self.bounds[-1], _END, np.int32)
        padded[self.bounds[:-1]] = _START
        padded[np.arange(len(symbols)) + 2 * row_of(bounds) + 1] = symbols + _RESERVED
        size = int(padded.max()) + 1
        each = np.arange(size, dtype=np.int32)
        self.levels = [Level(padded, each * 0, each * 0, each, each == _START)]
        for _ in range(1, order):
            below = self.levels[-1]
            ends = np.flatnonzero((padded[1:] != _START) & (below.at[:-1] >= 0)) + 1
            codes = pa.array(below.at[ends - 1].astype(np.int64) * size + padded[ends])
            encoded = codes.dictionary_encode()
            context, symbol = np.array(np.divmod(encoded.dictionary.to_numpy(), size), np.int32)
            at, suffix = np.full(len(padded), -1, np.int32), np.empty_like(context)
            at[ends] = encoded.indices.to_numpy()
            suffix[at[ends]] = below.at[ends]
            self.levels.append(Level(at, context, suffix, symbol, below.opens_sentence[context]))

    def count(self, sentences: Array) -> list[Array]:
        """Return, for each order, how often each n-gram occurs in these sentences."""
        positions, _ = take_rows(self.bounds, sentences)
        return [
            np.bincount(level.at[positions] + 1, minlength=len(level.symbol) + 1)[1:].astype(
                np.int32
            )
            for level in self.levels
        ]

    def arpa(
        self,
        counts: list[Array],
        smoothing: Smoothing,
        vocabulary: int | None = None,
        needed: list[Array] | None = None,
    ) -> bytes:
        """Return the model of order `len(counts)` in ARPA format.

        Models that are compared should share a `vocabulary` size. N-grams with a zero in `needed`
        are left out, which changes no score of the sentences it was counted on.
        """
        probabilities, backoffs, unknown = self._estimate(counts, smoothing, vocabulary)
        names = pa.array(["<s>", "</s>", *map(str, range(len(counts[0]) - _RESERVED))])
        sizes, sections = [], []
        for order, level in enumerate(self.levels[: len(counts)]):
            listed = counts[order] > 0
            if needed:
                listed &= needed[order] > 0
            rows = np.flatnonzero(listed)
            words, grams = list[pa.Array](), rows
            for below in self.levels[order::-1]:
                words.insert(0, names.take(below.symbol[grams]))
                grams = below.context[grams]
            fields = [_log10(probabilities[order][rows]), pc.binary_join_element_wise(*words, " ")]
            if order + 1 < len(counts):
                fields.append(_log10(backoffs[order][rows]))
            lines = pc.binary_join_element_wise(*fields, "\t").cast(pa.large_binary())
            sizes.append(f"ngram {order + 1}={len(rows) + (level is self.levels[0])}\n")
            sections.append(f"\n\\{order + 1}-grams:\n".encode())
            if order == 0:
                sections.append(f"{np.log10(unknown):.7f}\t<unk>\t0\n".encode())
            joined = pc.binary_join(
                pa.LargeListArray.from_arrays([0, len(lines)], lines),
                pa.scalar(b"\n", pa.large_binary()),
            )
            sections += [joined[0].as_py(), b"\n"]
        return b"".join([b"\\data\\\n", "".join(sizes).encode(), *sections, b"\n\\end\\\n"])

    def _estimate(
        self, counts: list[Array], smoothing: Smoothing, vocabulary: int | None
    ) -> tuple[list[Array], list[Array], float]:
        """Return each order's probabilities and back-off weights, and the probability of <unk>."""
        probabilities, backoffs = [], []
        lower = np.array([1 / (vocabulary or np.count_nonzero(counts[0]))])  # <unk> in, <s> out
        uniform = lower[0]
        for order, level in enumerate(self.levels[: len(counts)]):
            seen = np.flatnonzero(counts[order])[1 if order == 0 else 0 :]  # <s> is never predicted
            count = counts[order][seen]
            if smoothing.method == "kneser-ney" and order + 1 < len(counts):
                suffixes = self.levels[order + 1].suffix[counts[order + 1] > 0]
                continuations = np.bincount(suffixes, minlength=len(level.symbol))[seen]
                count = np.where(level.opens_sentence[seen], count, continuations)
            contexts, shorter = level.context[seen], lower[level.suffix[seen]]
            share, left = smoothing.shares(count, contexts, len(lower))
            if smoothing.interpolate or order == 0:
                share += left[contexts] * shorter
            else:
                left /= np.maximum(1 - np.bincount(contexts, shorter, len(lower)), 1e-12)
            lower = np.ones(len(level.symbol))
            lower[seen] = share
            probabilities.append(lower)
            backoffs.append(left)
        return probabilities, backoffs[1:], float(backoffs[0][0] * uniform)


def _log10(values: Array) -> pa.Array:
    return pa.array(np.log10(values).astype(np.float32)).cast(pa.string())


def spell(symbols: Array, bounds: Array) -> list[bytes]:
    """Return sentences as KenLM reads them. A negative symbol is an unknown word."""
    names = pa.array([*map(str, range(symbols.max(initial=0) + 1)), "?"], pa.large_binary())
    words = names.take(np.where(symbols < 0, len(names) - 1, symbols))
    sentences = pa.LargeListArray.from_arrays(bounds_of(np.diff(bounds)), words)
    return list(pc.binary_join(sentences, pa.scalar(b" ", pa.large_binary())).to_pylist())
