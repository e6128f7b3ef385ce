"""Which runs of sentences lean further towards published English than the rest of their text."""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, ranges
from l1seg.segmenters.semicrf import SemiCrf, Transitions

_LONGEST = 6  # sentences in one span
_FEWEST_WORDS = 20  # in a span, and in the rest of its text
_FULL_WEIGHT_WORDS = 35  # a longer sentence weighs no more
_LENGTH_POWER = 0.4  # a longer span is surer, though less so than if its sentences were independent
_TEXT_LENGTH_COST = 0.06  # a long text offers chance more places
_SHARPNESS = 25.0  # turns a margin into log odds
_HOPELESS = -0.2  # a margin that gives a span no probability to speak of

_OWN, _BORROWED = range(2)
_ANY_ORDER = Transitions(
    columns=np.array([_OWN, _BORROWED]),
    initial=np.zeros(2),
    final=np.zeros(2),
    sources=np.array([_OWN, _OWN, _BORROWED, _BORROWED]),
    targets=np.array([_OWN, _BORROWED, _OWN, _BORROWED]),
    weights=np.zeros(4),
)


class Rule(NamedTuple):
    """How far a span must lean. The baseline is the mean leaning of the rest of the text."""

    threshold: float
    ceiling: float  # on a leaning: a fluent writer's densest sentences stand out no further
    floor: float  # on the baseline: a very weak writer's best sentences are still not published
    fluent: float  # the baseline above which a writer's own prose varies more
    caution: float  # what each unit of baseline above `fluent` adds to it


class Spans:
    """The spans of one text. Its tables are indexed by last sentence, and then length less one.

    `words` has the number of words in each sentence, with 0 for one that no span may include.
    """

    def __init__(self, words: Array) -> None:
        self._ends = np.arange(1, len(words) + 1)[:, None]
        self._starts = self._ends - 1 - np.arange(_LONGEST)
        self._weights = np.minimum(words, _FULL_WEIGHT_WORDS) / (_FULL_WEIGHT_WORDS / 2)
        inside = self._sums(words)
        is_long_enough = np.minimum(inside, words.sum() - inside) >= _FEWEST_WORDS
        self._allowed = is_long_enough & (self._starts >= 0) & (self._sums(words == 0) == 0)
        self._allowed[:, 0] = False  # one sentence is too little to go on

    def margins(self, leanings: Array, rule: Rule) -> Array:
        """By how much each span passes the rule, or -inf if it cannot be a hint."""
        weights = self._weights
        weighted = weights * leanings.clip(max=rule.ceiling)
        weight, total = self._sums(weights).clip(min=1e-9), self._sums(weighted)
        leaning = total / weight
        rest = (weighted.sum() - total) / (weights.sum() - weight).clip(min=1e-9)
        baseline = rest.clip(min=rule.floor) + rule.caution * (rest - rule.fluent).clip(min=0)
        needed = rule.threshold + _TEXT_LENGTH_COST * np.log(max(len(weights), 1))
        margins = (leaning - baseline) * weight**_LENGTH_POWER - needed
        return np.where(self._allowed, margins, -np.inf)

    def covered(self, is_chosen: Array) -> Array:
        """Whether each sentence lies in one of the chosen spans."""
        covered = np.zeros(len(is_chosen), bool)
        covered[ranges(self._starts[is_chosen], (self._ends - self._starts)[is_chosen])] = True
        return covered

    def probabilities(self, margins: Array) -> Array:
        """The probability that each sentence lies in a span that stands out."""
        if not np.any(margins > _HOPELESS):
            return np.zeros(len(margins))
        table = np.full((*margins.shape, 2), -np.inf)
        table[:, 0, _OWN] = 0
        table[:, :, _BORROWED] = _SHARPNESS * margins
        return SemiCrf(table, _ANY_ORDER).occupancy()[:, _BORROWED]

    def _sums(self, values: Array) -> Array:
        totals = np.append(0, np.cumsum(values))
        return totals[self._ends] - totals[self._starts.clip(min=0)]
