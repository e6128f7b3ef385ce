"""How much input is too much. Each limit is far above a thesis or a term's download."""

from typing import IO

from l1seg.io.document import Unreadable

FILE_BYTES = 256 << 20  # one document, or one JSON file, after decompression
MARKUP_BYTES = 64 << 20  # the XML or HTML inside a document
TEXT_CHARACTERS = 20_000_000
WORKBOOK_BYTES = 1 << 30  # unpacked
ARCHIVE_BYTES = 16 << 30  # unpacked, with the archives inside it
ARCHIVE_FILES = 500_000
ARCHIVE_DEPTH = 3


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise Unreadable(f"{what} is over the size limit of {limit >> 20:,} MB; split it up")


def read_within(stream: IO[bytes], limit: int, what: str) -> bytes:
    """All of `stream`, without ever holding more than `limit`."""
    data = stream.read(limit + 1)
    check_size(len(data), limit, what)
    return data
