"""Documents to rows of a tagged corpus."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array, encode, row_of
from l1seg.io.document import Document
from l1seg.io.store import DOCUMENT_SCHEMA, SCHEMA
from l1seg.text.sentences import line_starts, sentence_starts
from l1seg.text.settings import TagSettings
from l1seg.text.tagsets import PENN_TAGS
from l1seg.text.tokens import (
    PIPELINE,
    Pieces,
    Tokens,
    chunks_of,
    split_chunk,
    tokenize,
    whole_chunk,
)
from l1seg.text.window_tagger import WindowTagger

_WORD_TAG = re.compile(r"\S+_(?:[A-Z][A-Z0-9$]*|-[A-Z]+-|[^\w\s]+)")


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
def _network() -> WindowTagger:
    return WindowTagger.load(PIPELINE / "l1seg_tagger")


def _tag_alike(documents: list[Document], settings: TagSettings, pretagged: bool) -> pa.Table:
    """Rows for documents that are all `word_TAG` text, or none."""
    texts = [document.text for document in documents]
    split = whole_chunk if settings.tokens == "raw" else split_chunk
    tokens = tokenize(texts, _word_of_pair if pretagged else split)
    tags, start_odds = _network().predict(tokens.words, tokens.ids, tokens.bounds)
    labels, tagsets = _network().labels, ["penn"] * len(documents)

    by_line = [settings.sentences == "lines" or each.sentence_per_line for each in documents]
    starts_sentence, starts_paragraph = (
        np.where(tokens.spread(np.array(by_line)), line_starts(tokens), found)
        for found in sentence_starts(tokens, start_odds)
    )
    if pretagged:
        given = [[_split_pair(chunk)[1] for chunk in chunks_of(text)] for text in texts]
        tagsets = ["penn" if PENN_TAGS.issuperset(own) else "other" for own in given]
        labels, tags = encode(tag for own in given for tag in own)
    elif settings.spacy_model:
        from l1seg.text.spacy_tags import spacy_tags  # nothing else needs spaCy, which loads slowly

        labels, tags = spacy_tags(settings.spacy_model, tokens, starts_sentence)

    columns = {name: [getattr(d, name) for d in documents] for name in DOCUMENT_SCHEMA.names} | {
        "tagset": tagsets,
        "tokens": _lists(pa.array(tokens.types, pa.string()).take(tokens.ids), tokens.bounds),
        "tags": _lists(pa.array(labels, pa.string()).take(tags), tokens.bounds),
        "token_starts": _lists(tokens.starts.astype(np.int32), tokens.bounds),
        "token_ends": _lists(tokens.ends.astype(np.int32), tokens.bounds),
        "sentence_starts": _positions(starts_sentence, tokens),
        "paragraph_starts": _positions(starts_paragraph, tokens),
    }
    return pa.table(columns, schema=SCHEMA)


def _lists(values: Array | pa.Array, bounds: Array) -> pa.Array:
    return pa.ListArray.from_arrays(bounds.astype(np.int32), values)


def _positions(is_chosen: Array, tokens: Tokens) -> pa.Array:
    """For each text, the indices of its chosen tokens, counted from its own first token."""
    chosen = np.flatnonzero(is_chosen)
    bounds = np.searchsorted(chosen, tokens.bounds)
    return _lists((chosen - tokens.bounds[row_of(bounds)]).astype(np.int32), bounds)


def _is_pretagged(text: str) -> bool:
    chunks = text[:2000].split()[:50] if "_" in text[:200] else []
    return sum(map(bool, map(_WORD_TAG.fullmatch, chunks))) > max(1, 0.9 * len(chunks))


def _split_pair(chunk: str) -> tuple[str, str]:
    word, _, tag = chunk.rpartition("_")
    return (word, tag) if word and tag else (chunk, "XX")


def _word_of_pair(chunk: str) -> Pieces:
    return ((_split_pair(chunk)[0], 0, len(chunk)),)
