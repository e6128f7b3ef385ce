"""From aligned words to findings: their offsets, what was changed, and whose the other text is."""

import hashlib
import re
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from l1seg.arrays import Array, runs
from l1seg.patchwriting.parts import name_key, person_of
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Excerpt, Finding, Span

_VERBATIM_CHANGES = 0.02  # of the words; it lets a long copy have a typo
_MOVED_WORDS, _EDGE_WORDS = 5, 2  # a jump this long, this near a sentence's start, is no change
_CONTEXT = 200  # characters on each side of an excerpt
_CLOSING_MARK = re.compile(r"[.!?]?")
_MAY_BE_NAMESAKE = (
    "Only the name says that the other file is by the same student. It may be a namesake's."
)
_MAY_BE_OWN = "The other file has the same name for its author, so it may be this student's own."


def match_with(essay: Prepared, other: Prepared, own: Span, theirs: Span, score: float) -> Finding:
    """A finding for these offsets in each text. The other's role and author give its kind."""
    by_student = other.role in ("submission", "archive")
    kind, details = _relation(essay, other) if by_student else ("source", [])
    return Finding(
        kind,
        *own,
        score,
        source=other.id,
        source_start=theirs[0],
        source_end=theirs[1],
        source_page=bisect_right(other.document.page_starts, theirs[0]) or None,
        source_author=other.document.author if by_student else None,
        archived=other.role == "archive",
        details=details,
    )


def aligned_match(essay: Prepared, other: Prepared, pairs: Array) -> Finding:
    """The finding for these pairs of aligned words, which are in the essay's order."""
    pairs = _without_overhangs(essay, pairs)
    here, there = pairs.T
    is_same = essay.forms[here] == other.forms[there]
    words = int(here[-1] - here[0]) + 1
    own_changes = words - int(is_same.sum())
    skipped = _skipped_words(essay, pairs)
    score = round(len(pairs) / max(words, len(pairs) + skipped), 3)
    return replace(
        match_with(essay, other, span_of(essay, here), span_of(other, there), score),
        verbatim=bool(max(own_changes, skipped) <= _VERBATIM_CHANGES * words),
        changed=_changed(essay, here, is_same),
        source_changed=_changed(other, there, is_same),
    )


def span_of(document: Prepared, words: Array) -> Span:
    """From the first of these words to the last, with the mark that closes its sentence."""
    mark = _CLOSING_MARK.match(document.text, document.ends[words.max()])
    assert mark
    return int(document.starts[words.min()]), mark.end()


def identity(essay: Prepared, finding: Finding) -> str:
    """An id that stays the same while the passage's words do, wherever in the essay it moves."""
    words = essay.forms[essay.words_in(finding.start, finding.end)]
    about = repr((essay.id, finding.kind, finding.source)).encode()
    return hashlib.sha256(about + words.tobytes()).hexdigest()[:12]


def excerpt_of(other: Prepared, finding: Finding) -> Excerpt:
    start = max(0, (finding.source_start or 0) - _CONTEXT)
    return Excerpt(other.text[start : (finding.source_end or 0) + _CONTEXT], start)


def handed_in(prepared: Prepared) -> tuple[bool, str, str, str, str]:
    """A key that puts one author's files in order, from the first handed in to the last."""
    document = prepared.document
    is_present = prepared.role == "submission"
    return (
        is_present,
        document.submitted or "",
        document.prompt or "",
        document.modified or "",
        document.id,
    )


def _relation(essay: Prepared, other: Prepared) -> tuple[str, list[str]]:
    """The kind of a match with another essay, and any doubt about who wrote that."""
    own, theirs = essay.document, other.document
    if person_of(essay) == person_of(other):
        is_one_task = (essay.role, own.prompt) == (other.role, theirs.prompt)
        return "earlier", [] if own.author_id or is_one_task else [_MAY_BE_NAMESAKE]
    is_namesake = own.author and theirs.author and name_key(own.author) == name_key(theirs.author)
    is_sure = own.author_id and theirs.author_id
    return "classmate", [_MAY_BE_OWN] if is_namesake and not is_sure else []


def _without_overhangs(essay: Prepared, pairs: Array) -> Array:
    """Drop a word or two that agree by chance, at the edge of a sentence that is not shared."""
    bounds = essay.sentence_bounds
    sentences = bounds.searchsorted(pairs[:, 0], "right")
    is_kept = np.ones(len(pairs), bool)
    for edge in {sentences[0], sentences[-1]}:
        matched = np.count_nonzero(sentences == edge)
        if matched <= _EDGE_WORDS and 2 * matched < bounds[edge] - bounds[edge - 1]:
            is_kept[sentences == edge] = False
    return pairs[is_kept] if is_kept.any() else pairs


def _skipped_words(essay: Prepared, pairs: Array) -> int:
    """How many of the other's words are left out. Moving or dropping a whole sentence is free."""
    jumps = np.diff(pairs[:, 1]) - 1
    if not len(at := np.flatnonzero(jumps)):
        return 0
    jumps, words, bounds = jumps[at], pairs[at + 1, 0], essay.sentence_bounds
    is_at_edge = bounds[bounds.searchsorted(words - _EDGE_WORDS)] <= words + _EDGE_WORDS
    changes = jumps[~(is_at_edge & (np.abs(jumps) >= _MOVED_WORDS))]
    return int(np.where(changes < 0, _MOVED_WORDS, changes).sum())


def _changed(document: Prepared, words: Array, is_same: Array) -> list[Span]:
    first = words.min()
    is_changed = np.ones(words.max() + 1 - first, bool)
    is_changed[words[is_same] - first] = False
    edges = first + runs(is_changed)
    return [(int(document.starts[start]), int(document.ends[end - 1])) for start, end in edges]
