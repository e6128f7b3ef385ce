"""Signal phrases, which name a source in the sentence itself, as "Reed argues" does."""

import re
from collections.abc import Iterator

from l1seg.patchwriting.presentation.names import NAME, is_author

PAGES = r"\d{1,4}(?:\s?[-–,:.]\s?\d{1,4}){0,3}(?:\s?ff?\.?)?"
LOCATOR = rf"(?i:pp?|pg|pages?|paras?|paragraph|ch|chapter|lines?|ll?|act)\.?\s?{PAGES}"
"""A place in a work, such as "p. 12"."""


def _any_of(words: str) -> str:
    """A pattern for any of these words, in which an underscore stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", r"\s") + ")"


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
_INVERTED = _any_of("says said writes wrote argues explains notes")
_SEVERAL = rf"{NAME} \s (?: (?:and|&)\s{NAME} | et\.?\sal\.? | and\scolleagues )"
_TITLE = r"""["“'‘][A-Z]"""
_SIGNAL = re.compile(
    rf"""\b(?:
        # According to Reed; as stated in the article
        (?i:{_FROM}|{_SAID}\s(?:by|in)) \s (?: {_THE_WORK} | (?:the\s)?(?P<after>{NAME}) | {_TITLE})
        # Reed, a geographer, also argues
      | (?: {_THE_WORK} | (?P<before>{NAME}) (?:\set\.?\sal\.?)? ) {_ASIDE} \s {_ADVERB} {_SAYS} \b
        # Reed and Lane argue; the authors say
      | (?: {_SEVERAL} | {_THE_WORK} ) \s {_ADVERB} {_SAY} \b
        # ..., writes Reed
      | (?<=[,"”’']\s) (?:as\s)? {_INVERTED} \s (?: {_THE_WORK} | (?P<inverted>{NAME}) )
        # Reed's study
      | (?P<owner>{NAME}) ['’]s? \s (?: {_WORK} | words | view | opinion | claim | argument ) \b
        # In the reading, ...; on page 12; in "Tides and Fields"
      | (?i:in|from) \s {_THE_WORK} (?= \s?[,:"“] | \s(?:by|it|we)\s | \s[A-Z] )
      | (?i:in|on) \s (?: {LOCATOR} | {_TITLE} )
        # She adds; p. 12; and as learners write, "Reed say" and "according to reed"
      | (?P<pointer> (?i:s?he|it) \s {_ADVERB} (?:{_SAYS}|{_SAY}|goes\son) \b | {LOCATOR}
          | (?P<uninflected>{NAME}) (?<!s) \s {_SAY} \b
          | (?i:according\sto) \s (?P<uncapitalised>[a-z]+) ) )""",
    re.X,
)
_NAME_GROUPS = ("after", "before", "inverted", "owner", "uninflected", "uncapitalised")


def signal_phrases(text: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each, and whether it names a source, which "she adds" does not."""
    position = 0
    while phrase := _SIGNAL.search(text, position):
        name = next(filter(None, phrase.group(*_NAME_GROUPS)), "")
        is_pronoun = name.lower() in ("he", "she", "it")
        if name and not is_pronoun and not is_author(name):
            position = phrase.start() + 1  # "However, as Reed says," must not lose its subject.
            continue
        position = phrase.end()
        yield *phrase.span(), not (phrase["pointer"] or is_pronoun)
