"""Texts to tokens with offsets.

Learners reuse few words, so the tokenizer runs once for each distinct white-space-delimited
chunk, and NumPy spreads the answers over the batch.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array, bounds_of, encode, runs, take_rows
from l1seg.text.affixes import AffixTokenizer
from l1seg.text.typography import SUPERSCRIPT_NUMBER, fold, fold_with_offsets, normalize

PIPELINE = Path(__file__).parents[1] / "data/tagger"
"""The shipped tokenizer rules and tagger, saved as a spaCy pipeline."""

Pieces = tuple[tuple[str, int, int], ...]
"""A chunk's tokens, each with its start and end in the chunk."""

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
_IS_BREAK = np.array([chr(code) in "\n\r\v\f\x85\u2028\u2029" for code in range(0x202B)])
_BLANK_LETTERS = "\u2800\u3164\uffa0"  # they show as spaces, though Unicode says otherwise
_ADDRESS = re.compile(r"://|www\.|\w@\w|\w\.(?:com|org|net|edu|gov|html?|pdf|docx?|txt)\b", re.I)
# Where a missing space belongs.
_GLUED = re.compile(
    r"""(?: (?<=[^\W\d_]{2}\.) (?<![Pp]h\.) | (?<=[\d)"]\.)   # smiling.Her  2017.The
          | (?<=^\.) | (?<=^I\.)(?![A-Z]\.)
          | (?<=[!?;:,)\]]) | (?<=[\w.!?,]") | (?<=\.\.) | (?<=--)   # why?because
        ) (?=[^\W\d_])
      | (?<=^I) (?=\.(?![A-Z]\.))                             # So do I.
      | (?<=[\w.!?,]) (?=[(\[])                               # bus(the
      | (?<=[^\W\d_],) (?=\d)                                 # first,2
      | (?: (?<=[a-z]{3}[.!?]) | (?<=[.!?,]") ) (?=\d{1,3}$)  # note marks: end.1
      | (?: (?<=[.!?,]") | (?<=\d\]) ) (?=\[)                 # end."[1][2]
      | (?<=[^-]) (?=--) | (?<=--) (?=[^-]) | (?<=[^\W\d_]) (?=-$)""",
    re.X,
)
_LONGEST_CHUNK = 200  # peeling affixes is quadratic in a chunk's length
_REMEMBERED_CHUNKS = 100_000


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts. Per-token arrays have shape (tokens,)."""

    types: list[str]  # the distinct tokens, as typed
    ids: Array  # into `types`
    starts: Array  # offsets in the token's own text
    ends: Array
    lines: Array  # line number, counted through the whole batch
    bounds: Array  # (texts + 1,)

    @cached_property
    def words(self) -> list[str]:
        """`types` with typography folded."""
        return [fold(token) for token in self.types]

    @cached_property
    def is_first(self) -> Array:
        """Whether each token is the first of its text."""
        first = np.zeros(len(self.ids), bool)
        first[self.bounds[:-1][np.diff(self.bounds) > 0]] = True
        return first

    @cached_property
    def is_glued(self) -> Array:
        """Whether each token follows the one before with no space between."""
        return (self.starts == np.roll(self.ends, 1)) & ~self.is_first

    def per_token(self, function: Callable[[str], object], dtype: type = bool) -> Array:
        """`function` of each token's folded word, computed once for each distinct word."""
        return np.array(list(map(function, self.words)), dtype)[self.ids]

    def spread(self, per_text: Array) -> Array:
        """Each text's value, from shape (texts,), repeated for its tokens."""
        return np.repeat(per_text, np.diff(self.bounds))


def whole_chunk(chunk: str) -> Pieces:
    """Keep a chunk exactly as given."""
    return ((chunk, 0, len(chunk)),)


@lru_cache(_REMEMBERED_CHUNKS)
def split_chunk(chunk: str) -> Pieces:
    """Split a chunk by spaCy's English rules, as if its typography were plain."""
    if chunk.isascii():
        if chunk.isalpha() and chunk not in _tokenizer().special_cases:
            return whole_chunk(chunk)
        return tuple((chunk[a:b], a, b) for a, b in pairwise(_cuts(fold(chunk))))
    cuts, start = set[int](), 0
    # Folding would turn a note's mark into digits that belong to the word or number before.
    for mark in (*SUPERSCRIPT_NUMBER.finditer(chunk), None):
        folded, offsets = fold_with_offsets(chunk[start : mark.start() if mark else None])
        if folded:
            cuts.update(start + offsets[cut] for cut in _cuts(folded))
        if mark:
            cuts.update(mark.span())
            start = mark.end()
    return tuple((normalize("NFC", chunk[a:b]), a, b) for a, b in pairwise(sorted(cuts)))


@cache
def _tokenizer() -> AffixTokenizer:
    return AffixTokenizer(PIPELINE / "tokenizer")


def _cuts(folded: str) -> list[int]:
    """The offsets of a folded chunk's token edges, from 0 to its length."""
    tokens = []
    for start in range(0, len(folded), _LONGEST_CHUNK):
        window = folded[start : start + _LONGEST_CHUNK]
        for part in [window] if _ADDRESS.search(window) else _GLUED.split(window):
            tokens += _tokenizer()(part)
    return list(accumulate(map(len, tokens), initial=0))


def tokenize(texts: Sequence[str], split: Callable[[str], Pieces]) -> Tokens:
    """Split `texts` on white space, then each chunk with `split`."""
    joined = _with_real_spaces("\n".join(texts))
    codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    chunk_starts = runs(~_IS_SPACE.take(codes, mode="clip"))[:, 0]
    chunks = pa.array(joined.split(), pa.string()).dictionary_encode()

    # Split each distinct chunk once.
    pieces = [split(chunk) for chunk in chunks.dictionary.to_pylist()]
    flat = list(chain.from_iterable(pieces))
    types, piece_types = encode(piece[0] for piece in flat)
    piece_starts = np.array([piece[1] for piece in flat], np.int64)
    piece_ends = np.array([piece[2] for piece in flat], np.int64)

    # Repeat those pieces wherever the chunk occurs, and shift their offsets to there.
    piece_bounds = bounds_of([len(chunk) for chunk in pieces])
    piece, chunk_bounds = take_rows(piece_bounds, chunks.indices.to_numpy())
    origin = np.repeat(chunk_starts, np.diff(chunk_bounds))
    text_starts = bounds_of([len(text) + 1 for text in texts])
    bounds = np.searchsorted(origin, text_starts)
    lines = np.searchsorted(_line_breaks(codes), origin)
    origin -= np.repeat(text_starts[:-1], np.diff(bounds))
    starts, ends = origin + piece_starts[piece], origin + piece_ends[piece]
    return Tokens(types, piece_types[piece], starts, ends, lines, bounds)


def chunks_of(text: str) -> list[str]:
    """The chunks that `tokenize` finds in a text."""
    return _with_real_spaces(text).split()


def _with_real_spaces(text: str) -> str:
    for blank in _BLANK_LETTERS:
        text = text.replace(blank, " ")
    return text


def _line_breaks(codes: Array) -> Array:
    breaks = np.flatnonzero(_IS_BREAK.take(codes, mode="clip"))
    ends_crlf = (codes[breaks] == ord("\n")) & (codes[breaks - 1] == ord("\r")) & (breaks > 0)
    return breaks[~ends_crlf]
