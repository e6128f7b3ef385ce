"""Documents to rows of a tagged corpus."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from l1seg.arrays import Array, encode, row_of
from l1seg.errors import InputError
from l1seg.io.document import Document
from l1seg.io.store import DOCUMENT_SCHEMA, SCHEMA
from l1seg.text.network import WindowTagger
from l1seg.text.sentences import line_starts, sentence_starts
from l1seg.text.settings import TagSettings
from l1seg.text.tagsets import PENN_TAGS
from l1seg.text.tokens import ChunkSplitter, Pieces, Tokens, tokenize, whole_chunk

PIPELINE = Path(__file__).parents[1] / "data/tagger"
_WORD_TAG = re.compile(r"\S+_(?:[A-Z][A-Z0-9$]*|-[A-Z]+-|[^\w\s]+)")
_DOC_TOKENS = 2000  # another pipeline gets a long text in pieces of about this size


def tag_documents(documents: Sequence[Document], settings: TagSettings) -> pa.Table:
    """A row for each document, in order, whether or not it could be read."""
    pretagged = np.array([settings.tokens == "auto" and _is_pretagged(d.text) for d in documents])
    groups = [np.flatnonzero(pretagged == flag) for flag in (False, True)]
    tables = [
        _tag_alike([documents[i] for i in group.tolist()], settings, flag)
        for flag, group in zip((False, True), groups, strict=True)
        if len(group)
    ]
    table = pa.concat_tables(tables)
    if len(tables) > 1:
        table = table.take(np.argsort(np.concatenate(groups)))
    return table.replace_schema_metadata(settings.to_metadata())


@cache
def _shipped() -> tuple[ChunkSplitter, WindowTagger]:
    nlp = spacy.load(PIPELINE)
    tagger = nlp.get_pipe("l1seg_tagger")
    assert isinstance(tagger, WindowTagger)
    return ChunkSplitter(nlp), tagger


def _tag_alike(documents: list[Document], settings: TagSettings, pretagged: bool) -> pa.Table:
    if _shipped()[0].is_bloated:
        _shipped.cache_clear()
    splitter, network = _shipped()
    texts = [document.text for document in documents]
    split = whole_chunk if settings.tokens == "raw" else splitter.split
    tokens = tokenize(texts, _word_of_pair if pretagged else split)
    tags, start_odds = network.predict(tokens.words, tokens.ids, tokens.bounds)
    labels = network.labels

    text_of = row_of(tokens.bounds)
    by_line = np.array([d.sentence_per_line for d in documents])[text_of]
    by_line |= settings.sentences == "lines"
    sentences, paragraphs = (
        np.where(by_line, line_starts(tokens), found)
        for found in sentence_starts(tokens, start_odds)
    )
    tagsets = ["penn"] * len(documents)
    if pretagged:
        given = [[_split_pair(chunk)[1] for chunk in text.split()] for text in texts]
        tagsets = ["penn" if PENN_TAGS.issuperset(tags) else "other" for tags in given]
        labels, tags = encode(tag for text_tags in given for tag in text_tags)
    elif settings.spacy_model:
        labels, tags = _tags_from(_other_pipeline(settings.spacy_model), tokens, sentences)

    def lists(values: Array | pa.Array, bounds: Array = tokens.bounds) -> pa.Array:
        values = values.astype(np.int32) if isinstance(values, np.ndarray) else values
        return pa.ListArray.from_arrays(bounds.astype(np.int32), values)

    def positions(mask: Array) -> pa.Array:
        at = np.flatnonzero(mask)
        return lists(at - tokens.bounds[text_of[at]], np.searchsorted(at, tokens.bounds))

    columns = [[getattr(d, name) for d in documents] for name in DOCUMENT_SCHEMA.names]
    columns += [
        tagsets,
        lists(pa.array(tokens.types, pa.string()).take(tokens.ids)),
        lists(pa.array(labels, pa.string()).take(tags)),
        lists(tokens.starts),
        lists(tokens.ends),
        positions(sentences),
        positions(paragraphs),
    ]
    return pa.table(columns, schema=SCHEMA)


def _is_pretagged(text: str) -> bool:
    chunks = text[:2000].split()[:50] if "_" in text[:200] else []
    return sum(map(bool, map(_WORD_TAG.fullmatch, chunks))) > max(1, 0.9 * len(chunks))


def _split_pair(chunk: str) -> tuple[str, str]:
    word, _, tag = chunk.rpartition("_")
    return (word, tag) if word and tag else (chunk, "XX")


def _word_of_pair(chunk: str) -> Pieces:
    return ((_split_pair(chunk)[0], 0, len(chunk)),)


@lru_cache(1)
def _other_pipeline(name: str) -> Language:
    try:
        return spacy.load(name, exclude=["parser", "ner", "lemmatizer", "senter"])
    except OSError:
        raise InputError(
            f"There is no spaCy pipeline {name!r}; install it, or leave out --spacy-model."
        ) from None


def _tags_from(nlp: Language, tokens: Tokens, sentences: Array) -> tuple[list[str], Array]:
    starts = np.flatnonzero(sentences)
    cuts = np.union1d(tokens.bounds, starts[np.diff(starts // _DOC_TOKENS, prepend=0) > 0])
    words = [word or token for word, token in zip(tokens.words, tokens.types, strict=True)]
    with nlp.memory_zone():
        pieces = np.split(tokens.ids, cuts[1:-1])
        docs = (Doc(nlp.vocab, [words[i] for i in ids]) for ids in pieces)
        labels, tags = encode(token.tag_ for doc in nlp.pipe(docs, batch_size=16) for token in doc)
    if labels == [""]:
        raise InputError("That spaCy pipeline has no tagger; choose another --spacy-model.")
    return labels, tags
