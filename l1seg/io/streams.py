"""Input that can be read only once, kept on disk with no name so that it fills no memory."""

import os
import posixpath
import re
import string
import sys
import tempfile
from functools import partial
from typing import IO
from urllib.parse import quote, unquote, urlsplit

from l1seg.errors import InputError
from l1seg.io import limits
from l1seg.io.files import File
from l1seg.io.folder import MANIFEST, Folder

_CHUNK_BYTES = 1 << 20
_TIMEOUT_SECONDS = 60
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_JSON_LINES = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*".*\}[ \t]*[\r\n]\s*\{')


def standard_input() -> File:
    """Standard input as a file: one text, JSON or JSON Lines."""
    first = sys.stdin.buffer.read(_CHUNK_BYTES)
    name, limit = "stdin.json" if _JSON.match(first) else "stdin", limits.FILE_BYTES
    if _JSON_LINES.match(first):
        name, limit = "stdin.jsonl", limits.ARCHIVE_BYTES
    copy = _copied(sys.stdin.buffer, limit, "Standard input", first)
    return File(name, "-", copy.tell(), partial(_from_the_start, copy))


def is_download(given: str) -> bool:
    """Whether this is the web address of one file, and not of a folder, a glob or a corpus."""
    if not given.lower().startswith(("http://", "https://")):
        return False
    if "?" in given or re.search(r"[^/]/[^/*]+\.\w+$", given):
        return True
    if given.endswith("/") or "*" in given:
        return False
    try:
        return not Folder(given).exists(MANIFEST)
    except InputError:  # fsspec lacks the packages that it needs for the web
        return True


def download(url: str) -> File:
    """The file at a web address. Its query, which may hold a secret, is kept out of messages."""
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    address = urlsplit(url)
    shown = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
    try:
        request = Request(quote(url, safe=string.punctuation), headers={"User-Agent": "l1seg"})
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            copy = _copied(response, limits.ARCHIVE_BYTES, shown)
            if response.length:  # the bytes that were promised and did not come
                raise ConnectionError("the server broke off")
            name = response.headers.get_filename() or unquote(address.path)
    except (OSError, HTTPException, UnicodeError) as error:
        cause = error if isinstance(error, OSError) else type(error).__name__
        raise InputError(f"Cannot download {shown}: {cause}; check the address.") from None
    name = posixpath.basename(name) or "index.html"
    return File(name, shown, copy.tell(), partial(_from_the_start, copy))


def _copied(stream: IO[bytes], limit: int, what: str, first: bytes = b"") -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115  # it goes when the File does
    copy.write(first)
    while chunk := stream.read(_CHUNK_BYTES):
        copy.write(chunk)
        if copy.tell() > limit:
            raise InputError(f"{what} is over the size limit of {limit >> 20:,} MB; split it up.")
    return copy


def _from_the_start(copy: IO[bytes]) -> IO[bytes]:
    copy.flush()
    os.lseek(copy.fileno(), 0, os.SEEK_SET)
    return open(copy.fileno(), "rb", closefd=False)
