"""Where sentences start, in text as learners type it.

Every array here has shape (tokens,), over a whole batch of texts, unless its name says otherwise.
"""

import itertools
import re
from enum import IntEnum
from functools import lru_cache

import numpy as np

from l1seg.arrays import Array, row_sums
from l1seg.text.tokens import Tokens
from l1seg.text.typography import SUPERSCRIPT_NUMBER


class TokenKind(IntEnum):
    """The part that a token plays in ending a sentence."""

    WORD = 0
    ELLIPSIS = 1
    STOP = 2
    ABBREVIATION = 3  # with its own full stop, as in `U.S.`
    CLOSER = 4
    COMMA = 5
    NUMBER = 6  # short enough to number a list or a note
    SHORT_FORM = 7  # whose full stop is the next token, as in `Fig.`


_KINDS = re.compile(
    r"""(?P<ELLIPSIS>\.{2,}) | (?P<STOP>[.!?]+) | (?P<ABBREVIATION>.*\w\.) | (?P<CLOSER>["')\]]+)
      | (?P<COMMA>[,;:]) | (?P<NUMBER>\d{1,2})
      | (?P<SHORT_FORM>(?i:al|approx|cent|cf|ch|ed|eds|eq|fig|figs|pp|sgt|capt|col|lt|vol|vs))""",
    re.X,
)
_NOTE_NUMBER = re.compile(r"\d{1,3}(?:,\d{1,3})*")
_TITLES = frozenset("Mr. Mrs. Ms. Dr. Prof. St. Mt. e.g. i.e. vs. v.".split())
# No sentence ends in one of these words, nor does a title.
_DANGLING = frozenset("a an the my your our their its and or but because than very whose".split())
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

    Punctuation and layout decide where they can. The tagger's log odds of a start, `start_odds`,
    settle abbreviations, stray line breaks and text with no full stops.
    """
    kind = tokens.per_token(_kind, np.int8)
    lower = tokens.per_token(lambda word: word[:1].islower())
    capital = tokens.per_token(lambda word: word[:1].isupper())

    # The mark that precedes a token, looking back over closing quotes, brackets and note marks.
    closing = ((kind == TokenKind.CLOSER) & tokens.is_glued) | _note_marks(tokens, kind, capital)
    mark_at = _previous(np.maximum.accumulate(np.where(closing, 0, np.arange(len(kind)))))
    mark = kind[mark_at]
    before_mark = np.where(tokens.is_first[mark_at], TokenKind.WORD, kind[mark_at - 1])
    after_stop = (mark == TokenKind.STOP) & ~tokens.is_first

    breaks = _typed_breaks(
        tokens, lower, ended=(mark == TokenKind.STOP) | (mark == TokenKind.ELLIPSIS)
    )
    breaks &= ~_mid_sentence(tokens, start_odds, lower, capital, after_stop)
    paragraph = tokens.is_first | breaks

    likely = (start_odds > 0) & ~lower
    reported_speech = _previous(closing) & lower  # "Why?" he asked.
    list_number = (before_mark == TokenKind.NUMBER) & paragraph[mark_at - 1]
    shortened = (before_mark == TokenKind.SHORT_FORM) & ~(likely & capital)
    starts = after_stop & ~(reported_speech | list_number | shortened)
    starts |= ((mark == TokenKind.ELLIPSIS) | (mark == TokenKind.ABBREVIATION)) & likely
    starts &= ~(
        closing
        | (kind == TokenKind.STOP)
        | (kind == TokenKind.ELLIPSIS)
        | (kind == TokenKind.COMMA)
    )
    starts |= tokens.is_first | (paragraph & ~((mark == TokenKind.COMMA) & lower))

    punctuation = tokens.per_token(lambda word: not word[:1].isalnum())
    unmarked = ~(punctuation | _previous(punctuation) | tokens.is_glued | closing)
    run_on = _run_ons(tokens, starts, punctuation, kind == TokenKind.STOP)
    starts |= run_on & unmarked & (start_odds > _RUN_ON_ODDS)
    return starts, paragraph & starts


@lru_cache(100_000)
def _kind(word: str) -> int:
    match = None if word in _TITLES else _KINDS.fullmatch(word)
    return int(TokenKind[match.lastgroup] if match and match.lastgroup else TokenKind.WORD)


def _previous(values: Array) -> Array:
    return np.roll(values, 1)


def _next(values: Array) -> Array:
    return np.roll(values, -1)


def _note_marks(tokens: Tokens, kind: Array, capital: Array) -> Array:
    """The tokens of marks such as those in `end.¹`, `end.[1]` and `end.1 Next`."""
    opens_line = line_starts(tokens)
    is_raised = [not t.isascii() and bool(SUPERSCRIPT_NUMBER.fullmatch(t)) for t in tokens.types]
    raised = np.array(is_raised, bool)[tokens.ids] & ~opens_line
    number = tokens.per_token(_NOTE_NUMBER.fullmatch) & tokens.is_glued
    bracket = tokens.per_token("[".__eq__) & tokens.is_glued & _next(number)
    follows_mark = _previous((kind == TokenKind.STOP) | (kind == TokenKind.CLOSER))
    bare = number & follows_mark & _next(capital | opens_line | tokens.is_first)
    return raised | bracket | _previous(bracket) | bare


def _mid_sentence(
    tokens: Tokens, start_odds: Array, lower: Array, capital: Array, after_stop: Array
) -> Array:
    """Tokens that go on with the sentence before, even if the writer pressed Enter between."""
    dangling = _previous(tokens.per_token(_DANGLING.__contains__))
    # A small letter says much if this writer starts sentences with capitals, and else nothing.
    starters = after_stop | tokens.is_first
    capitals = row_sums(after_stop & capital, tokens.bounds)
    uses_capitals = tokens.spread(capitals > 4 * row_sums(starters & lower, tokens.bounds))
    follows_word = _previous(tokens.per_token(lambda word: word[-1:].isalnum()))
    unlikely = start_odds < 0
    return (dangling & (lower | unlikely)) | (uses_capitals & lower & follows_word & unlikely)


def _typed_breaks(tokens: Tokens, lower: Array, ended: Array) -> Array:
    """Line starts that the writer typed, as against those left by wrapping."""
    typed = line_starts(tokens)
    line_heads = np.flatnonzero(typed)
    line_widths, first_word_widths = _line_widths(tokens, line_heads)
    for start, end in itertools.pairwise(np.searchsorted(line_heads, tokens.bounds)):
        if end - start < 2:
            continue
        width = int(np.sort(line_widths[start:end])[(end - start) * 19 // 20])
        if width not in _WRAP_WIDTHS:
            continue
        following = line_heads[start + 1 : end]
        with_next_word = line_widths[start : end - 1] + 1 + first_word_widths[start + 1 : end]
        full = with_next_word > _FULL_LINE * width
        adjacent = tokens.lines[following] - tokens.lines[following - 1] == 1
        mid_sentence = ~ended[following] & lower[following]
        # Wrapping shows in sentences that break only where the next word would not fit.
        if 3 * np.sum(mid_sentence & full) > 2 * np.sum(mid_sentence):
            typed[following] = ~((adjacent & (full | lower[following])) | (full & mid_sentence))
    return typed


def _line_widths(tokens: Tokens, line_heads: Array) -> tuple[Array, Array]:
    """The characters in each line, and in its first word with any punctuation; both (lines,)."""
    widths, spaced = tokens.per_token(len, np.int64), ~tokens.is_glued
    right_edges = np.cumsum(widths + spaced)  # as if the batch were one line with single spaces
    line_widths = np.diff(np.append(0, right_edges)[np.append(line_heads, len(widths))]) - 1
    word_heads = np.append(np.flatnonzero(spaced), len(widths))
    second_words = word_heads[np.searchsorted(word_heads, line_heads, side="right")]
    first_word_widths = right_edges[second_words - 1] - right_edges[line_heads] + widths[line_heads]
    return line_widths, first_word_widths


def _run_ons(tokens: Tokens, starts: Array, punctuation: Array, stops: Array) -> Array:
    """Tokens in long unpunctuated stretches, or in texts with no full stop."""
    bounds = np.append(np.flatnonzero(starts), len(starts))
    lengths = np.diff(bounds)
    bare = row_sums(punctuation, bounds) * _TOKENS_PER_MARK < lengths
    stopless = tokens.spread(row_sums(stops, tokens.bounds) == 0)
    return np.repeat(bare, lengths) & (np.repeat(lengths > _RUN_ON_TOKENS, lengths) | stopless)
