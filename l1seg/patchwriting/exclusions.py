"""What a writer has marked as someone else's: quotations, reference lists and citations."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LONGEST_QUOTATION = 1500  # characters; beyond that a mark was probably left open
_INSIDE = rf"(?:(?!\n[ \t\r]*\n)%s){{1,{_LONGEST_QUOTATION}}}?"
_QUOTATION = re.compile(
    "|".join(
        (
            "[“„«]" + _INSIDE % '[^“”«»"]' + '[”“»"]',
            r'(?:(?<![\w.!?])"|"(?=\w))' + _INSIDE % '[^"“”]' + r'(?:["”](?!\w)|(?<=[.!?])["”])',
            r"(?<!\w)(?:''|``)" + _INSIDE % '[^"]' + "(?:''|\")",
            # An apostrophe inside a word neither opens nor closes.
            r"(?<![\w.,!?'’])['‘](?=[^\W\d])"
            + _INSIDE % r"(?:[^'‘’]|(?<=\w)['’](?=\w))"
            + r"(?<=\S)['’](?!\w)",
        )
    )
)
_HEADING = re.compile(
    r"^[ \t#*\d.]*(references?(?: list| cited)?|bibliography|(?:works?|literature|sources) "
    r"(?:cited|consulted)|sources)[ \t:*\r]*$",
    re.I | re.M,
)
_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?\b"
_REFERENCE = re.compile(
    rf"\b{_YEAR}|\bn\.d\.|https?://|www\.|\bpp?\. ?\d|\bdoi\b|\b(?:Print|Web)\."
)
_LONGEST_ENTRY = 600
_CITATION = re.compile(
    rf"""\([^()]{{0,120}}(?:\b{_YEAR}|\bn\.d\.|\bibid\b|\bpp?\.\ ?\d)[^()]{{0,60}}\)
       | \([A-Z][\w'’-]+(?:\ (?:and|&)\ [A-Z]\w+|\ et\ al\.)?,?\ \d{{1,4}}(?:[-–]\d+)?\)
       | \[\d{{1,3}}(?:[,–-]\ ?\d+)*\] | https?:// | [Aa]ccording\ to\ (?:the\ )?[A-Z]""",
    re.X,
)
_CITATION_REACH = 80
_MOST_EXCLUDED = 0.95


class Exclusion(NamedTuple):
    start: int
    end: int
    kind: str


def exclusions(text: str, block_quotes: Sequence[Sequence[int]] = ()) -> list[Exclusion]:
    """In order and without overlap. Quotation marks around a whole essay exclude nothing."""
    found = [
        Exclusion(start, end, "block quote") for start, end in (*block_quotes, *_indented(text))
    ]
    found += [
        Exclusion(*m.span(), "quotation")
        for m in _QUOTATION.finditer(text)
        if len(m[0].split()) > 2
    ]
    found += _reference_list(text)
    kept: list[Exclusion] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if each.end - each.start > _MOST_EXCLUDED * len(text.strip()):
            continue
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
        elif each.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=each.end)
    return kept


def is_cited(text: str, start: int, end: int) -> bool:
    """Whether a citation stands in a passage, or beside it in the same sentence."""
    before = re.split(r"[\w)\]]{3}[.!?]\s", text[max(0, start - _CITATION_REACH) : start])[-1]
    following = text[end - 1 : end + _CITATION_REACH]  # from the passage's own full stop
    after = re.split(r"\n\s*\n|(?<!\b[A-Z])[.!?]\s+(?=[A-Z])", following)[0][1:]
    return bool(_CITATION.search(before + text[start:end] + after))


def _indented(text: str) -> Iterator[tuple[int, int]]:
    """Plain text's block quotes: lines marked with `>`, or set in where the rest is not."""
    yield from (match.span() for match in re.finditer(r"(?:^>.*(?:\n|\Z))+", text, re.M))
    blocks = list(re.finditer(r"(?:^(?: {4}|\t).*\S.*(?:\n|\Z))+", text, re.M))
    if 2 * sum(len(block[0]) for block in blocks) > len(text):
        return
    for block in blocks:
        lines = block[0].splitlines()
        introduced = text[max(0, block.start() - 20) : block.start()].rstrip().endswith(":")
        # One long indented line, or several, may just be paragraphs with a first-line indent.
        wrapped = len(lines) > 1 and max(map(len, lines)) < 130
        closes = not text[block.end() : block.end() + 1].strip()
        if wrapped or (introduced and closes) or (closes and _CITATION.search(block[0][-60:])):
            yield block.span()


def _reference_list(text: str) -> list[Exclusion]:
    """From a heading to the last entry; prose that follows the list is not part of it."""
    found = []
    for heading in list(_HEADING.finditer(text))[-20:]:
        end = since_entry = 0
        for line in re.compile(r"\S.*").finditer(text, heading.end()):
            if len(line[0]) > _LONGEST_ENTRY or since_entry > _LONGEST_ENTRY:
                break
            is_prose = len(re.findall(r"\b[a-z]+\b", line[0])) > 45
            if _REFERENCE.search(line[0]) and not is_prose:
                end, since_entry = line.end(), 0
            elif end and not since_entry and line.start() - end < 3 and len(line[0]) < 100:
                end, since_entry = line.end(), 1  # the tail of a wrapped entry
            else:
                since_entry += len(line[0])
        if end:
            found.append(Exclusion(heading.start(), end, "references"))
    return found
