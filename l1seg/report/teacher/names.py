"""What a report calls its students, and where it keeps each essay's pages."""

import re
import unicodedata
from functools import lru_cache
from posixpath import basename, splitext
from typing import NamedTuple

from l1seg.io.courses import uploaded_name
from l1seg.io.hashing import checksum

INDEX = "index.html"
PAGE_NAMES = r"essays/[0-9a-f]{32}\.html|(for-students|records)/[\w-]*[0-9a-f]{8}\.html"
_LONGEST_NAME = 50  # characters; in any script, that is within a file system's 255 bytes


class Label(NamedTuple):
    """How the pages refer to one submission."""

    id: str
    author: str | None

    @property
    def name(self) -> str:
        return self.author or self.id

    @property
    def file(self) -> str:
        """The file's name as its student gave it, or nothing where `name` is that already."""
        return _uploaded_name(self.id) if self.author else ""

    @property
    def page(self) -> str:
        """The teacher's page. It depends on the id alone, so a bookmark outlasts any scan."""
        return f"essays/{checksum(self.id)}.html"

    @property
    def student_copy(self) -> str:
        return f"for-students/{_readable(self)}.html"

    @property
    def record(self) -> str:
        return f"records/record-{_readable(self)}.html"


# Each essay's names are asked for many times in a row.
_uploaded_name = lru_cache(uploaded_name)


@lru_cache
def _readable(label: Label) -> str:
    """In lower case, since some file systems tell no cases apart."""
    title = f"{label.author or ''} {splitext(label.file or basename(label.id))[0]}"
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title.lower()))
    return f"{'-'.join(words)[:_LONGEST_NAME]}-{checksum(label.id)[:8]}".lstrip("-")
