"""How a writer presents a passage: in their own voice or as a quotation, cited or not.

The scan matches the whole text first and asks afterwards, with the source at hand, because
quotation marks and citations that were pasted along with a passage are not the student's.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from l1seg.patchwriting.citations import Citation, Note, citations
from l1seg.patchwriting.quotations import (
    PARAGRAPH_BREAK,
    Span,
    indented_blocks,
    merged,
    quotations,
)
from l1seg.patchwriting.references import entries, is_entry, reference_lists

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(
    rf"""[.!?。] (?<!\b[A-Z]\.) (?<!\bp\.) (?<!\b(?:al|pp|Dr|Mr|Ms|cf|vs)\.)
         (?<!\b(?:Mrs|e\.g|i\.e)\.) (?: \s | [^\w\s,;(\[]{{1,3}} \s++ (?![a-z]) )
       | {PARAGRAPH_BREAK.pattern}""",
    re.X,
)
_REACH = 400  # A citation is at most this many characters from what it cites.
_SENTENCES_BACK = 3  # An author who was just named need not be named again for a quotation.
_SOURCE_MARGIN = 1500  # characters, enough to hold the other mark of a source's quotation
_EDGE_WORDS = 3
# Words shared with the source outside a quotation show that its marks were pasted too. Honest
# writers' lead-ins are alike, so it takes more where the other is a classmate or is credited.
_PASTED_FRAME_WORDS, _LONGEST_LEAD_IN = 5, 20
_LONGEST_TITLE_IN_PROSE = 14  # words


class Marked(NamedTuple):
    """A stretch that the writer marked as someone else's."""

    start: int
    end: int
    kind: Literal["quotation", "block quote", "references"]


class MatchedText(NamedTuple):
    """The whole text that a passage matches, and where in it the match lies."""

    text: str
    start: int
    end: int
    is_classmate: bool = False

    def around(self, margin: int) -> str:
        return self.text[max(0, self.start - margin) : self.end + margin]


class Part(NamedTuple):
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

    def parts(self, start: int, end: int, source: MatchedText) -> list[Part]:
        """Divide a passage that matches `source` by how the student presents it.

        The parts are in order and hold all of its words. Marks and citations that `source` has
        too do not count, and neither does an entry whose words are the source's running prose.
        """
        marked = _overlapping(self.marked, start, end)
        pasted = self._pasted_quotations(start, end, marked, source)
        kept = [
            each
            for each in marked
            if each not in pasted and not self._hides_prose(each, start, end, source)
        ]
        parts = []
        for first, last, each in _tiles(start, end, kept):
            if not _WORD.search(self.text, first, last):
                continue
            if each is None:
                parts.append(Part(first, last, "plain", self.is_cited(first, last, source)))
            elif each.kind == "references":
                parts.append(Part(first, last, "reference", True))
            else:
                parts.append(Part(first, last, "quoted", self._is_quotation_cited(each, source)))
        return parts

    def is_cited(self, start: int, end: int, source: MatchedText | None = None) -> bool:
        """Whether the student cites a source in a passage, or beside it in the same sentence."""
        return any(
            citation.kind != "pointer" and not self._is_pasted(citation, source)
            for citation in self._citations_in(*self._sentences_around(start, end))
        )

    def _is_quotation_cited(self, quotation: Marked, source: MatchedText) -> bool:
        start, end, kind = quotation
        first, last = self._sentences_around(start, end)
        for citation in self._citations_in(first, last):
            closes_block = kind == "block quote" and not _WORD.search(self.text, citation.end, end)
            if citation.end <= start or citation.start >= end:
                return True
            if citation.kind == "note" or (closes_block and source.is_classmate):
                return True
            if (closes_block or citation.kind != "pointer") and not self._is_pasted(
                citation, source
            ):
                return True
        return any(
            each.kind == "signal" for each in self._citations_in(self._lead_in(first), first)
        )

    def _is_pasted(self, citation: Citation, source: MatchedText | None) -> bool:
        if source is None or citation.kind == "note":
            return False
        length = citation.end - citation.start
        return _words(self.text[citation.start : citation.end]) in _words(
            source.around(length + 20)
        )

    def _pasted_quotations(
        self, start: int, end: int, marked: list[Marked], source: MatchedText
    ) -> list[Marked]:
        """The quotations that came with the passage, marks and all."""
        frame = sum(
            len(_WORD.findall(self.text, first, last))
            for first, last, each in _tiles(start, end, marked)
            if each is None
        )
        inline = [each for each in marked if each.kind == "quotation"]
        if not inline or frame < _PASTED_FRAME_WORDS:
            return []
        if frame < _LONGEST_LEAD_IN and (source.is_classmate or self.is_cited(start, end, source)):
            return []
        around = source.around(_SOURCE_MARGIN)
        theirs = {edge for a, b in quotations(around) for edge in _edges(around[a:b])}
        return [each for each in inline if theirs >= _edges(self.text[each.start : each.end])]

    def _hides_prose(self, marked: Marked, start: int, end: int, source: MatchedText) -> bool:
        """Whether the source has an entry's words as sentences, and not as an entry or title."""
        if marked.kind != "references":
            return False
        shared = self.text[max(start, marked.start) : min(end, marked.end)]
        if len(_WORD.findall(shared)) <= _LONGEST_TITLE_IN_PROSE:
            return False
        if not re.search(r"[a-z][.!?]", source.text[source.start : source.end + 1]):
            return False
        first = source.text.rfind("\n", 0, max(0, source.start - _REACH)) + 1
        around = source.text[max(first, source.start - _SOURCE_MARGIN) : source.end + _REACH]
        offset = max(first, source.start - _SOURCE_MARGIN)
        return not any(
            a < source.end - offset and b > source.start - offset for a, b in entries(around)
        )

    @cached_property
    def _citations(self) -> list[tuple[int, Citation]]:
        """The citations outside reference lists, in order of the place that each is about."""
        references = [each for each in self.marked if each.kind == "references"]
        return sorted(
            (self._place_of(citation), citation)
            for citation in citations(self.text, self._notes)
            if not _overlapping(references, citation.start, citation.end)
            or self._is_credit_line(citation)
        )

    def _is_credit_line(self, citation: Citation) -> bool:
        """Whether an address or credit stands alone on the line after a quotation."""
        before = _overlapping(self.marked, citation.start - 10, citation.start)
        is_credit = citation.kind == "bracket" and not self.text.startswith("[", citation.start)
        return is_credit and any(each.kind != "references" for each in before)

    def _place_of(self, citation: Citation) -> int:
        """A bracket or note after a full stop belongs to the sentence before."""
        is_phrase = citation.kind == "pointer" and self.text[citation.start].isalpha()
        if citation.kind == "signal" or is_phrase:
            return citation.start
        before = self.text[max(0, citation.start - 30) : citation.start]
        gap = re.search(r"\W*$", before)
        assert gap
        opens_line = "\n" in gap[0] and re.match(
            r" ?[a-z]", self.text[citation.end : citation.end + 2]
        )
        return citation.start if opens_line else citation.start - len(gap[0]) - 1

    def _citations_in(self, start: int, end: int) -> list[Citation]:
        first, last = (bisect_left(self._citations, (place,)) for place in (start, end))
        return [citation for _, citation in self._citations[first:last]]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [0, *(end.end() for end in _SENTENCE_END.finditer(self.text)), len(self.text) + 1]

    def _sentences_around(self, start: int, end: int) -> Span:
        """From the start of a passage's first sentence to the end of its last."""
        while end > start + 1 and not self.text[end - 1].isalnum():
            end -= 1
        first = self._sentence_starts[bisect_right(self._sentence_starts, start) - 1]
        last = self._sentence_starts[bisect_left(self._sentence_starts, end)]
        return max(first, start - _REACH), min(last, end + _REACH)

    def _lead_in(self, sentence: int) -> int:
        """Where the few sentences start that may introduce the one at this offset."""
        number = bisect_right(self._sentence_starts, sentence) - 1
        start = max(self._sentence_starts[max(0, number - _SENTENCES_BACK)], sentence - 2 * _REACH)
        last_word = start + len(self.text[start:sentence].rstrip())
        breaks = [each.end() for each in PARAGRAPH_BREAK.finditer(self.text, start, last_word)]
        return max([start, *breaks])


def _words(text: str) -> str:
    return " " + " ".join(_WORD.findall(text.casefold())) + " "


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


def _overlapping(marked: list[Marked], start: int, end: int) -> list[Marked]:
    first = bisect_right(marked, start, key=lambda each: each.end)
    return marked[first : bisect_left(marked, end, key=lambda each: each.start)]


def _tiles(start: int, end: int, marked: list[Marked]) -> Iterator[tuple[int, int, Marked | None]]:
    """A span cut at the edges of the marked stretches in it, with None for those between."""
    for each in marked:
        if each.start > start:
            yield start, each.start, None
        yield max(start, each.start), min(end, each.end), each
        start = each.end
    if start < end:
        yield start, end, None


def _filled_in(marked: list[Marked], more: list[Marked]) -> list[Marked]:
    """`marked`, and whatever of `more` lies outside it."""
    added = [
        Marked(first, last, each.kind)
        for each in more
        for first, last, taken in _tiles(*each[:2], _overlapping(marked, *each[:2]))
        if taken is None and last - first > 2
    ]
    return sorted(marked + added)
