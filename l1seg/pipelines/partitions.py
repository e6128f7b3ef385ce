"""A tagged, labelled corpus in partitions. The client holds its labels, and no process its text."""

import hashlib
import os
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pyarrow as pa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from l1seg.arrays import Array, bounds_of, row_of
from l1seg.io.batches import Batch
from l1seg.io.reading import Reader
from l1seg.io.store import Part
from l1seg.model.catalogue import Catalogue, entries_of
from l1seg.model.results import Outcome
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import batches_of, over_batches, stored_or_tagged
from l1seg.pipelines.tally import TALLIED, Tally
from l1seg.pipelines.tasks import task
from l1seg.text.settings import TagSettings
from l1seg.text.texts import COLUMNS, Texts

_NONCE = bytes(12)  # each key is used once


class Packed:
    """Texts compressed to a few bytes a token, and kept in a file under `scratch` if given.

    The file's key exists only in memory, so a killed run leaves nothing readable behind.
    """

    def __init__(self, texts: Texts, scratch: str | None) -> None:
        # The gaps between offsets compress far better than the offsets do.
        gaps, lengths = np.diff(texts.starts, prepend=np.int32(0)), texts.ends - texts.starts
        plain = pickle.dumps(replace(texts, starts=gaps, ends=lengths), pickle.HIGHEST_PROTOCOL)
        self._size, self._data = len(plain), pa.compress(plain, "zstd", asbytes=True)
        self._path = scratch and os.path.join(scratch, uuid4().hex)
        if self._path:
            self._key = AESGCM.generate_key(128)
            Path(self._path).write_bytes(AESGCM(self._key).encrypt(_NONCE, self._data, None))
            self._data = b""

    def texts(self) -> Texts:
        """Unpack the texts."""
        data = self._data
        if self._path:
            data = AESGCM(self._key).decrypt(_NONCE, Path(self._path).read_bytes(), None)
        packed: Texts = pickle.loads(pa.decompress(data, self._size, "zstd"))
        starts = np.cumsum(packed.starts, dtype=np.int32)
        return replace(packed, starts=starts, ends=starts + packed.ends)


Source = Packed | Part
"""A partition's texts: packed for this run, or a corpus's part on storage that workers reach."""


@dataclass(frozen=True)
class PartitionedCorpus:
    """The readable, labelled texts of a corpus. Rows are numbered as in `catalogue`."""

    catalogue: Catalogue
    ids: pa.ChunkedArray
    fingerprint: str  # changes with anything that a model or a study could see
    unread: list[Outcome]
    sources: Sequence[Any]  # for each partition, a `Source` or a task that gives one
    partition_of: Array  # (rows,) into `sources`
    place_of: Array  # (rows,) among the texts of that source
    scratch: str | None

    def take(self, rows: Array) -> Any:
        """Return a task that gives the `Texts` of these rows, in this order.

        It unpacks each partition that holds one of them, so before many takes of scattered rows,
        bring those rows together with `regrouped`.
        """
        order = np.argsort(self.partition_of[rows], kind="stable")
        used, counts = np.unique(self.partition_of[rows], return_counts=True)
        sources = [self.sources[partition] for partition in used]
        places = self.place_of[rows][order]
        return task("take", _take, sources, places, bounds_of(counts), np.argsort(order))

    def regrouped(self, groups: Array) -> "PartitionedCorpus":
        """Return the same corpus with a partition for each value of `groups`, of shape (rows,).

        This is a shuffle: each old partition is unpacked once and split among the new ones.
        """
        groups = np.unique(groups, return_inverse=True)[1]
        splits, members = {}, {}
        for partition, rows in _rows_by_value(self.partition_of):
            source, places = self.sources[partition], self.place_of[rows]
            splits[partition] = task("split", _split, source, places, groups[rows], self.scratch)
        place_of = np.empty_like(self.place_of)
        for group, rows in _rows_by_value(groups):
            rows = rows[np.argsort(self.partition_of[rows], kind="stable")]
            place_of[rows] = np.arange(len(rows))
            needed = [splits[partition] for partition in np.unique(self.partition_of[rows])]
            members[group] = task("regroup", _join_group, needed, group, self.scratch)
        return replace(self, sources=list(members.values()), partition_of=groups, place_of=place_of)


class Unlabelled(NamedTuple):
    """Tagged texts that need no labels."""

    partitions: list[Any]  # tasks that give `Texts`
    fingerprint: str


def load(
    cluster: Cluster, reader: Reader, settings: TagSettings, log_counts: bool = True
) -> PartitionedCorpus:
    """Tag what is untagged, and leave each batch where the cluster's tasks can read it."""
    batches, tally = _tag_batches(cluster, reader, settings)
    if log_counts:
        tally.report()
    entries = pa.concat_tables(batch.entries for batch in batches)
    catalogue, kept = Catalogue.from_entries(entries, settings.tokens == "raw")
    bounds = bounds_of([len(batch.entries) for batch in batches])
    partition_of = row_of(bounds)[kept]
    return PartitionedCorpus(
        catalogue,
        ids=entries["id"].filter(kept),
        fingerprint=_fingerprint(batches),
        unread=tally.unjudged,
        sources=[batch.source for batch in batches],
        partition_of=partition_of,
        place_of=np.flatnonzero(kept) - bounds[partition_of],
        scratch=cluster.scratch,
    )


def load_unlabelled(cluster: Cluster, reader: Reader, settings: TagSettings) -> Unlabelled:
    """Do as `load` does, for texts of any L1 or none. An unreadable text is an empty one."""
    batches, tally = _tag_batches(cluster, reader, settings)
    tally.report("General text: ")
    partitions = [task("unpack", _texts_of, batch.source) for batch in batches]
    return Unlabelled(partitions, _fingerprint(batches))


def _tag_batches(
    cluster: Cluster, reader: Reader, settings: TagSettings
) -> tuple[list["_Listed"], Tally]:
    listed, tally = [], Tally()
    batches, shared = batches_of(cluster, reader), (settings, cluster.scratch)
    for batch in over_batches(cluster, _list, batches, *shared, title="Tagging", size=reader.size):
        tally.add_table(batch.tallied)
        if isinstance(batch.source, Packed) and not cluster.scratch:
            batch = batch._replace(source=cluster.share(batch.source, "tokens"))
        listed.append(batch)
    tally.require_any()
    return listed, tally


def _fingerprint(batches: list["_Listed"]) -> str:
    return hashlib.sha256(b"".join(batch.digest for batch in batches)).hexdigest()


class _Listed(NamedTuple):
    source: Source
    entries: pa.Table  # for the catalogue
    tallied: pa.Table
    digest: bytes


def _list(batch: Batch, settings: TagSettings, scratch: str | None) -> _Listed:
    table, is_stored = stored_or_tagged(batch, settings)
    texts = Texts.from_table(table)
    entries = entries_of(table, texts)
    on_shared_storage = is_stored and batch.part and batch.part.data is None
    source = batch.part if batch.part and on_shared_storage else Packed(texts, scratch)
    return _Listed(source, entries, table.select(TALLIED), texts.digest(repr(entries.to_pydict())))


def _rows_by_value(values: Array) -> Iterator[tuple[int, Array]]:
    """Yield each distinct value, in order, with the rows that have it."""
    distinct, counts = np.unique(values, return_counts=True)
    rows = np.split(np.argsort(values, kind="stable"), np.cumsum(counts)[:-1])
    return zip(distinct.tolist(), rows, strict=False)


def _texts_of(source: Source) -> Texts:
    return source.texts() if isinstance(source, Packed) else Texts.from_table(source.table(COLUMNS))


def _take(sources: list[Source], places: Array, bounds: Array, order: Array) -> Texts:
    pieces = (
        _texts_of(source).take(places[start:end])
        for source, (start, end) in zip(sources, pairwise(bounds), strict=True)
    )
    texts = Texts.join(pieces)
    is_in_order = np.array_equal(order, np.arange(len(order)))
    return _sorted_vocabulary(texts if is_in_order else texts.take(order))


def _sorted_vocabulary(texts: Texts) -> Texts:
    """Number words and tags alphabetically, so that no result depends on the partitioning."""

    def alphabetical(names: list[str], ids: Array) -> tuple[list[int], Array]:
        used = np.flatnonzero(np.bincount(ids, minlength=len(names))).tolist()
        order = sorted(used, key=names.__getitem__)
        renumbered = np.zeros(len(names), ids.dtype)
        renumbered[order] = np.arange(len(order))
        return order, renumbered[ids]

    type_order, tokens = alphabetical(texts.types, texts.tokens)
    tag_order, tags = alphabetical(texts.tag_names, texts.tags)
    return replace(
        texts,
        types=[texts.types[i] for i in type_order],
        words=[texts.words[i] for i in type_order],
        tag_names=[texts.tag_names[i] for i in tag_order],
        tokens=tokens,
        tags=tags,
    )


def _split(source: Source, places: Array, groups: Array, scratch: str | None) -> dict[int, Packed]:
    texts = _texts_of(source)
    return {
        group: Packed(texts.take(places[rows]), scratch) for group, rows in _rows_by_value(groups)
    }


def _join_group(splits: list[dict[int, Packed]], group: int, scratch: str | None) -> Packed:
    return Packed(Texts.join(split[group].texts() for split in splits), scratch)
