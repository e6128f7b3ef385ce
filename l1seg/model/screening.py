"""Which rows of a batch can be judged at all."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.io.document import Status
from l1seg.model.results import Outcome
from l1seg.text.english import is_english
from l1seg.text.settings import TagSettings
from l1seg.text.texts import Texts

_FEWEST_TO_TELL_LANGUAGE = 5  # words


class Screening:
    """A batch's texts, and for each row that is set aside, why."""

    def __init__(self, table: pa.Table, fewest_words: int = 0) -> None:
        self.texts = Texts.from_table(table)
        self.is_raw = TagSettings.of(table.schema.metadata).tokens == "raw"
        rows = table.select(["id", "status", "reason", "notices"]).to_pylist()
        self.outcomes = [Outcome(**row) for row in rows]
        if not self.is_raw:
            words = self.texts.word_counts
            foreign = ~is_english(self.texts) & (words >= _FEWEST_TO_TELL_LANGUAGE)
            self.set_aside(foreign, "the text is not in English", "skipped")
            cause = f"the text is too short to judge: it has under {fewest_words} words"
            self.set_aside(words < fewest_words, cause, "skipped")

    def set_aside(self, rows: Array, reason: str, status: Status = "failed") -> None:
        """Give the rows in this mask a reason, unless they have one."""
        for row in np.flatnonzero(rows):
            if self.outcomes[row].status == "ok":
                self.outcomes[row] = replace(self.outcomes[row], status=status, reason=reason)

    def require_tagset(self, penn: bool) -> None:
        """Set aside the rows whose tags are not of a model's kind."""
        cause = "its tags are not of the tag set that the model was trained on; tag both alike"
        self.set_aside(self.texts.is_penn != penn, cause)

    def remaining(self) -> tuple[list[int], Texts]:
        """The rows that are still to be judged, and their texts."""
        rows = [row for row, outcome in enumerate(self.outcomes) if outcome.status == "ok"]
        everything = len(rows) == len(self.outcomes)
        return rows, self.texts if everything else self.texts.take(np.array(rows))
