"""One label for each language, however a corpus spells it."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

# The name, then its ISO 639 codes and those of the NLI shared tasks.
_SPELLINGS = """
arabic ara ar; bengali ben bn; bulgarian bul bg; chinese chi zho zh; czech cze ces cs;
danish dan da; dutch dut nld nl; english eng en; estonian est et; finnish fin fi;
french fre fra fr; german ger deu de; greek gre ell el; hebrew heb he; hindi hin hi;
hungarian hun hu; indonesian ind; italian ita it; japanese jpn jap ja; korean kor ko;
latvian lav lv; lithuanian lit lt; maltese mlt mt; norwegian nor no; persian per fas fa farsi;
polish pol pl; portuguese por pt; romanian rum ron ro; russian rus ru; slovak slo slk sk;
slovene slv sl slovenian; spanish spa es; swedish swe sv; tamil tam ta; telugu tel te;
thai tha th; turkish tur tr; ukrainian ukr uk; urdu urd ur; vietnamese vie vi
"""
_NAMES = {code: group.split()[0] for group in _SPELLINGS.split(";") for code in group.split()}


def label_key(label: str) -> str:
    """What all spellings of a label have in common."""
    folded = " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
    return _NAMES.get(folded, folded)


def unify(labels: Iterable[str]) -> list[str]:
    """Respell each label the way its language is most often spelt."""
    given = list(labels)
    commonest: dict[str, str] = {}
    for label, _ in Counter(given).most_common():
        commonest.setdefault(label_key(label), label)
    return [commonest[label_key(label)] for label in given]
