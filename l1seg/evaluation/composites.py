"""Documents with known boundaries, made by joining essays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from l1seg.arrays import Array, bounds_of, ranges
from l1seg.text.texts import Texts

_FEWEST_SENTENCES = 5

Recipe = list[int]
"""The essays of one composite, in order."""


class CountedTexts(Protocol):
    """All that planning needs to know of `Texts`."""

    @property
    def sentence_counts(self) -> Array: ...
    @property
    def text_bounds(self) -> Array: ...


@dataclass(frozen=True)
class Composites:
    """Which sentences of some essays make up each composite."""

    recipes: list[Recipe]
    sentences: Array  # into the essays' sentences
    essay_bounds: Array  # (essays used + 1,) into `sentences`
    text_bounds: Array  # (composites + 1,) into `sentences`

    @classmethod
    def plan(cls, essays: CountedTexts, recipes: list[Recipe], trimmed: bool) -> "Composites":
        """Lay out the recipes. Trimming drops each essay's first and last sentence."""
        used = np.array([essay for recipe in recipes for essay in recipe], np.int64)
        lengths = essays.sentence_counts[used] - 2 * trimmed
        bounds = bounds_of(lengths)
        sentences = ranges(essays.text_bounds[used] + trimmed, lengths)
        return cls(recipes, sentences, bounds, bounds[bounds_of([len(r) for r in recipes])])

    def of(self, essays: Texts) -> Texts:
        """Return the composites as texts."""
        return essays.compose(self.sentences, self.text_bounds)

    def boundaries(self) -> Iterator[Array]:
        """Yield each composite's true boundaries."""
        for first, last in pairwise(bounds_of([len(recipe) for recipe in self.recipes])):
            yield self.essay_bounds[first + 1 : last] - self.essay_bounds[first]

    def per_sentence(self, per_essay: Array) -> Array:
        """Repeat each essay's value for its sentences in the composites."""
        used = [essay for recipe in self.recipes for essay in recipe]
        return np.repeat(per_essay[used], np.diff(self.essay_bounds))


def long_enough(sentence_counts: Array, trimmed: bool) -> Array:
    """Return whether each essay can be a segment of a composite."""
    return sentence_counts >= _FEWEST_SENTENCES + 2 * trimmed


def pools(essays: Array, keys: Array, rng: np.random.Generator) -> dict[int, list[int]]:
    """Return the essays that share each key, shuffled."""
    grouped = defaultdict(list)
    for essay in rng.permutation(essays).tolist():
        grouped[int(keys[essay])].append(essay)
    return dict(sorted(grouped.items()))


def alternate(one: list[int], other: list[int], sizes: range) -> Iterator[Recipe]:
    """Draw from two pools in turn, each essay once, while a composite of a right size is left."""
    turns = [list(one), list(other)]
    while True:
        turns.sort(key=len, reverse=True)
        size = min(sizes[-1], 2 * len(turns[0]), 2 * len(turns[1]) + 1)
        if size < sizes[0]:
            return
        yield [turns[place % 2].pop() for place in range(size)]


def two_l1s(
    essays: Array,
    classes: Array,
    prompts: Array,
    pair: tuple[int, int],
    sizes: range,
    rng: np.random.Generator,
) -> list[Recipe]:
    """Draw composites on one prompt, in which the `pair` of L1s take turns."""
    one, other = (pools(essays[classes[essays] == l1], prompts, rng) for l1 in pair)
    return [r for prompt in one for r in alternate(one[prompt], other.get(prompt, []), sizes)]


def two_topics(
    essays: Array, prompts: Array, sizes: range, rng: np.random.Generator
) -> list[Recipe]:
    """Draw composites from essays of one L1, in which two prompts take turns."""
    by_size = sorted(pools(essays, prompts, rng).values(), key=len, reverse=True)
    pairs = zip(by_size[::2], by_size[1::2], strict=False)
    return [recipe for one, other in pairs for recipe in alternate(one, other, sizes)]


def different_writers(groups: Iterable[list[int]], authors: Array, sizes: range) -> list[Recipe]:
    """Deal each pool's essays into composites in which no writer comes twice."""
    recipes = []
    for pool in groups:
        waiting: list[dict[int, int]] = []
        for essay in pool:
            run = next((run for run in waiting if authors[essay] not in run), None)
            if run is None:
                waiting.append(run := {})
            run[authors[essay]] = essay
            if len(run) == sizes[-1]:
                waiting.remove(run)
                recipes.append(list(run.values()))
        recipes += [list(run.values()) for run in waiting if len(run) >= sizes[0]]
    return recipes
