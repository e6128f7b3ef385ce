"""Texts to tokens with offsets.

Learners reuse few words, so spaCy's tokenizer runs once for each distinct white-space-delimited
chunk, and NumPy spreads the answers over the batch.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from l1seg.arrays import Array, bounds_of, encode, runs, take_rows
from l1seg.text.typography import fold, fold_with_offsets

Pieces = tuple[tuple[str, int, int], ...]
"""A chunk's tokens, each with its start and end in the chunk."""

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
_IS_BREAK = np.array([chr(code) in "\n\r\v\f\x85\u2028\u2029" for code in range(0x202B)])
_ADDRESS = re.compile(r"://|www\.|\w@\w|\w\.(?:com|org|net|edu|gov|html?|pdf|docx?|txt)\b", re.I)
# Where a missing space belongs: `smiling.Her`, `2017.The`, `why?because`, `bus(the`.
_GLUED = re.compile(
    r"""(?: (?<=[^\W\d_]{2}\.) (?<![Pp]h\.) | (?<=[\d)"]\.) | (?<=^\.) | (?<=^I\.)(?![A-Z]\.)
          | (?<=[!?;:,)\]])
          | (?<=[\w.!?,]") | (?<=\.\.) | (?<=--) ) (?=[^\W\d_])
      | (?<=[\w.!?,]) (?=[(\[]) | (?<=[^\W\d_],) (?=\d) | (?<=^I) (?=\.(?![A-Z]\.))
      | (?<=[^-]) (?=--) | (?<=--) (?=[^-])
      | (?<=[^\W\d_]) (?=-$)""",
    re.X,
)
_LONGEST_CHUNK = 200  # spaCy's affix loop is quadratic in a chunk's length
_REMEMBERED_CHUNKS = 100_000


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts. Per-token arrays have shape (tokens,)."""

    types: list[str]
    ids: Array
    starts: Array
    ends: Array
    lines: Array  # line number, counted through the whole batch
    bounds: Array  # (texts + 1,)

    @cached_property
    def words(self) -> list[str]:
        """`types` with typography folded."""
        return [fold(token) for token in self.types]


def whole_chunk(chunk: str) -> Pieces:
    """Keep a chunk exactly as given."""
    return ((chunk, 0, len(chunk)),)


class ChunkSplitter:
    """Splits a chunk by a spaCy pipeline's rules, in bounded memory."""

    def __init__(self, nlp: Language) -> None:
        assert isinstance(nlp.tokenizer, Tokenizer)
        self._tokenizer = nlp.tokenizer
        self._special_cases = set(nlp.tokenizer.rules)
        self._vocab = nlp.vocab
        # Nothing reads a token's lexical attributes, and they cost more than the splitting.
        self._vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
        self.split = lru_cache(_REMEMBERED_CHUNKS)(self._split)

    def _split(self, chunk: str) -> Pieces:
        if chunk.isascii():
            if chunk.isalpha() and chunk not in self._special_cases:
                return whole_chunk(chunk)
            return tuple((chunk[a:b], a, b) for a, b in pairwise(self._cuts(fold(chunk))))
        folded, offsets = fold_with_offsets(chunk)
        if not folded:
            return ()
        cuts = sorted({offsets[cut] for cut in self._cuts(folded)})
        return tuple((unicodedata.normalize("NFC", chunk[a:b]), a, b) for a, b in pairwise(cuts))

    def _cuts(self, chunk: str) -> list[int]:
        cuts = [0]
        for start in range(0, len(chunk), _LONGEST_CHUNK):
            window = chunk[start : start + _LONGEST_CHUNK]
            for part in [window] if _ADDRESS.search(window) else _GLUED.split(window):
                for token in self._tokenizer(part):
                    cuts.append(cuts[-1] + len(token))
        return cuts

    @property
    def is_bloated(self) -> bool:
        """spaCy keeps every string it meets, so a long-lived worker must start afresh."""
        return len(self._vocab.strings) > _REMEMBERED_CHUNKS


def tokenize(texts: Sequence[str], split: Callable[[str], Pieces]) -> Tokens:
    """Split `texts` on white space, then each chunk with `split`."""
    joined = "\n".join(texts)
    codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    chunk_starts = runs(~_IS_SPACE.take(codes, mode="clip"))[:, 0]
    chunks = pa.array(joined.split(), pa.string()).dictionary_encode()
    pieces = [split(chunk) for chunk in chunks.dictionary.to_pylist()]
    flat = list(chain.from_iterable(pieces))
    types, piece_types = encode(piece[0] for piece in flat)
    piece_starts = np.array([piece[1] for piece in flat], np.int64)
    piece_ends = np.array([piece[2] for piece in flat], np.int64)

    piece_bounds = bounds_of([len(chunk) for chunk in pieces])
    piece, chunk_bounds = take_rows(piece_bounds, chunks.indices.to_numpy())
    origin = np.repeat(chunk_starts, np.diff(chunk_bounds))
    text_starts = bounds_of([len(text) + 1 for text in texts])
    bounds = np.searchsorted(origin, text_starts)
    lines = np.searchsorted(_line_breaks(codes), origin)
    origin -= np.repeat(text_starts[:-1], np.diff(bounds))
    starts, ends = origin + piece_starts[piece], origin + piece_ends[piece]
    return Tokens(types, piece_types[piece], starts, ends, lines, bounds)


def _line_breaks(codes: Array) -> Array:
    breaks = np.flatnonzero(_IS_BREAK.take(codes, mode="clip"))
    ends_crlf = (codes[breaks] == ord("\n")) & (codes[breaks - 1] == ord("\r")) & (breaks > 0)
    return breaks[~ends_crlf]
