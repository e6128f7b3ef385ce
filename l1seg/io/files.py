"""Which files an input names: a file, a folder, a glob, a zip archive or a URL."""

import gzip
import os
import posixpath
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from l1seg.errors import InputError, is_storage_error
from l1seg.io import limits
from l1seg.io.document import Unreadable
from l1seg.io.folder import CLAIM, Folder, is_shared, locate, stamp_of
from l1seg.io.formats import suffix_of

_CLUTTER = re.compile(r"(^|/)(\.(?!\.?/)|~\$|__MACOSX/|(thumbs\.db|desktop\.ini)$)", re.I)
_OWN_PAGE = b'<meta name="generator" content="l1seg">'
_BLOCK_BYTES = 1 << 20  # s3fs would read 50 MB ahead


@dataclass(frozen=True)
class File:
    """A file that has been listed and not yet opened."""

    id: str
    path: str  # tells apart files of one id from different inputs
    size: int
    opener: Callable[[], IO[bytes]] = field(compare=False)
    version: str | None = None  # set where workers can open the file themselves
    read_range: Callable[..., bytes] | None = field(default=None, compare=False)  # start=, end=

    def open(self) -> IO[bytes]:
        stream = self.opener()
        if not self.id.lower().endswith(".gz"):
            return stream
        unzipped = gzip.GzipFile(fileobj=stream)
        unzipped.myfileobj = cast(Any, stream)  # so that closing one closes both
        return cast(IO[bytes], unzipped)

    def read(self) -> bytes:
        limits.check_size(self.size, limits.FILE_BYTES, "the file")
        with self.open() as stream:
            return limits.read_within(stream, limits.FILE_BYTES, "the file")


def cause_of(error: Exception, name: str) -> Unreadable:
    """Why one file failed. Trouble with shared storage is the run's failure, not the file's."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, MemoryError):
        return Unreadable("reading it ran out of memory; split it up")
    if isinstance(error, UnicodeError):
        return Unreadable("the file mixes text encodings; save it as UTF-8")
    if is_storage_error(error):
        raise error
    if isinstance(error, OSError) and error.strerror:
        return Unreadable(f"the file cannot be opened: {error.strerror}")
    kind = suffix_of(name) or "text"
    return Unreadable(
        f"the file is corrupt, or not really {kind}; save it again ({type(error).__name__})"
    )


def list_files(url: str) -> list[File]:
    """The files under `url`, sorted, less clutter and l1seg's own output."""
    fs, path = locate(url)
    archives = _Archives()
    if fs.exists(path) and not fs.isdir(path):
        file = _file(fs, fs.info(path), posixpath.dirname(path))
        return list(archives.expand(file, prefix=""))
    if fs.isdir(path):
        root, found = path, _walk(fs, path)
    else:
        root = re.split(r"[*?\[]", path)[0].rpartition("/")[0]
        found = {}
        for match, info in (
            fs.glob(path, detail=True) if re.search(r"[*?\[]", path) else {}
        ).items():
            found |= _walk(fs, match) if info["type"] == "directory" else {match: info}
        if not found:
            raise InputError(f"{url} does not exist; check the path.")
    files = [_file(fs, found[name], root) for name in sorted(found)]
    return [
        member
        for file in files
        if not _CLUTTER.search(file.id) and not _is_own_page(file)
        for member in archives.expand(file, prefix=f"{file.id}/")
    ]


def _walk(fs: AbstractFileSystem, root: str) -> dict[str, dict[str, Any]]:
    found = dict(fs.find(root, detail=True))
    for claim in [name for name in found if posixpath.basename(name) == CLAIM]:
        output = Folder(fs.unstrip_protocol(posixpath.dirname(claim)))
        for name in output.own_files():
            found.pop(f"{output.root}/{name}", None)
    return found


def _file(fs: AbstractFileSystem, info: dict[str, Any], root: str) -> File:
    path = info["name"]
    name = os.fsencode(path.removeprefix(root).lstrip("/")).decode(errors="backslashreplace")
    opener: Callable[[], IO[bytes]] = partial(fs.open, path, "rb", block_size=_BLOCK_BYTES)
    if isinstance(fs, LocalFileSystem) and not os.path.isfile(path):
        opener = _refusal(Unreadable("not a regular file; give what it links to as an input"))
    version = stamp_of(info) if is_shared(fs) else None
    read_range = None if name.lower().endswith(".gz") else partial(fs.cat_file, path)
    name = unicodedata.normalize("NFC", name)
    return File(name, path, info["size"] or 0, opener, version, read_range)


def _is_own_page(file: File) -> bool:
    if not file.id.endswith(".html"):
        return False
    try:
        with file.open() as stream:
            return _OWN_PAGE in stream.read(300)
    except (OSError, Unreadable):
        return False  # reading it will say why


def _refusal(cause: Unreadable) -> Callable[[], IO[bytes]]:
    def refuse() -> IO[bytes]:
        raise cause

    return refuse


class _Archives:
    """Lists and opens zip members in place: none is ever written out under its own name."""

    def __init__(self) -> None:
        self._open = lru_cache(maxsize=2 * limits.ARCHIVE_DEPTH)(self._open_archive)

    def __reduce__(self) -> tuple[Any, ...]:
        return _archives_of_this_worker, ()  # so that a worker reads each directory once

    def expand(self, file: File, prefix: str) -> Iterator[File]:
        self._bytes = self._files = 0
        try:
            yield from list(self._members(file, prefix, depth=1))
        except Unreadable as cause:
            yield replace(file, opener=_refusal(cause), version=None)

    def _members(self, file: File, prefix: str, depth: int) -> Iterator[File]:
        if not file.id.lower().endswith(".zip"):
            yield file
            return
        try:
            if depth > limits.ARCHIVE_DEPTH:
                raise Unreadable(
                    f"archives are nested over the limit of {limits.ARCHIVE_DEPTH}; unpack it first"
                )
            members = self._open(file, depth > 1).infolist()
        except (BadZipFile, OSError, Unreadable) as error:
            cause = Unreadable(f"the archive is corrupt; download it again ({error})")
            cause = error if isinstance(error, Unreadable) else cause
            yield replace(file, opener=_refusal(cause), version=None)
            return
        self._bytes += sum(member.file_size for member in members)
        self._files += len(members)
        limits.check_size(self._bytes, limits.ARCHIVE_BYTES, "the unpacked archive")
        if self._files > limits.ARCHIVE_FILES:
            raise Unreadable(f"the archive is over the limit of {limits.ARCHIVE_FILES:,} files")
        for member in sorted(members, key=lambda member: member.filename):
            name = unicodedata.normalize("NFC", member.filename.replace("\\", "/"))
            if not name.endswith("/") and not _CLUTTER.search(name):
                opener = partial(self._open_member, file, depth > 1, member)
                path, version = f"{file.path}/{name}", file.version and f"{file.version} {name}"
                inner = File(prefix + name, path, member.file_size, opener, version)
                yield from self._members(inner, f"{inner.id}/", depth + 1)

    def _open_archive(self, file: File, nested: bool) -> ZipFile:
        if not nested:
            return ZipFile(file.opener())
        copy = tempfile.TemporaryFile()  # noqa: SIM115  # seeking in a zip member is slow
        with file.opener() as stream:
            shutil.copyfileobj(stream, copy)
        return ZipFile(copy)

    def _open_member(self, archive: File, nested: bool, member: ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1:
            raise Unreadable("the file is encrypted; unpack the archive with its password")
        return self._open(archive, nested).open(member)


@cache
def _archives_of_this_worker() -> _Archives:
    return _Archives()
