"""The index of three-word seeds, which says where two documents are worth aligning.

Each part of the state keeps its seeds in buckets by hash. A shard is a range of buckets, so one
task can gather it from all the parts and find every recurrence of its seeds, while no process holds
the whole index. The archive's shards are stored, and only the blocks that are asked for get read.
"""

from collections.abc import Sequence

import numpy as np

from l1seg.arrays import Array, ngram_hashes, ranges, row_of
from l1seg.compiled import compiled
from l1seg.patchwriting.packs import Pack, pack

SEED_WORDS = 3
BUCKETS = 256
FEW_HOLDERS = 10
"""A seed in at most this many essays links each to all the others, and beyond that to a few."""

POSTING = np.dtype([("seed", "<u8"), ("document", "<i4"), ("position", "<i4")])
"""One occurrence of a seed. Postings are kept in order of seed, then document, then position."""

HOLDERS, ARCHIVE_HOLDERS = -1, -2
"""In place of a document's number, these say that the `position` is a count of documents."""

_SHARD_POSTINGS = 1 << 20
_BLOCK_POSTINGS = 256  # in the archive, where a block is read for each seed that is looked up
# These bounds on the hits of one seed keep the work linear in copiers, and in repetitive text.
_NEAREST_HOLDERS, _REPEATS, _READING_HITS, _MOST_DRAFTS = 2, 2, 16, 50
_MOST_HITS = 2 + 2 * _READING_HITS + 2 * FEW_HOLDERS * _REPEATS


def postings_of(stems: Array, bounds: Array) -> Array:
    """The seeds of documents whose words are `stems[bounds[i] : bounds[i + 1]]`."""
    counts = np.maximum(np.diff(bounds) - SEED_WORDS + 1, 0)
    words = ranges(bounds[:-1], counts)
    seeds = ngram_hashes(stems, SEED_WORDS)[words]
    postings = np.empty(len(words), POSTING)
    postings["seed"], postings["document"] = seeds, row_of(bounds)[words]
    postings["position"] = words - np.repeat(bounds[:-1], counts)
    return in_seed_order(postings)


def in_seed_order(postings: Array) -> Array:
    return postings.take(np.argsort(postings["seed"], kind="stable"))


def shard_count(words: int) -> int:
    """How many shards keep each small. It is a power of two, so that it divides the buckets."""
    return min(BUCKETS, 1 << (words // _SHARD_POSTINGS).bit_length())


def slot_of(seeds: Array, slots: int) -> Array:
    """Which of a power of two of equal ranges of hashes each seed is in."""
    return (seeds >> np.uint64(32)).astype(np.int64) >> (33 - slots.bit_length())


def in_blocks(postings: Array, slots: int, wanted: range) -> list[bytes]:
    """Sorted postings cut into one block for each of the wanted slots."""
    edges = np.searchsorted(slot_of(postings["seed"], slots), [*wanted, wanted.stop])
    data, offsets = postings.tobytes(), (edges * POSTING.itemsize).tolist()
    return [data[offsets[slot] : offsets[slot + 1]] for slot in range(len(wanted))]


def archive_shard(postings: Array, shard: int, shards: int) -> bytes:
    """The stored form of one shard of the archive. Of a common seed it keeps a count and a few."""
    thinned = _thinned(postings)
    blocks = 1 << (len(thinned) // _BLOCK_POSTINGS).bit_length()
    return pack(in_blocks(thinned, shards * blocks, range(shard * blocks, (shard + 1) * blocks)))


def look_up(seeds: Array, shards: Sequence[Pack]) -> Array:
    """The archive's postings of these sorted seeds."""
    found = [np.zeros(0, POSTING)]
    edges = np.searchsorted(slot_of(seeds, len(shards) or 1), np.arange(len(shards) + 1))
    for stored, first, last in zip(shards, edges, edges[1:], strict=False):
        if len(wanted := seeds[first:last]):
            blocks = np.unique(slot_of(wanted, len(shards) * len(stored))) % len(stored)
            postings = stored.array(blocks, POSTING)
            places = np.searchsorted(wanted, postings["seed"]).clip(max=len(wanted) - 1)
            found.append(postings[wanted[places] == postings["seed"]])
    return np.concatenate(found)


@compiled
def _holders(postings: Array, start: int, holders: Array) -> int:
    """Count the documents that hold the seed at `start`.

    `holders` is filled with where each one's postings begin, and then where the last one's end.
    """
    count, end = 0, start
    while end < len(postings) and postings[end].seed == postings[start].seed:
        if end == start or postings[end].document != postings[end - 1].document:
            holders[count] = end
            count += 1
        end += 1
    holders[count] = end
    return count


@compiled
def _thinned(postings: Array) -> Array:
    kept, holders = np.empty_like(postings), np.empty(len(postings) + 1, np.int64)
    size = start = 0
    while start < len(postings):
        count = _holders(postings, start, holders)
        if count > FEW_HOLDERS:
            kept[size] = postings[start]
            kept[size].document, kept[size].position = ARCHIVE_HOLDERS, count
            size += 1
        for holder in range(count if count <= FEW_HOLDERS else _NEAREST_HOLDERS):
            for at in range(holders[holder], min(holders[holder + 1], holders[holder] + _REPEATS)):
                kept[size] = postings[at]
                size += 1
        start = holders[count]
    return kept[:size]


@compiled
def hits_of(
    postings: Array, archived: Array, persons: Array, first_source: int, first_essay: int
) -> Array:
    """Where the submissions' seeds recur.

    Parameters
    ----------
    postings
        One shard of the templates, sources and submissions, which are numbered in that order.
    archived
        What `look_up` gives for the same seeds. The archive is numbered after the submissions.
    persons
        Who wrote each submission.
    first_source, first_essay
        The numbers at which the sources and the submissions start.

    Returns
    -------
    Rows of a submission, a position in it, another document and the position there, shape (n, 4).
    Counts of the seed's other holders come as rows too, where they are not zero.
    """
    hits, size = np.empty((len(postings) + _MOST_HITS, 4), np.int32), 0
    holders, targets = np.empty(len(postings) + 1, np.int64), np.empty((_MOST_HITS, 2), np.int32)
    start = past = 0
    while start < len(postings):
        count, seed = _holders(postings, start, holders), postings[start].seed
        while past < len(archived) and archived[past].seed < seed:
            past += 1
        is_archived = past < len(archived) and archived[past].seed == seed
        if count > 1 or is_archived:
            first = 0
            while first < count and postings[holders[first]].document < first_essay:
                first += 1
            shared = _add_readings(targets, postings[start : holders[first]], first_source)
            if is_archived:
                shared = _add_archive(targets, shared, archived[past:], first_essay + len(persons))
            essays = holders[first : count + 1]
            for essay in range(count - first):
                rows = _add_essays(targets, shared, postings, essays, essay, persons, first_essay)
                for own in range(essays[essay], essays[essay + 1]):
                    if size + rows > len(hits):
                        hits = np.concatenate((hits, hits))
                    for row in range(rows):
                        hits[size, 0], hits[size, 1] = (
                            postings[own].document,
                            postings[own].position,
                        )
                        hits[size, 2], hits[size, 3] = targets[row, 0], targets[row, 1]
                        size += 1
        start = holders[count]
    return hits[:size]


@compiled
def _add(targets: Array, size: int, document: int, position: int) -> int:
    targets[size, 0], targets[size, 1] = document, position
    return size + 1


@compiled
def _add_readings(targets: Array, postings: Array, first_source: int) -> int:
    size = templates = 0
    for posting in postings:
        is_template = posting.document < first_source
        if size < _READING_HITS + (0 if is_template else templates):
            size = _add(targets, size, posting.document, posting.position)
            templates += is_template
    return size


@compiled
def _add_archive(targets: Array, size: int, postings: Array, first_archived: int) -> int:
    """Add the postings of the seed that `postings` start with, and the count of its holders."""
    holders, previous = 0, -1
    for posting in postings:
        if posting.seed != postings[0].seed:
            break
        if posting.document == ARCHIVE_HOLDERS:
            holders = posting.position - _NEAREST_HOLDERS
        else:
            size = _add(targets, size, first_archived + posting.document, posting.position)
            holders, previous = holders + (posting.document != previous), posting.document
    return _add(targets, size, ARCHIVE_HOLDERS, holders)


@compiled
def _add_essays(
    targets: Array, size: int, postings: Array, essays: Array, own: int, persons: Array, first: int
) -> int:
    """Add the other submissions that hold a seed, whose postings are bounded by `essays`.

    Where they are many, only the nearest on each side are added, so that copiers form a chain.
    """
    count = len(essays) - 1
    reach = FEW_HOLDERS if count <= FEW_HOLDERS else _NEAREST_HOLDERS
    person = persons[postings[essays[own]].document - first]
    for step in (-1, 1):
        classmates = drafts = 0
        other = own + step
        while 0 <= other < count and classmates < reach and drafts < _MOST_DRAFTS:
            is_draft = persons[postings[essays[other]].document - first] == person
            classmates, drafts = classmates + (not is_draft), drafts + is_draft
            if not is_draft or drafts <= reach:
                for at in range(essays[other], min(essays[other + 1], essays[other] + _REPEATS)):
                    size = _add(targets, size, postings[at].document, postings[at].position)
            other += step
    return _add(targets, size, HOLDERS, count - 1) if count > 1 else size


def grouped(hits: Array, groups: Array, count: int) -> list[Array]:
    """The hits of each of `count` groups, given the group of each hit."""
    order = np.argsort(groups.astype(np.min_scalar_type(count)), kind="stable")  # a radix sort
    return np.split(hits.take(order, axis=0), np.bincount(groups, minlength=count).cumsum()[:-1])
