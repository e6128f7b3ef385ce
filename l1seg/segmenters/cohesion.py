"""Features of a span that say whether one writer wrote it all.

Tables have shape (sentences, LONGEST): `[last, d]` is the span from `last - d` to `last`.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from l1seg.arrays import Array, encode, row_of, row_sums
from l1seg.io.lexicon import UNLISTED_RANK, word_ranks
from l1seg.segmenters.bands import along_spans, band_cosines, pair_mean, subtract_sentences
from l1seg.segmenters.items import Items, stems
from l1seg.segmenters.scores import Bags, Dirichlet
from l1seg.text.english import is_grammar
from l1seg.text.texts import Texts

LONGEST = 50
"""Sentences in one span. A longer stretch is several spans with one label."""

_PRIORS = np.array([0.2, 1.5])
_HABITS = ("sentence length", "rarity", "commas", "apostrophes", "loose marks", "lower-case start")
SPAN_FEATURES = (
    *("constant", "log tokens", "log tokens squared", "log sentences", "log sentences squared"),
    *(
        f"{items}: {measure}"
        for items in ("stems", "words", "word pairs")
        for measure in ("cosine", "root cosine", "best cosine")
    ),
    *(f"{items}: cosine" for items in ("grammar pairs", "function words", "person", "tense")),
    *(f"{habit}: difference" for habit in _HABITS),
    "labels: agreement",
    *(
        f"{items}: Dirichlet {prior}"
        for items in ("stems", "words", "function words")
        for prior in _PRIORS
    ),
)
"""The names under which weights are stored. Format version 1 stored them in this order."""

_USUAL_LOG_TOKENS = 5
_STRIDE = 100  # the Dirichlet's vocabulary is that of a window, so a novel scores like an essay
_CUE_WORDS = 400
_MARK_RANK = 3
_PERSONS = {
    word: person
    for person, words in enumerate(
        ("i my me", "we our us", "you your", "he his him", "she her", "they their them"), 1
    )
    for word in words.split()
}
_TENSES = {"VBD": 1, "VBP": 2, "VBZ": 2, "MD": 3}


def span_starts(size: int) -> Array:
    """Each span's first sentence; spans that would start before the text start with it."""
    return (np.arange(size)[:, None] - np.arange(LONGEST)).clip(0)


def span_tokens(texts: Texts) -> Array:
    """The number of tokens in each span."""
    bounds = texts.sentence_bounds
    return bounds[1:, None] - bounds[span_starts(len(bounds) - 1)]


def within_texts(texts: Texts) -> Array:
    """Which spans lie in one text."""
    return np.arange(LONGEST) <= texts.sentence_places[:, None]


def span_features(texts: Texts, l1_probabilities: Array) -> Iterator[tuple[str, Array]]:
    """The name and table of each of SPAN_FEATURES, one at a time to save memory.

    `l1_probabilities` are those of each sentence alone, shape (sentences, labels).
    """
    ranks = np.where(texts.is_mark, _MARK_RANK, texts.look_up(word_ranks(), UNLISTED_RANK, float))
    rarity, grammar = np.log1p(ranks / 3), is_grammar(texts)
    words = encode(texts.lowered)[1][texts.tokens].astype(np.int64)
    stem_ids = stems(texts).ids

    yield from _length_features(texts)
    for name, ids, weights in (
        ("stems", stem_ids, rarity * (stem_ids >= 0)),
        ("words", texts.word_ids, rarity),
        ("word pairs", _pairs(texts, words), rarity + _following(texts, rarity)),
    ):
        similarity = _cosines(texts, ids, weights)
        yield f"{name}: cosine", pair_mean(similarity)
        yield f"{name}: root cosine", pair_mean(np.sqrt(similarity))
        yield f"{name}: best cosine", along_spans(np.maximum.accumulate(similarity, axis=1))

    frames = np.where(grammar, words + len(texts.tag_names), texts.tags)
    person = texts.look_up(_PERSONS, 0, int)
    tense = np.array([_TENSES.get(tag, 0) for tag in texts.tag_names], int)[texts.tags]
    for name, ids, weights in (
        ("grammar pairs", _pairs(texts, frames), np.ones(len(frames))),
        ("function words", words, np.sqrt(rarity) * grammar),
        ("person", person, (person > 0) + 0.3),
        ("tense", tense, (tense > 0) + 0.1),
    ):
        yield f"{name}: cosine", pair_mean(_cosines(texts, ids, weights))

    earlier = span_starts(len(texts.sentence_lengths))
    for name, habit in _habits(texts, rarity):
        yield f"{name}: difference", pair_mean(np.abs(habit[:, None] - habit[earlier]))
    yield "labels: agreement", pair_mean(_agreement(l1_probabilities))

    function_words = np.where(grammar, words, -1)
    counted = {"stems": stem_ids, "words": texts.word_ids, "function words": function_words}
    for name, ids in counted.items():
        gains = _dirichlet_gains(texts, Items.alike(ids))
        for column, prior in enumerate(_PRIORS):
            yield f"{name}: Dirichlet {prior}", gains[..., column]


def _length_features(texts: Texts) -> Iterator[tuple[str, Array]]:
    """Features from which the model learns how long one writer's spans tend to be."""
    tokens = np.log(span_tokens(texts)) - _USUAL_LOG_TOKENS
    sentences = np.broadcast_to(np.log(np.arange(1, LONGEST + 1)), tokens.shape)
    yield "constant", np.broadcast_to(1.0, tokens.shape)
    for name, logs in (("tokens", tokens), ("sentences", sentences)):
        yield f"log {name}", logs
        yield f"log {name} squared", logs**2


def _agreement(probabilities: Array) -> Array:
    """`[t, d]` is the Bhattacharyya coefficient of the labels of sentences t and t - d."""
    roots = np.sqrt(probabilities).astype(np.float32)
    padded = np.pad(roots, ((LONGEST - 1, 0), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, LONGEST, axis=0)[..., ::-1]
    return np.einsum("sl,slb->sb", roots, windows).astype(float, order="C")


def cue_features(texts: Texts) -> csr_array:
    """Shape (sentences, cues): the common words in each sentence, and the one that opens it."""
    cues = np.minimum(texts.look_up(word_ranks(), 0, np.int32), _CUE_WORDS)
    firsts, bounds = texts.sentence_bounds[:-1], texts.sentence_bounds
    columns = np.insert(cues, firsts, cues[firsts] + _CUE_WORDS + 1)
    shape = len(firsts), 2 * (_CUE_WORDS + 1)
    held = csr_array((np.ones(len(columns)), columns, bounds + np.arange(len(bounds))), shape)
    held.sum_duplicates()
    held.data[:] = 1
    return held


def _following(texts: Texts, values: Array) -> Array:
    """The value of the next token in the sentence, or 0 at its end."""
    following = np.roll(values, -1)
    following[texts.sentence_bounds[1:] - 1] = 0
    return following


def _pairs(texts: Texts, ids: Array) -> Array:
    """An id for each token together with the next."""
    return ids * (ids.max() + 2) + _following(texts, ids + 1)


def _habits(texts: Texts, rarity: Array) -> Iterator[tuple[str, Array]]:
    """Ways of writing that hold from one sentence to the next."""

    def rate(values: Array) -> Array:
        return row_sums(values, texts.sentence_bounds) / texts.sentence_lengths

    spaced = texts.starts != np.roll(texts.ends, 1)
    spaced[texts.sentence_bounds[:-1]] = False
    loose_mark = spaced & texts.is_among({",", ".", "?", "!"})
    yield "sentence length", np.log(texts.sentence_lengths)
    yield "rarity", rate(rarity)
    yield "commas", np.sqrt(rate(texts.is_among({","})))
    yield "apostrophes", np.sqrt(rate(texts.per_token(lambda word: "'" in word, bool)))
    yield "loose marks", np.sign(rate(loose_mark))
    is_lower = texts.per_token(lambda word: word[:1].islower(), float)
    yield "lower-case start", is_lower[texts.sentence_bounds[:-1]]


def _cosines(texts: Texts, ids: Array, weights: Array) -> Array:
    """`[t, d]` compares sentence t with sentence t - d."""
    if ids.max() > len(ids):
        ids = np.unique(ids, return_inverse=True)[1]
    counted = weights > 0
    sentence = row_of(texts.sentence_bounds)[counted]
    size = len(texts.sentence_lengths)
    return band_cosines(ids[counted].astype(np.int64), weights[counted], sentence, size, LONGEST)


def _dirichlet_gains(texts: Texts, items: Items) -> Array:
    """How much likelier a span is as one segment than with each sentence on its own."""
    gains = np.zeros((len(texts.sentence_lengths), LONGEST, len(_PRIORS)))
    every_text = items.bags(texts.sentence_bounds, texts.text_bounds)
    for offset, (ids, bounds, groups) in zip(texts.text_bounds, every_text, strict=False):
        for first in range(0, len(bounds) - 1, _STRIDE):
            start = max(0, first - LONGEST)
            own = bounds[start : first + _STRIDE + 1]
            bags = Bags(ids[own[0] : own[-1]], own - own[0], groups)
            table = Dirichlet.symmetric(bags, _PRIORS, LONGEST).table()
            subtract_sentences(table, first - start, gains[offset + first :])
    return gains
