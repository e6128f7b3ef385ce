"""Every document of a scan, numbered by role, and the tasks that index them on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.io.folder import Folder
from l1seg.io.hashing import digest
from l1seg.patchwriting import index
from l1seg.patchwriting.packs import Pack, pack
from l1seg.patchwriting.parts import USAGE, Parts, PartSummary
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Role

ROLES: tuple[Role, ...] = ("template", "source", "submission", "archive")
"""The order in which documents are numbered."""

_PERSONS_BLOCK, _ASSIGNMENTS_BLOCK, _USAGE_BLOCK = range(3)
_FEWEST_USERS = 3  # a stem that only two essays use says nothing of the class
_DOCUMENTS_KEPT, _SAMPLES_KEPT = 1000, 16


@dataclass(frozen=True, repr=False)
class ScanFiles:
    """Which files hold a scan. It is all that a task is sent, and it names what tasks write."""

    url: str
    parts: Mapping[Role, Sequence[PartSummary]]

    @cached_property
    def keys(self) -> dict[Role, str]:
        return {role: digest([part.name for part in self.parts[role]]) for role in ROLES}

    @cached_property
    def numbers(self) -> dict[Role, range]:
        sizes = (sum(part.documents for part in self.parts[role]) for role in ROLES)
        bounds = pairwise(accumulate(sizes, initial=0))
        return {role: range(*each) for role, each in zip(ROLES, bounds, strict=True)}

    def read(self, role: Role) -> int:
        """How many documents of this role could be read."""
        return sum(part.read for part in self.parts[role])

    def catalogue_name(self, role: Role) -> str:
        return f"state/catalogue-{self.keys[role]}.pack"

    @cached_property
    def archive_names(self) -> list[str]:
        shards = self._shards(["archive"]) if self.parts["archive"] else 0
        return [f"state/index-{digest(self.keys['archive'], n)}.pack" for n in range(shards)]

    @cached_property
    def hits_names(self) -> list[str]:
        return [f"state/hits-{digest(self.keys, n)}.pack" for n in range(self._shards(ROLES[:3]))]

    def opened(self, *roles: Role) -> Parts:
        return Parts(Folder(self.url), chain.from_iterable(self.parts[role] for role in roles))

    def _shards(self, roles: Sequence[Role]) -> int:
        return index.shard_count(sum(part.words for role in roles for part in self.parts[role]))


def write_catalogue(role: Role, layout: ScanFiles) -> None:
    """Gather what is needed of all the documents of a role, and refuse two with one id."""
    parts = layout.opened(role)
    labels, usage = parts.labels(), parts.usage()
    order = np.argsort(labels["id"])
    for number in order[1:][np.diff(labels["id"][order]) == 0]:
        repeated = parts.document(number).id
        raise InputError(f"Two documents have the id {repeated!r}; give each its own.")
    blocks = labels["person"], labels["assignment"], usage[usage["documents"] >= _FEWEST_USERS]
    Folder(layout.url).write(layout.catalogue_name(role), pack(each.tobytes() for each in blocks))


def write_archive_shard(shard: int, layout: ScanFiles) -> None:
    """Store one shard of the archive's index. It serves until the archive changes."""
    shards = len(layout.archive_names)
    content = index.archive_shard(layout.opened("archive").postings(shard, shards), shard, shards)
    Folder(layout.url).write(layout.archive_names[shard], content)


def write_hits(shard: int, layout: ScanFiles) -> None:
    """Find where one shard of the submissions' seeds recur, and store a block for each part."""
    folder, numbers = Folder(layout.url), layout.numbers
    postings = layout.opened(*ROLES[:3]).postings(shard, len(layout.hits_names))
    seeds = postings["seed"][postings["document"] >= numbers["submission"].start]
    archived = index.look_up(seeds, [Pack(folder, name) for name in layout.archive_names])
    catalogue = Pack(folder, layout.catalogue_name("submission"))
    persons = catalogue.array([_PERSONS_BLOCK], np.uint64)
    first = numbers["submission"].start
    hits = index.hits_of(postings, archived, persons, numbers["source"].start, first)
    del postings, seeds, archived
    sizes = [part.documents for part in layout.parts["submission"]]
    parts = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[hits[:, 0] - first]
    blocks = (rows.tobytes() for rows in index.grouped(hits, parts, len(sizes)))
    folder.write(layout.hits_names[shard], pack(blocks))


class Library:
    """A task's view of the scan. It loads a document when asked, and keeps the latest few."""

    def __init__(self, layout: ScanFiles) -> None:
        self.layout, self.numbers = layout, layout.numbers
        self._folder, self._parts = Folder(layout.url), layout.opened(*ROLES)
        self.has_template = layout.read("template") > 0
        self._batch: dict[int, Prepared] = {}
        self.sample = lru_cache(_SAMPLES_KEPT)(self._sample)
        self._load = lru_cache(_DOCUMENTS_KEPT)(self._parts.document)

    def document(self, number: int) -> Prepared:
        return self._batch.get(number) or self._load(number)

    def open_batch(self, part: int) -> list[tuple[int, Prepared, Array]]:
        """The number, document and hits of each submission in a part."""
        place = len(self.layout.parts["template"]) + len(self.layout.parts["source"]) + part
        first = int(self._parts.bounds[place])
        self._batch = dict(enumerate(self._parts.documents(place), first))
        shards = (Pack(self._folder, name) for name in self.layout.hits_names)
        hits = np.concatenate([each.array([part], np.int32) for each in shards]).reshape(-1, 4)
        own_hits = index.grouped(hits, hits[:, 0] - first, len(self._batch))
        return list(zip(self._batch, self._batch.values(), own_hits, strict=True))

    @cached_property
    def sources(self) -> list[Prepared]:
        parts = self.layout.opened("source")
        every = map(parts.documents, range(len(self.layout.parts["source"])))
        return [each for each in chain.from_iterable(every) if not each.document.reason]

    @cached_property
    def persons(self) -> Array:
        """For each document, a hash that stands for its author, or 0 if it was not read."""
        return self._column(_PERSONS_BLOCK)

    def by_person(self, person: np.uint64) -> Array:
        """The numbers of one author's documents."""
        order, persons = self._person_order
        return order[slice(*(persons.searchsorted(person, side) for side in ("left", "right")))]

    @cached_property
    def assignments(self) -> Array:
        """For each document, a hash of its role and assignment, or 0 if it was not read."""
        return self._column(_ASSIGNMENTS_BLOCK)

    def _sample(self, assignment: int, most: int) -> list[Prepared]:
        """Documents spread evenly over those that answer one assignment."""
        numbers = np.flatnonzero(self.assignments == np.uint64(assignment))
        spread = numbers[np.linspace(0, len(numbers) - 1, min(len(numbers), most)).astype(int)]
        return list(map(self.document, spread.tolist()))

    def users(self, stems: Array) -> Array:
        """How many submissions and how many past essays use each stem, shape (stems, 2)."""
        counts = np.zeros((len(stems), 2))
        for column, (known, documents) in enumerate(self._usage):
            if len(known):
                places = known.searchsorted(stems).clip(max=len(known) - 1)
                counts[:, column] = documents[places] * (known[places] == stems)
        return counts

    @cached_property
    def sizes(self) -> Array:
        """How many submissions and how many past essays were read."""
        return np.array([self.layout.read("submission"), self.layout.read("archive")])

    @cached_property
    def _person_order(self) -> tuple[Array, Array]:
        """Only authors of submissions are asked for, which spares sorting a large archive."""
        present = np.sort(self.persons[self.numbers["submission"]])
        places = present.searchsorted(self.persons).clip(max=len(present) - 1)
        numbers = np.flatnonzero(present[places] == self.persons)
        order = numbers[np.argsort(self.persons[numbers], kind="stable")]
        return order, self.persons[order]

    @cached_property
    def _usage(self) -> list[tuple[Array, Array]]:
        both = (self._catalogue_block(role, _USAGE_BLOCK, USAGE) for role in ROLES[2:])
        return [(np.ascontiguousarray(usage["stem"]), usage["documents"]) for usage in both]

    def _column(self, block: int) -> Array:
        students = (self._catalogue_block(role, block, np.dtype(np.uint64)) for role in ROLES[2:])
        return np.concatenate([np.zeros(self.numbers["submission"].start, np.uint64), *students])

    def _catalogue_block(self, role: Role, block: int, dtype: np.dtype) -> Array:
        if not self.layout.parts[role]:
            return np.zeros(0, dtype)
        return Pack(self._folder, self.layout.catalogue_name(role)).array([block], dtype)
