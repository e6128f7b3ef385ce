"""Where a result came from: enough to make it again, and to tell whether the inputs changed."""

import hashlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from l1seg import __version__
from l1seg.io.folder import MANIFEST


@dataclass(frozen=True)
class Provenance:
    """Shown on a page of results, and stored in its manifest with `dataclasses.asdict`.

    It leaves out the time, the folders and the cluster, on which results do not depend.
    """

    version: str
    command: str
    sha256: dict[str, str]  # by the name of what was hashed
    seed: int

    @classmethod
    def of(
        cls,
        command: str,
        paths: Iterable[str],
        options: Mapping[str, Any],
        seed: int = 0,
        digests: Mapping[str, str] | None = None,
    ) -> "Provenance":
        """Describe a run of `l1seg command paths... options...`.

        Parameters
        ----------
        paths
            The inputs, as in `Reader.roots`.
        options
            The options that affect the results, by their Python names. Empty ones are left out.
            A `Path` among them is hashed like an input.
        digests
            Further hashes to record, such as one of the texts as they were read. This is all that
            covers inputs in memory, in plain folders, and on other machines.
        """
        inputs = [Path(path) for path in paths]
        words = ["l1seg", command, *(path.name for path in inputs)]
        for name, value in options.items():
            words += _as_arguments(f"--{name.replace('_', '-')}", value)
        values = (value if isinstance(value, list) else [value] for value in options.values())
        named = [value for value in chain.from_iterable(values) if isinstance(value, Path)]
        hashes = dict(filter(None, map(_hash_of, inputs + named)))
        return cls(__version__, shlex.join(words), hashes | dict(digests or {}), seed)


def _as_arguments(flag: str, value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [word for key, each in value.items() for word in (flag, f"{key}={each}")]
    if isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [flag, ",".join(map(_shown, value))] if value else []
    return [] if value is None else [flag, _shown(value)]


def _shown(value: Any) -> str:
    """A file is shown by its name, and a user's own evidence or segmenter by its own."""
    if isinstance(value, Path):
        return value.name
    if isinstance(value, str | int | float):
        return str(value)
    return str(getattr(value, "name", type(value).__name__))


def _hash_of(path: Path) -> tuple[str, str] | None:
    """Hash a local file as `sha256sum` does, or the manifest of a stored corpus or model."""
    for name, file in ((path.name, path), (f"{path.name}/{MANIFEST}", path / MANIFEST)):
        if file.is_file():
            with file.open("rb") as stream:
                return name, hashlib.file_digest(stream, "sha256").hexdigest()
    return None
