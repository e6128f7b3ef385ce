"""What became of each document in a run."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from l1seg.errors import InputError
from l1seg.model.results import Outcome

log = logging.getLogger(__name__)

TALLIED = ["id", "status", "reason", "notices"]
"""The columns of a tagged table that `Tally.add_table` reads."""
_LINES_SHOWN = 20


@dataclass
class Tally:
    """Counts the documents, keeps what went wrong with any, and refuses two with one id."""

    unjudged: list[Outcome] = field(default_factory=list)
    _notices: list[str] = field(default_factory=list)
    _ids: set[str] = field(default_factory=set)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        """Count documents by their results."""
        for outcome in outcomes:
            self._add_ids([outcome.id])
            if outcome.status != "ok":
                self.unjudged.append(outcome)
            self._add_notices(outcome.id, outcome.notices)

    def add_table(self, table: pa.Table) -> None:
        """Count the rows of a tagged table."""
        self._add_ids(table["id"].to_pylist())
        unread = table.select(["id", "status", "reason"]).filter(pc.is_valid(table["reason"]))
        self.unjudged += [Outcome(**row) for row in unread.to_pylist()]
        has_notices = pc.greater(pc.list_value_length(table["notices"]), 0)
        for row in table.select(["id", "notices"]).filter(has_notices).to_pylist():
            self._add_notices(row["id"], row["notices"])

    @property
    def counts(self) -> dict[str, int]:
        """How many documents have each status."""
        counted = Counter(outcome.status for outcome in self.unjudged)
        read = len(self._ids) - len(self.unjudged)
        return {"ok": read, "skipped": counted["skipped"], "failed": counted["failed"]}

    def close(self) -> None:
        """Fail if nothing could be read, and otherwise log the counts."""
        self.require_any()
        self.report()

    def require_any(self) -> None:
        """Raise `InputError` if nothing at all could be read."""
        if not self._ids:
            raise InputError("The input holds no documents; check the path.")
        if self.counts["failed"] == len(self._ids):
            first, more = self.unjudged[0], len(self._ids) - 1
            others = f" The other {more} failed too." if more else ""
            raise InputError(f"{first.id}: {first.reason}.{others}", self.unjudged)

    def report(self, prefix: str = "") -> None:
        """Log the first causes and notices, and then the counts."""
        causes = [f"{each.status.capitalize()} {each.id}: {each.reason}." for each in self.unjudged]
        for lines in (causes, self._notices):
            for line in lines[:_LINES_SHOWN]:
                log.warning("%s", line)
            if len(lines) > _LINES_SHOWN:
                log.warning("And %d more; --json gives each.", len(lines) - _LINES_SHOWN)
        log.info("%s%d read, %d skipped, %d failed.", prefix, *self.counts.values())

    def _add_notices(self, id_: str, notices: Iterable[Mapping[str, str]]) -> None:
        self._notices += [f"{id_}: {notice['message']}" for notice in notices]

    def _add_ids(self, ids: Iterable[str]) -> None:
        for id_ in ids:
            if id_ in self._ids:
                raise InputError(f"Two documents have the id {id_!r}; give each its own.")
            self._ids.add(id_)
