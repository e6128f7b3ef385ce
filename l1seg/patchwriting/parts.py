"""A part of the state: a batch of prepared documents, with their labels and seeds, in one pack.

A part is named by its content and never changed. Its blocks are the documents' keys, a record for
each document, their labels, how many of them use each stem, and their seeds in buckets.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from l1seg.arrays import Array, bounds_of, row_of
from l1seg.io.folder import Folder
from l1seg.io.hashing import digest
from l1seg.patchwriting.index import BUCKETS, POSTING, in_blocks, in_seed_order, postings_of
from l1seg.patchwriting.packs import Pack, pack
from l1seg.patchwriting.prepared import Prepared

LABELS = np.dtype([("id", "<u8"), ("person", "<u8"), ("assignment", "<u8")])
"""Hashes for one document. Those of the person and the assignment are 0 if it was not read."""
USAGE = np.dtype([("stem", "<u4"), ("documents", "<u4")])

_LABELS_BLOCK, _USAGE_BLOCK = -BUCKETS - 2, -BUCKETS - 1


def hash_of(*content: Any) -> int:
    """The `digest` of these values as a 64-bit number."""
    return int(digest(*content)[:16], 16)


def name_key(author: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(author.casefold().split())


@dataclass(frozen=True)
class PartSummary:
    """All that the client keeps of a part."""

    name: str
    documents: int
    words: int
    problems: list[tuple[str, str, str]]  # an id, a status, and what was not read and why
    readings: list[str]  # the ids of the sources that were read

    @property
    def read(self) -> int:
        return self.documents - sum(status != "ok" for _, status, _ in self.problems)


def summary_of(name: str, documents: Sequence[Prepared]) -> PartSummary:
    """What the client keeps of the part that holds these documents."""
    problems = []
    for document in (each.document for each in documents):
        partly = [notice.message for notice in document.notices if notice.kind != "format"]
        if cause := document.reason or " ".join(partly):
            problems.append((document.id, str(document.status), cause))
    readings = [each.id for each in documents if each.role == "source" and not each.document.reason]
    words = sum(len(each.stems) for each in documents)
    return PartSummary(name, len(documents), words, problems, readings)


def part_content(documents: Sequence[Prepared]) -> bytes:
    """The bytes of the part that holds these documents."""
    stems = np.concatenate([each.stems for each in documents])
    bounds = bounds_of([len(each.stems) for each in documents])
    uses = np.sort(stems.astype(np.int64) << 24 | row_of(bounds))
    first_uses = uses[np.diff(uses, prepend=-1) > 0] >> 24
    return pack(
        [
            np.array([each.key for each in documents], np.uint64).tobytes(),
            *(each.to_record() for each in documents),
            np.array(list(map(_labels, documents)), LABELS).tobytes(),
            _usage(first_uses, np.ones(len(first_uses))).tobytes(),
            *in_blocks(postings_of(stems, bounds), BUCKETS, range(BUCKETS)),
        ]
    )


def person_of(prepared: Prepared) -> int:
    """A lasting user id decides who is who, and else the name. With neither, a file is a person."""
    document = prepared.document
    if document.author_id:
        return hash_of("id", document.author_id)
    return hash_of("name", name_key(document.author)) if document.author else prepared.key


def assignment_of(prepared: Prepared) -> int:
    """A hash that the essays on one task in one term have in common."""
    return hash_of(prepared.role, prepared.document.prompt)


def _labels(prepared: Prepared) -> tuple[int, int, int]:
    if prepared.document.reason:
        return hash_of(prepared.id), 0, 0
    return hash_of(prepared.id), person_of(prepared), assignment_of(prepared)


def _usage(stems: Array, counts: Array) -> Array:
    distinct, places = np.unique(stems, return_inverse=True)
    usage = np.empty(len(distinct), USAGE)
    usage["stem"], usage["documents"] = distinct, np.bincount(places, counts, len(distinct))
    return usage


class Parts:
    """Stored parts, whose documents are numbered from 0 in order."""

    def __init__(self, folder: Folder, summaries: Iterable[PartSummary]) -> None:
        summaries = list(summaries)
        self._packs = [Pack(folder, each.name) for each in summaries]
        self.bounds = bounds_of([each.documents for each in summaries])

    def document(self, number: int) -> Prepared:
        part = int(np.searchsorted(self.bounds, number, "right")) - 1
        return Prepared.from_record(self._packs[part].block(1 + number - self.bounds[part]))

    def documents(self, part: int) -> list[Prepared]:
        blocks = range(1, 1 + self.bounds[part + 1] - self.bounds[part])
        return list(map(Prepared.from_record, self._packs[part].blocks(blocks)))

    def labels(self) -> Array:
        each = (stored.array([_LABELS_BLOCK], LABELS) for stored in self._packs)
        return np.concatenate([np.zeros(0, LABELS), *each])

    def usage(self) -> Array:
        """How many documents use each stem, in order of stem."""
        total, waiting = np.zeros(0, USAGE), list[Array]()
        for stored in self._packs:
            waiting.append(stored.array([_USAGE_BLOCK], USAGE))
            if sum(map(len, waiting)) > len(total) or stored is self._packs[-1]:
                joined, waiting = np.concatenate([total, *waiting]), []
                total = _usage(joined["stem"], joined["documents"])
        return total

    def postings(self, shard: int, shards: int) -> Array:
        """One shard of the seeds of all these documents."""
        width = BUCKETS // shards
        blocks = range(shard * width - BUCKETS, (shard + 1) * width - BUCKETS)
        pieces = [np.zeros(0, POSTING)]
        for stored, first in zip(self._packs, self.bounds, strict=False):
            pieces.append(stored.array(blocks, POSTING))
            pieces[-1]["document"] += first
        return in_seed_order(np.concatenate(pieces))
