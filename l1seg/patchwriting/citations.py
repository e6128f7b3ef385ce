"""Where a text names a source: in brackets, by a note, or in the sentence itself."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from l1seg.io.lexicon import word_ranks
from l1seg.patchwriting.places import PLACES
from l1seg.patchwriting.references import ADDRESS, LABEL, NAME, SUPERSCRIPTS, YEAR, is_entry
from l1seg.text.english import FUNCTION_WORDS

Note = Sequence[int]
"""A footnote or endnote: the offset of its anchor, then its own start and end."""


class Citation(NamedTuple):
    """A `bracket` or `note` follows what it cites, and a `signal` phrase is part of a sentence.

    A `pointer`, such as "she adds" or a bare page number, is only enough beside a quotation.
    """

    start: int
    end: int
    kind: Literal["bracket", "note", "signal", "pointer"]


def _any_of(words: str) -> str:
    return "(?:" + "|".join(words.split()).replace("_", r"\s") + ")"


_PAGES = r"\d{1,4}(?:\s?[-–,:.]\s?\d{1,4}){0,3}(?:\s?ff?\.?)?"
_LOCATOR = rf"(?i:pp?|pg|pages?|paras?|paragraph|ch|chapter|lines?|ll?|act)\.?\s?{_PAGES}"
_NAMES = (
    rf"{NAME}(?:,?\s(?:(?:and|&|of|for|the|de|van|von)\s){{0,2}}{NAME}){{0,5}}(?:\set\.?\sal\.?)?"
)
_TITLE = r"""["“'‘][^()"“”]{2,80}["”'’]"""
_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]{1,300})[)\]）]")
_DATED = re.compile(rf"""({NAME})(?:\set\.?\sal)?[.,:"”’]{{0,2}}\s{{0,2}}(?:{YEAR}|n\.\s?d\b)""")
_YEAR_FIRST = re.compile(rf"(?:{YEAR}|n\.d\.)(?:[,:;/]\s?(?:{_LOCATOR}|{_PAGES}))?")
_NAME_BEFORE = re.compile(rf"({NAME})(?:\set\.?\sal\.?)?,?\s?$")
_SELF_EVIDENT = re.compile(
    rf"\b{_LOCATOR}|{ADDRESS}|\w\.(?:com|org|net|edu|gov)\b|\bet\.?\sal\b"
    r"|(?i:\bibid\b|\bop\.\s?cit\b|\b(?:qtd\.?|quoted|cited)\s(?:in|by|from)\b|\bsource:)"
    r"|\bpersonal\scommunication\b"
)
_NAME_AND_NUMBER = re.compile(r"([A-Z][A-Za-z]*+)\D{0,30}\d.{0,40}")  # (II.iii.16), (Times 11/9)
_AUTHOR_AND_PAGE = re.compile(
    rf"(?:see\s|cf\.\s)?({_NAMES}|{_TITLE})(?:,\s{_TITLE})?((?:,?\s|:\s?){_PAGES})?"
)

_WORK = _any_of(
    """article author authors writer text reading passage book textbook novel story poem essay
    paper study report source website site web_page chapter lecture editorial newspaper magazine
    journal dictionary encyclopedia documentary video excerpt narrator handout survey"""
)
_THE_WORK = rf"""(?i: (?!this\s(?:essay|paper|report))  # That is the student's own.
    (?:the|this|that|his|her|their|our|an?|one) \s (?:[\w'’-]+\s){{0,2}}? {_WORK} )\b"""
_SAYS = _any_of(
    """says said writes wrote states stated argues argued claims claimed notes noted explains
    explained reports reported observes observed points_out pointed_out puts_it put_it describes
    described suggests suggested asserts asserted maintains contends concludes concluded adds
    mentions mentioned remarks remarked comments warns warned insists declares declared defines
    defined emphasi[sz]e[sd] stresses tells told believes thinks asks admits continues reminds
    acknowledges proposes recommends expresses calls finds found shows showed demonstrates
    indicates discusses highlights reveals exclaims replies answers quotes speaks talks"""
)
_SAY = _any_of("say write state argue claim note explain report observe point_out suggest find")
_ADVERB = r"(?:(?:also|then|once|even|further|later|has|had|\w+ly)\s){0,2}"
_ASIDE = r"(?:,\s[^,.()\n]{1,80},|\s\([^()]{1,40}\))?"
_FROM = _any_of("according_to in_the_words_of to_quote quoted?_from taken_from")
_SAID = _any_of(
    "said stated written noted explained reported described argued mentioned quoted cited"
)
_SEVERAL = (
    rf"{NAME}\s(?:(?:and|&)\s{NAME}|et\.?\sal\.?|and\scolleagues)|[Tt]he\s(?:authors|writers)"
)
_SIGNAL = re.compile(
    rf"""\b(?: (?i:{_FROM}|{_SAID}\s(?:by|in))
           \s (?: {_THE_WORK} | (?:the\s)? (?P<after>{NAME}) | ["“'‘][A-Z] )
         | (?: {_THE_WORK} | (?P<before>{NAME}) (?:\set\.?\sal\.?)? ) {_ASIDE} \s {_ADVERB}{_SAYS}\b
         | (?:{_SEVERAL}|{_THE_WORK}) \s {_ADVERB} {_SAY} \b
         | (?<=[,"”’']\s) (?:as\s)? (?:says|said|writes|wrote|argues|explains|notes)
           \s (?: {_THE_WORK} | (?P<inverted>{NAME}) )
         | (?P<owner>{NAME}) ['’]s? \s (?: {_WORK} | words | view | opinion | claim | argument ) \b
         | (?i:in|from) \s {_THE_WORK} (?=\s?[,:"“]|\s(?:by|it|we)\s|\s[A-Z])
         | (?i:in|on) \s (?: {_LOCATOR} | ["“][A-Z] )
         | (?P<pointer> (?i:s?he|it) \s {_ADVERB} (?:{_SAYS}|{_SAY}|goes\son) \b | {_LOCATOR}
           | (?P<uninflected>{NAME}) (?<!s) \s {_SAY} \b
           | (?i:according\sto) \s (?P<uncapitalised>[a-z]+) ) )""",
    re.X,
)
_NAME_GROUPS = ("after", "before", "inverted", "owner", "uninflected", "uncapitalised")
_CREDIT = re.compile(
    rf"""{ADDRESS} | \b(?:Sources?|From|Retrieved\sfrom):\s?\S.{{0,200}}
       | (?:^[>\ \t]{{0,20}}|(?<=["”»’'])\ ?) (?:[—–―~]|--?) \ ? {_NAMES} (?=[,.]|\ ?\(|\s*?$)""",
    re.X | re.M,
)
_NOTE_MARK = re.compile(
    rf"""[{SUPERSCRIPTS}]{{1,3}} | \[\^\d{{1,3}}\] | \(\d{{1,3}}\)
       | (?<=[^\d\s][.,;!?"”’'»)]) \d{{1,3}} (?!\S) | (?<=[a-z]{{3}}) \d{{1,2}} (?=[.,\s])""",
    re.X,
)
_DIGITS = str.maketrans(SUPERSCRIPTS, "0123456789", "[^]()")

_NOT_AUTHORS = FUNCTION_WORDS | frozenset(
    """people experts scientists researchers research studies science history evidence experience
    statistics data teachers students parents critics doctors society life mom dad mum mother father
    teacher figure fig table appendix section equation eq step example question grade age level
    january february march april june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday spring summer autumn fall winter yes true
    english american british chinese french german japanese korean spanish covid born""".split()
)


def citations(text: str, notes: Sequence[Note] = ()) -> list[Citation]:
    """Every citation in order. They may overlap, as in "Reed (2019) writes"."""
    found = [*_bracketed(text), *_signal_phrases(text), *_note_marks(text, notes)]
    found += [Citation(*credit.span(), "bracket") for credit in _CREDIT.finditer(text)]
    return sorted(found)


def mentions_name(words: str) -> bool:
    """Whether part of a sentence names a person or a work, as "For Reed," does."""
    for place, word in enumerate(re.findall(r"[^\W\d_]+", _BRACKETS.sub("", words))):
        is_name = word.istitle() and len(word) > 1 and (place or word.lower() not in word_ranks())
        if is_name and _is_author(word):
            return True
    return False


def _is_author(name: str) -> bool:
    lower = re.sub("['’]s$", "", name.lower())
    return name in ("WHO", "UN") or not (lower in _NOT_AUTHORS or lower in PLACES)


def _bracketed(text: str) -> Iterator[Citation]:
    for brackets in _BRACKETS.finditer(text):
        start, end = brackets.span()
        inside, before = brackets[1].strip(), text[max(0, start - 60) : start]
        if _YEAR_FIRST.fullmatch(inside):
            author = _NAME_BEFORE.search(before)
            if author and _is_author(author[1]):
                yield Citation(start - len(author[0]), end, "signal")
            else:
                yield Citation(start, end, "pointer")
        elif re.fullmatch(rf"{_PAGES}(?:[,;]\s?{_PAGES}){{0,20}}", inside):
            yield Citation(start, end, "bracket" if text[start] == "[" else "pointer")
        elif _gives_source(inside) or (
            text[start] != "[" and _is_author_and_page(inside, before, text[end : end + 3])
        ):
            yield Citation(start, end, "bracket")
        elif (edition := _NAME_AND_NUMBER.fullmatch(inside)) and _is_author(edition[1]):
            yield Citation(start, end, "pointer")


def _gives_source(aside: str) -> bool:
    if re.fullmatch(rf"[a-z]+, ?{YEAR}", aside):  # Some learners type no capitals.
        aside = aside.title()
    return bool(_SELF_EVIDENT.search(aside)) or any(map(_is_author, _DATED.findall(aside)))


def _is_author_and_page(inside: str, before: str, after: str) -> bool:
    """MLA's "(Reed 12)", or its "(Reed)" where that ends a sentence or follows a quotation."""
    cited = _AUTHOR_AND_PAGE.fullmatch(inside.partition(";")[0])
    if not cited:
        return False
    names, page = cited.groups()
    words = re.findall(NAME, names)
    if names.lower() in PLACES or not (any(map(_is_author, words)) or names[0] in "\"“'‘"):
        return False
    follows_sentence = not before.rstrip()[-1:].isalnum()
    # After another name, a name in brackets is its translation or its abbreviation.
    explains_name = bool(_NAME_BEFORE.search(before)) and (names.isupper() or len(words) > 1)
    explains_name |= "".join(word[0] for word in before.upper().split()).endswith(names)
    ends_sentence = after.lstrip(" ")[:1] in ("", ".", ";", "\r", "\n")
    return bool(page) or follows_sentence or (ends_sentence and not explains_name)


def _signal_phrases(text: str) -> Iterator[Citation]:
    position = 0
    while phrase := _SIGNAL.search(text, position):
        name = next(filter(None, phrase.group(*_NAME_GROUPS)), "")
        is_pronoun = name.lower() in ("he", "she", "it")
        if name and not is_pronoun and not _is_author(name):
            position = phrase.start() + 1  # "However, as Reed says," must not lose its subject.
            continue
        position = phrase.end()
        yield Citation(*phrase.span(), "pointer" if phrase["pointer"] or is_pronoun else "signal")


def _note_marks(text: str, notes: Sequence[Note]) -> Iterator[Citation]:
    """The anchors of notes that name a source, whether the file marks them or they are typed."""
    for anchor, start, end in notes:
        if _names_source(text[start:end]):
            yield Citation(anchor, anchor, "note")
    marks = list(_NOTE_MARK.finditer(text))
    typed = _typed_notes(text) if marks else {}
    for mark in marks:
        names_source = typed.get(mark[0].translate(_DIGITS))
        if names_source:
            yield Citation(*mark.span(), "note")
        elif names_source is None and text.endswith(tuple("\"”’'»"), 0, mark.start()):
            yield Citation(*mark.span(), "pointer")  # Its note was not handed in, or not read.


def _typed_notes(text: str) -> dict[str, bool]:
    """For each number that opens a line, whether such a line names a source."""
    typed: dict[str, bool] = {}
    for line in text.splitlines():
        label = LABEL.match(line)
        if label and label.lastindex:
            number = label[label.lastindex].translate(_DIGITS)
            typed[number] = typed.get(number) or _names_source(line[label.end() :])
    return typed


def _names_source(note: str) -> bool:
    note = note.strip()
    return bool(
        is_entry(note)
        or _gives_source(note)
        or _AUTHOR_AND_PAGE.fullmatch(note.rstrip("."))
        or any(each.kind != "pointer" for each in (*_bracketed(note), *_signal_phrases(note)))
    )
