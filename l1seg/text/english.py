"""English function words, and whether a text is English at all."""

from dataclasses import replace

import numpy as np

from l1seg.arrays import Array, row_sums
from l1seg.io.lexicon import word_ranks
from l1seg.text.texts import Texts

FUNCTION_WORDS = frozenset(
    """a about above across actually after again against ago all almost alone along already also
    although always am among an and another any anybody anyone anything anyway anywhere are around
    as at away back be because become becomes been before behind being below beside besides between
    beyond both but by ca can cannot certainly consequently could despite did do does doing done
    down during each either else enough especially etc etc. even eventually ever every everybody
    everyone everything everywhere except few finally first firstly for from further furthermore
    get gets got had has have having he hence her here hers herself him himself his how however i
    if in indeed inside instead into is it its itself just last lastly least less like little lot
    lots many may maybe me meanwhile might mine more moreover most mostly much must my myself near
    neither never nevertheless next no nobody none nor not nothing now nowadays of off often on
    once one ones only onto or other others otherwise ought our ours ourselves out outside over own
    per perhaps probably quite rather really same second secondly several shall she should since so
    some somebody someone something sometimes somewhere still such than that the their theirs them
    themselves then there therefore these they third this those though through throughout thus till
    to together too toward towards under unless until up upon us usually very via was we well were
    what whatever when whenever where whereas wherever whether which while who whoever whole whom
    whose why will with within without wo would yet you your yours yourself
    n't 's 'm 're 've 'll 'd""".split()
)
# Common in other European languages too, so they are no sign of English.
_SHARED = frozenset(
    "a am an as be by do for had her i in is like me no of on per so to was we".split()
)
_SIGNS = FUNCTION_WORDS - _SHARED
_LEAST_KNOWN = 0.6
_LEAST_FUNCTION = 0.12


def is_english(texts: Texts) -> Array:
    """For each text, whether most words are English, or English grammar joins the rest."""

    def count(mask: Array) -> Array:
        return row_sums(mask, texts.token_bounds)

    words = count(texts.per_token(lambda word: word[:1].isalpha(), bool))
    listed = count(texts.is_among(word_ranks()))
    function = count(texts.is_among(_SIGNS))
    # Scripts written without spaces make few, long tokens.
    foreign_letters = count(texts.per_token(lambda word: len(word) * (word[:1] > "\u036f"), int))
    english = (listed >= _LEAST_KNOWN * words) | (function >= _LEAST_FUNCTION * words)
    return english & (2 * foreign_letters <= count(texts.ends - texts.starts))


def is_grammar(texts: Texts) -> Array:
    """Whether each token is a function word or punctuation."""
    return texts.is_among(FUNCTION_WORDS) | texts.is_mark


def mask_content(texts: Texts) -> Texts:
    """The same texts with each content word replaced by its tag: "Seoul" is no grammar."""
    words = [*texts.words, *texts.tag_names]
    masks = texts.tags.astype("int32") + len(texts.words)
    tokens = np.where(is_grammar(texts), texts.tokens, masks)
    masked = replace(texts, types=words, words=words, tokens=tokens)
    return masked.take(np.arange(len(texts)))  # drops the words no longer used
