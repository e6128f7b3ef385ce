"""The files of a scan's state: checksummed blocks of bytes, any of which can be read alone.

A pack starts with the number of its blocks, their offsets and a checksum of those. Each block ends
with a checksum of its own, so a reader checks exactly what it reads and never needs a whole file.
"""

import json
import os
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array, bounds_of
from l1seg.errors import RunError
from l1seg.io.folder import Folder

_CHECKSUM_BYTES, _NUMBER_BYTES = 4, 8
_FIRST_READ_BYTES = 16 << 10  # holds the whole header of most packs
_CODEC = pa.Codec("zstd", 1)


class DamagedState(RunError):
    """A file of the state is missing or fails its checksum. The scan makes it again."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name

    def __str__(self) -> str:
        return f"{self.name} is damaged again after it was remade; check the disk."


def pack(blocks: Iterable[bytes]) -> bytes:
    """The content of a file that holds these blocks."""
    sealed = [_sealed(block, number) for number, block in enumerate(blocks)]
    offsets = _header_bytes(len(sealed)) + bounds_of([len(block) for block in sealed])
    header = np.append(len(sealed), offsets).astype("<u8").tobytes()
    return b"".join([_sealed(header, 0), *sealed])


def _sealed(block: bytes, number: int) -> bytes:
    return block + zlib.crc32(block, number).to_bytes(_CHECKSUM_BYTES, "little")


def _header_bytes(blocks: int) -> int:
    return _NUMBER_BYTES * (blocks + 2) + _CHECKSUM_BYTES


class Pack:
    """A stored pack. Reading raises `DamagedState` if what was asked for is not as written."""

    def __init__(self, folder: Folder, name: str) -> None:
        self._folder, self.name = folder, name

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def block(self, number: int) -> bytes:
        """One block. Negative numbers count from the end."""
        return self.blocks([number])[0]

    def blocks(self, numbers: Iterable[int]) -> list[bytes]:
        """These blocks. Neighbours are fetched in one read."""
        wanted = np.array(list(numbers), np.int64) % len(self)
        if not len(wanted):
            return []
        starts, ends = self._offsets[wanted].tolist(), self._offsets[wanted + 1].tolist()
        stretches = list(pairwise([0, *np.flatnonzero(np.diff(wanted) != 1) + 1, len(wanted)]))
        fetched = self._read([(starts[first], ends[last - 1]) for first, last in stretches])
        return [
            self._checked(data[starts[at] - starts[first] : ends[at] - starts[first]], wanted[at])
            for (first, last), data in zip(stretches, fetched, strict=True)
            for at in range(first, last)
        ]

    def array(self, numbers: Iterable[int], dtype: Any) -> Array:
        """These blocks, joined into one writable array."""
        return np.frombuffer(bytearray().join(self.blocks(numbers)), dtype)

    @cached_property
    def _offsets(self) -> Array:
        (head,) = self._read([(0, _FIRST_READ_BYTES)])
        size = _header_bytes(int.from_bytes(head[:4], "little"))
        if size > len(head):
            (head,) = self._read([(0, size)])
        return np.frombuffer(self._checked(head[:size], 0), "<i8")[1:]

    def _checked(self, sealed: bytes, number: int) -> bytes:
        block, checksum = sealed[:-_CHECKSUM_BYTES], sealed[-_CHECKSUM_BYTES:]
        if checksum != zlib.crc32(block, number).to_bytes(_CHECKSUM_BYTES, "little"):
            raise DamagedState(self.name)
        return block

    def _read(self, ranges: Sequence[tuple[int, int]]) -> list[bytes]:
        path = f"{self._folder.root}/{self.name}"
        try:
            if not self._folder.is_local:
                starts, ends = map(list, zip(*ranges, strict=True))
                paths = [path] * len(ranges)
                return list(self._folder.fs.cat_ranges(paths, starts, ends, on_error="raise"))
            with open(path, "rb") as file:  # fsspec would open the file anew for each range
                size, fetched = os.fstat(file.fileno()).st_size, []
                for start, end in ranges:
                    file.seek(start)
                    fetched.append(file.read(min(end - start, size)))
                return fetched
        except FileNotFoundError:
            raise DamagedState(self.name) from None


class StoredRecords:
    """Records that earlier scans stored, found by key. It holds 16 bytes for each.

    In each of its packs, the first block lists the keys of the records that follow it.
    """

    def __init__(self, folder: Folder, names: Iterable[str]) -> None:
        self._url, self._names, keys = folder.url, list[str](), [np.zeros(0, np.uint64)]
        for name in sorted(names):
            with suppress(DamagedState):
                keys.append(Pack(folder, name).array([0], np.uint64))
                self._names.append(name)
        self._bounds = bounds_of([len(each) for each in keys[1:]])
        self._order = np.argsort(np.concatenate(keys))
        self._keys = np.concatenate(keys)[self._order]

    def __len__(self) -> int:
        return len(self._keys)

    def take(self, keys: Sequence[int]) -> dict[int, bytes]:
        """The records of those of these keys that are stored and intact."""
        if not len(self):
            return {}
        wanted = np.array(keys, np.uint64)
        places = np.searchsorted(self._keys, wanted).clip(max=len(self) - 1)
        is_known = self._keys[places] == wanted
        wanted, rows = wanted[is_known], self._order[places[is_known]]
        packs, records = np.searchsorted(self._bounds, rows, "right") - 1, dict[int, bytes]()
        for number in np.unique(packs):
            stored, here = Pack(Folder(self._url), self._names[number]), packs == number
            with suppress(DamagedState):
                blocks = stored.blocks(1 + rows[here] - self._bounds[number])
                records.update(zip(wanted[here].tolist(), blocks, strict=True))
        return records


def to_record(value: Any) -> bytes:
    """Compress what JSON can hold, with NumPy arrays anywhere inside it."""
    buffers: list[bytes] = []

    def set_aside(array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            return array.item()
        buffers.append(array.tobytes())
        return {"$array": [array.dtype.str, array.shape, array.size]}

    data = b"".join([json.dumps(value, default=set_aside).encode(), b"\n", *buffers])
    return len(data).to_bytes(_NUMBER_BYTES, "little") + _CODEC.compress(data, asbytes=True)


def from_record(record: bytes) -> Any:
    """The value that `to_record` was given, with lists in place of tuples."""
    size = int.from_bytes(record[:_NUMBER_BYTES], "little")
    data = _CODEC.decompress(record[_NUMBER_BYTES:], size, asbytes=True)
    header_end = data.index(b"\n")
    position = header_end + 1

    def with_arrays(content: dict[str, Any]) -> Any:
        nonlocal position
        if "$array" not in content:
            return content
        dtype, shape, count = content["$array"]
        array = np.frombuffer(data, dtype, count, position).reshape(shape)
        position += array.nbytes
        return array.copy()  # numba would compile its kernels again for a read-only view

    return json.loads(data[:header_end], object_hook=with_arrays)
