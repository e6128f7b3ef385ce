"""An essay's findings as numbered cards of evidence, and their marks in the essay's text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from markupsafe import Markup

from l1seg.patchwriting.accounting import reading_order
from l1seg.patchwriting.drafts import Draft, first_draft_with
from l1seg.patchwriting.results import Essay, Finding, Scanned, Span
from l1seg.report.teacher.marking import Mark, marked
from l1seg.report.teacher.names import Label
from l1seg.report.teacher.triage import look_of
from l1seg.report.teacher.wording import Wording, wording_of

_CONTEXT_CHARACTERS = 80
_SHORTEST_PHRASE = 4  # characters; that "a" stands for "the" shows nothing
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
# Which highlight shows where several overlap, from the weakest up. A hint never covers a match.
_RANKS = {
    look: rank
    for rank, look in enumerate(
        "dismissed hint excluded assignment cited reworded earlier shared close copied".split(), 1
    )
}


@dataclass(frozen=True)
class Card:
    """One finding, with all that is shown beside the essay."""

    essay: Essay
    number: int
    finding: Finding
    is_dismissed: bool = False

    @property
    def look(self) -> str:
        return "dismissed" if self.is_dismissed else look_of(self.finding)

    @property
    def wording(self) -> Wording:
        return wording_of(self.finding)

    @property
    def is_marked(self) -> bool:
        """A finding about the whole essay has no mark, and nor has the student's own draft."""
        return bool(self.wording.tag)

    @property
    def source(self) -> Label | None:
        finding = self.finding
        return Label(finding.source, finding.source_author) if finding.source else None

    @property
    def page(self) -> int:
        """The page of the student's PDF on which the passage starts, or 0."""
        return bisect_right(self.essay.page_starts, self.finding.start)

    @property
    def first_draft(self) -> Label | None:
        """The draft in which the passage first appeared, unless that is this one."""
        result = self.essay.result
        draft = first_draft_with(self.finding.start, self.finding.end, result.drafts)
        return Label(draft.id, result.author) if draft else None

    def own_marks(self, tag: str = "") -> Iterator[Mark]:
        finding, number = self.finding, self.number
        start = finding.start
        if finding.quoted and self.essay.text[start - 1 : start].strip():
            start -= 1  # so that the tag does not part a quotation from its opening mark
        yield Mark(start, finding.end, self.look, _RANKS.get(self.look, 1), number, tag)
        if not self.is_dismissed:
            yield from self._details(finding.changed, [own for own, _ in self._linked_phrases])

    def own_side(self) -> Markup:
        start, end = self.finding.start, self.finding.end
        return marked(self.essay.text[start:end], self.own_marks(), start)

    def other_side(self) -> Markup:
        """The source's passage, amid a little of its context. A hint has none."""
        finding, excerpt = self.finding, self.essay.excerpts.get(self.finding.id)
        if not excerpt or finding.source_start is None or finding.source_end is None:
            return Markup()
        marks = [Mark(finding.source_start, finding.source_end, self.look, 1, self.number)]
        marks += self._details(finding.source_changed, [other for _, other in self._linked_phrases])
        start, end = finding.source_start - excerpt.start, finding.source_end - excerpt.start
        before, after = _context(excerpt.text[:start][::-1])[::-1], _context(excerpt.text[end:])
        shown = before + excerpt.text[start:end] + after
        return marked(shown, marks, finding.source_start - len(before))

    def swapped_phrases(self) -> list[tuple[str, str]]:
        """The essay's phrases that stand for other words of the source, each with its partner."""
        pairs = dict.fromkeys(self._texts(own, other) for own, other in self._linked_phrases)
        return [(own, other) for own, other in pairs if own.lower() != other.lower()]

    @cached_property
    def _linked_phrases(self) -> list[tuple[Span, Span]]:
        """The finding's links, joined where they run on in both texts.

        Word by word, "is" may stand for "pollutes"; "which is much dirtier" for "that pollutes far
        more" makes sense to a reader.
        """
        phrases: list[tuple[Span, Span]] = []
        has_both_sides = self.finding.id in self.essay.excerpts
        for own, other in sorted(self.finding.links if has_both_sides else ()):
            if phrases and phrases[-1][1][1] <= other[0]:
                last_own, last_other = phrases[-1]
                gaps = self._texts((last_own[1], own[0]), (last_other[1], other[0]))
                if not "".join(gaps).strip(" -\n"):
                    phrases[-1] = (last_own[0], own[1]), (last_other[0], other[1])
                    continue
            phrases.append((own, other))
        return [(own, other) for own, other in phrases if own[1] - own[0] >= _SHORTEST_PHRASE]

    def _texts(self, own: Span, other: Span) -> tuple[str, str]:
        excerpt = self.essay.excerpts[self.finding.id]
        start, end = (offset - excerpt.start for offset in other)
        return self.essay.text[own[0] : own[1]], excerpt.text[start:end]

    def _details(self, changed: Sequence[Span], linked: Sequence[Span]) -> Iterator[Mark]:
        for place, (start, end) in enumerate(linked):
            yield Mark(start, end, "linked", card=self.number, label=f"{self.number}-{place}")
        if not self.finding.reworded:  # where nearly every word differs, bold says nothing
            yield from (Mark(start, end, "changed", card=self.number) for start, end in changed)


def _context(text: str) -> str:
    """The first few whole words of `text` that are in its first paragraph."""
    paragraph = _PARAGRAPH_BREAK.split(text, maxsplit=1)[0].rstrip()
    if len(paragraph) <= _CONTEXT_CHARACTERS:
        return paragraph
    return paragraph[:_CONTEXT_CHARACTERS].rpartition(" ")[0] + " …"


def teacher_cards(essay: Essay, result: Scanned) -> list[Card]:
    """The findings and then the excused matches. Dismissing one changes no card's number."""
    dismissed = {finding.id for finding in result.dismissed}
    findings = sorted(result.findings + result.dismissed, key=reading_order)
    # The assignment's wording has no evidence to show, and the overview lists it.
    findings += [each for each in result.excused if each.excuse != "assignment"]
    return [
        Card(essay, number, finding, finding.id in dismissed)
        for number, finding in enumerate(findings, 1)
    ]


def student_cards(essay: Essay, result: Scanned) -> list[Card]:
    """The open findings, with nothing left in them of another person or for the teacher alone."""
    shown: list[Finding] = []
    last_private: dict[Wording, int] = {}  # its place in `shown`
    for finding in result.findings:
        wording = wording_of(finding)
        if not wording.tag:
            continue
        if finding.shows_source:
            shown.append(replace(finding, details=[]))
        elif wording in last_private and finding.start < shown[last_private[wording]].end:
            before = shown[last_private[wording]]  # one passage, shared with several students
            shown[last_private[wording]] = replace(before, end=max(before.end, finding.end))
        else:
            last_private[wording] = len(shown)
            bare = Finding(finding.kind, finding.start, finding.end, 0, reworded=finding.reworded)
            shown.append(replace(bare, source=""))  # it has a source, which has no name here
    return [Card(essay, number, finding) for number, finding in enumerate(shown, 1)]


def marked_essay(essay: Essay, cards: Sequence[Card], for_teacher: bool) -> Markup:
    """The whole text with its cards' marks, its quotations and its page numbers."""
    marks: list[Mark] = []
    for card in cards:
        if card.is_marked:
            tag = "dismissed" if card.is_dismissed else card.wording.tag
            marks += card.own_marks(tag if card.finding.excuse else f"{card.number} {tag}")
    for page, start in enumerate(essay.page_starts[1:], 2):
        marks.append(Mark(start, start, "page", label=f"page {page}"))
    if for_teacher:
        result, rank = essay.result, _RANKS["excluded"]
        marks += [Mark(each["start"], each["end"], "excluded", rank) for each in result.excluded]
        marks += [
            Mark(each.start, each.end, "assignment", _RANKS["assignment"], label="assignment")
            for each in result.excused
            if each.excuse == "assignment"
        ]
        marks += [Mark(each["start"], each["end"], "lookalike") for each in result.lookalikes]
        for look, draft in zip(("added", "dropped"), neighbouring_drafts(result), strict=True):
            marks += [Mark(start, end, look) for start, end in (draft.only_here if draft else ())]
    return marked(essay.text, marks)


def neighbouring_drafts(result: Scanned) -> tuple[Draft | None, Draft | None]:
    """The student's draft before this one, and the one after it."""
    earlier = (draft for draft in reversed(result.drafts) if draft.is_earlier)
    later = (draft for draft in result.drafts if not draft.is_earlier)
    return next(earlier, None), next(later, None)
