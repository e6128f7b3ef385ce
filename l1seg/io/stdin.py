"""Standard input as a file, kept on disk with no name so that it fills no memory."""

import os
import re
import sys
import tempfile
from functools import partial
from typing import IO

from l1seg.errors import InputError
from l1seg.io import limits
from l1seg.io.files import File

_CHUNK_BYTES = 1 << 20
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_JSON_LINES = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*".*\}[ \t]*[\r\n]\s*\{')


def standard_input() -> File:
    chunk = sys.stdin.buffer.read(_CHUNK_BYTES)
    name, limit = "stdin.json" if _JSON.match(chunk) else "stdin", limits.FILE_BYTES
    if _JSON_LINES.match(chunk):
        name, limit = "stdin.jsonl", limits.ARCHIVE_BYTES
    copy = tempfile.TemporaryFile()  # noqa: SIM115  # it goes when the File does
    while chunk:
        copy.write(chunk)
        if copy.tell() > limit:
            raise InputError(
                f"Standard input is over the size limit of {limit >> 20:,} MB; split it up."
            )
        chunk = sys.stdin.buffer.read(_CHUNK_BYTES)
    return File(name, "-", copy.tell(), partial(_from_the_start, copy))


def _from_the_start(copy: IO[bytes]) -> IO[bytes]:
    copy.flush()
    os.lseek(copy.fileno(), 0, os.SEEK_SET)
    return open(copy.fileno(), "rb", closefd=False)
