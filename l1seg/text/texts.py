"""Tagged texts as flat arrays: the form that every model works on."""

import hashlib
from array import array
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1seg.arrays import Array, bounds_of, encode, numbered, ranges, row_of, row_sums, take_rows
from l1seg.errors import InputError
from l1seg.text.typography import fold

_MOST_TAGS = 60_000
COLUMNS = ["tagset", "tokens", "tags", "token_starts", "token_ends", "sentence_starts"]
"""The columns of a tagged corpus that `Texts` are made from."""


@dataclass(frozen=True)
class Texts:
    """A batch of tagged texts. Texts hold sentences, which hold tokens.

    The tokens of all texts lie end to end. Sentence i is `tokens[sentence_bounds[i]:
    sentence_bounds[i + 1]]`, and `text_bounds` groups sentences into texts in the same way.
    """

    types: list[str]  # distinct tokens, as typed
    words: list[str]  # the same with typography folded
    tag_names: list[str]
    tokens: Array  # (tokens,) into `types` and `words`
    tags: Array  # (tokens,) into `tag_names`
    starts: Array  # (tokens,) offsets in the token's own document
    ends: Array
    sentence_bounds: Array  # (sentences + 1,) into tokens
    text_bounds: Array  # (texts + 1,) into sentences
    is_penn: Array  # (texts,) false where the tags came with the input, in another tag set

    @classmethod
    def from_table(cls, table: pa.Table) -> "Texts":
        """The texts in these rows of a tagged corpus, which must have its `COLUMNS`."""

        def flat(name: str) -> pa.Array:
            return pc.list_flatten(table[name]).combine_chunks()

        def bounds(name: str) -> Array:
            return bounds_of(pc.list_value_length(table[name]).to_numpy())

        tokens, tags = flat("tokens").dictionary_encode(), flat("tags").dictionary_encode()
        token_bounds, text_bounds = bounds("tokens"), bounds("sentence_starts")
        sentence_starts = flat("sentence_starts").to_numpy() + token_bounds[row_of(text_bounds)]
        types = tokens.dictionary.to_pylist()
        return cls(
            types=types,
            words=[fold(token) for token in types],
            tag_names=tags.dictionary.to_pylist(),
            tokens=tokens.indices.to_numpy(),
            tags=tags.indices.to_numpy().astype(_tag_type(len(tags.dictionary))),
            starts=flat("token_starts").to_numpy(),
            ends=flat("token_ends").to_numpy(),
            sentence_bounds=np.append(sentence_starts, len(tokens)),
            text_bounds=text_bounds,
            is_penn=np.array([name != "other" for name in table["tagset"].to_pylist()], bool),
        )

    @classmethod
    def join(cls, pieces: Iterable["Texts"], with_offsets: bool = True) -> "Texts":
        """Concatenate batches, holding only one at a time besides the result.

        Offsets take most of the memory; without them, all are zero.
        """
        types: dict[str, int] = {}
        tag_names: dict[str, int] = {}
        tokens, starts, ends, lengths, counts = (array("i") for _ in range(5))
        tags, is_penn = array("H"), array("B")
        for piece in pieces:
            offsets = [(starts, piece.starts), (ends, piece.ends)] if with_offsets else []
            for column, values in (
                (tokens, numbered(types, piece.types)[piece.tokens]),
                (tags, numbered(tag_names, piece.tag_names)[piece.tags]),
                (lengths, piece.sentence_lengths),
                (counts, piece.sentence_counts),
                (is_penn, piece.is_penn),
                *offsets,
            ):
                column.frombytes(values.astype(column.typecode).tobytes())
        zeros = np.broadcast_to(np.int32(0), len(tokens))
        return cls(
            types=list(types),
            words=[fold(token) for token in types],
            tag_names=list(tag_names),
            tokens=np.asarray(tokens),
            tags=np.asarray(tags, _tag_type(len(tag_names))),
            starts=np.asarray(starts) if with_offsets else zeros,
            ends=np.asarray(ends) if with_offsets else zeros,
            sentence_bounds=bounds_of(lengths),
            text_bounds=bounds_of(counts),
            is_penn=np.asarray(is_penn, bool),
        )

    def digest(self, salt: str) -> bytes:
        """A hash of `salt` and of every word, tag, offset and boundary."""
        digest = hashlib.sha256(salt.encode())
        for field in fields(self):
            value = getattr(self, field.name)
            digest.update(repr(value).encode() if isinstance(value, list) else value.tobytes())
        return digest.digest()

    def __len__(self) -> int:
        return len(self.text_bounds) - 1

    @cached_property
    def token_bounds(self) -> Array:
        """Where each text starts among the tokens, and the last one ends; shape (texts + 1,)."""
        return self.sentence_bounds[self.text_bounds]

    @cached_property
    def sentence_lengths(self) -> Array:
        """The number of tokens in each sentence."""
        return np.diff(self.sentence_bounds)

    @cached_property
    def sentence_counts(self) -> Array:
        """The number of sentences in each text."""
        return np.diff(self.text_bounds)

    @cached_property
    def sentence_places(self) -> Array:
        """How many sentences come before each in its text."""
        return ranges(0 * self.sentence_counts, self.sentence_counts)

    @cached_property
    def is_word(self) -> Array:
        """Whether each token has a letter or digit."""
        return self.per_token(lambda word: word.isalnum() or any(map(str.isalnum, word)), bool)

    @cached_property
    def is_mark(self) -> Array:
        """Whether each token opens with something other than a letter or digit."""
        return self.per_token(lambda word: not word[:1].isalnum(), bool)

    @cached_property
    def word_ids(self) -> Array:
        """Like `tokens`, but equal wherever the folded words are."""
        return encode(self.words)[1][self.tokens]

    @cached_property
    def word_counts(self) -> Array:
        """The number of words in each text, which leaves out punctuation."""
        return row_sums(self.is_word, self.token_bounds)

    @cached_property
    def lowered(self) -> list[str]:
        """`words` in lower case."""
        return list(map(str.lower, self.words))

    def look_up(self, table: Mapping[str, Any], default: Any, dtype: type) -> Array:
        """The value that `table` gives each token's lower-cased word, or `default`."""
        return np.array(list(map(table.get, self.lowered, repeat(default))), dtype)[self.tokens]

    def is_among(self, words: Container[str]) -> Array:
        """Whether each token's lower-cased word is in `words`."""
        return np.array(list(map(words.__contains__, self.lowered)), bool)[self.tokens]

    def per_token(self, function: Callable[[str], Any], dtype: type) -> Array:
        """`function` of each token's folded word, computed once for each distinct word."""
        return np.array([function(word) for word in self.words], dtype)[self.tokens]

    def has_tag(self, test: Callable[[str], bool]) -> Array:
        """Whether each token's tag passes `test`."""
        return np.array([test(tag) for tag in self.tag_names], bool)[self.tags]

    def sentences_of(self, text: int) -> slice:
        """The sentences of one text, as a slice of any array over sentences."""
        return slice(self.text_bounds[text], self.text_bounds[text + 1])

    def take(self, texts: Array) -> "Texts":
        """The texts at these indices."""
        return self.compose(*take_rows(self.text_bounds, np.asarray(texts, dtype=np.int64)))

    def compose(self, sentences: Array, text_bounds: Array) -> "Texts":
        """New texts made of the sentences at these indices, grouped by `text_bounds`."""
        positions, sentence_bounds = take_rows(self.sentence_bounds, sentences)
        used = np.flatnonzero(np.bincount(self.tokens[positions], minlength=len(self.types)))
        renumber = np.zeros(len(self.types), np.int32)
        renumber[used] = np.arange(len(used))
        source_texts = np.searchsorted(self.text_bounds, sentences, side="right") - 1
        return Texts(
            types=[self.types[i] for i in used.tolist()],
            words=[self.words[i] for i in used.tolist()],
            tag_names=self.tag_names,
            tokens=renumber[self.tokens[positions]],
            tags=self.tags[positions],
            starts=self.starts[positions],
            ends=self.ends[positions],
            sentence_bounds=sentence_bounds,
            text_bounds=text_bounds,
            is_penn=row_sums(~self.is_penn[source_texts], text_bounds) == 0,
        )

    def regrouped(self, text_bounds: Array) -> "Texts":
        """The same sentences as other texts; no token is copied."""
        is_penn = np.full(len(text_bounds) - 1, self.is_penn.all())
        return replace(self, text_bounds=text_bounds, is_penn=is_penn)

    def split_at(self, cuts: Array) -> "Texts":
        """The same texts with a sentence also starting at each token in `cuts`."""
        bounds = np.union1d(self.sentence_bounds, cuts)
        return replace(
            self,
            sentence_bounds=bounds,
            text_bounds=np.searchsorted(bounds, self.token_bounds),
        )


def _tag_type(names: int) -> np.dtype:
    if names > _MOST_TAGS:
        raise InputError(
            f"The input has over {_MOST_TAGS:,} distinct tags; check that it is word_TAG."
        )
    return np.min_scalar_type(names)
