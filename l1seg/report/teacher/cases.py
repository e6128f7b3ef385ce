"""A class as its teacher has left it: the stored results, with the decisions applied."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Literal

from l1seg.io.folder import Folder
from l1seg.io.hashing import checksum
from l1seg.patchwriting.accounting import with_dismissed
from l1seg.patchwriting.decision_files import Decisions
from l1seg.patchwriting.decisions import Decision, HashedPassage, by_subject, essay_subject, verdict
from l1seg.patchwriting.results import NOTICES_TO_REVIEW, Essay, Group, Notice, Scanned
from l1seg.report.teacher.names import Label
from l1seg.report.teacher.stored import (
    Contents,
    EssayPart,
    Replacement,
    Row,
    contents_file,
    read_rows,
)
from l1seg.report.teacher.triage import need_for_a_talk

Standing = Literal["open", "confirmed", "unread", "discussed", "dismissed", "clear"]
STANDINGS: dict[Standing, str] = {
    "open": "To look at",
    "confirmed": "Confirmed",
    "unread": "Not checked",
    "discussed": "Discussed",
    "dismissed": "Dismissed",
    "clear": "Nothing found",
}
"""Where an essay can stand, in the overview's order, and the words for each."""


class Essays:
    """The essays in some stored parts. A text is read only when it is asked for."""

    def __init__(self, folder: Folder, parts: Iterable[str]) -> None:
        self.rows = {row.result.id: row for part in parts for row in read_rows(folder, part)}
        self._part = lru_cache(maxsize=2)(partial(EssayPart, folder))

    def __getitem__(self, essay: str) -> Essay:
        return self._part(self.rows[essay].part)[essay]

    def dismissal(self, finding_id: str) -> Decision | None:
        """The decision that a line of dismissed.txt stands for, if the line names a finding."""
        if finding_id not in self._essay_by_finding:
            return None
        essay = self[self._essay_by_finding[finding_id]]
        finding = next(each for each in essay.result.findings if each.id == finding_id)
        passage = HashedPassage.of_finding(finding, essay.text)
        return Decision("dismiss", finding_id, essay.result.id, passage=passage, is_listed=True)

    @cached_property
    def _essay_by_finding(self) -> dict[str, str]:
        return {each.id: id_ for id_, row in self.rows.items() for each in row.result.findings}


@dataclass(frozen=True)
class Case:
    """One submission, and what has become of it."""

    row: Row
    result: Scanned  # with the dismissed findings moved aside
    standing: Standing
    decisions: dict[str, list[Decision]] = field(default_factory=dict)  # by subject
    lapsed: list[Decision] = field(default_factory=list)  # on passages that are no longer found
    replaced: Sequence[Replacement] = ()

    @property
    def label(self) -> Label:
        return Label(self.result.id, self.result.author)

    @property
    def gaps(self) -> list[Notice]:
        """The notices that say that part of the file was not checked."""
        return [notice for notice in self.result.notices if notice.kind in NOTICES_TO_REVIEW]

    @property
    def news(self) -> list[str]:
        """An id for each thing here that stays new until the teacher has seen it."""
        result = self.result
        if result.status == "clear" and not self.replaced:
            return []
        events = [result.reason] if result.reason else []
        events += [notice.message for notice in self.gaps]
        events += map(repr, self.replaced)
        findings = [each.id for each in result.findings if each.id not in self.decisions]
        return findings + [checksum(result.id + event)[:12] for event in events]


class Report:
    """Everything that the pages and tables are drawn from."""

    def __init__(self, contents: Contents, essays: Essays, decisions: Decisions) -> None:
        self.contents, self.essays, self.seen = contents, essays, set(decisions.seen)
        self._decisions = decisions
        self.groups = {group.id: group for group in contents.summary.groups}
        self.cases = {case.result.id: case for case in self._decide(decisions.decisions)}

    def fingerprint(self) -> str:
        """Changes whenever anything that the report shows does, other than the scan's time."""
        shown = contents_file(replace(self.contents, scanned="", told=[]))
        return checksum(shown + repr(self._decisions).encode())

    def unseen(self, case: Case) -> list[str]:
        return [each for each in case.news if each not in self.seen]

    def members(self, group: Group) -> list[Case]:
        return [self.cases[member] for member in group.members]

    @cached_property
    def following(self) -> dict[str, Label]:
        """The next flagged essay after each. Decisions leave this order alone: none is skipped."""
        flagged = [row.result for row in self.essays.rows.values() if row.result.status == "review"]
        flagged.sort(key=lambda result: -need_for_a_talk(result))
        return {result.id: Label(after.id, after.author) for result, after in pairwise(flagged)}

    def _decide(self, decisions: Sequence[Decision]) -> Iterator[Case]:
        places = defaultdict[str | None, list[int]](list)
        for place, decision in enumerate(decisions):
            places[decision.essay].append(place)
        for id_, row in self.essays.rows.items():
            is_in_a_group = any(finding.group for finding in row.result.findings)
            own = sorted(places.get(id_, []) + (places[None] if is_in_a_group else []))
            replaced = self.contents.replaced.get(id_, ())
            if own:
                yield _decided(row, self.essays[id_], [decisions[i] for i in own], replaced)
            else:
                yield Case(row, row.result, _standing(row.result, {}, None), replaced=replaced)


def _decided(
    row: Row, essay: Essay, decisions: list[Decision], replaced: Sequence[Replacement]
) -> Case:
    applying = by_subject(essay, decisions)
    verdicts = {subject: verdict(own) for subject, own in applying.items()}
    result = with_dismissed(essay, {id_ for id_, each in verdicts.items() if each == "dismissed"})
    in_force = {decision.id for own in applying.values() for decision in own}
    lapsed = [each for each in decisions if each.essay and each.id not in in_force]
    standing = _standing(result, verdicts, verdicts.get(essay_subject(essay)))
    return Case(row, result, standing, applying, lapsed, replaced)


def _standing(result: Scanned, verdicts: Mapping[str, str | None], whole: str | None) -> Standing:
    """An essay stands where its least settled finding does. `whole` is the essay's own verdict."""
    if result.reason:
        return "unread"
    if result.status == "clear":
        return "dismissed" if result.dismissed else "clear"
    # With no finding, it is a notice that calls for a look, and that is settled for the essay.
    own = {verdicts.get(finding.id) for finding in result.findings} or {whole}
    if None in own:
        return "open"
    return "confirmed" if "confirmed" in own else "discussed"
