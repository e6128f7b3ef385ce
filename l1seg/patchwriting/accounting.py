"""The rule that every word of an essay is accounted for, and that `clear` means all is checked."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import get_args

from l1seg.patchwriting.results import NOTICES_TO_REVIEW, Essay, Finding, Scanned, Use

_USES: tuple[Use, ...] = get_args(Use)
_UNREAD_SHARE = 0.1  # nothing says how many words an unread part has, but it is not none


def with_dismissed(essay: Essay, ids: Collection[str]) -> Scanned:
    """The essay's result with these findings dismissed, and any others open again."""
    every = sorted(essay.result.findings + essay.result.dismissed, key=reading_order)
    result = replace(
        essay.result,
        findings=[finding for finding in every if finding.id not in ids],
        dismissed=[finding for finding in every if finding.id in ids],
    )
    return accounted(result, essay.text)


def reading_order(finding: Finding) -> tuple[int, str, str, int]:
    return finding.start, finding.kind, finding.source or "", finding.end


def accounted(result: Scanned, text: str) -> Scanned:
    """The result with its status and shares worked out. Dismissed words count as the student's."""
    if result.status in ("skipped", "failed"):
        return replace(result, shares={"unchecked": 1.0})
    kinds = {notice.kind for notice in result.notices}
    words = _words_by_use(result, text)
    total = words.total()
    checked = 1 - _UNREAD_SHARE if "unread" in kinds else 1.0
    shares = {use: checked * words[use] / total for use in _USES if words[use]}
    if "unread" in kinds:
        shares["unchecked"] = _UNREAD_SHARE
    needs_a_look = result.findings or kinds & NOTICES_TO_REVIEW
    return replace(result, status="review" if needs_a_look else "clear", words=total, shares=shares)


def use_of(finding: Finding) -> Use | None:
    """What a finding makes of its words. A hint or a draft leaves them the student's own."""
    if finding.excuse:
        return None if finding.excuse == "draft" else finding.excuse
    if not finding.is_match or finding.source is None:
        return None
    if finding.quoted and finding.cited:  # it is flagged because the essay is little else
        return "quoted"
    if finding.reworded:
        return "reworded"
    if finding.kind == "source":
        return "close" if finding.verbatim is False else "copied"
    return "shared" if finding.kind == "classmate" else "earlier"


def _spans(result: Scanned) -> Iterator[tuple[int, int, Use]]:
    for finding in result.findings + result.excused:
        if use := use_of(finding):
            yield finding.start, finding.end, use
    for each in result.excluded:
        yield each["start"], each["end"], "references" if each["kind"] == "references" else "quoted"


def _words_by_use(result: Scanned, text: str) -> Counter[Use]:
    """Sweep over the spans' edges. A word belongs to the stretch in which it starts."""
    edges: list[tuple[int, Use, int]] = [(len(text), "own", 0)]
    for start, end, use in _spans(result):
        edges += [(start, use, 1), (end, use, -1)]
    words, open_spans, position = Counter[Use](), Counter[Use]({"own": 1}), 0
    for edge, use, change in sorted(edges):
        if stretch := text[position:edge]:
            continues_a_word = position and not (
                text[position - 1].isspace() or stretch[0].isspace()
            )
            first_use = next(each for each in _USES if open_spans[each])
            words[first_use] += len(stretch.split()) - bool(continues_a_word)
        open_spans[use] += change
        position = edge
    return words
