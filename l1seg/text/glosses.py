"""Tags and patterns in plain words: "adjective + singular noun" for `JJ NN1`."""

from collections.abc import Iterable


def _parse(table: str) -> dict[str, str]:
    """Read entries of the form `TAG TAG = gloss`, separated by `|`."""
    entries = (" ".join(entry.split()).partition(" = ") for entry in table.split("|"))
    return {tag: gloss for tags, _, gloss in entries for tag in tags.split()}


_PENN = _parse(
    """
    CC = coordinating conjunction | CD = number | DT = determiner | EX = existential “there” |
    FW = foreign word | IN = preposition or subordinator | JJ = adjective |
    JJR = comparative adjective | JJS = superlative adjective | LS = list marker | MD = modal verb |
    NN = singular noun | NNS = plural noun | NNP = proper noun | NNPS = plural proper noun |
    PDT = predeterminer | POS = possessive “'s” | PRP = personal pronoun |
    PRP$ = possessive determiner | RB = adverb | RBR = comparative adverb |
    RBS = superlative adverb | RP = verb particle | SYM = symbol | TO = infinitive “to” |
    UH = interjection | VB = infinitive verb | VBD = past-tense verb | VBG = -ing verb |
    VBN = past participle | VBP = present-tense verb | VBZ = -s verb | WDT = wh-determiner |
    WP = wh-pronoun | WP$ = “whose” | WRB = wh-adverb | ADD = web address | AFX = affix |
    HYPH = hyphen | NFP = stray punctuation | XX = unknown word | -LRB- ( = opening bracket |
    -RRB- ) = closing bracket | # = number sign | $ = currency sign | , = comma |
    . = sentence-final mark | : = colon or dash | `` = opening quotation mark |
    '' = closing quotation mark | " ' = quotation mark
    """
)
# Penn tags with no finer equivalent pass through the CLAWS2-like tag set unchanged.
_CLAWS2 = _PENN | _parse(
    """
    CC = “and/or” | CCB = “but” | MC = number | MC1 = the number “one” | NNO = numeral noun |
    MD = ordinal | AT = definite article | AT1 = indefinite article | DD = determiner |
    DD1 = singular determiner | DD2 = “these/those” | DB = “all/half” | DB2 = “both” |
    DA = “such/same/own” | DA1 = “much/little” | DA2 = “many/few/several” |
    DAR = “more/less/fewer” | DAT = “most/least” | IO = “of” | IF = “for” | IW = “with/without” |
    II = preposition | CS = subordinating conjunction | CST = clause-opening “that” | CSA = “as” |
    CSN = “than” | CSW = “whether” | JK = “able/unable/willing” | JJT = superlative adjective |
    VM = modal verb | VMK = “ought” | PN = “none” | PN1 = indefinite pronoun | NN = “people” |
    NN1 = singular noun | NN2 = plural noun | NNT1 = singular time noun | NNT2 = plural time noun |
    NNB = title before a name | NP1 = proper noun | NP2 = plural proper noun |
    GE = possessive “'s” | PPIS1 = “I” | PPIS2 = “we” | PPIO1 = “me” | PPIO2 = “us” | PPY = “you” |
    PPH1 = “it” | PPHS1 = “he/she” | PPHS2 = “they” | PPHO1 = “him/her” | PPHO2 = “them” |
    PPX1 = singular reflexive pronoun | PPX2 = plural reflexive pronoun |
    PPGE = possessive pronoun | APPGE = possessive determiner | XX = “not” | RR = adverb |
    RG = degree adverb | RT = time adverb | RL = place adverb | RA = “else/ago/etc.” |
    RGR = degree “more/less” | RGT = degree “most/least” | RRR = comparative adverb |
    RRT = superlative adverb | VBI = “be” | VBM = “am” | VBR = “are” | VBZ = “is” | VBDZ = “was” |
    VBDR = “were” | VBG = “being” | VBN = “been” | VHI = infinitive “have” |
    VH0 = present “have” | VHZ = “has” | VHD = past “had” | VHG = “having” |
    VHN = participle “had” | VDI = infinitive “do” | VD0 = present “do” | VDZ = “does” |
    VDD = “did” | VDG = “doing” | VDN = “done” | VVI = infinitive verb |
    VV0 = present-tense verb | VVZ = -s verb | VVD = past-tense verb | VVG = -ing verb |
    VVN = past participle | DDQ = “which/what” | DDQV = “whatever/whichever” | DDQGE = “whose” |
    PNQS = “who” | PNQO = “whom” | PNQV = “whoever” | RRQ = wh-adverb |
    RRQV = “whenever/however” | . = full stop | ? = question mark | ! = exclamation mark |
    ; = semicolon
    """
)
_TAGS = {"penn": _PENN, "claws2": _CLAWS2}
_MARKS = {mark: _CLAWS2[mark] for mark in ",.?!;()"}


def gloss(parts: Iterable[tuple[str, str]]) -> str:
    """Describe a pattern in plain words.

    Parameters
    ----------
    parts
        A kind and a value for each place in the pattern. The kinds are `word`, `penn` and `claws2`
        (a tag of that set), `any` (a gap of one word) and `edge` (outside the sentence). A tag that
        has no gloss is shown as it is.

    Examples
    --------
    >>> gloss([("edge", ""), ("word", "so"), ("claws2", "JJ")])
    'sentence start + “so” + adjective'
    """
    glosses: list[str] = []
    for kind, value in parts:
        if kind == "edge":
            edge = "sentence start" if glosses in ([], ["sentence start"]) else "sentence end"
            glosses += [edge] if edge not in glosses else []
        elif kind == "any":
            glosses.append("any word")
        elif kind == "word":
            glosses.append(_MARKS.get(value, f"“{value}”"))
        else:
            glosses.append(_TAGS[kind].get(value, value))
    return " + ".join(glosses)
