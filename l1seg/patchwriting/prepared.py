"""What a scan keeps of one document: all that does not depend on the other documents."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from l1seg.arrays import Array
from l1seg.io.document import Document
from l1seg.patchwriting.results import Role

Stored = dict[str, Any]
"""What a detector keeps of a document. The values are NumPy arrays, or what JSON can hold."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A document, cut into words. Punctuation is left out, and an unread document has no words."""

    document: Document  # its id, text, author, assignment (`prompt`) and so on
    role: Role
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

    def is_marked(self) -> Array:
        """Whether each word lies in a quotation or a reference, shape (words,)."""
        mask = np.zeros(len(self.starts), bool)
        for start, end, _ in self.marked:
            mask[self.words_in(start, end)] = True
        return mask
