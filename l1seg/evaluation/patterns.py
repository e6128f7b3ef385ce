"""The patterns that `markers` looks at: how often writers use them, and examples in context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from l1seg.arrays import Array, encode, row_of
from l1seg.evidence.discriminative import TagGrams
from l1seg.text.english import is_grammar
from l1seg.text.glosses import gloss
from l1seg.text.tagsets import tags_in
from l1seg.text.texts import Texts

PatternKind = Literal["tags", "function-words", "words"]
KEYS = ["kind", "pattern"]
"""The columns that name a pattern."""

_ORDERS: dict[PatternKind, range] = {
    "tags": range(1, 4),
    "function-words": range(1, 3),
    "words": range(1, 2),
}
_CONTEXT_TOKENS = 9
_HABIT_WORDS = 500  # beyond about this, more of one writer tells of their habits and not their L1


@dataclass(frozen=True)
class Occurrences:
    """Where the patterns of one kind and length stand in some texts."""

    kind: PatternKind
    length: int
    patterns: list[str]
    tokens: Array  # (occurrences,) the first token of each
    ids: Array  # (occurrences,) into `patterns`


def glossed(kind: PatternKind, pattern: str) -> str:
    """Describe a pattern in plain words."""
    return gloss(("claws2" if kind == "tags" else "word", item) for item in pattern.split(" "))


def occurrences(texts: Texts, kinds: Sequence[PatternKind]) -> Iterator[Occurrences]:
    """Find every pattern of these kinds. None reaches across sentences."""
    for kind in kinds:
        if kind == "tags":
            names, items = tags_in(texts, "claws2")
            is_eligible = np.ones(len(items), bool)
        else:
            names, word_of_type = encode(texts.lowered)
            items = word_of_type[texts.tokens]
            is_eligible = is_grammar(texts) == (kind == "function-words")
        for length in _ORDERS[kind]:
            grams = TagGrams.from_tags(names, items, texts.sentence_bounds, length)
            for offset in range(length):
                grams.codes[~np.roll(is_eligible, -offset)] = -1
            if kind != "tags" and length == 1:  # a mark alone is a tag already
                grams.codes[texts.is_mark] = -1
            codes, ids = grams.numbered()
            tokens = np.flatnonzero(ids >= 0)
            yield Occurrences(kind, length, grams.spell(codes), tokens, ids[tokens])


def count_patterns(
    texts: Texts, writers: Array, groups: Array, kinds: Sequence[PatternKind]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Sum over writers what a test of each pattern's rate needs.

    Sums from different sets of writers may be added, so a corpus is counted in blocks.

    Parameters
    ----------
    writers
        Shape (texts,), numbered from 0. All of a writer's texts must be here.
    groups
        Shape (writers, memberships): the groups that each writer is counted in.

    Returns
    -------
    uses
        By kind, pattern and group: `users` and `total`. With c a writer's count and n their number
        of words, both times the writer's weight, also the sums `c`, `cc` (of c squared) and `cn`.
    sizes
        By group: `writers` and `words`, and the sums `n` and `nn`.
    """
    words = np.bincount(writers, texts.word_counts)
    weights = 1 / (1 + words / _HABIT_WORDS)
    n = weights * words
    members = np.repeat(np.arange(len(groups)), groups.shape[1])
    membership = csr_array((np.ones(groups.size), (groups.ravel(), members)))
    writer_of_token = writers[row_of(texts.token_bounds)]
    frames = []
    for found in occurrences(texts, kinds):
        places = writer_of_token[found.tokens], found.ids
        counts = csr_array((np.ones(len(found.ids)), places), (len(words), len(found.patterns)))
        totals = coo_array(membership @ counts)
        c = counts * weights[:, None]
        terms = {"users": counts.sign(), "c": c, "cc": c.power(2), "cn": c * n[:, None]}
        sums = {name: (membership @ term).toarray()[totals.coords] for name, term in terms.items()}
        group, pattern = totals.coords
        names = {"kind": found.kind, "pattern": np.array(found.patterns, object)[pattern]}
        frames.append(pd.DataFrame(names | {"group": group, "total": totals.data} | sums))
    sizes = pd.DataFrame(
        membership @ np.column_stack([np.ones(len(words)), words, n, n**2]),
        columns=["writers", "words", "n", "nn"],
    )
    return pd.concat(frames).set_index([*KEYS, "group"]), sizes


def add_counts(counts: list[tuple[pd.DataFrame, pd.DataFrame]]) -> tuple[pd.DataFrame, ...]:
    """Add up results of `count_patterns`."""
    stacked = map(pd.concat, zip(*counts, strict=True))
    return tuple(each.groupby(level=list(range(each.index.nlevels))).sum() for each in stacked)


def find_examples(
    texts: Texts, about: pd.DataFrame, wanted: pd.DataFrame, most: int
) -> pd.DataFrame:
    """Return concordance lines for the wanted markers, at most one from each writer.

    Parameters
    ----------
    about
        For each text, its `id`, its `writer`, the writer's `label`, and the `rank` by which its
        lines are preferred.
    wanted
        The markers' `kind`, `pattern`, `l1` and `use`. An over-used pattern is shown as that L1's
        writers use it, and an under-used one as the others do.
    most
        The number of lines for each marker.
    """
    text_of_token, frames = row_of(texts.token_bounds), []
    for found in occurrences(texts, list(dict.fromkeys(wanted["kind"]))):
        own = wanted[wanted["kind"] == found.kind]
        patterns = np.array(found.patterns, object)
        is_wanted = pd.Series(patterns).isin(own["pattern"]).to_numpy()[found.ids]
        tokens = found.tokens[is_wanted]
        lines = about.iloc[text_of_token[tokens]].assign(
            pattern=patterns[found.ids[is_wanted]], token=tokens, length=found.length
        )
        lines = lines.drop_duplicates(["pattern", "writer"]).astype({"pattern": str})
        frames.append(lines.merge(own, on="pattern"))
    lines = pd.concat(frames)
    lines = best_examples(
        [lines[(lines["label"] == lines["l1"]) == (lines["use"] == "over")]], most
    )
    places = zip(lines.pop("token"), lines.pop("length"), strict=True)
    contexts = [_in_context(texts, token, token + length) for token, length in places]
    columns = ["start", "end", "left", "match", "right"]
    return lines.join(pd.DataFrame(contexts, lines.index, columns))


def best_examples(lines: list[pd.DataFrame], most: int) -> pd.DataFrame:
    """Keep each marker's best-ranked lines."""
    ranked = pd.concat(lines).sort_values("rank", kind="stable")
    return ranked.groupby([*KEYS, "l1"]).head(most).reset_index(drop=True)


def _in_context(texts: Texts, first: int, end: int) -> tuple[int, int, str, str, str]:
    """Return the offsets of some tokens, and the words before, of and after them."""
    text = texts.token_bounds.searchsorted(first, side="right") - 1
    low, high = np.clip(
        [first - _CONTEXT_TOKENS, end + _CONTEXT_TOKENS], *texts.token_bounds[text : text + 2]
    )

    def as_typed(tokens: range) -> str:
        return "".join(
            " " * bool(texts.starts[token] != texts.ends[token - 1])
            + texts.types[texts.tokens[token]]
            for token in tokens
        )

    left, match, right = map(as_typed, (range(low, first), range(first, end), range(end, high)))
    left += " " * match.startswith(" ")
    return int(texts.starts[first]), int(texts.ends[end - 1]), left.lstrip(), match.lstrip(), right
