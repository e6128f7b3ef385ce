"""Tags for our tokens from another spaCy pipeline, as `--spacy-model` asks."""

from functools import lru_cache

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from l1seg.arrays import Array, encode
from l1seg.errors import InputError
from l1seg.text.tokens import Tokens

_DOC_TOKENS = 2000  # a long text goes through in pieces of about this size


def spacy_tags(model: str, tokens: Tokens, starts_sentence: Array) -> tuple[list[str], Array]:
    """The tag names that pipeline `model` gives, and each token's index into them, (tokens,)."""
    nlp = _pipeline(model)
    starts = np.flatnonzero(starts_sentence)
    cuts = np.union1d(tokens.bounds, starts[np.diff(starts // _DOC_TOKENS, prepend=0) > 0])
    words = [word or token for word, token in zip(tokens.words, tokens.types, strict=True)]
    with nlp.memory_zone():
        pieces = np.split(tokens.ids, cuts[1:-1])
        docs = (Doc(nlp.vocab, [words[i] for i in ids]) for ids in pieces)
        labels, tags = encode(token.tag_ for doc in nlp.pipe(docs, batch_size=16) for token in doc)
    if labels == [""]:
        raise InputError("That spaCy pipeline has no tagger; choose another --spacy-model.")
    return labels, tags


@lru_cache(1)
def _pipeline(name: str) -> Language:
    try:
        return spacy.load(name, exclude=["parser", "ner", "lemmatizer", "senter"])
    except OSError:
        raise InputError(
            f"There is no spaCy pipeline {name!r}; install it, or leave out --spacy-model."
        ) from None
