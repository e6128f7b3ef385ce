"""The hashes by which stored files and finished work are named."""

import hashlib
from typing import Any


def checksum(data: bytes | str) -> str:
    """The first 32 hexadecimal digits of the content's SHA-256."""
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:32]


def digest(*content: Any) -> str:
    """The checksum of values that `repr` shows in full."""
    return checksum(repr(content))
