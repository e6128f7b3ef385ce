"""The files of a model's folder: named by their content, and referred to from its manifest."""

import io
import os
from typing import Any

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.io.folder import Folder
from l1seg.io.hashing import checksum

# The old model stays whole until the new manifest is in place, as no file is ever overwritten.
FILE_NAMES = r"[0-9a-f]{32}\.(npz|arpa\.gz)"
ARRAY = "$array"
"""In a manifest, `{ARRAY: [file, name]}` stands for an array in an .npz file."""


class ModelFiles:
    """Writes and reads a model's files, and checks each against its name."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._archives: dict[str, Any] = {}
        self.written: list[str] = []

    def put(self, data: bytes, extension: str) -> str:
        """Write a file, and return its name."""
        self.written.append(f"{checksum(data)}.{extension}")
        self._folder.write(self.written[-1], data)
        return self.written[-1]

    def get(self, name: str) -> bytes:
        """Read a file."""
        data = self._folder.read(os.path.basename(name))
        if not name.startswith(checksum(data)):
            raise ValueError(f"{name} has changed")
        return data

    def put_state(self, state: Any) -> Any:
        """Return nested dicts and lists as JSON values, with their arrays written to files."""
        if isinstance(state, dict) and all(isinstance(key, str) for key in state):
            arrays = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
            stored = dict(zip(arrays, self._put_arrays(list(arrays.values())), strict=True))
            return {key: stored.get(key) or self.put_state(value) for key, value in state.items()}
        if isinstance(state, np.ndarray):
            return self._put_arrays([state])[0]
        if isinstance(state, list | tuple):
            return [self.put_state(value) for value in state]
        if state is None or isinstance(state, str | int | float | np.number | np.bool_):
            return state.item() if isinstance(state, np.generic) else state
        raise _unstorable(type(state).__name__)

    def get_state(self, stored: Any) -> Any:
        """Undo `put_state`."""
        if isinstance(stored, list):
            return [self.get_state(value) for value in stored]
        if not isinstance(stored, dict):
            return stored
        if ARRAY not in stored:
            return {key: self.get_state(value) for key, value in stored.items()}
        file, name = stored[ARRAY]
        if file not in self._archives:
            self._archives = {file: np.load(io.BytesIO(self.get(file)), allow_pickle=False)}
        return self._archives[file][name]

    def _put_arrays(self, arrays: list[Array]) -> list[dict[str, list[str]]]:
        if any(array.dtype.hasobject for array in arrays):
            raise _unstorable("array of objects")
        if not arrays:
            return []
        buffer = io.BytesIO()
        np.savez(buffer, *arrays)
        file = self.put(buffer.getvalue(), "npz")
        return [{ARRAY: [file, f"arr_{place}"]} for place in range(len(arrays))]


def _unstorable(kind: str) -> InputError:
    return InputError(
        f"A model is stored without pickle, so it cannot hold this {kind}; make the evidence's "
        "`save` return NumPy arrays and JSON values (dicts with text keys), and `load` take them."
    )


def by_name(numbers: Any) -> dict[str, Any]:
    """A named tuple of numbers and small arrays, as a JSON object."""
    return {name: np.asarray(value).tolist() for name, value in numbers._asdict().items()}


def with_arrays(stored: dict[str, Any]) -> dict[str, Any]:
    """Undo `by_name`, as arguments for the named tuple."""
    return {name: np.array(v) if isinstance(v, list) else v for name, v in stored.items()}
