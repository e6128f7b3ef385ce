"""Where sentences start, in text as learners type it."""

import itertools
import re
from functools import lru_cache

import numpy as np

from l1seg.arrays import Array, row_sums
from l1seg.text.tokens import Tokens

_WORD, _STOP, _ELLIPSIS, _ABBREVIATION, _CLOSER, _COMMA, _SHORT_FORM, _NUMBER = range(8)
_KINDS = re.compile(
    r"""(\.{2,}) | ([.!?]+) | (.*\w\.) | (["')\]]+) | ([,;:]) | (\d{1,2})
      | (?i:(al|approx|cent|cf|ch|ed|eds|eq|fig|figs|pp|sgt|capt|col|lt|vol|vs))""",
    re.X,
)
_GROUP_KINDS = (_WORD, _ELLIPSIS, _STOP, _ABBREVIATION, _CLOSER, _COMMA, _NUMBER, _SHORT_FORM)
_TITLES = frozenset("Mr. Mrs. Ms. Dr. Prof. St. Mt. e.g. i.e. vs. v.".split())
_WRAP_WIDTHS = range(30, 161)
_FULL_LINE = 0.85  # of the widest; proportional fonts wrap unevenly
_RUN_ON_TOKENS = 50
_RUN_ON_ODDS = -1.0  # the tagger expects far fewer unmarked starts than a run-on has
_TOKENS_PER_MARK = 20


def line_starts(tokens: Tokens) -> Array:
    """Whether each token is the first of its line."""
    return np.diff(tokens.lines, prepend=-1) > 0


def sentence_starts(tokens: Tokens, start_odds: Array) -> tuple[Array, Array]:
    """Whether each token starts a sentence, and whether it starts a paragraph.

    Punctuation and layout decide where they can. The tagger's `start_odds` settle abbreviations
    and text with no full stops.
    """
    words = tokens.words
    kind = np.array(list(map(_kind, words)), np.int8)[tokens.ids]
    lower = np.array([word[:1].islower() for word in words], bool)[tokens.ids]
    capital = np.array([word[:1].isupper() for word in words], bool)[tokens.ids]
    glued = tokens.starts == np.roll(tokens.ends, 1)
    first = np.zeros(len(kind), bool)
    first[tokens.bounds[:-1][np.diff(tokens.bounds) > 0]] = True

    # The mark that precedes a token, looking back over closing quotes and brackets.
    closing = (kind == _CLOSER) & glued
    mark_at = np.roll(np.maximum.accumulate(np.where(closing, 0, np.arange(len(kind)))), 1)
    mark, marked = kind[mark_at], kind[mark_at - 1]
    paragraph = first | _hard_breaks(tokens, lower, ended=(mark == _STOP) | (mark == _ELLIPSIS))

    likely = (start_odds > 0) & ~lower
    reported_speech = np.roll(closing, 1) & lower  # "Why?" he asked.
    list_number = (marked == _NUMBER) & paragraph[mark_at - 1]
    shortened = (marked == _SHORT_FORM) & ~(likely & capital)
    starts = (mark == _STOP) & ~(reported_speech | list_number | shortened)
    starts |= ((mark == _ELLIPSIS) | (mark == _ABBREVIATION)) & likely
    starts &= ~(closing | (kind == _STOP) | (kind == _ELLIPSIS) | (kind == _COMMA))
    starts |= first | (paragraph & ~((mark == _COMMA) & lower))

    punctuation = np.array([not word[:1].isalnum() for word in words], bool)[tokens.ids]
    unmarked = ~(punctuation | np.roll(punctuation, 1) | glued)
    run_on = _run_ons(tokens, starts, punctuation, kind == _STOP)
    starts |= run_on & unmarked & (start_odds > _RUN_ON_ODDS)
    return starts, paragraph & starts


@lru_cache(100_000)
def _kind(word: str) -> int:
    match = word not in _TITLES and _KINDS.fullmatch(word)
    return _GROUP_KINDS[match.lastindex or 0] if match else _WORD


def _hard_breaks(tokens: Tokens, lower: Array, ended: Array) -> Array:
    """Line starts that the writer typed, as against those left by wrapping."""
    hard = line_starts(tokens)
    heads = np.flatnonzero(hard)
    widths = np.array([len(word) for word in tokens.words], np.int64)[tokens.ids]
    spaced = tokens.starts != np.roll(tokens.ends, 1)
    columns = np.cumsum(widths + spaced)
    line_widths = np.diff(np.append(0, columns)[np.append(heads, len(hard))]) - 1
    chunk_heads = np.append(np.flatnonzero(spaced | hard), len(hard))
    first_chunk_ends = chunk_heads[np.searchsorted(chunk_heads, heads, side="right")]
    first_chunk_widths = columns[first_chunk_ends - 1] - columns[heads] + widths[heads]

    line_bounds = np.searchsorted(heads, tokens.bounds)
    for start, end in itertools.pairwise(line_bounds):
        if end - start < 2:
            continue
        width = int(np.sort(line_widths[start:end])[(end - start) * 19 // 20])
        if width not in _WRAP_WIDTHS:
            continue
        following = heads[start + 1 : end]
        reach = line_widths[start : end - 1] + 1 + first_chunk_widths[start + 1 : end]
        full = reach > _FULL_LINE * width
        adjacent = tokens.lines[following] - tokens.lines[following - 1] == 1
        mid_sentence = ~ended[following] & lower[following]
        # Wrapping shows in sentences that break only where the next word would not fit.
        if 3 * np.sum(mid_sentence & full) > 2 * np.sum(mid_sentence):
            hard[following] = ~((adjacent & (full | lower[following])) | (full & mid_sentence))
    return hard


def _run_ons(tokens: Tokens, starts: Array, punctuation: Array, stops: Array) -> Array:
    """Tokens in long unpunctuated stretches, or in texts with no full stop."""
    bounds = np.append(np.flatnonzero(starts), len(starts))
    lengths = np.diff(bounds)
    bare = row_sums(punctuation, bounds) * _TOKENS_PER_MARK < lengths
    stopless = np.repeat(row_sums(stops, tokens.bounds) == 0, np.diff(tokens.bounds))
    return np.repeat(bare, lengths) & (np.repeat(lengths > _RUN_ON_TOKENS, lengths) | stopless)
