"""Which matches are honest use, given how the student presents them, and which are findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.findings import aligned_match, span_of
from l1seg.patchwriting.passages import SOURCES, Passage
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.presentation import MatchedText, Portion, Presentation
from l1seg.patchwriting.presentation.extracts import extract_frame
from l1seg.patchwriting.results import Finding

_LONGEST_COMMON_QUOTATION = 120  # words
_MOSTLY_QUOTED = 0.6
_QUOTED_BY_THE_OTHER = "The other essay has these words as a quotation, from a third text."


class _Stretch(NamedTuple):
    """A part of a match that is presented in one way."""

    passage: Passage
    part: Portion
    is_honest: bool


class Attribution:
    """The quotation marks and citations of one essay, applied to what it shares with others."""

    def __init__(self, essay: Prepared) -> None:
        self._essay, document = essay, essay.document
        self._presentation = Presentation(document.text, document.block_quotes, document.notes)

    def of_passages(
        self,
        other: Prepared,
        passages: Sequence[Passage],
        weights: Array,
        is_enough: Callable[[Sequence[Passage]], bool],
    ) -> Iterator[Finding]:
        """The findings and the excused quotations in all that is shared with one document.

        `is_enough` says whether what is left, without quotations and references, is still a match.
        """
        divided = [list(self._divided(other, passage, weights)) for passage in passages]
        every = [each for stretches in divided for each in stretches]
        suspect = [each.passage for each in every if not each.is_honest]
        is_match = len(suspect) == len(every) or is_enough(suspect)
        for passage, stretches in zip(passages, divided, strict=True):
            flagged = [each for each in stretches if is_match and not each.is_honest]
            if other.role != "source" and len(flagged) > 1:
                # What one student took from another is one passage, with its quotations.
                first, last = stretches.index(flagged[0]), stretches.index(flagged[-1])
                words = slice(flagged[0].passage.words.start, flagged[-1].passage.words.stop)
                longest = max(flagged, key=lambda each: len(each.passage.pairs))
                flagged = [longest._replace(passage=passage.within(words, weights) or passage)]
                del stretches[first : last + 1]
            honest = [
                each for each in stretches if each.is_honest and each.part.form != "reference"
            ]
            yield from (self._finding(other, each) for each in flagged + honest)

    def of_finding(self, finding: Finding, other: Prepared | None) -> Finding:
        """A detector's finding, with how it is presented. Reworded and cited is honest use."""
        if finding.kind == "voice":  # it is about the whole essay
            return finding
        source = _matched(other, finding.source_start, finding.source_end) if other else None
        cited = self._presentation.is_cited(finding.start, finding.end, source)
        quoted = bool(other) and self.is_mostly(self._is_quoted, finding)
        is_excused = finding.reworded and cited and not finding.excuse
        finding = replace(finding, cited=cited, quoted=quoted)
        return replace(finding, excuse="cited") if is_excused else finding

    def with_excess_quotation(self, findings: list[Finding]) -> list[Finding]:
        """Flag an essay that is mostly quotation, however well it cites."""
        if not self._essay.marked:
            return findings
        prose = int(np.sum(~self._essay.is_marked() | self._is_quoted))
        share = int(self._is_quoted.sum()) / max(prose, 1)
        if share <= _MOSTLY_QUOTED:
            return findings
        details = [f"{share:.0%} of the essay is quotation."]
        if from_readings := [f for f in findings if f.kind == "source" and f.excuse == "quoted"]:
            return [
                replace(each, excuse=None, details=details) if each in from_readings else each
                for each in findings
            ]
        start, end = span_of(self._essay, np.flatnonzero(self._is_quoted))
        cited = self._presentation.is_cited(start, end)
        whole = Finding("source", start, end, round(share, 3), quoted=True, cited=cited)
        return [*findings, replace(whole, details=details)]

    def is_mostly(self, mask: Array, finding: Finding) -> bool:
        """Whether at least half of a finding's words are true in `mask`."""
        words = mask[self._essay.words_in(finding.start, finding.end)]
        return bool(2 * np.count_nonzero(words) >= len(words))

    @cached_property
    def _is_quoted(self) -> Array:
        return self._essay.is_marked(("quotation", "block quote"))

    def _divided(self, other: Prepared, passage: Passage, weights: Array) -> Iterator[_Stretch]:
        """A passage's parts by how they are presented, less those too short to say anything."""
        start, end = span_of(self._essay, passage.pairs[:, 0])
        source = _matched(other, *span_of(other, passage.pairs[:, 1]))
        parts = self._presentation.parts(start, end, source)
        for part in parts:
            piece = passage.within(self._essay.words_in(part.start, part.end), weights)
            if piece and (len(parts) == 1 or part.form != "plain" or piece.score >= SOURCES.piece):
                if part.form == "plain" and part.cited:
                    # The part may run on past its matched words, to the next quotation's lead-in.
                    own = span_of(self._essay, piece.pairs[:, 0])
                    part = part._replace(cited=self._presentation.is_cited(*own, source))
                yield _Stretch(piece, part, _is_honest(self._essay, other, piece, part))

    def _finding(self, other: Prepared, stretch: _Stretch) -> Finding:
        finding = aligned_match(self._essay, other, stretch.passage.pairs)
        finding = replace(finding, quoted=stretch.part.form == "quoted", cited=stretch.part.cited)
        if stretch.is_honest:
            return replace(finding, excuse="quoted")
        if not finding.quoted and _is_quoted_in(other, stretch.passage):
            return replace(finding, details=[*finding.details, _QUOTED_BY_THE_OTHER])
        return finding


def _matched(other: Prepared, start: int | None, end: int | None) -> MatchedText:
    return MatchedText(other.text, start or 0, end or 0, is_classmate=other.role != "source")


def _is_quoted_in(other: Prepared, passage: Passage) -> bool:
    return bool(other.marked) and bool(other.is_marked()[passage.pairs[:, 1]].mean() > 0.5)


def _is_honest(essay: Prepared, other: Prepared, passage: Passage, part: Portion) -> bool:
    """Quoted and cited is honest, and so is a reference.

    Two students who both credit some lines to a third text did not have them from each other, even
    if one forgot a citation or lost a quotation's indent.
    """
    is_quoted = part.form == "quoted"
    if part.form == "reference" or (is_quoted and part.cited):
        return True
    if other.role == "source" or len(passage.pairs) > _LONGEST_COMMON_QUOTATION:
        return False
    theirs = span_of(other, passage.pairs[:, 1])
    own_frame = extract_frame(essay.text, *span_of(essay, passage.pairs[:, 0]))
    if not (is_quoted or part.cited or own_frame is not None):
        return False
    if _is_quoted_in(other, passage):
        return True
    # The same words before both are the assignment's, or were copied along with the rest.
    if (frame := extract_frame(other.text, *theirs)) is not None and (is_quoted or not part.cited):
        return not frame or frame != own_frame
    presentation = Presentation(other.text, other.document.block_quotes, other.document.notes)
    return is_quoted and presentation.is_cited(*theirs)
