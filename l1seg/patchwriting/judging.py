"""Everything that is said of one submission: its matches, what detectors add, and its notices."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from l1seg.arrays import Array
from l1seg.io.hashing import digest
from l1seg.patchwriting.accounting import accounted, reading_order
from l1seg.patchwriting.attribution import Attribution
from l1seg.patchwriting.detectors import Detector
from l1seg.patchwriting.drafts import Draft
from l1seg.patchwriting.findings import aligned_match, excerpt_of, handed_in, identity, match_with
from l1seg.patchwriting.groups import Link, Place, anchors
from l1seg.patchwriting.library import Library
from l1seg.patchwriting.matching import Matches
from l1seg.patchwriting.packs import from_record, to_record
from l1seg.patchwriting.parts import assignment_of, person_of
from l1seg.patchwriting.passages import SOURCES, Passage, is_enough
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Essay, Finding, Notice, Scanned, Span

_MOST_OWN_FILES = 20  # on each side of an essay, which keeps a wrong guess at authors linear
_LOOKALIKES = Notice(
    "lookalikes",
    "Some words hold letters from another alphabet that look like English ones. "
    "They were compared as English words.",
)


def unread_essay(prepared: Prepared) -> Essay:
    """The result for a submission that was skipped, or failed."""
    document = prepared.document
    status: Any = document.status
    return _essay(prepared, Scanned(document.id, status, document.reason, document.author), {})


class Judging:
    """One submission while it is judged. This is the `Comparison` that detectors are given.

    Attributes
    ----------
    links : list[Link]
        What its matches with classmates point to, from which groups are made.
    memo : dict
        What detectors asked to have remembered. It starts from `remembered`, an earlier scan's.
    """

    def __init__(
        self,
        library: Library,
        number: int,
        essay: Prepared,
        hits: Array,
        classmates: bool,
        remembered: Mapping[str, Any],
    ) -> None:
        self.essay, self.found = essay, list[Finding]()
        self.links, self.memo = list[Link](), dict[str, Any]()
        self._library, self._number, self._remembered = library, number, remembered
        self._matches = Matches(library, number, essay, hits, classmates)
        self._attribution = Attribution(essay)
        self._others: dict[tuple[Any, ...], Prepared] = {}
        self._detector = ""

    def run(self, detectors: Sequence[Detector]) -> Essay:
        """Judge the essay, with no decision of the teacher's applied."""
        essay, document = self.essay, self.essay.document
        notices = [Notice(*notice) for notice in document.notices]
        notices += [_LOOKALIKES] if essay.lookalikes else []
        drafts = []
        for finding in sorted(self._word_matches(), key=_strongest_first):
            self._add(finding)
        self.found = self._attribution.with_excess_quotation(self.found)
        for detector in detectors:
            self._detector = detector.name
            for said in list(detector.find(self)):
                if isinstance(said, Notice):
                    notices.append(said)
                elif isinstance(said, Draft):
                    drafts.append(said)
                elif not self._is_redundant(said):
                    self._add(self._attribution.of_finding(said, self._other(said)))

        found = self._with_ids()
        result = Scanned(
            essay.id,
            "clear",
            author=document.author,
            findings=[finding for finding in found if not finding.excuse],
            excused=[finding for finding in found if finding.excuse],
            notices=notices,
            excluded=[{"start": a, "end": b, "kind": kind} for a, b, kind in essay.marked],
            lookalikes=[{"start": start, "end": end} for start, end in essay.lookalikes],
            drafts=drafts,
        )
        excerpts = {
            each.id: excerpt_of(other, each) for each in found if (other := self._other(each))
        }
        return _essay(essay, result, excerpts)

    def sources(self) -> Sequence[Prepared]:
        return self._library.sources

    def neighbours(self, most: int) -> Sequence[Prepared]:
        return list(map(self._library.document, self._matches.neighbours(most)))

    def own_work(self) -> Sequence[Prepared]:
        if not (self.essay.document.author or self.essay.document.author_id):
            return [self.essay]
        numbers = self._library.by_person(self._library.persons[self._number])
        place = int(numbers.searchsorted(self._number))
        nearest = numbers[max(0, place - _MOST_OWN_FILES) : place + _MOST_OWN_FILES + 1]
        return sorted(map(self._library.document, nearest.tolist()), key=handed_in)

    def is_draft(self, other: Prepared) -> bool:
        is_own = person_of(other) == person_of(self.essay)
        return is_own and assignment_of(other) == assignment_of(self.essay)

    def peers(self, document: Prepared, most: int) -> Sequence[Prepared]:
        return self._library.sample(assignment_of(document), most)

    def is_given(self) -> Array:
        return self._matches.is_given

    def is_explained(self) -> Array:
        is_explained = self._matches.is_given.copy()
        for each in self.found:
            if each.is_match and each.excuse != "draft":
                is_explained[self.essay.words_in(each.start, each.end)] = True
        return is_explained

    def match(self, other: Prepared, own: Span, theirs: Span, score: float) -> Finding:
        return self._pointing_to(other, match_with(self.essay, other, own, theirs, score))

    def remember(self, others: Prepared | Sequence[Prepared], compute: Callable[[], Any]) -> Any:
        keys = [others.key] if isinstance(others, Prepared) else [each.key for each in others]
        name = digest(self._detector, keys)
        if name in self._remembered:
            self.memo[name] = self._remembered[name]
        elif name not in self.memo:
            self.memo[name] = from_record(to_record(compute()))  # as a later scan will have it
        return self.memo[name]

    def _word_matches(self) -> Iterator[Finding]:
        matches, essay = self._matches, self.essay
        for passages, enough in (
            (matches.sources, partial(is_enough, thresholds=SOURCES)),
            (matches.shared, matches.is_telling),
        ):
            for other, own in self._by_document(passages):
                for finding in self._attribution.of_passages(other, own, matches.weights, enough):
                    # Of one student's two submissions, it is the later that uses the other.
                    is_first = finding.kind == "earlier" and handed_in(essay) < handed_in(other)
                    yield self._pointing_to(
                        other, replace(finding, excuse="draft") if is_first else finding
                    )
        for other, own in self._by_document(matches.drafts):
            for passage in own:
                finding = self._pointing_to(other, aligned_match(essay, other, passage.pairs))
                yield replace(finding, excuse="draft")
        for other, own in self._by_document(matches.given + matches.set_aside):
            for passage in own:
                finding = self._pointing_to(other, aligned_match(essay, other, passage.pairs))
                if not self._attribution.is_mostly(essay.is_marked(), finding):
                    yield replace(finding, excuse="assignment")

    def _by_document(self, passages: list[Passage]) -> Iterator[tuple[Prepared, list[Passage]]]:
        by_number = defaultdict(list)
        for passage in passages:
            by_number[passage.document].append(passage)
        return ((self._library.document(number), own) for number, own in by_number.items())

    def _pointing_to(self, other: Prepared, finding: Finding) -> Finding:
        self._others[_target(finding)] = other
        return finding

    def _other(self, finding: Finding) -> Prepared | None:
        return self._others.get(_target(finding))

    def _add(self, finding: Finding) -> None:
        """Keep a finding. Wording that several students share gives one, with a link to each."""
        if finding.kind != "classmate" and (finding.kind != "earlier" or finding.excuse == "draft"):
            self.found.append(finding)
            return
        place = Place.of(self.essay.id, finding)
        alike = (f for f in self.found if (f.kind, f.excuse) == (finding.kind, finding.excuse))
        known = next(filter(place.is_same_wording, (Place.of(place.essay, f) for f in alike)), None)
        if known is None:
            self.found.append(finding)
        if (
            finding.kind == "classmate"
            and finding.source
            and finding.excuse in (None, "assignment")
        ):
            theirs = finding.source_start or 0, finding.source_end or 0
            other = Place(finding.archived, finding.source, place.set_aside, *theirs)
            stems = self.essay.stems[self.essay.words_in(finding.start, finding.end)]
            targets: list[Place | int] = [other, *anchors(stems)] if place.set_aside else [other]
            self.links += [Link(known or place, target) for target in targets]

    def _is_redundant(self, finding: Finding) -> bool:
        """A hint or a rewording is for a passage that no match of words explains."""
        if finding.kind != "style" and not finding.reworded:
            return False
        return self._attribution.is_mostly(self.is_explained(), finding)

    def _with_ids(self) -> list[Finding]:
        found, seen = [], Counter[str]()
        for finding in sorted(self.found, key=reading_order):
            id_ = identity(self.essay, finding)
            seen[id_] += 1  # the same passage may be pasted twice
            id_ += f"-{seen[id_]}" if seen[id_] > 1 else ""
            words = len(self.essay.text[finding.start : finding.end].split())
            found.append(replace(finding, id=id_, words=words))
        return found


def _target(finding: Finding) -> tuple[Any, ...]:
    """What tells a finding's other document from any of another role with the same id."""
    return finding.kind, finding.archived, finding.source, finding.source_start, finding.source_end


def _strongest_first(finding: Finding) -> tuple[float, bool, str]:
    """Of equal matches, one with a past essay comes first, since that was written first."""
    return (
        -finding.score * (finding.end - finding.start),
        not finding.archived,
        finding.source or "",
    )


def _essay(prepared: Prepared, result: Scanned, excerpts: dict[str, Any]) -> Essay:
    document = prepared.document
    return Essay(
        accounted(result, document.text),
        document.text,
        excerpts,
        document.page_starts,
        document.prompt,
        document.submitted,
        document.sha256 or hashlib.sha256(document.text.encode()).hexdigest(),
        document.modified,
    )
