"""A file that has been listed and not yet read, and why reading one may fail."""

import gzip
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile

from l1seg.errors import is_storage_error
from l1seg.io import limits
from l1seg.io.document import Unreadable
from l1seg.io.formats import suffix_of
from l1seg.io.formats.filetypes import archive_type, binary_type

CLUTTER = re.compile(
    r"""(?:^|/)
        (?: \.(?!\.?/) | ~\$
          | (?: __MACOSX | lost\+found | \$RECYCLE\.BIN | System\ Volume\ Information ) (?:/|$)
          | (?: thumbs\.db | desktop\.ini | Icon\r | _SUCCESS | (?:_common)?_metadata ) $ )""",
    re.IGNORECASE | re.VERBOSE,
)
"""Finds the names of what operating systems, editors and Spark leave beside people's files."""


@dataclass(frozen=True, slots=True)
class File:
    """A file on any storage, or a member of an archive. It holds none of its content."""

    id: str
    path: str  # tells apart files of one id from different inputs
    size: int
    opener: Callable[[], IO[bytes]] = field(compare=False)
    version: str | None = None  # set where workers can open the file themselves
    read_range: Callable[..., bytes] | None = field(default=None, compare=False)  # start=, end=
    modified: str | None = None  # in ISO 8601
    encoding: str | None = None  # the user's choice, for text that is not Unicode
    problem: str | None = None  # why it cannot be read, if that is known already

    def open(self) -> IO[bytes]:
        """The content as a stream, unzipped if the name ends in `.gz`."""
        if self.problem:
            raise Unreadable(self.problem)
        stream = self.opener()
        if not self.id.lower().endswith(".gz"):
            return stream
        unzipped = gzip.GzipFile(fileobj=stream)
        unzipped.myfileobj = cast(Any, stream)  # so that closing one closes both
        return cast(IO[bytes], unzipped)

    def read(self) -> bytes:
        """The whole content, unless it is over the limit for one file."""
        limits.check_size(self.size, limits.FILE_BYTES, "the file")
        with self.open() as stream:
            return limits.read_within(stream, limits.FILE_BYTES, "the file")

    def head(self, size: int) -> bytes:
        """The first bytes, or none if the file cannot be opened: reading it will then say why."""
        try:
            with self.open() as stream:
                return stream.read(size)
        except Exception as error:
            cause_of(error, self.id)
            return b""

    def real_type(self) -> str | None:
        """The type that the content's signature names, such as `.pdf`, if it has one."""
        head = self.head(4096)
        if not head.startswith(b"PK"):
            return binary_type(head)
        try:
            with self.open() as stream:
                return archive_type(ZipFile(stream))
        except (BadZipFile, OSError):
            return None

    def refused(self, problem: str) -> "File":
        """The same file, to be listed as failed for this reason."""
        return replace(self, problem=problem)


def cause_of(error: Exception, name: str) -> Unreadable:
    """Why one file failed. Trouble with shared storage is the run's failure, and is raised."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, MemoryError):
        return Unreadable("reading it ran out of memory; split it up")
    if isinstance(error, UnicodeError):
        return Unreadable("the file mixes text encodings; save it as UTF-8")
    if _storage_code(error) == "InvalidObjectState":
        return Unreadable("the object is in archive storage; restore it first")
    if is_storage_error(error):
        raise error
    if isinstance(error, OSError) and error.strerror:
        return Unreadable(f"the file cannot be opened: {error.strerror}")
    kind = suffix_of(name) or "text"
    return Unreadable(
        f"the file is corrupt, or not really {kind}; save it again ({type(error).__name__})"
    )


def _storage_code(error: BaseException) -> str | None:
    """S3's own name for an error, which s3fs keeps as the cause of an `OSError`."""
    response = getattr(error.__cause__ or error, "response", None)
    return response.get("Error", {}).get("Code") if isinstance(response, dict) else None
