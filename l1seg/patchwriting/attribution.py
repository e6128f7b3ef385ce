"""Which matches are honest use, given how the student presents them, and which are findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.findings import aligned_match, span_of
from l1seg.patchwriting.passages import SOURCES, Passage
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.presentation import MatchedText, Part, Presentation
from l1seg.patchwriting.results import Finding

_LONGEST_COMMON_QUOTATION = 50  # words that two students may both quote without a citation
_MOSTLY_QUOTED = 0.6
_GARBLED_MARK = 3  # characters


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
        parts = [each for parts in divided for each in parts]
        unmarked = [piece for piece, part in parts if not self._is_honest(other, piece, part)]
        is_match = len(unmarked) == len(parts) or is_enough(unmarked)
        for passage, own_parts in zip(passages, divided, strict=True):
            flagged = [each for each in own_parts if is_match and each[0] in unmarked]
            if other.role != "source" and len(flagged) > 1:
                # What one student took from another is one passage, with its quotations.
                words = slice(flagged[0][0].words.start, flagged[-1][0].words.stop)
                flagged = [(passage.within(words, weights) or passage, flagged[0][1])]
            for piece, part in flagged:
                finding = aligned_match(self._essay, other, piece.pairs)
                yield replace(finding, quoted=part.form == "quoted", cited=part.cited)
            for piece, part in own_parts:
                is_inside = any(_contains(each.words, piece.words) for each, _ in flagged)
                if part.form == "quoted" and piece not in unmarked and not is_inside:
                    finding = aligned_match(self._essay, other, piece.pairs)
                    yield replace(finding, quoted=True, cited=part.cited, excuse="quoted")

    def of_finding(self, finding: Finding, other: Prepared | None) -> Finding:
        """A detector's finding, with how it is presented. Reworded and cited is honest use."""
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
        prose = np.count_nonzero(~self._essay.is_marked() | self._is_quoted)
        share = np.count_nonzero(self._is_quoted) / max(prose, 1)
        if share <= _MOSTLY_QUOTED:
            return findings
        details = [f"{share:.0%} of the essay is quotation."]
        if any(finding.quoted for finding in findings):
            return [
                replace(each, excuse=None, details=details) if each.excuse == "quoted" else each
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

    def _divided(
        self, other: Prepared, passage: Passage, weights: Array
    ) -> Iterator[tuple[Passage, Part]]:
        """A passage's parts by how they are presented, less those too short to say anything."""
        start, end = span_of(self._essay, passage.pairs[:, 0])
        source = _matched(other, *span_of(other, passage.pairs[:, 1]))
        parts = self._presentation.parts(start, end, source)
        for part in parts:
            piece = passage.within(self._essay.words_in(part.start, part.end), weights)
            if piece and (len(parts) == 1 or part.form != "plain" or piece.score >= SOURCES.piece):
                yield piece, part._replace(form="quoted") if self._lost_its_marks(part) else part

    def _is_honest(self, other: Prepared, piece: Passage, part: Part) -> bool:
        if part.form != "quoted" or part.cited:
            return part.form != "plain"
        # Two students who both quote a line have it from a third text, and not from each other.
        is_short = len(piece.pairs) <= _LONGEST_COMMON_QUOTATION
        return is_short and bool(other.is_marked()[piece.pairs[:, 1]].mean() > 0.5)

    def _lost_its_marks(self, part: Part) -> bool:
        """Whether a cited passage stands between garbled characters, as its quotation marks do."""
        text, notices = self._essay.text, self._essay.document.notices
        edges = (text[max(0, at - _GARBLED_MARK) : at + _GARBLED_MARK] for at in part[:2])
        is_garbled = any(notice.kind == "garbled" for notice in notices)
        return is_garbled and part.cited and not all(edge.isascii() for edge in edges)


def _matched(other: Prepared, start: int | None, end: int | None) -> MatchedText:
    return MatchedText(other.text, start or 0, end or 0, is_classmate=other.role != "source")


def _contains(outer: slice, inner: slice) -> bool:
    return bool(outer.start <= inner.start and inner.stop <= outer.stop)
