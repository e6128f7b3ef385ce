"""An index of three-word seeds, which says where two documents are worth aligning."""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, mix
from l1seg.compiled import compiled
from l1seg.errors import InputError

SEED = 3
_PLACE_BITS = 28
SOURCE, TEMPLATE = -1, -2
"""These stand in for the author of a document that is no student's."""

_MOST_SOURCE_HITS, _MOST_STUDENT_HITS = 16, 64  # for one seed; keeps repetitive text linear
_CHAIN_GAP, _CHAIN_SPAN = 30, 200  # words


class Index(NamedTuple):
    """Arrays with a value for each word. Sources must come before students' documents."""

    places: Array  # word positions, ordered by their seed
    first: Array  # where a word's seed starts in `places`
    last: Array
    users: Array  # how many students use that seed, up to 255
    templated: Array  # whether a template has it

    @classmethod
    def of(cls, stems: Array, usable: Array, bounds: Array, authors: Array) -> "Index":
        """`authors` has a value for each word."""
        if len(stems) >= 1 << _PLACE_BITS:
            raise InputError(
                f"The scan is over the limit of {1 << _PLACE_BITS:,} words; use a smaller archive."
            )
        seeds, whole = np.zeros(len(stems), np.uint64), usable.copy()
        for offset in range(SEED):
            seeds = mix(seeds, np.roll(stems, -offset))
            whole &= np.roll(usable, -offset)
            if offset and len(stems):
                whole[(bounds[1:] - offset).clip(0)] = False
        places = np.flatnonzero(whole)
        shift = np.uint64(_PLACE_BITS)
        keys = np.sort(seeds[places] >> shift << shift | places.astype(np.uint64))
        return cls(*_group(keys, authors, _PLACE_BITS))


@compiled
def _group(keys: Array, authors: Array, bits: int) -> tuple[Array, ...]:
    shift, size = np.uint64(bits), len(authors)
    places = (keys & np.uint64((1 << bits) - 1)).astype(np.int32)
    first, last, users = (
        np.zeros(size, np.int32),
        np.zeros(size, np.int32),
        np.zeros(size, np.uint8),
    )
    templated = np.zeros(size, np.bool_)
    counted_for = np.full(max(0, authors.max() if size else 0) + 1, -1, np.int32)
    start = 0
    while start < len(keys):
        end, count, given = start, 0, False
        while end < len(keys) and keys[end] >> shift == keys[start] >> shift:
            author = authors[places[end]]
            if author == TEMPLATE:
                given = True
            elif author != SOURCE and counted_for[author] != start:
                counted_for[author] = start
                count += 1
            end += 1
        for place in places[start:end]:
            first[place], last[place], users[place] = start, end, min(count, 255)
            templated[place] = given
        start = end
    return places, first, last, users, templated


@compiled
def hits(
    index: Index, authors: Array, start: int, weights: Array, with_sources: bool, common: int
) -> tuple[Array, Array]:
    """Where the seeds of the document at `start` recur: (offset in it, word position elsewhere)."""
    own, others = [], []
    for offset in range(len(weights) - SEED + 1):
        place, found = start + offset, 0
        if min(weights[offset], weights[offset + 1], weights[offset + 2]) <= 0:
            continue
        if not with_sources and index.users[place] >= common:
            continue
        first, last = index.first[place], index.last[place]
        for other in index.places[first : min(last, first + 4 * _MOST_STUDENT_HITS)]:
            author = authors[other]
            if author == SOURCE if with_sources else author >= 0 and author != authors[place]:
                own.append(offset)
                others.append(np.int64(other))
                found += 1
            elif with_sources:
                break
            if found == (_MOST_SOURCE_HITS if with_sources else _MOST_STUDENT_HITS):
                break
    return np.array(own, np.int64), np.array(others, np.int64)


@compiled
def chains(own: Array, others: Array, documents: Array, weights: Array, least: float) -> Array:
    """Group hits that lie close in both texts, as rows of start and end in each.

    A chain is kept if its seeds cover words of at least this weight.
    """
    found = np.empty((len(own), 4), np.int64)
    previous, covered = np.empty(len(own), np.int64), np.empty(len(own))
    count = oldest = 0
    for hit in np.argsort(others, kind="mergesort"):
        here, there = own[hit], others[hit]
        while oldest < count and found[oldest, 3] + _CHAIN_GAP < there:
            oldest += 1
        chain = max(oldest, count - 64)
        while chain < count and not (
            there - found[chain, 3] <= _CHAIN_GAP
            and found[chain, 0] - _CHAIN_GAP <= here <= found[chain, 1] + _CHAIN_GAP
            and max(there - found[chain, 2], here - found[chain, 0], found[chain, 1] - here)
            < _CHAIN_SPAN
            and documents[previous[chain]] == documents[hit]
        ):
            chain += 1
        if chain == count:
            found[chain], covered[chain], new = (here, here, there, there), 0, SEED
            count += 1
        else:
            new = min(SEED, abs(here - own[previous[chain]]), there - others[previous[chain]])
        covered[chain] += weights[here + SEED - new : here + SEED].sum()
        found[chain, 0], found[chain, 1] = (
            min(found[chain, 0], here),
            max(found[chain, 1], here + SEED),
        )
        found[chain, 3], previous[chain] = there + SEED, hit
    return found[:count][covered[:count] >= least]
