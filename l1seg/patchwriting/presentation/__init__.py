"""How a writer presents a passage: in their own voice or as a quotation, cited or not.

The scan matches the whole text first and asks afterwards, with the source at hand, because
quotation marks and citations that were pasted along with a passage are not the student's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from l1seg.patchwriting.presentation.citations import Citation, Note, citations
from l1seg.patchwriting.presentation.names import mentions_name
from l1seg.patchwriting.presentation.quotations import indented_blocks, quotations
from l1seg.patchwriting.presentation.reach import Reach
from l1seg.patchwriting.presentation.references import entries, is_entry, reference_lists
from l1seg.patchwriting.spans import Span, gaps, merged, overlapping, tiles

_WORD = re.compile(r"[^\W_]+")
_SOURCE_MARGIN = 1500  # characters, enough to hold the other mark of a source's quotation
_CITATION_MARGIN = 60  # A match may stop this short of a citation that was pasted with it.
_EDGE_WORDS = 3  # These, at each end, tell one quotation from another.
# Words shared with the source outside a quotation show that its marks were pasted too. Honest
# writers' lead-ins are alike, so it takes more where the other is a classmate or is credited.
_PASTED_FRAME_WORDS, _LONGEST_LEAD_IN = 5, 20
_LONGEST_TITLE_IN_PROSE = 14  # words


class Marked(NamedTuple):
    """A stretch that the writer marked as someone else's."""

    start: int
    end: int
    kind: Literal["quotation", "block quote", "references"]


@dataclass(frozen=True)
class MatchedText:
    """The whole text that a passage matches, and where in it the match lies."""

    text: str
    start: int
    end: int
    is_classmate: bool = False

    @cached_property
    def words(self) -> str:
        """The words of the match and of its edges, in a form that can be searched."""
        return _words(self.around(_CITATION_MARGIN).text)

    def around(self, margin: int) -> "MatchedText":
        """The same match in only as much of the text as lies within `margin` of it."""
        cut = max(0, self.start - margin)
        text = self.text[cut : self.end + margin]
        return replace(self, text=text, start=self.start - cut, end=self.end - cut)


class Portion(NamedTuple):
    """A stretch of a matched passage that is presented in one way."""

    start: int
    end: int
    form: Literal["plain", "quoted", "reference"]
    cited: bool


class Presentation:
    """The quotations, references and citations of one text, each found when first needed.

    Parameters
    ----------
    text
        The text. Offsets count its code points.
    block_quotes
        The start and end of each block that its file sets off as a quotation.
    notes
        The anchor, start and end of each of its footnotes and endnotes.
    """

    def __init__(
        self, text: str, block_quotes: Sequence[Sequence[int]] = (), notes: Sequence[Note] = ()
    ) -> None:
        self.text, self._block_quotes, self._notes = text, block_quotes, notes

    @cached_property
    def marked(self) -> list[Marked]:
        """Quotations, block quotes and references, in order and without overlap."""
        text = self.text
        citing_notes = [(start, end) for _, start, end in self._notes if is_entry(text[start:end])]
        references = merged(reference_lists(text, entries(text)) + citing_notes)
        blocks = [(start, end) for start, end in (*self._block_quotes, *indented_blocks(text))]
        # Some exports put marks or an indent around the whole of every text.
        whole = len(text.strip())
        inline, blocks = (
            [span for span in spans if len(text[slice(*span)].strip()) < whole]
            for spans in (quotations(text), _joined_blocks(text, blocks))
        )
        marked = [Marked(*span, "references") for span in references]
        marked = _filled_in(marked, [Marked(*span, "block quote") for span in blocks])
        return _filled_in(marked, [Marked(*span, "quotation") for span in inline])

    def parts(self, start: int, end: int, source: MatchedText) -> list[Portion]:
        """Divide a passage that matches `source` by how the student presents it.

        The parts are in order and hold all of its words. Marks and citations that `source` has
        too do not count, and neither does an entry whose words are the source's running prose.
        """
        marked = overlapping(self.marked, start, end)
        pasted = self._pasted_quotations(start, end, source)
        kept = [
            each
            for each in marked
            if each not in pasted and not self._hides_prose(each, start, end, source)
        ]
        parts = []
        for first, last, each in tiles(start, end, kept):
            if not _WORD.search(self.text, first, last):
                continue
            if each is None:
                parts.append(Portion(first, last, "plain", self.is_cited(first, last, source)))
            elif each.kind == "references":
                parts.append(Portion(first, last, "reference", True))
            else:
                parts.append(Portion(first, last, "quoted", self._is_quotation_cited(each, source)))
        return parts

    def is_cited(self, start: int, end: int, source: MatchedText | None = None) -> bool:
        """Whether the student cites a source in a passage, or beside it in the same sentence."""
        return any(
            citation.kind != "pointer" and not (source and self._is_pasted(citation, source))
            for citation in self._reach.beside(start, end)
        )

    def _is_quotation_cited(self, quotation: Marked, source: MatchedText) -> bool:
        """Less is asked of a quotation, whose marks already say that the words are borrowed."""
        start, end, kind = quotation
        for citation in self._reach.beside(start, end):
            if citation.end <= start or citation.start >= end:
                return True
            closes_block = kind == "block quote" and not _WORD.search(self.text, citation.end, end)
            if closes_block and source.is_classmate:  # Both may cite the same page.
                return True
            counts_inside = closes_block or citation.kind != "pointer"
            if counts_inside and not self._is_pasted(citation, source):
                return True
        first, last = self._reach.sentences_around(start, end)
        frame = [self.text[a:b] for a, b in gaps(first, last, self.marked)]
        return any(map(mentions_name, frame)) or self._reach.is_introduced(start, end)

    def _is_pasted(self, citation: Citation, source: MatchedText) -> bool:
        if citation.start == citation.end:  # A file's own note has no mark to paste.
            return False
        words = self.text[citation.start : citation.end]
        if citation.kind == "note":  # Its number is told from any other by the word before it.
            before = _WORD.findall(self.text, max(0, citation.start - 40), citation.start)[-1:]
            words = " ".join([*before, words])
        return _words(words) in source.words

    def _pasted_quotations(self, start: int, end: int, source: MatchedText) -> set[Marked]:
        """The quotations that came with the passage, marks and all."""
        inline = [each for each in overlapping(self.marked, start, end) if each.kind == "quotation"]
        frame = sum(len(_WORD.findall(self.text, *gap)) for gap in gaps(start, end, self.marked))
        if not inline or frame < _PASTED_FRAME_WORDS:
            return set()
        if frame < _LONGEST_LEAD_IN and (source.is_classmate or self.is_cited(start, end, source)):
            return set()
        around = source.around(_SOURCE_MARGIN).text
        theirs = {edge for a, b in quotations(around) for edge in _edges(around[a:b])}
        return {each for each in inline if theirs >= _edges(self.text[each.start : each.end])}

    def _hides_prose(self, marked: Marked, start: int, end: int, source: MatchedText) -> bool:
        """Whether the source has an entry's words as sentences, and not as an entry or a title."""
        if marked.kind != "references":
            return False
        shared = _WORD.findall(self.text, max(start, marked.start), min(end, marked.end))
        if len(shared) <= _LONGEST_TITLE_IN_PROSE:
            return False
        around = source.around(_SOURCE_MARGIN)
        is_sentence = re.search(r"[a-z][.!?]", around.text[around.start : around.end + 1])
        return bool(is_sentence) and not overlapping(entries(around.text), around.start, around.end)

    @cached_property
    def _reach(self) -> Reach:
        references = [each for each in self.marked if each.kind == "references"]
        found = [
            citation
            for citation in citations(self.text, self._notes)
            if not overlapping(references, citation.start, citation.end) or self._credits(citation)
        ]
        return Reach(self.text, found)

    def _credits(self, citation: Citation) -> bool:
        """Whether an address or a "Source:" line comes right after a quotation."""
        before = overlapping(self.marked, citation.start - 10, citation.start)
        is_credit = citation.kind == "bracket" and not self.text.startswith("[", citation.start)
        return is_credit and any(each.kind != "references" for each in before)


def _words(text: str) -> str:
    """Only the words and brackets, in lower case and each between spaces."""
    return " " + " ".join(re.findall(r"[^\W_]+|[()\[\]]", text.casefold())) + " "


def _edges(quotation: str) -> set[str]:
    words = _words(quotation).split()
    return {" ".join(words[:_EDGE_WORDS]), " ".join(words[-_EDGE_WORDS:])}


def _joined_blocks(text: str, blocks: list[Span]) -> list[Span]:
    """Indented paragraphs in a row are one quotation, with one citation."""
    joined: list[Span] = []
    for start, end in merged(blocks):
        if joined and not text[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _filled_in(marked: list[Marked], more: list[Marked]) -> list[Marked]:
    """`marked`, and whatever of `more` lies outside it and is longer than a mark."""
    added = [
        Marked(first, last, kind)
        for start, end, kind in more
        for first, last in gaps(start, end, marked)
        if last - first > 2
    ]
    return sorted(marked + added)
