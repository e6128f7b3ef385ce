"""What a scan keeps of one document: all that does not depend on the other documents."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from l1seg.arrays import Array
from l1seg.io.document import Document, Note, Notice
from l1seg.patchwriting.packs import from_record, to_record
from l1seg.patchwriting.results import Role

Stored = dict[str, Any]
"""What a detector keeps of a document. The values are NumPy arrays, or what JSON can hold."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A document, cut into words. Punctuation is left out, and an unread document has no words."""

    document: Document  # its id, text, author, assignment (`prompt`) and so on
    role: Role
    key: int  # a hash of the file's content and of the scan's settings
    stems: Array  # (words,) hashes
    forms: Array  # (words,) hashes, which tell a changed inflection from the same word
    weights: Array  # (words,) how rare each is in English, in hundredths of an alignment score
    starts: Array  # (words,) offsets in the text
    ends: Array
    sentence_bounds: Array  # (sentences + 1,) into words; a sentence may have none
    marked: list[tuple[int, int, str]]  # the quotations and references in a student's text
    lookalikes: list[tuple[int, int]]  # words with letters from another alphabet
    stored: dict[str, Stored] = field(default_factory=dict)  # by the detector's name

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def text(self) -> str:
        return self.document.text

    def words_in(self, start: int, end: int) -> slice:
        """The words that start between two offsets in the text."""
        first, last = np.searchsorted(self.starts, (start, end)).tolist()
        return slice(first, last)

    def is_marked(self, kinds: Container[str] | None = None) -> Array:
        """Whether each word lies in a marked stretch, of any kind or of these, shape (words,)."""
        mask = np.zeros(len(self.starts), bool)
        for start, end, kind in self.marked:
            mask[self.words_in(start, end)] = kinds is None or kind in kinds
        return mask

    def to_record(self) -> bytes:
        described = {name: value for name, value in vars(self.document).items() if value}
        return to_record(vars(self) | {"document": described | {"id": self.id}})

    @classmethod
    def from_record(cls, record: bytes) -> "Prepared":
        content = from_record(record)
        described = content.pop("document")
        described["notices"] = [Notice(*each) for each in described.get("notices", ())]
        described["notes"] = [Note(*each) for each in described.get("notes", ())]
        return cls(Document(**described), **content)
