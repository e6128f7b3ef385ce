"""Which words with a capital may name an author or a work."""

import re

from l1seg.io.lexicon import word_ranks
from l1seg.text.english import FUNCTION_WORDS

NAME = r"[^\W\d_a-zß-ÿ][\w'’-]{0,30}"
"""A word that starts with a capital, or is in a script that has none."""

# Places stand in brackets as often as authors do.
_PLACES = """
africa america americas antarctica arctic asia atlantic australia balkans caribbean europe
mediterranean oceania pacific scandinavia earth north south east west northern southern eastern
western central middle latin united states kingdom new republic eu uk us usa uae ussr
afghanistan albania algeria angola arabia argentina armenia austria azerbaijan bangladesh belarus
belgium bolivia bosnia brazil britain bulgaria cambodia cameroon canada chile china colombia congo
costa-rica croatia cuba cyprus czechia denmark ecuador egypt el-salvador england estonia ethiopia
finland france georgia germany ghana greece greenland guatemala haiti holland honduras hungary
iceland india indonesia iran iraq ireland israel italy jamaica japan kazakhstan kenya korea kuwait
laos latvia lebanon libya lithuania malaysia mali mexico mongolia morocco mozambique myanmar nepal
netherlands new-zealand nicaragua nigeria norway oman pakistan palestine panama paraguay peru
philippines poland portugal qatar romania russia rwanda saudi scotland senegal serbia singapore
slovakia slovenia somalia spain sri-lanka sudan sweden switzerland syria taiwan tanzania thailand
tunisia turkey uganda ukraine uruguay uzbekistan venezuela vietnam wales yemen zambia zimbabwe
alaska california florida hawaii louisiana texas amsterdam athens bangkok beijing berlin brussels
cairo chicago delhi dubai hong-kong istanbul london los-angeles madrid moscow new-york paris rome
seoul shanghai stockholm sydney taipei tokyo toronto venice
"""
_OTHERS = """
people experts scientists researchers research studies science history evidence experience
statistics data teacher teachers students parents critics doctors society life mom dad mum mother
father figure fig table appendix section equation eq step example question grade age level
january february march april june july august september october november december monday tuesday
wednesday thursday friday saturday sunday spring summer autumn fall winter yes true english
american british chinese french german japanese korean spanish covid born
"""
_NOT_AUTHORS = FUNCTION_WORDS | {name.replace("-", " ") for name in (_PLACES + _OTHERS).split()}


def is_author(name: str) -> bool:
    """Whether a name is not known to be a place, a date, or a vague subject such as "Experts"."""
    return name == "WHO" or re.sub("['’]s$", "", name.lower()) not in _NOT_AUTHORS


def mentions_name(words: str) -> bool:
    """Whether part of a sentence names a person or a work, as "For Reed," does."""
    outside_brackets = re.sub(r"\([^()]*\)", "", words)
    for place, word in enumerate(re.findall(r"[^\W\d_]+", outside_brackets)):
        is_name = word.istitle() and len(word) > 1 and (place or word.lower() not in word_ranks())
        if is_name and is_author(word):
            return True
    return False
