"""Which citations are about a passage: those in its sentences, and those that introduce it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from l1seg.patchwriting.presentation.citations import Citation
from l1seg.patchwriting.presentation.quotations import PARAGRAPH_BREAK
from l1seg.patchwriting.spans import Span

_SENTENCE_END = re.compile(
    rf"""[.!?。] (?<!\b[A-Z]\.) (?<!\bp\.) (?<!\b(?:al|pp|Dr|Mr|Ms|cf|vs)\.)
         (?<!\b(?:Mrs|e\.g|i\.e)\.) (?: \s | [^\w\s,;(\[]{{1,3}} \s++ (?![a-z]) )
       | {PARAGRAPH_BREAK.pattern}""",
    re.X,
)
_POINTS_BACK = re.compile(r"\s{0,5}(?:This|These|That|Those|So|Here|With this|The author)\b")
_REACH = 400  # A citation is at most this many characters from what it cites.
_SENTENCES_BACK = 3  # An author who was just named need not be named again for a quotation.


class Reach:
    """A text's citations, each placed in the sentence that it is about."""

    def __init__(self, text: str, citations: Iterable[Citation]) -> None:
        self._text = text
        self._placed = sorted((self._place_of(citation), citation) for citation in citations)
        self._starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text) + 1]

    def beside(self, start: int, end: int) -> list[Citation]:
        """The citations in a passage, and in the rest of its first and last sentences."""
        return self._within(*self.sentences_around(start, end))

    def is_introduced(self, start: int, end: int) -> bool:
        """Whether a signal phrase just before a quotation, or just after it, names its source."""
        first, last = self.sentences_around(start, end)
        nearby = self._within(self._lead_in(first), first)
        if _POINTS_BACK.match(self._text, last):
            nearby += self.beside(last + 1, last + 2)
        return any(citation.kind == "signal" for citation in nearby)

    def sentences_around(self, start: int, end: int) -> Span:
        """From the start of a passage's first sentence to the end of its last."""
        while end > start + 1 and not self._text[end - 1].isalnum():
            end -= 1
        while start < end - 1 and not self._text[start].isalnum():
            start += 1
        first = self._starts[bisect_right(self._starts, start) - 1]
        last = self._starts[bisect_left(self._starts, end)]
        return max(first, start - _REACH), min(last, end + _REACH)

    def _within(self, start: int, end: int) -> list[Citation]:
        first, last = (bisect_left(self._placed, (place,)) for place in (start, end))
        return [citation for _, citation in self._placed[first:last]]

    def _place_of(self, citation: Citation) -> int:
        """A bracket or a note after a full stop belongs to the sentence before it."""
        start, end, kind = citation
        if kind == "signal" or (kind == "pointer" and self._text[start].isalpha()):
            return start
        last_letter = start - 1
        while last_letter > max(0, start - 30) and not self._text[last_letter].isalnum():
            last_letter -= 1
        opens_line = "\n" in self._text[last_letter:start]
        is_subject = opens_line and self._text[end : end + 2].strip().islower()  # "[3] shows"
        return start if is_subject else max(0, last_letter)

    def _lead_in(self, sentence: int) -> int:
        """Where the few sentences start that may introduce the one at this offset."""
        number = bisect_right(self._starts, sentence) - 1
        start = max(self._starts[max(0, number - _SENTENCES_BACK)], sentence - 2 * _REACH)
        last_word = start + len(self._text[start:sentence].rstrip())
        breaks = [each.end() for each in PARAGRAPH_BREAK.finditer(self._text, start, last_word)]
        return max([start, *breaks])
