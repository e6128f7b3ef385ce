"""Span scores: what a model thinks of sentences `start:end` as one segment, in a given state."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled

_BLOCK_VALUES = 1 << 15  # a block stays in cache between being scored and being searched


class SpanScores(Protocol):
    """What a search needs of a model."""

    @property
    def size(self) -> int:
        """The number of sentences."""

    def blocks(self) -> Iterator[Array]:
        """Scores of shape (ends, lengths, states), for the ends 1 to `size` in turn.

        Index d is the span of d + 1 sentences; spans that would start before the text are
        undefined. A block is valid until the next is asked for.
        """


class Bags(NamedTuple):
    """One document's items (words or tag n-grams), sentence by sentence."""

    items: Array  # (items,) int32 ids below len(groups)
    bounds: Array  # (sentences + 1,) into items
    groups: Array  # (vocabulary,) int8: which of a state's two prior values an id takes


@dataclass(frozen=True)
class Dirichlet:
    """The Dirichlet compound multinomial log likelihood, over the document's own vocabulary.

    State s puts the prior `priors[states[0, s]]` on items of group 0, and `priors[states[1, s]]`
    on those of group 1. The likelihood separates by group, so one running sum for each prior value
    and group serves every pair of values.
    """

    bags: Bags
    priors: Array  # (values,)
    states: Array  # (2, states) uint32
    longest: int | None = None

    @classmethod
    def symmetric(cls, bags: Bags, priors: Array, longest: int | None = None) -> "Dirichlet":
        """One state for each prior."""
        each = np.arange(len(priors), dtype=np.uint32)
        return cls(bags, priors, np.array((each, each)), longest)

    @property
    def size(self) -> int:
        return len(self.bags.bounds) - 1

    def blocks(self) -> Iterator[Array]:
        size, states = self.size, self.states.shape[1]
        longest = min(size, self.longest or size)
        entries, entry_bounds, types, most = _count(*self.bags)
        rising = _log_rising(self.priors, most)
        lgammas, origins = _lgamma_runs(self.priors, self.states, types, len(self.bags.items))
        sums = np.zeros((2, size, len(self.priors)))
        steps = np.zeros_like(sums)
        block = np.empty((min(size, max(1, _BLOCK_VALUES // (longest * states))), longest, states))
        for first in range(0, size, len(block)):
            out = block[: size - first]
            _score_ends(
                out,
                first,
                self.bags.bounds,
                entries,
                entry_bounds,
                self.states,
                rising,
                lgammas,
                origins,
                sums,
                steps,
            )
            yield out

    def table(self) -> Array:
        return np.concatenate([block.copy() for block in self.blocks()])

    def terms(self, sums: Array) -> tuple[Array, Array]:
        """Give the parts of every span's score apart, for a search that adds them itself.

        This fills `sums`, of shape (groups, spans, prior values), in which the span `start:end`
        has the index `end * (end - 1) / 2 + start`. It returns `lgammas` and each state's `origin`.
        A span of n items scores its two groups' sums less `lgammas[origin + n] - lgammas[origin]`.
        """
        entries, entry_bounds, types, most = _count(*self.bags)
        _sum_every_span(sums, entries, entry_bounds, _log_rising(self.priors, most))
        return _lgamma_runs(self.priors, self.states, types, len(self.bags.items))


_SENTENCE, _COUNT, _GROUP, _PREVIOUS = range(4)


@compiled
def _count(items: Array, bounds: Array, groups: Array) -> tuple[Array, Array, Array, int]:
    """An entry for each distinct item of each sentence, linked to that item's previous entry."""
    entries = np.empty((len(items), 4), np.int32)
    entry_bounds = np.zeros(len(bounds), np.int64)
    latest = np.full(len(groups), -1, np.int32)
    totals = np.zeros(len(groups), np.int32)
    types = np.zeros(2)
    used = most = 0
    for sentence in range(len(bounds) - 1):
        for item in items[bounds[sentence] : bounds[sentence + 1]]:
            if latest[item] < entry_bounds[sentence]:
                types[groups[item]] += latest[item] < 0
                entries[used, _SENTENCE] = sentence
                entries[used, _COUNT] = 0
                entries[used, _GROUP] = groups[item]
                entries[used, _PREVIOUS] = latest[item]
                latest[item] = used
                used += 1
            entries[latest[item], _COUNT] += 1
            totals[item] += 1
            most = max(most, totals[item])
        entry_bounds[sentence + 1] = used
    return entries, entry_bounds, types, most


@compiled
def _log_rising(priors: Array, most: int) -> Array:
    """lgamma(n + prior) - lgamma(prior) for n up to `most`, shape (most + 1, values)."""
    table = np.zeros((most + 1, len(priors)))
    for n in range(most):
        for p in range(len(priors)):
            table[n + 1, p] = table[n, p] + math.log(n + priors[p])
    return table


@compiled
def _lgamma_runs(priors: Array, states: Array, types: Array, total: int) -> tuple[Array, Array]:
    """A table where `[origins[s] + n]` is lgamma(n + state s's prior mass), up to a constant.

    Masses that differ by a whole number share one run of the table. On a grid nearly all do, so
    900 states need ten runs.
    """
    masses = np.empty(states.shape[1])
    run_of = np.empty(len(masses), np.int64)
    lows, highs = np.empty(len(masses)), np.empty(len(masses))
    runs = 0
    for s in range(len(masses)):
        mass = types[0] * priors[states[0, s]] + types[1] * priors[states[1, s]]
        masses[s] = mass = mass if total else 1.0
        run = 0
        while run < runs:
            gap = mass - lows[run]
            if abs(gap - np.rint(gap)) < 1e-13 * mass and abs(gap) < total + 4096:
                break
            run += 1
        if run == runs:
            lows[run], highs[run] = mass, mass
            runs += 1
        lows[run], highs[run], run_of[s] = min(lows[run], mass), max(highs[run], mass), run

    firsts = np.zeros(runs + 1, np.int64)
    for run in range(runs):
        firsts[run + 1] = firsts[run] + round(highs[run] - lows[run]) + total + 1
    table = np.zeros(firsts[runs])
    for run in range(runs):
        for n in range(firsts[run + 1] - firsts[run] - 1):
            table[firsts[run] + n + 1] = table[firsts[run] + n] + math.log(lows[run] + n)
    origins = np.empty(len(masses), np.uint32)
    for s in range(len(masses)):
        origins[s] = firsts[run_of[s]] + round(masses[s] - lows[run_of[s]])
    return table, origins


@compiled
def _extend_spans(
    last: int,
    earliest: int,
    entries: Array,
    entry_bounds: Array,
    rising: Array,
    sums: Array,
    steps: Array,
) -> None:
    """Add the sentence `last` to every span that starts at `earliest` or later.

    `sums[g, start]` is the sum of rising factorials over group g's items since `start`. What a
    new item adds to it changes only at the sentences where that item stood before, so those
    changes go into `steps` and one pass accumulates them.
    """
    values = rising.shape[1]
    for entry in range(entry_bounds[last], entry_bounds[last + 1]):
        new, group = np.uint32(entries[entry, _COUNT]), np.uint32(entries[entry, _GROUP])
        for p in range(values):
            steps[group, np.uint32(last), p] += rising[new, p]
        seen, earlier = np.uint32(0), entries[entry, _PREVIOUS]
        while earlier >= entry_bounds[earliest]:
            at = np.uint32(entries[earlier, _SENTENCE])
            more = np.uint32(seen + entries[earlier, _COUNT])
            for p in range(values):
                steps[group, at, p] += (rising[more + new, p] - rising[more, p]) - (
                    rising[seen + new, p] - rising[seen, p]
                )
            seen, earlier = more, entries[earlier, _PREVIOUS]

    gain = np.zeros((2, values))
    for back in range(last + 1 - earliest):
        start = np.uint32(last - back)
        for p in range(values):
            gain[0, p] += steps[0, start, p]
            gain[1, p] += steps[1, start, p]
            steps[0, start, p] = steps[1, start, p] = 0
            sums[0, start, p] += gain[0, p]
            sums[1, start, p] += gain[1, p]


@compiled
def _sum_every_span(out: Array, entries: Array, entry_bounds: Array, rising: Array) -> None:
    sentences, values = len(entry_bounds) - 1, rising.shape[1]
    sums, steps = np.zeros((2, sentences, values)), np.zeros((2, sentences, values))
    for last in range(sentences):
        _extend_spans(last, 0, entries, entry_bounds, rising, sums, steps)
        for group in range(2):
            source, target = sums[group].ravel(), out[group, last * (last + 1) // 2 :].ravel()
            for at in range((last + 1) * values):
                target[at] = source[at]


@compiled
def _score_ends(
    out: Array,
    first: int,
    bounds: Array,
    entries: Array,
    entry_bounds: Array,
    states: Array,
    rising: Array,
    lgammas: Array,
    origins: Array,
    sums: Array,
    steps: Array,
) -> None:
    """Score the spans that end at sentence `first`, and at the next for each row of `out`."""
    for row in range(len(out)):
        last = first + row
        earliest = max(0, last + 1 - out.shape[1])
        _extend_spans(last, earliest, entries, entry_bounds, rising, sums, steps)
        for back in range(last + 1 - earliest):
            start = np.uint32(last - back)
            length = np.uint64(bounds[last + 1] - bounds[start])
            for s in range(out.shape[2]):
                normaliser = lgammas[origins[s] + length] - lgammas[origins[s]]
                out[row, back, s] = (
                    sums[0, start, states[0, s]] + sums[1, start, states[1, s]] - normaliser
                )
