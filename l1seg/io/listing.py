"""Which files an input names: a file, a folder, a glob, a zip archive or a URL."""

import glob
import hashlib
import os
import posixpath
import re
import stat
import time
import unicodedata
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any, NamedTuple

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from l1seg.errors import InputError
from l1seg.io.archives import Archives, is_archive
from l1seg.io.files import CLUTTER, File
from l1seg.io.folder import CLAIM, MANIFEST, Folder, is_shared, locate, stamp_of

_WILDCARD = re.compile(r"[*?\[]")
_OWN_PAGE = b'<meta name="generator" content="l1seg">'
_BLOCK_BYTES = 1 << 20  # s3fs would read 50 MB ahead
_ARCHIVE_STORAGE = ("GLACIER", "DEEP_ARCHIVE")
_COARSEST_CLOCK = 2  # seconds, as on a FAT memory stick


class Entry(NamedTuple):
    """What the storage says of one file, or of a folder that cannot be listed."""

    path: str
    size: int = 0
    stamp: str | int | None = None  # changes whenever the content does; None if nothing does
    modified: float | None = None
    problem: str | None = None


class Listing:
    """One input's files, less clutter and l1seg's own output.

    Making a listing asks the storage once about each file and opens none, so that an unchanged
    input is cheap to recognise. `files` does the rest when it is first needed.
    """

    def __init__(self, url: str, encoding: str | None = None) -> None:
        self._fs, path = locate(url)
        self.path = path
        self._encoding, self._archives = encoding, Archives()
        self.is_one_file = False
        if self._fs.isdir(path):
            self.root, entries = path, list(self._walk(path))
        elif self._fs.exists(path):
            self.root, entries = posixpath.dirname(path), [self._entry(self._fs.info(path))]
            self.is_one_file = True
        else:
            self.root = _WILDCARD.split(path)[0].rpartition("/")[0]
            entries = list(set(self._glob(path))) if _WILDCARD.search(path) else []
            if not entries:
                raise InputError(f"{url} does not exist; check the path.")
        self.entries = sorted(entries, key=lambda entry: entry.path)

    def is_inside(self, other: "Listing") -> bool:
        """Whether this input lies deeper than `other`, so that the files of both are its own."""
        return self.path.startswith(f"{other.root}/") and self._depth > other._depth

    @property
    def _depth(self) -> int:
        return len(self.path if self.is_one_file else self.root) + (self.path != self.root)

    def leave_out(self, paths: Collection[str]) -> None:
        self.entries = [entry for entry in self.entries if entry.path not in paths]

    def fingerprint(self) -> str | None:
        """A hash that changes when any file does, or None if the storage cannot tell."""
        digest = hashlib.sha256()
        for entry in self.entries:
            if entry.stamp is None and not entry.problem:
                return None
            line = f"{entry.path}\0{entry.size} {entry.stamp} {entry.modified} {entry.problem}\0"
            digest.update(line.encode(errors="surrogatepass"))
        return digest.hexdigest()

    def sizes(self) -> Iterator[tuple[str, int]]:
        """The path and size of each file, also of those in archives."""
        for entry in self.entries:
            if is_archive(entry.path):
                yield from ((file.path, file.size) for file in self._members[entry.path])
            else:
                yield entry.path, entry.size

    def files(self) -> Iterator[File]:
        """The files in order of their ids, with each archive's members in its place."""
        for entry in self.entries:
            if is_archive(entry.path):
                yield from self._members[entry.path]
            elif not _is_own_page(file := self._file(entry)) or self.is_one_file:
                yield file

    @cached_property
    def _members(self) -> dict[str, list[File]]:
        archives = (self._file(entry) for entry in self.entries if is_archive(entry.path))
        return {
            file.path: self._archives.expand(file, "" if self.is_one_file else f"{file.id}/")
            for file in archives
        }

    def _file(self, entry: Entry) -> File:
        name = entry.path.removeprefix(self.root).lstrip("/") or posixpath.basename(entry.path)
        if not name.isascii():
            name = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
        version = read_range = None
        if isinstance(self._fs, LocalFileSystem):
            opener: Any = partial(open, entry.path, "rb")
        else:
            opener = partial(self._fs.open, entry.path, "rb", block_size=_BLOCK_BYTES)
            if entry.stamp and is_shared(self._fs):
                version = str(entry.stamp)
            if not name.lower().endswith(".gz"):
                read_range = partial(self._fs.cat_file, entry.path)
        described = (_iso_time(entry.modified), self._encoding, entry.problem)
        return File(name, entry.path, entry.size, opener, version, read_range, *described)

    def _glob(self, pattern: str) -> Iterator[Entry]:
        for path, info in self._fs.glob(pattern, detail=True).items():
            if not CLUTTER.search(path.removeprefix(self.root)):
                is_folder = info["type"] == "directory" or _is_link_to_folder(info)
                yield from self._walk(path) if is_folder else [self._entry(info)]
        # A glob passes in silence over the folders that it cannot look into.
        while isinstance(self._fs, LocalFileSystem) and len(pattern) > len(self.root) + 1:
            pattern = posixpath.dirname(pattern)
            for folder in glob.glob(f"{pattern}/", recursive=True):
                try:
                    os.scandir(f"{folder}.").close()  # the dot needs leave to enter, too
                except OSError as error:
                    yield _unlistable(folder.replace(os.sep, "/").rstrip("/"), error)

    def _entry(self, info: dict[str, Any]) -> Entry:
        if isinstance(self._fs, LocalFileSystem):
            return _local_entry(info["name"])
        # Restoring an archived object makes it readable, and changes nothing in the listing.
        stamp = None if info.get("StorageClass") in _ARCHIVE_STORAGE else stamp_of(info)
        modified = info.get("LastModified") or info.get("mtime")
        seconds = modified.timestamp() if isinstance(modified, datetime) else None
        return Entry(info["name"], info["size"] or 0, stamp, seconds)

    def _walk(self, root: str) -> Iterator[Entry]:
        if isinstance(self._fs, LocalFileSystem):
            return _walk_locally(root)
        return self._walk_remotely(root)

    def _walk_remotely(self, root: str) -> Iterator[Entry]:
        errors: list[OSError] = []
        # Object stores list everything at once; the others go folder by folder and hide failures.
        goes_by_folder = type(self._fs).find is AbstractFileSystem.find and not self._fs.async_impl
        options = {"on_error": errors.append} if goes_by_folder else {}
        found = dict(self._fs.find(root, detail=True, **options))
        yield from (_unlistable(str(error.filename or root), error) for error in errors)
        for claim in [path for path in found if posixpath.basename(path) == CLAIM]:
            output = Folder(self._fs.unstrip_protocol(posixpath.dirname(claim)))
            if output.current_claim():
                own = {f"{output.root}/{name}" for name in output.own_files()}
            else:
                own = {path for path in found if path.startswith(f"{output.root}/")}
                yield _damaged_output(output.root)
            found = {path: info for path, info in found.items() if path not in own}
        parents = {posixpath.dirname(path) for path in found}
        for path, info in found.items():
            is_marker = path.endswith(("/", "_$folder$")) or (path in parents and not info["size"])
            if not is_marker and not CLUTTER.search(path.removeprefix(root)):
                yield self._entry(info)


def _walk_locally(root: str) -> Iterator[Entry]:
    """Links to folders are followed last, and only to folders that have not been read yet."""
    folders, links, seen, output_files = [root], list[str](), set[str](), set[str]()
    real_root = os.path.realpath(root)
    while folders or links:
        folder = (folders or links).pop()
        real_path = os.path.realpath(folder)
        if real_path in seen:
            continue
        seen.add(real_path)
        if real_root.startswith(os.path.join(real_path, "")) and folder != root:
            yield Entry(folder, problem="it links to a folder that holds the input; remove it")
            continue
        try:
            with os.scandir(folder) as listed:
                children = {child.name: child for child in listed}
            if CLAIM in children or MANIFEST in children:
                output = Folder(folder)
                if CLAIM in children and not output.current_claim():
                    yield _damaged_output(folder)
                    continue
                output_files.update(f"{folder}/{name}" for name in output.own_files())
        except OSError as error:
            yield _unlistable(folder, error)
            continue
        for name, child in sorted(children.items()):
            path = f"{folder.rstrip('/')}/{name}"
            if name.endswith(".icloud"):
                yield Entry(path, problem="the file is only in iCloud; download it first")
            elif CLUTTER.match(name) or path in output_files:
                continue
            elif child.is_dir(follow_symlinks=False):
                folders.append(path)
            elif child.is_symlink() and os.path.isdir(path):
                links.append(path)
            else:
                yield _local_entry(path)


def _local_entry(path: str) -> Entry:
    try:
        status = os.stat(path)
    except OSError as error:
        return Entry(path, problem=f"the file cannot be opened: {error.strerror}")
    if not stat.S_ISREG(status.st_mode):
        return Entry(path, problem="it is not a regular file; save its content as one")
    # Where times are in whole seconds, a file that has just changed can change again unnoticed.
    is_coarse = status.st_mtime_ns % 10**9 == 0 == status.st_ctime_ns % 10**7
    is_unsettled = is_coarse and abs(time.time() - status.st_mtime) < _COARSEST_CLOCK
    stamp = None if is_unsettled else status.st_mtime_ns + status.st_ctime_ns
    return Entry(path, status.st_size, stamp, status.st_mtime)


def _unlistable(path: str, error: OSError) -> Entry:
    cause = error.strerror or type(error).__name__
    return Entry(path, problem=f"the folder cannot be listed, so nothing in it was read: {cause}")


def _damaged_output(path: str) -> Entry:
    return Entry(
        path,
        problem=f"the folder holds l1seg's output and its {CLAIM} is damaged, so nothing in it was "
        "read; run the command that wrote it again",
    )


def _is_link_to_folder(info: dict[str, Any]) -> bool:
    return bool(info.get("islink")) and os.path.isdir(info["name"])


def _iso_time(seconds: float | None) -> str | None:
    try:
        return datetime.fromtimestamp(seconds, UTC).isoformat("T", "seconds") if seconds else None
    except (OverflowError, OSError, ValueError):  # a date that no calendar has
        return None


def _is_own_page(file: File) -> bool:
    return file.id.endswith(".html") and _OWN_PAGE in file.head(300)
