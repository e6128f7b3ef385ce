"""Choosing a view's n-grams and their scales, from counts that grow block by block."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.compiled import compiled
from l1seg.evidence.base import Examples
from l1seg.evidence.features import Features


class NgramCounts(NamedTuple):
    """How widely the n-grams of one view are used."""

    hashes: Array  # (n-grams,)
    writers: Array  # (n-grams, labels) how many writers with each label use it
    pieces: Array  # (n-grams,) how many pieces hold it
    total_pieces: int

    @classmethod
    def empty(cls, labels: int) -> "NgramCounts":
        """The counts of no text."""
        return cls(
            np.zeros(0, np.uint64), np.zeros((0, labels), np.int32), np.zeros(0, np.int32), 0
        )

    def plus(self, view: str, pieces: Examples) -> "NgramCounts":
        """Add the pieces of writers who were not counted before. A writer's are consecutive."""
        features, known = Features(pieces.texts), len(self.hashes)
        encoded = pa.array(np.append(self.hashes, features.hashes(view))).dictionary_encode()
        hashes, grams = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()[known:]
        held, bounds = features.presence(view, grams.copy(), len(hashes), pieces.texts.token_bounds)
        writers = np.pad(self.writers, ((0, len(hashes) - known), (0, 0)))
        holders = np.pad(self.pieces, (0, len(hashes) - known))
        _count(held, bounds, pieces.classes, pieces.writers, writers, holders)
        return NgramCounts(hashes, writers, holders, self.total_pieces + len(pieces.texts))

    def commonest(self, most: int, fewest_writers: int) -> "NgramCounts":
        """Keep up to `most` n-grams, those with the most writers first."""
        totals = np.einsum("gl->g", self.writers)
        kept = np.flatnonzero(totals >= fewest_writers)
        kept = kept[np.argsort(self.hashes[kept])]  # so that ties do not depend on the texts' order
        kept = kept[np.argsort(-totals[kept], kind="stable")[:most]]
        return self._replace(
            hashes=self.hashes[kept], writers=self.writers[kept], pieces=self.pieces[kept]
        )

    def scales(self, least_contrast: float) -> Array:
        """Favour rare n-grams, and those whose share of writers differs between labels."""
        shares = (self.writers.sum(axis=0) + 1) / (self.writers.sum() + self.writers.shape[1])
        contrast = np.log(self.writers / shares + 2, dtype=np.float32).std(axis=1)
        rarity = 1 + np.log((1 + self.total_pieces) / (1 + self.pieces))
        return (np.sqrt(rarity) * (least_contrast + contrast)).astype(np.float32)


@compiled
def _count(
    grams: Array, bounds: Array, classes: Array, writers: Array, users: Array, holders: Array
) -> None:
    """Add each piece's n-grams to `holders`, and each writer's once to `users`."""
    last_user = np.full(len(holders), -1, np.int32)
    for piece in range(len(classes)):
        writer, label = writers[piece], classes[piece]
        for gram in grams[bounds[piece] : bounds[piece + 1]]:
            holders[gram] += 1
            users[gram, label] += last_user[gram] != writer
            last_user[gram] = writer
