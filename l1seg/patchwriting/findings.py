"""What a scan reports: matches and hints as spans of text, with ids that last."""

import hashlib
import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array, runs
from l1seg.patchwriting.exclusions import is_cited
from l1seg.patchwriting.matching import Match, Matches

Span = tuple[int, int]
FINDING_ID = r"[0-9a-f]{12}(?:-\d+)?"
_VERBATIM_CHANGES = 0.02  # of the words; lets a long copy have a typo
_CLOSING_MARK = re.compile(r"[.!?]?")


@dataclass(frozen=True)
class Finding:
    """`score` is the share of words in common, or for a hint, how far it stands out."""

    id: str
    kind: Literal["source", "classmate", "style"]
    start: int
    end: int
    score: float
    source: str | None = None
    source_start: int | None = None
    source_end: int | None = None
    verbatim: bool | None = None
    cited: bool = False
    archived: bool = False
    changed: list[Span] = field(default_factory=list)  # words that differ, on each side
    source_changed: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Scanned:
    id: str
    status: Literal["clear", "review", "skipped", "failed"]
    reason: str | None = None
    author: str | None = None
    findings: list[Finding] = field(default_factory=list)
    dismissed: list[Finding] = field(default_factory=list)
    excluded: list[dict[str, Any]] = field(default_factory=list)
    lookalikes: list[dict[str, int]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) if self.findings or self.dismissed else dict(vars(self))

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Scanned":
        def revived(each: dict[str, Any]) -> Finding:
            spans: dict[str, Any] = {
                key: list(map(tuple, each[key])) for key in ("changed", "source_changed")
            }
            return Finding(**each | spans)

        lists: dict[str, Any] = {
            key: [*map(revived, content[key])] for key in ("findings", "dismissed")
        }
        return cls(**content | lists)


class Words(NamedTuple):
    """One prepared document."""

    id: str
    text: str
    forms: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, table: pa.Table, row: int) -> "Words":
        arrays = (table[name][row].values.to_numpy() for name in ("forms", "starts", "ends"))
        return cls(table["id"][row].as_py(), table["text"][row].as_py(), *arrays)

    def passage(self, words: Array, same: Array) -> tuple[int, int, list[Span], int]:
        """Offsets of the passage over `words`, and its changed words: their spans and number."""
        first, last = words.min(), words.max()
        changed = np.ones(last + 1 - first, bool)
        changed[words[same] - first] = False
        spans = [(int(self.starts[a]), int(self.ends[b - 1])) for a, b in first + runs(changed)]
        mark = _CLOSING_MARK.match(self.text, self.ends[last])
        assert mark
        return int(self.starts[first]), mark.end(), spans, int(changed.sum())


def _identity(own: Words, kind: str, source: str | None, start: int, end: int) -> str:
    """Stays the same while the passage's words do, wherever in the essay it moves."""
    words = own.forms[slice(*np.searchsorted(own.starts, [start, end]))]
    return hashlib.sha256(repr((own.id, kind, source)).encode() + words.tobytes()).hexdigest()[:12]


def _of_match(own: Words, other: Words, match: Match, kind: Any) -> Finding:
    here, there = match.pairs.T
    same = own.forms[here] == other.forms[there]
    start, end, changed, changes = own.passage(here, same)
    source_start, source_end, source_changed, source_changes = other.passage(there, same)
    words = 1 + max(np.ptp(here), np.ptp(there))
    in_order = bool(np.all(np.diff(there) > 0))
    return Finding(
        id=_identity(own, kind, other.id, start, end),
        kind=kind,
        start=start,
        end=end,
        score=round(min(1.0, float(len(here) / words)), 3),
        source=other.id,
        source_start=source_start,
        source_end=source_end,
        verbatim=in_order and bool(max(changes, source_changes) <= _VERBATIM_CHANGES * words),
        cited=is_cited(own.text, start, end),
        changed=changed,
        source_changed=source_changed,
    )


def findings_of(
    table: pa.Table, row: int, matches: Matches, hints: list[dict[str, Any]], archive: range
) -> list[tuple[Finding, str]]:
    """A submission's findings in order, each with the passage that it matches."""
    if not (matches.sources or matches.classmates or hints):
        return []
    own, found = Words.of(table, row), list[tuple[Finding, str]]()
    others = {m.document: Words.of(table, m.document) for m in matches.sources + matches.classmates}
    explained = (
        np.zeros(len(own.forms), bool) if matches.is_stock is None else matches.is_stock.copy()
    )
    for kind, of_kind in (("source", matches.sources), ("classmate", matches.classmates)):
        for match in of_kind:
            finding = _of_match(own, others[match.document], match, kind)
            excerpt = others[match.document].text[finding.source_start : finding.source_end]
            found.append((replace(finding, archived=match.document in archive), excerpt))
            explained[match.pairs[0, 0] : match.pairs[-1, 0] + 1] |= kind == "source"
    for hint in hints:
        start, end, score = hint["start"], hint["end"], hint["score"]
        words = explained[slice(*np.searchsorted(own.starts, [start, end]))]
        if 2 * words.sum() < len(words):  # a hint is for a passage that nothing else explains
            identity, cited = (
                _identity(own, "style", None, start, end),
                is_cited(own.text, start, end),
            )
            found.append((Finding(identity, "style", start, end, score, cited=cited), ""))
    found.sort(key=lambda each: (each[0].start, each[0].kind, each[0].source or ""))
    seen = Counter[str]()
    for place, (finding, other) in enumerate(found):
        seen[finding.id] += 1
        if seen[finding.id] > 1:  # the same passage pasted twice
            found[place] = replace(finding, id=f"{finding.id}-{seen[finding.id]}"), other
    return found
