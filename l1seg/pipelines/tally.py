"""What became of each document in a run."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from l1seg.errors import InputError
from l1seg.model.results import Outcome

log = logging.getLogger(__name__)

_CAUSES_SHOWN = 20


class Roll(NamedTuple):
    """One batch's documents."""

    ids: list[str]
    unjudged: list[Outcome]

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Roll":
        listed = list(outcomes)
        return cls([each.id for each in listed], [each for each in listed if each.reason])

    @classmethod
    def of_table(cls, table: pa.Table) -> "Roll":
        rows = table.select(["id", "status", "reason"]).filter(pc.is_valid(table["reason"]))
        return cls(table["id"].to_pylist(), [Outcome(**row) for row in rows.to_pylist()])


@dataclass
class Tally:
    """Counts the documents, and refuses two with one id."""

    unjudged: list[Outcome] = field(default_factory=list)
    _ids: set[str] = field(default_factory=set)

    def add(self, roll: Roll) -> None:
        for id_ in roll.ids:
            if id_ in self._ids:
                raise InputError(f"Two documents have the id {id_!r}; give each its own.")
            self._ids.add(id_)
        self.unjudged += roll.unjudged

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(outcome.status for outcome in self.unjudged)
        read = len(self._ids) - len(self.unjudged)
        return {"ok": read, "skipped": counted["skipped"], "failed": counted["failed"]}

    def close(self) -> None:
        self.require_any()
        self.report()

    def require_any(self) -> None:
        """If nothing at all could be read, the input was bad."""
        if not self._ids:
            raise InputError("The input holds no documents; check the path.")
        if self.counts["failed"] == len(self._ids):
            first, more = self.unjudged[0], len(self._ids) - 1
            others = f" The other {more} failed too." if more else ""
            raise InputError(f"{first.id}: {first.reason}.{others}", self.unjudged)

    def report(self, prefix: str = "") -> None:
        for outcome in self.unjudged[:_CAUSES_SHOWN]:
            log.warning("%s %s: %s.", outcome.status.capitalize(), outcome.id, outcome.reason)
        if len(self.unjudged) > _CAUSES_SHOWN:
            log.warning("And %d more; --json gives each cause.", len(self.unjudged) - _CAUSES_SHOWN)
        log.info("%s%d read, %d skipped, %d failed.", prefix, *self.counts.values())
