"""Ragged arrays: flat values, with `bounds[i]:bounds[i + 1]` marking row i."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def bounds_of(lengths: ArrayLike) -> Array:
    """Row lengths (n,) to bounds (n + 1,)."""
    lengths = np.asarray(lengths)
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def row_of(bounds: Array) -> Array:
    """The row that each flat value belongs to."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, joined."""
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def take_rows(bounds: Array, rows: Array) -> tuple[Array, Array]:
    """The flat positions of `rows`, and the bounds of the rows so taken."""
    lengths = bounds[rows + 1] - bounds[rows]
    return ranges(bounds[rows], lengths), bounds_of(lengths)


def row_sums(values: Array, bounds: Array) -> Array:
    """Sums over the first axis, row by row. An empty row sums to zero."""
    dtype = np.result_type(values, np.int64)
    sums = np.zeros((len(bounds) - 1, *values.shape[1:]), dtype)
    filled = np.diff(bounds) > 0
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled], axis=0, dtype=dtype)
    return sums


def row_means(values: Array, bounds: Array) -> Array:
    """Of values (n, columns), in rows of which none is empty."""
    return row_sums(values, bounds) / np.diff(bounds)[:, None]


def runs(mask: Array) -> Array:
    """The (start, end) of each run of true values, shape (n, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def numbered(numbers: dict[Any, int], values: Iterable[Any]) -> Array:
    """Each value's number; new values are added to `numbers`."""
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int32)


def encode(values: Iterable[Any]) -> tuple[list[Any], Array]:
    """The distinct values in order of appearance, and each value's index among them."""
    numbers: dict[Any, int] = {}
    ids = numbered(numbers, values)
    return list(numbers), ids


def hash_strings(strings: Iterable[str]) -> Array:
    """32-bit hashes that are the same in every process and release."""
    return np.array([zlib.crc32(string.encode()) for string in strings], dtype=np.uint64)


def mix(state: Array, value: Array | int | np.uint64) -> Array:
    """Fold `value` into 64-bit hashes; order matters."""
    mixed = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return mixed ^ (mixed >> np.uint64(29))


def ngram_hashes(values: Array, length: int) -> Array:
    """A hash of the run of `length` values that starts at each place where a whole one does."""
    hashes = np.zeros(max(0, len(values) - length + 1), np.uint64)
    for offset in range(length):
        hashes = mix(hashes, values[offset : offset + len(hashes)])
    return hashes
