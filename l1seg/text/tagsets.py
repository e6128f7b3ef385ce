"""Penn tags, and the finer CLAWS2-like tags derived from a Penn tag and its word."""

from functools import lru_cache

import numpy as np

from l1seg.arrays import Array, encode
from l1seg.options import Tagset
from l1seg.text.texts import Texts

PENN_TAGS = frozenset(
    """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
    VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ADD AFX HYPH NFP XX -LRB- -RRB- ( ) # $ , . : `` '' " '
    """.split()
)

# Penn tags, then CLAWS2 tags with their words; a CLAWS2 tag with no words takes the rest.
_RULES = """
CC: CCB but; CC
CD: MC1 one 1; NNO hundred thousand million billion dozen; MC
DT PDT: AT the no; AT1 a an every; DD1 this that another each either neither; DD2 these those;
  DB all half; DB2 both; DA such; DD
IN: IO of; IF for; IW with without; CST that; CSA as; CSN than; CSW whether;
  CS because if although though while unless whereas so once; II
JJ: DA2 many few several; DA1 much little; DA such own same former latter;
  MD first second third next last; JK able unable willing; JJ
JJR: DAR more less fewer; JJR
JJS: DAT most least fewest; JJT
MD: VMK ought; VM
NN: PN1 anyone anybody anything everyone everybody everything someone somebody something
  nobody nothing one; PN none; NNT1 time day week month year hour minute morning night;
  RT today tomorrow yesterday tonight; NN1
NNS: NN people; NNT2 times days weeks months years hours minutes; NN2
NNP: NNB mr. mrs. ms. dr. mr mrs ms dr; NP1
NNPS: NP2
POS: GE
PRP: PPIS1 i; PPIS2 we; PPIO1 me; PPIO2 us; PPY you; PPH1 it; PPHS1 he she; PPHS2 they;
  PPHO1 him her; PPHO2 them; PPX1 myself yourself himself herself itself oneself;
  PPX2 ourselves yourselves themselves; PPGE mine yours hers ours theirs; PN1
PRP$: APPGE
RB: XX not n't; RG very so too quite rather pretty as; RT now then again today;
  RL here there home abroad away together; RA else ago etc etc.; RR
RBR: RGR more less; RRR
RBS: RGT most least; RRT
VB: VBI be; VHI have 've; VDI do; VVI
VBP: VBM am 'm; VBR are 're; VH0 have 've; VD0 do; VV0
VBZ: VBZ is 's; VHZ has; VDZ does; VVZ
VBD: VBDZ was; VBDR were; VHD had 'd; VDD did; VVD
VBG: VBG being; VHG having; VDG doing; VVG
VBN: VBN been; VHN had; VDN done; VVN
WDT: CST that; DDQV whatever whichever; DDQ
WP: PNQS who; PNQO whom; PNQV whoever; DDQ
WP$: DDQGE
WRB: CS when; RRQV whenever wherever however; RRQ
.: ? ?; ! !; .
"""


def _parse(rules: str) -> dict[tuple[str, str], str]:
    table = {(":", ";"): ";", (",", ";"): ";"}
    for line in rules.replace("\n  ", " ").strip().splitlines():
        penn_tags, _, choices = line.partition(": ")
        for tag, *words in map(str.split, choices.split(";")):
            table |= {(penn, word): tag for penn in penn_tags.split() for word in words or [""]}
    return table


_CLAWS2 = _parse(_RULES)
_CLAWS2_TAGS = {tag: i for i, tag in enumerate(dict.fromkeys(_CLAWS2.values()))}
_LISTED = {word: i for i, word in enumerate(sorted({word for _, word in _CLAWS2}))}  # 0: any other


def claws2_like(penn: str, word: str) -> str:
    """The finer tag for a word with this Penn tag, or the Penn tag if there is none."""
    return _CLAWS2.get((penn, word.lower())) or _CLAWS2.get((penn, ""), penn)


@lru_cache(1000)
def _derived(penn: str) -> Array:
    """Each listed word's index in `_CLAWS2_TAGS` under this Penn tag, or -1 if it has none."""
    return np.array([_CLAWS2_TAGS.get(claws2_like(penn, word), -1) for word in _LISTED])


def _claws2_table(penn: list[str]) -> tuple[list[str], Array]:
    """Tag names, starting with the given ones, and a table (Penn tags, listed words) into them."""
    names, ids = encode([*penn, *_CLAWS2_TAGS])
    given, known = ids[: len(penn), None], ids[len(penn) :]
    derived = np.array(list(map(_derived, penn)), int).reshape(-1, len(_LISTED))
    return names, np.where(derived < 0, given, known[derived]).astype(
        np.min_scalar_type(len(names))
    )


def tags_in(texts: Texts, tagset: Tagset) -> tuple[list[str], Array]:
    """Tag names and each token's index into them. Tags of another tag set stay as given."""
    if tagset == "penn":
        return texts.tag_names, texts.tags
    names, derived = _claws2_table(texts.tag_names)
    words = texts.look_up(_LISTED, 0, np.int16)
    tags = derived[texts.tags, words]
    if not texts.is_penn.all():
        is_penn = np.repeat(texts.is_penn, np.diff(texts.token_bounds))
        tags = np.where(is_penn, tags, texts.tags)
    return names, tags
