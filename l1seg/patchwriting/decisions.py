"""A teacher's decisions, and which findings each of them still applies to.

A finding's id changes with its extent, and the extent changes when a student edits the passage or
l1seg gets better at matching. So a decision also remembers its passage, without holding the text.
"""

import base64
import hashlib
import re
import secrets
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import numpy as np

from l1seg.patchwriting.results import Essay, Finding

Action = Literal["dismiss", "confirm", "discussed", "note", "assignment"]
"""What a teacher can decide. `assignment` dismisses a group's wording in every essay."""

_SHINGLE_WORDS = 3
_NEW_COPYING_WORDS = 10  # this many words beyond a decided passage make a finding a new one


@dataclass(frozen=True)
class HashedPassage:
    """What a decision was about. It can recognise the words again, but cannot give them back."""

    kind: str
    source: str | None
    texts: str  # the hashes of the essays that had it then, with spaces between them
    shingles: str  # a 16-bit hash of each three words in a row, sorted, in base 64

    @classmethod
    def of_finding(cls, finding: Finding, text: str) -> "HashedPassage":
        shingles = _packed(text[finding.start : finding.end])
        return cls(finding.kind, finding.source, text_hash(text), shingles)

    @classmethod
    def of_group(cls, wording: str, text_hashes: Iterable[str]) -> "HashedPassage":
        return cls("classmate", None, " ".join(text_hashes), _packed(wording))

    def is_same_evidence(self, finding: Finding) -> bool:
        """Which classmate stands for a group may change, and a classmate may prove the author."""
        if self.kind == finding.kind == "classmate":
            return True
        return self.source == finding.source and (self.kind == finding.kind or bool(self.source))

    def known_words(self, shingles: Sequence[int]) -> set[int]:
        """The places of a text's words that are in this passage too, given the text's shingles."""
        own = set(np.frombuffer(base64.b64decode(self.shingles), "<u2").tolist())
        starts = [start for start, shingle in enumerate(shingles) if shingle in own]
        return {start + offset for start in starts for offset in range(_SHINGLE_WORDS)}


@dataclass(frozen=True)
class Decision:
    """One thing that a teacher did."""

    action: Action
    subject: str  # the id of a finding or a group, or what `essay_subject` gives
    essay: str | None = None  # None for a group
    note: str = ""
    passage: HashedPassage | None = field(default=None, repr=False)
    is_listed: bool = False  # it stands for a line of dismissed.txt, and goes when the line does
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    at: str = field(default_factory=lambda: f"{datetime.now().astimezone():%Y-%m-%d %H:%M %z}")


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def essay_subject(essay: Essay) -> str:
    """Stands for an essay as a whole, for as long as its text stays the same."""
    return f"essay-{text_hash(essay.result.id + essay.text)}"


def by_subject(essay: Essay, decisions: Sequence[Decision]) -> dict[str, list[Decision]]:
    """Sort out which of these decisions apply to the essay, and to each of its findings.

    `decisions` are those made on this essay and on groups, oldest first, and they stay in order.
    """
    subject = essay_subject(essay)
    applying = {subject: [each for each in decisions if each.subject == subject]}
    for finding in essay.result.findings:
        carried = _carried_over(finding, essay.text, decisions)
        applying[finding.id] = [
            each for each in decisions if each.subject == finding.id or each.id in carried
        ]
    return {subject: own for subject, own in applying.items() if own}


def verdict(decisions: Iterable[Decision]) -> Literal["dismissed", "discussed", "confirmed"] | None:
    """Where one subject's decisions leave it. Confirming it takes back an earlier dismissal."""
    actions = [each.action for each in decisions]
    rulings = [action for action in actions if action in ("dismiss", "assignment", "confirm")]
    if rulings and rulings[-1] != "confirm":
        return "dismissed"
    if "discussed" in actions:
        return "discussed"
    return "confirmed" if rulings else None


def _carried_over(finding: Finding, text: str, decisions: Iterable[Decision]) -> set[str]:
    """The ids of the decisions that were made on this finding's words, under whatever id.

    Several passages may have grown into one finding, so those of one action count together.
    """
    shingles = _shingles(text[finding.start : finding.end])
    words, own_hash = len(shingles) + _SHINGLE_WORDS - 1, text_hash(text)
    overlapping = defaultdict[Action, list[Decision]](list)
    known, unchanged = defaultdict[Action, set[int]](set), set[Action]()
    for decision in decisions:
        if decision.passage and decision.passage.is_same_evidence(finding):
            own = decision.passage.known_words(shingles)
            if len(own) >= min(words / 2, 2 * _SHINGLE_WORDS):  # more than a phrase in common
                overlapping[decision.action].append(decision)
                known[decision.action] |= own
                if own_hash in decision.passage.texts:
                    unchanged.add(decision.action)

    def covers(action: Action) -> bool:
        # In a text that has not changed, a wider match is no new act of the student's.
        new_words = words - len(known[action])
        return 2 * new_words <= words and (new_words < _NEW_COPYING_WORDS or action in unchanged)

    return {each.id for action, own in overlapping.items() if covers(action) for each in own}


def _shingles(text: str) -> list[int]:
    words = re.findall(r"\w+", text.casefold())
    starts = range(len(words) - _SHINGLE_WORDS + 1)
    return [zlib.crc32(" ".join(words[i : i + _SHINGLE_WORDS]).encode()) & 0xFFFF for i in starts]


def _packed(text: str) -> str:
    return base64.b64encode(np.unique(_shingles(text)).astype("<u2").tobytes()).decode()
