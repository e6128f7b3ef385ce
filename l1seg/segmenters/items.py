"""What the paper's models count in a text: stems, tag n-grams, or discriminative n-grams."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from runpy import run_path
from typing import NamedTuple

import numpy as np
import Stemmer

from l1seg.arrays import Array, bounds_of, numbered
from l1seg.compiled import compiled
from l1seg.evidence.discriminative import Ranking, TagGrams
from l1seg.options import Overlap
from l1seg.segmenters.scores import Bags
from l1seg.text.texts import Texts


class Items(NamedTuple):
    """The item that each token counts as."""

    ids: Array  # (tokens,) int32; -1 where a token counts for nothing
    groups: Array  # (vocabulary,) int8

    @classmethod
    def alike(cls, ids: Array) -> "Items":
        return cls(ids.astype(np.int32, copy=False), np.zeros(ids.max(initial=0) + 1, np.int8))

    def bags(self, sentence_bounds: Array, text_bounds: Array) -> Iterator[Bags]:
        """One for each text."""
        counted = self.ids >= 0
        items, bounds = self.ids[counted], bounds_of(counted)[sentence_bounds]
        for first, last in pairwise(text_bounds):
            own = bounds[first : last + 1]
            yield Bags(items[own[0] : own[-1]], own - own[0], self.groups)


def stems(texts: Texts) -> Items:
    """Lower-cased Porter stems, less stop words and punctuation, as BayesSeg prepares text."""
    ids = numbered({"": 0}, stem_words(texts.lowered)) - 1
    return Items.alike(ids[texts.tokens])


def stem_words(words: list[str]) -> list[str]:
    """The stem of each lower-cased word, or "" if it does not count."""
    stop_words = _stop_words()
    # The stemmer leaves nothing of "s", which must still count.
    return [
        "" if word in stop_words or not any(map(str.isalnum, word)) else stem or word
        for word, stem in zip(words, Stemmer.Stemmer("porter", 0).stemWords(words), strict=True)
    ]


@cache
def _stop_words() -> set[str]:
    """spaCy's list. Its file is run alone, since importing spaCy takes longer than a short job."""
    spacy = find_spec("spacy")
    assert spacy and spacy.origin
    return run_path(str(Path(spacy.origin).with_name("lang") / "en/stop_words.py"))["STOP_WORDS"]


def discriminative(grams: TagGrams, rankings: tuple[Ranking, Ranking], overlap: Overlap) -> Items:
    """The n-grams on two L1s' lists. One that is on both goes to the L1 that weighs it more."""
    first, second = rankings
    listed = first | second
    weights = np.array([[ranking.get(name, 0) for ranking in rankings] for name in listed])
    weights = weights.reshape(-1, 2)
    ids = grams.find(listed).copy()
    if overlap == "resolve":
        at = np.flatnonzero(ids >= 0)
        _drop_overlapped(
            ids, at[np.argsort(-weights.max(axis=1)[ids[at]], kind="stable")], grams.order
        )
    return Items(ids, weights.argmax(axis=1).astype(np.int8))


@compiled
def _drop_overlapped(ids: Array, heaviest_first: Array, order: int) -> None:
    """The paper's rule: of n-grams that share a token, the one with the higher weight stays."""
    for at in heaviest_first:
        if ids[at] >= 0:
            ids[max(0, at - order + 1) : at] = -1
            ids[at + 1 : at + order] = -1
