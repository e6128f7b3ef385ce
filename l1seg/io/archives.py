"""Zip archives, listed and read in place: no member is ever written out under its own name."""

import shutil
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from l1seg.io import limits
from l1seg.io.document import Unreadable
from l1seg.io.files import CLUTTER, File, cause_of
from l1seg.io.formats.filetypes import archive_type

_IS_ENCRYPTED, _NAME_IS_UTF_8 = 0x1, 0x800  # a member's flag bits


def is_archive(name: str) -> bool:
    return name[-4:].lower() == ".zip"


@dataclass
class _Unpacked:
    """What an archive and those inside it would unpack to."""

    size: int = 0
    files: int = 0

    def add(self, members: list[ZipInfo]) -> None:
        self.size += sum(member.file_size for member in members)
        self.files += len(members)
        limits.check_size(self.size, limits.ARCHIVE_BYTES, "the unpacked archive")
        if self.files > limits.ARCHIVE_FILES:
            raise Unreadable(f"the archive is over the limit of {limits.ARCHIVE_FILES:,} files")


class Archives:
    """Lists archives, and keeps the last few open so that their members are cheap to read."""

    def __init__(self) -> None:
        self._open = lru_cache(maxsize=2 * limits.ARCHIVE_DEPTH)(_open_archive)

    def __reduce__(self) -> tuple[Any, ...]:
        return _archives_of_this_worker, ()  # so that a worker reads each directory once

    def expand(self, file: File, prefix: str) -> list[File]:
        """The members of `file`, with ids that start with `prefix`; or itself, if it is no zip."""
        try:
            return list(self._members(file, prefix, 1, _Unpacked()))
        except Unreadable as cause:
            return [file.refused(str(cause))]

    def _members(self, file: File, prefix: str, depth: int, unpacked: _Unpacked) -> Iterator[File]:
        members = self._directory(file, depth) if is_archive(file.id) else file
        if isinstance(members, File):
            yield members
            return
        unpacked.add(members)
        named = [(_name_of(member, file.encoding), member) for member in members]
        for name, member in sorted(named, key=lambda pair: pair[0]):
            if name.endswith("/") or CLUTTER.search(name):
                continue
            inner = File(
                prefix + name,
                f"{file.path}/{name}",
                member.file_size,
                partial(self._open_member, file, depth > 1, member),
                file.version and f"{file.version} {name} {member.header_offset}",
                modified="{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*member.date_time),
                encoding=file.encoding,
            )
            yield from self._members(inner, f"{inner.id}/", depth + 1, unpacked)

    def _directory(self, file: File, depth: int) -> list[ZipInfo] | File:
        """The archive's members; or the file, if it is really one document or cannot be opened."""
        if depth > limits.ARCHIVE_DEPTH:
            limit = limits.ARCHIVE_DEPTH
            return file.refused(f"archives are nested over the limit of {limit}; unpack it first")
        try:
            archive = self._open(file, depth > 1)
        except BadZipFile as error:
            if file.real_type():
                return file
            return file.refused(f"the archive is corrupt; download it again ({error})")
        except Exception as error:
            return file.refused(str(cause_of(error, file.id)))
        return archive.infolist() if archive_type(archive) == ".zip" else file

    def _open_member(self, archive: File, nested: bool, member: ZipInfo) -> IO[bytes]:
        if member.flag_bits & _IS_ENCRYPTED:
            raise Unreadable("the file is encrypted; unpack the archive with its password")
        return self._open(archive, nested).open(member)


def _open_archive(file: File, nested: bool) -> ZipFile:
    if not nested:
        return ZipFile(file.open())
    copy = tempfile.TemporaryFile()  # noqa: SIM115  # seeking in a zip member is slow
    with file.open() as stream:
        shutil.copyfileobj(stream, copy)
    return ZipFile(copy)


def _name_of(member: ZipInfo, encoding: str | None) -> str:
    """Many programs write UTF-8 names without saying so, and `zipfile` then reads them as CP437."""
    name = member.filename
    if not member.flag_bits & _NAME_IS_UTF_8:
        for candidate in filter(None, (encoding, "utf-8")):  # the last that fits is kept
            with suppress(UnicodeError):
                name = member.filename.encode("cp437").decode(candidate)
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


@cache
def _archives_of_this_worker() -> Archives:
    return Archives()
