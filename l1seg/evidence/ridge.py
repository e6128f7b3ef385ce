"""Fitting the n-gram classifier: ridge regression on which n-grams a passage holds."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.linalg import helmert
from scipy.sparse import csc_array, csr_array
from scipy.sparse.linalg import LinearOperator, cg

from l1seg.arrays import Array, bounds_of, row_of, row_sums
from l1seg.compiled import compiled
from l1seg.evidence.features import LETTERS, VIEWS, Features
from l1seg.evidence.linear import LinearModel, View
from l1seg.evidence.passages import Passages, passage_bounds
from l1seg.evidence.vocabulary import Vocabulary

MOST_PER_VIEW = 200_000
PIECE_TOKENS = 120
_RIDGE = 0.3
_WRITER_VARIANCE = 0.02  # lets one writer's habits be put down to that writer, not the L1


class Block(NamedTuple):
    """One view's features: `presence` with its columns scaled, and then its rows normalised."""

    hashes: Array
    presence: csr_array
    transposed: csc_array
    scales: Array  # (n-grams, 1)
    inverse_norms: Array  # (pieces, 1)

    def weights(self, duals: Array) -> Array:
        """For `presence` once its rows are normalised."""
        weights = self.transposed @ (self.inverse_norms * duals)
        weights *= np.square(self.scales)
        return weights


class Examples:
    """Labelled passages with their n-grams found once, for any number of fits.

    They are learnt from in pieces, which judges both short spans and whole essays better.
    """

    def __init__(self, passages: Passages, piece_tokens: int = PIECE_TOKENS) -> None:
        bounds = passage_bounds(passages.texts, piece_tokens)
        self._owners = row_of(passages.texts.text_bounds)[bounds[:-1]]
        self._classes = passages.classes[self._owners]
        self._writers = passages.writers[self._owners]
        self._views = {}
        texts = passages.texts.regrouped(bounds)
        features = Features(texts)
        for name in VIEWS:
            counted = pa.array(features.hashes(name)[0]).value_counts()
            hashes, counts = (counted.field(i).to_numpy() for i in range(2))
            hashes = np.sort(hashes if name == LETTERS else hashes[counts > 1])
            presence = features.presence(name, Vocabulary(hashes), texts.token_bounds)
            self._views[name] = hashes, *presence

    def fit(self, passages: Array, most_per_view: int = MOST_PER_VIEW) -> LinearModel:
        """A model that depends on these passages alone."""
        rows = np.flatnonzero(np.isin(self._owners, passages))
        count = self._classes[rows].max() + 1
        writers = self._writers[rows] * count + self._classes[rows]
        rows, writers = rows[np.argsort(writers, kind="stable")], np.sort(writers)
        classes = self._classes[rows]
        # Every matrix's values are ones, so all share them.
        ones = np.ones(max(len(grams) for _, grams, _ in self._views.values()), np.float32)
        blocks = []
        for hashes, grams, bounds in self._views.values():
            users, pieces = _count_users(grams, bounds, rows, writers, count, len(hashes))
            totals = users.sum(axis=1)
            kept = np.flatnonzero(totals > 1)
            kept = kept[np.argsort(-totals[kept], kind="stable")[:most_per_view]]
            columns = np.full(len(hashes), -1, np.int32)
            columns[kept] = np.arange(len(kept))
            presence, transposed = (
                csr_array((len(rows), len(kept))),
                csc_array((len(kept), len(rows))),
            )
            selected = _select(grams, bounds, rows, columns)
            for matrix in (presence, transposed):  # SciPy's constructors would copy the ones
                matrix.data, (matrix.indices, matrix.indptr) = ones[: len(selected[0])], selected
            scales = _scales(users[kept], pieces[kept], len(rows))[:, None]
            squares = np.maximum(presence @ np.square(scales), 1e-12)
            blocks.append(Block(hashes[kept], presence, transposed, scales, 1 / np.sqrt(squares)))
        duals = _solve_duals(blocks, classes, count, np.unique(writers, return_inverse=True)[1])
        views = {
            name: View(
                Vocabulary(block.hashes),
                _as_stored(block.scales[:, 0]),
                _as_stored(block.weights(duals) / len(blocks)),
            )
            for name, block in zip(self._views, blocks, strict=True)
        }
        return LinearModel(views, duals.sum(axis=0, dtype=np.float64))


@compiled
def _count_users(
    grams: Array, bounds: Array, rows: Array, writers: Array, classes: int, width: int
) -> tuple[Array, Array]:
    """Each n-gram's writers by L1, and its pieces.

    `writers` is sorted, and gives the L1 modulo `classes`.
    """
    users, pieces = np.zeros((classes, width), np.int32), np.zeros(width, np.int32)
    last_user = np.full(width, -1)
    for at, row in enumerate(rows):
        of_class = users[writers[at] % classes]
        for gram in grams[bounds[row] : bounds[row + 1]]:
            pieces[gram] += 1
            of_class[gram] += last_user[gram] != writers[at]
            last_user[gram] = writers[at]
    return users.T, pieces


@compiled
def _select(grams: Array, bounds: Array, rows: Array, columns: Array) -> tuple[Array, Array]:
    """These rows, with n-grams renumbered as `columns` says, and dropped where it says -1."""
    kept, kept_bounds, count = (
        np.empty(len(grams) + 1, np.int32),
        np.zeros(len(rows) + 1, np.int32),
        0,
    )
    for at, row in enumerate(rows):
        for gram in grams[bounds[row] : bounds[row + 1]]:
            kept[count] = columns[gram]
            count += columns[gram] >= 0
        kept_bounds[at + 1] = count
    return kept[:count], kept_bounds


def _as_stored(values: Array) -> Array:
    """Models are saved at half precision; rounding now keeps results the same after loading."""
    return values.astype(np.float16).astype(np.float32, order="C")


def _scales(users: Array, pieces: Array, total: int) -> Array:
    """Favour rare n-grams, and those whose share of users differs between L1s."""
    shares = (users.sum(axis=0) + 1) / (users.sum() + users.shape[1])
    contrast = np.log(users / shares + 2).std(axis=1)
    rarity = 1 + np.log((1 + total) / (1 + pieces))
    return (np.sqrt(rarity) * (0.3 + contrast)).astype(np.float32)


def _solve_duals(blocks: list[Block], classes: Array, count: int, writers: Array) -> Array:
    """Kernel ridge regression for all L1s at once, each L1 weighing the same."""
    sizes = np.bincount(classes, minlength=count)
    noise = (_RIDGE * sizes[classes] * np.count_nonzero(sizes) / len(classes))[:, None]
    writer_bounds = bounds_of(np.bincount(writers))

    def apply(flat: Array) -> Array:
        duals = flat.reshape(len(classes), -1)
        single = duals.astype(np.float32)
        shared = sum(
            block.inverse_norms * (block.presence @ block.weights(single)) for block in blocks
        )
        personal = _WRITER_VARIANCE * row_sums(duals, writer_bounds)[writers]
        return (shared / len(blocks) + personal + duals.sum(axis=0) + noise * duals).ravel()

    # Targets sum to zero over the L1s, so one direction fewer has to be solved for.
    contrasts = helmert(count)
    targets = contrasts.T[classes].ravel()
    operator = LinearOperator((len(targets), len(targets)), apply, dtype=np.float64)
    duals, _ = cg(operator, targets, rtol=3e-3, maxiter=200)
    return (duals.reshape(len(classes), -1) @ contrasts).astype(np.float32)
