"""Folders that l1seg writes: which files are its own, atomic writes, and the manifest."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem

from l1seg.errors import InputError

MANIFEST = "_manifest.json"  # Parquet readers pass over names that start with _ or .
CLAIM = ".l1seg"
_UNFINISHED = ".l1seg-unfinished-"
_CONTENT_HASH = re.compile(r"[0-9a-f]{32}")

Migration = Callable[[dict[str, Any]], dict[str, Any]]
"""Turns a manifest of one format version into a manifest of the next."""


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


class Claim(NamedTuple):
    """What l1seg uses a folder for, and a regular expression for the names that it writes there."""

    kind: str
    files: str


class Folder:
    """A corpus, model, study or scan on any file system. It may hold the user's files too."""

    def __init__(self, url: str | os.PathLike[str]) -> None:
        self.fs, self.root = locate(url)
        self.is_local = isinstance(self.fs, LocalFileSystem)
        self.url = self.root if self.is_local else os.fspath(url).rstrip("/")

    @property
    def kind(self) -> str | None:
        """What l1seg uses this folder for, if anything."""
        if claim := self.current_claim():
            return claim.kind
        manifest = self._json(MANIFEST)
        return manifest.get("kind") if "format_version" in manifest else None

    def url_of(self, name: str) -> str:
        return f"{self.url}/{name}"

    def exists(self, name: str) -> bool:
        return bool(self.fs.isfile(f"{self.root}/{name}"))

    def read(self, name: str) -> bytes:
        return bytes(self.fs.cat_file(f"{self.root}/{name}"))

    def write(self, name: str, data: bytes | str) -> None:
        write_file(self.url_of(name), data.encode() if isinstance(data, str) else data)

    def refuse_a_file(self) -> None:
        if self.fs.isfile(self.root):
            raise InputError(f"{self.url} is a file; give a folder for the output.")

    def claim(self, kind: str, pattern: str) -> None:
        """Reserve the names that match `pattern`, unless the user has a file of such a name.

        The pattern must spell out the name of each subfolder that it reaches into, since no other
        subfolder is listed. A damaged claim is made again if the files are provably l1seg's.
        """
        self.refuse_a_file()
        if self.kind not in (None, kind):
            raise InputError(f"{self.url} holds an l1seg {self.kind}; choose another folder.")
        wanted = Claim(kind, f"{pattern}|{re.escape(MANIFEST)}")
        if self._json(CLAIM) == wanted._asdict():
            return
        reserved, own = self._matching(wanted.files), self.own_files()
        if reserved - own and not self._lost_its_claim(wanted, reserved):
            raise InputError(
                f"{self.url_of(min(reserved - own))} is not l1seg's and would be overwritten; "
                "move it, or choose another folder."
            )
        # Files that only an earlier version of l1seg wrote stay claimed, so that they get deleted.
        files = "|".join([wanted.files, *map(re.escape, sorted(own - reserved))])
        self.write(CLAIM, json.dumps(Claim(kind, files)._asdict()))

    def current_claim(self) -> Claim | None:
        """The folder's claim or, if that is damaged or lost, the manifest's copy of it."""
        return _as_claim(self._json(CLAIM)) or _as_claim(self._json(MANIFEST).get("claim"))

    def own_files(self) -> set[str]:
        """The names of the files here that l1seg wrote."""
        claim = self.current_claim()
        return self._matching(claim.files) if claim else set()

    def keep_only(self, names: Collection[str]) -> None:
        """Delete l1seg's other files here, and what killed runs left half written."""
        if claim := self.current_claim():
            own = self._matching(rf"{claim.files}|(.*/)?{re.escape(_UNFINISHED)}\w+")
            for name in own - {MANIFEST, *names}:
                self.fs.rm_file(f"{self.root}/{name}")

    def write_manifest(self, kind: str, version: int, **content: Any) -> None:
        """Mark the folder as complete. Call it last."""
        manifest = {"kind": kind, "format_version": version, **content}
        if claim := self.current_claim():
            manifest["claim"] = claim._asdict()
        self.write(MANIFEST, json.dumps(manifest, indent=1))

    def read_manifest(
        self, kind: str, version: int, migrations: Mapping[int, Migration] | None = None
    ) -> dict[str, Any]:
        """The manifest, brought up to format `version` in memory. Nothing is written.

        `migrations[n]` takes a manifest from version n to n + 1. An older manifest that lacks one
        of its steps is refused, and so is a newer one.
        """
        try:
            manifest = dict(json.loads(self.read(MANIFEST)))
            found_kind, found_version = manifest["kind"], int(manifest["format_version"])
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"{self.url} is not a finished l1seg {kind}: it has no {MANIFEST}. "
                "Check the path, or make it again."
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(kind) from error
        if found_kind != kind:
            raise InputError(f"{self.url} is an l1seg {found_kind}, not a {kind}; check the path.")
        if found_version > version:
            raise InputError(
                f"{self.url} has format version {found_version}, newer than this l1seg reads "
                f"({version}); upgrade l1seg."
            )
        for older in range(found_version, version):
            if not migrations or older not in migrations:
                raise InputError(
                    f"{self.url} has format version {found_version}, which this l1seg cannot "
                    f"convert to {version}; make the {kind} again."
                )
            try:
                manifest = migrations[older](manifest) | {"format_version": older + 1}
            except (KeyError, TypeError) as error:
                raise self._damaged(kind) from error
        return manifest

    def _damaged(self, kind: str) -> InputError:
        return InputError(f"{self.url_of(MANIFEST)} is damaged; make the {kind} again.")

    def _lost_its_claim(self, wanted: Claim, reserved: set[str]) -> bool:
        """Whether l1seg wrote the `reserved` files, although the claim no longer says so."""
        manifest = self._json(MANIFEST)
        if _as_claim(manifest.get("claim")) == wanted:
            return True
        if self.current_claim():
            return False
        if "format_version" in manifest:
            return manifest.get("kind") == wanted.kind
        # Only l1seg names files by their content, and each kind of folder does so in its own way.
        return self.exists(CLAIM) and any(map(_CONTENT_HASH.search, reserved))

    def _json(self, name: str) -> dict[str, Any]:
        """The object in one of l1seg's files, or an empty one if the file is missing or damaged."""
        try:
            return dict(json.loads(self.read(name))) if self.exists(name) else {}
        except (ValueError, TypeError):
            return {}

    def _matching(self, pattern: str) -> set[str]:
        names = self._names(subfolders=set(re.findall(r"[\w-]+", pattern)))
        return set(filter(re.compile(pattern).fullmatch, names))

    def _names(self, subfolders: set[str]) -> Iterator[str]:
        """The files at the top and under these subfolders. Only names are asked for: no `stat`."""
        if self.is_local:
            for path, folders, files in os.walk(self.root):
                prefix = f"{Path(path).relative_to(self.root).as_posix()}/".removeprefix("./")
                if not prefix:
                    folders[:] = subfolders.intersection(folders)
                yield from (prefix + name for name in files)
        elif self.fs.isdir(self.root):
            for info in self.fs.ls(self.root, detail=True):
                name = info["name"].removeprefix(self.root).strip("/")
                if info["type"] != "directory":
                    yield name
                elif name in subfolders:
                    paths = self.fs.find(info["name"])
                    yield from (path.removeprefix(self.root).lstrip("/") for path in paths)


def _as_claim(stored: Any) -> Claim | None:
    try:
        claim = Claim(**stored)
        # Every claim covers the manifest, so one that does not has been damaged.
        return claim if re.fullmatch(claim.files, MANIFEST) else None
    except (TypeError, re.error):
        return None
