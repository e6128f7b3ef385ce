"""Folders that l1seg writes: which files are its own, atomic writes, and the manifest."""

import json
import os
import re
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem

from l1seg.errors import InputError

MANIFEST = "_manifest.json"  # Parquet readers pass over names that start with _ or .
CLAIM = ".l1seg"
_UNFINISHED = ".l1seg-unfinished-"


def is_shared(fs: AbstractFileSystem) -> bool:
    """Whether other machines can reach this file system."""
    inner = getattr(fs, "fs", fs)
    protocols = {inner.protocol} if isinstance(inner.protocol, str) else set(inner.protocol)
    return not isinstance(inner, LocalFileSystem | MemoryFileSystem) and not (
        protocols & {"zip", "tar"}
    )


def stamp_of(info: dict[str, Any]) -> str | None:
    """From a listing, something that changes whenever the file does, if the storage has that."""
    stamps = [str(info[key]) for key in ("ETag", "etag", "md5Hash", "mtime") if info.get(key)]
    return " ".join([info["name"], str(info["size"]), *stamps]) if stamps else None


def locate(url: str | os.PathLike[str]) -> tuple[AbstractFileSystem, str]:
    """The file system and path of a local path or an fsspec URL."""
    try:
        fs, path = url_to_fs(os.fspath(url), **_no_listings_cache(os.fspath(url)))
    except (ImportError, ValueError) as error:
        raise InputError(f"Cannot open {url}: {error}") from error
    return fs, path


def _no_listings_cache(url: str) -> dict[str, bool]:
    # Workers write where the client lists, so a remembered listing would be wrong.
    return {"use_listings_cache": False} if re.match(r"(s3a?|gc?s|abfs|az)://", url) else {}


def write_file(url: str | os.PathLike[str], data: bytes) -> None:
    """Write all of `data` or nothing. A local file is readable by its owner only."""
    fs, path = locate(url)
    if not isinstance(fs, LocalFileSystem):
        fs.pipe_file(path, data)  # object stores show an object only once it is whole
        return
    target = Path(path)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, unfinished = tempfile.mkstemp(prefix=_UNFINISHED, dir=target.parent)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
        os.replace(unfinished, target)
    except BaseException:
        Path(unfinished).unlink(missing_ok=True)
        raise


class Folder:
    """A corpus, model, study or scan on any file system. It may hold the user's files too."""

    def __init__(self, url: str | os.PathLike[str]) -> None:
        self.fs, self.root = locate(url)
        self.is_local = isinstance(self.fs, LocalFileSystem)
        self.url = self.root if self.is_local else os.fspath(url).rstrip("/")

    @property
    def kind(self) -> str | None:
        """What l1seg has claimed this folder for, if anything."""
        return self._claim()["kind"]

    def url_of(self, name: str) -> str:
        return f"{self.url}/{name}"

    def exists(self, name: str) -> bool:
        return bool(self.fs.isfile(f"{self.root}/{name}"))

    def read(self, name: str) -> bytes:
        return bytes(self.fs.cat_file(f"{self.root}/{name}"))

    def write(self, name: str, data: bytes | str) -> None:
        write_file(self.url_of(name), data.encode() if isinstance(data, str) else data)

    def claim(self, kind: str, pattern: str) -> None:
        """Reserve the names that match `pattern`, unless the user has a file of such a name."""
        if self.fs.isfile(self.root):
            raise InputError(f"{self.url} is a file; give a folder for the output.")
        pattern = f"{pattern}|{re.escape(MANIFEST)}"
        claim = self._claim()
        if claim["kind"] not in (None, kind):
            raise InputError(f"{self.url} holds an l1seg {claim['kind']}; choose another folder.")
        if taken := self._matching(pattern) - self.own_files():
            raise InputError(
                f"{self.url_of(min(taken))} is not l1seg's and would be overwritten; "
                "move it, or choose another folder."
            )
        if claim != (wanted := {"kind": kind, "files": pattern}):
            self.write(CLAIM, json.dumps(wanted))

    def own_files(self) -> set[str]:
        return self._matching(self._claim()["files"])

    def keep_only(self, names: Collection[str]) -> None:
        """Delete l1seg's other files here, and what killed runs left half written."""
        stale = self.own_files() - {MANIFEST, *names}
        for name in stale | self._matching(rf"(.*/)?{re.escape(_UNFINISHED)}\w+"):
            self.fs.rm_file(f"{self.root}/{name}")

    def write_manifest(self, kind: str, version: int, **content: Any) -> None:
        """Mark the folder as complete. Call it last."""
        manifest = {"kind": kind, "format_version": version, **content}
        self.write(MANIFEST, json.dumps(manifest, indent=1))

    def read_manifest(self, kind: str, version: int) -> dict[str, Any]:
        try:
            manifest = json.loads(self.read(MANIFEST))
            found_kind, found_version = manifest["kind"], int(manifest["format_version"])
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"{self.url} is not a finished l1seg {kind}: it has no {MANIFEST}. "
                "Check the path, or make it again."
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self.url_of(MANIFEST)} is damaged; make the {kind} again."
            ) from error
        if found_kind != kind:
            raise InputError(f"{self.url} is an l1seg {found_kind}, not a {kind}; check the path.")
        if found_version > version:
            raise InputError(
                f"{self.url} has format version {found_version}, newer than this l1seg reads "
                f"({version}); upgrade l1seg."
            )
        return dict(manifest)

    def _claim(self) -> dict[str, Any]:
        if not self.exists(CLAIM):
            return {"kind": None, "files": "(?!)"}
        return dict(json.loads(self.read(CLAIM)))

    def _matching(self, pattern: str) -> set[str]:
        paths = self.fs.find(self.root, maxdepth=2)
        names = (path.removeprefix(self.root).lstrip("/") for path in paths)
        return set(filter(re.compile(pattern).fullmatch, names))
