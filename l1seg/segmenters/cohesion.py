"""Features of a span that say whether one writer wrote it all.

Tables have shape (sentences, LONGEST): `[last, d]` is the span from `last - d` to `last`.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from l1seg.arrays import Array, encode, row_of, row_sums
from l1seg.compiled import compiled
from l1seg.io.lexicon import UNLISTED_RANK, word_ranks
from l1seg.segmenters.items import Items, stems
from l1seg.segmenters.scores import Bags, Dirichlet
from l1seg.text.english import is_grammar
from l1seg.text.texts import Texts

LONGEST = 50
"""Sentences in one span. A longer stretch is several spans with one label."""

_PRIORS = np.array([0.2, 1.5])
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
    bounds = texts.sentence_bounds
    return bounds[1:, None] - bounds[span_starts(len(bounds) - 1)]


def within_texts(texts: Texts) -> Array:
    """Which spans lie in one text."""
    return np.arange(LONGEST) <= texts.sentence_places[:, None]


def span_features(texts: Texts, l1_probabilities: Array) -> Iterator[Array]:
    """One table for each feature. `l1_probabilities` are for each sentence alone."""
    sentences = len(texts.sentence_lengths)
    tokens, lengths = np.log(span_tokens(texts)) - 5, np.log(np.arange(1, LONGEST + 1))
    for shape in (np.ones(1), tokens, tokens**2, lengths, lengths**2):
        yield np.broadcast_to(shape, (sentences, LONGEST))

    ranks = np.where(texts.is_mark, _MARK_RANK, texts.look_up(word_ranks(), UNLISTED_RANK, float))
    rarity = np.log1p(ranks / 3)
    grammar = is_grammar(texts)
    words = encode(texts.lowered)[1][texts.tokens].astype(np.int64)
    content, frames = stems(texts), np.where(grammar, words + len(texts.tag_names), texts.tags)
    for ids, weights in (
        (content.ids, rarity * (content.ids >= 0)),
        (texts.word_ids, rarity),
        (_pairs(texts, words), rarity + _following(texts, rarity)),
    ):
        similarity = _cosines(texts, ids, weights)
        yield _pair_mean(similarity)
        yield _pair_mean(np.sqrt(similarity))
        yield _along_spans(np.maximum.accumulate(similarity, axis=1))

    person = texts.look_up(_PERSONS, 0, int)
    tense = np.array([_TENSES.get(tag, 0) for tag in texts.tag_names], int)[texts.tags]
    for ids, weights in (
        (_pairs(texts, frames), np.ones(len(frames))),
        (words, np.sqrt(rarity) * grammar),
        (person, (person > 0) + 0.3),
        (tense, (tense > 0) + 0.1),
    ):
        yield _pair_mean(_cosines(texts, ids, weights))

    earlier = span_starts(sentences)
    for habit in _habits(texts, rarity):
        yield _pair_mean(np.abs(habit[:, None] - habit[earlier]))
    roots = np.sqrt(l1_probabilities).astype(np.float32)
    padded = np.pad(roots, ((LONGEST - 1, 0), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, LONGEST, axis=0)[..., ::-1]
    yield _pair_mean(np.einsum("sl,slb->sb", roots, windows).astype(float, order="C"))

    for ids in (content.ids, texts.word_ids, np.where(grammar, words, -1)):
        yield from _dirichlet_gains(texts, Items.alike(ids)).transpose(2, 0, 1)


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
    following = np.roll(values, -1)
    following[texts.sentence_bounds[1:] - 1] = 0
    return following


def _pairs(texts: Texts, ids: Array) -> Array:
    return ids * (ids.max() + 2) + _following(texts, ids + 1)


def _habits(texts: Texts, rarity: Array) -> Iterator[Array]:
    """Ways of writing that hold from one sentence to the next."""

    def rate(values: Array) -> Array:
        return row_sums(values, texts.sentence_bounds) / texts.sentence_lengths

    spaced = texts.starts != np.roll(texts.ends, 1)
    spaced[texts.sentence_bounds[:-1]] = False
    loose_mark = spaced & texts.is_among({",", ".", "?", "!"})
    yield np.log(texts.sentence_lengths)
    yield rate(rarity)
    yield np.sqrt(rate(texts.is_among({","})))
    yield np.sqrt(rate(texts.per_token(lambda word: "'" in word, bool)))
    yield np.sign(rate(loose_mark))
    yield texts.per_token(lambda word: word[:1].islower(), float)[texts.sentence_bounds[:-1]]


def _cosines(texts: Texts, ids: Array, weights: Array) -> Array:
    """`[t, d]` compares sentence t with sentence t - d."""
    if ids.max() > len(ids):
        ids = np.unique(ids, return_inverse=True)[1]
    counted = weights > 0
    sentence = row_of(texts.sentence_bounds)[counted]
    size = len(texts.sentence_lengths)
    return _band_cosines(ids[counted].astype(np.int64), weights[counted], sentence, size, LONGEST)


@compiled
def _band_cosines(ids: Array, weights: Array, sentence: Array, size: int, longest: int) -> Array:
    products, norms = np.zeros((size, longest)), np.full(size, 1e-12)
    latest = np.full(ids.max() + 1 if len(ids) else 0, -1)
    previous = np.empty(len(ids), np.int64)
    for at in range(len(ids)):
        earlier = previous[at] = latest[ids[at]]
        if earlier >= 0 and sentence[earlier] == sentence[at]:
            continue
        latest[ids[at]] = at
        norms[sentence[at]] += weights[at] ** 2
        while earlier >= 0 and sentence[at] - sentence[earlier] < longest:
            products[sentence[at], sentence[at] - sentence[earlier]] += (
                weights[at] * weights[earlier]
            )
            earlier = previous[earlier]
    for last in range(size):
        for back in range(1, min(longest, last + 1)):
            products[last, back] /= np.sqrt(norms[last] * norms[last - back])
    return products


@compiled
def _along_spans(steps: Array) -> Array:
    """Sum `steps[t, t - start]` over each span's sentences t after its first."""
    sums = np.zeros(steps.shape)
    for last in range(1, len(steps)):
        for back in range(1, min(steps.shape[1], last + 1)):
            sums[last, back] = sums[last - 1, back - 1] + steps[last, back]
    return sums


@compiled
def _pair_mean(band: Array) -> Array:
    """Each sentence's mean value with the others in the span, summed and halved."""
    means, sums = np.zeros(band.shape), np.zeros((2, band.shape[1]))
    for last in range(1, len(band)):
        now, before, step = sums[last % 2], sums[1 - last % 2], 0.0
        for back in range(1, min(band.shape[1], last + 1)):
            step += band[last, back]
            now[back] = before[back - 1] + step
            means[last, back] = now[back] / back
    return means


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
            _subtract_sentences(table, first - start, gains[offset + first :])
    return gains


@compiled
def _subtract_sentences(table: Array, first: int, out: Array) -> None:
    for last in range(first, len(table)):
        for p in range(table.shape[2]):
            apart = 0.0
            for back in range(min(table.shape[1], last + 1)):
                apart += table[last - back, 0, p]
                out[last - first, back, p] = table[last, back, p] - apart
