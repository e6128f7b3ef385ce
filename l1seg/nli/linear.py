"""The n-gram classifier: ridge regression on which n-grams a passage holds."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from l1seg.arrays import Array, row_of
from l1seg.compiled import compiled
from l1seg.nli.features import LETTERS, VIEWS, Features
from l1seg.nli.passages import Passages, passage_bounds

MOST_PER_VIEW = 200_000
PIECE_TOKENS = 120
_RIDGE = 0.3
_WRITER_VARIANCE = 0.02  # lets one writer's habits be put down to that writer, not the L1


class View(NamedTuple):
    """The trained weights of one view."""

    hashes: Array  # (n-grams,)
    scales: Array  # (n-grams,)
    weights: Array  # (n-grams, L1s)


@compiled
def _add_span_scores(rows: Array, grams: Array, scales: Array, weights: Array, out: Array) -> None:
    """Score every span as if it were a text: each n-gram once, at unit length.

    An n-gram last seen `gap` stretches ago is new to just the spans shorter than that.
    """
    size, longest, classes = out.shape
    last_seen = np.full(len(scales), -longest, np.int32)
    by_gap, gain = np.empty((longest, classes + 1)), np.empty(classes + 1)
    sums = np.empty((longest, classes + 1))  # a ring, by start; the last column is the norm
    for last in range(size):
        by_gap[:] = gain[:] = sums[last % longest] = 0
        for gram in grams[rows[last] : rows[last + 1]]:
            gap = min(last - last_seen[gram], longest) - 1
            last_seen[gram] = last
            by_gap[gap, classes] += scales[gram] * scales[gram]
            for c in range(classes):
                by_gap[gap, c] += weights[gram, c]
        for back in range(longest - 1, -1, -1):
            start = (last - back) % longest
            for c in range(classes + 1):
                gain[c] += by_gap[back, c]
                sums[start, c] += gain[c]
            if back <= last and sums[start, classes] > 0:
                inverse_norm = 1 / np.sqrt(sums[start, classes])
                for c in range(classes):
                    out[last, back, c] += sums[start, c] * inverse_norm


@dataclass(frozen=True)
class LinearModel:
    views: dict[str, View]
    intercept: Array

    def scores(self, features: Features, bounds: Array) -> Array:
        """Raw scores, shape (stretches, L1s), of the stretches of tokens between `bounds`."""
        return self.span_scores(features, bounds, longest=1)[:, 0]

    def span_scores(self, features: Features, bounds: Array, longest: int) -> Array:
        """Shape (stretches, longest, L1s): `[last, d]` scores stretches `last - d` to `last`."""
        scores = np.tile(self.intercept.astype(np.float32), (len(bounds) - 1, longest, 1))
        for name, view in self.views.items():
            presence = features.presence(name, view.hashes, bounds)
            _add_span_scores(presence.indptr, presence.indices, view.scales, view.weights, scores)
        return scores

    def strongest(
        self, features: Features, bounds: Array, classes: Array, most: int
    ) -> list[list[str]]:
        """For each stretch of tokens, the n-grams in it that speak most for its class."""
        wanted = np.repeat(classes, np.diff(bounds))
        templates, columns = [], []
        for name, view in self.views.items():
            if name != LETTERS and len(view.hashes):
                for template, found in features.columns(name, view.hashes):
                    templates.append(template)
                    columns.append(np.where(found >= 0, view.weights[found, wanted], 0))
        if not columns:
            return [[] for _ in classes]
        weights = np.column_stack(columns)
        top, template_of = weights.max(axis=1), weights.argmax(axis=1)
        strongest = []
        for start, end in itertools.pairwise(bounds):
            spelt: dict[str, None] = {}
            for token in (start + np.argsort(-top[start:end], kind="stable")).tolist():
                if len(spelt) == most or top[token] <= 0:
                    break
                spelt[features.spell(templates[template_of[token]], token)] = None
            strongest.append(list(spelt))
        return strongest


class Examples:
    """Labelled passages with their n-grams found once, for any number of fits.

    They are learnt from in pieces, which judges both short spans and whole essays better.
    """

    def __init__(self, passages: Passages, piece_tokens: int = PIECE_TOKENS) -> None:
        bounds = passage_bounds(passages.texts, piece_tokens)
        self._owners = row_of(passages.texts.text_bounds)[bounds[:-1]]
        self._classes, self._writers = (
            passages.classes[self._owners],
            passages.writers[self._owners],
        )
        self._views = {}
        texts = passages.texts.regrouped(bounds)
        features = Features(texts)
        for name in VIEWS:
            counted = pa.array(features.hashes(name)[0]).value_counts()
            hashes, counts = (counted.field(i).to_numpy() for i in range(2))
            hashes = hashes if name == LETTERS else hashes[counts > 1]
            self._views[name] = hashes, features.presence(name, hashes, texts.token_bounds)

    def fit(self, passages: Array, most_per_view: int = MOST_PER_VIEW) -> LinearModel:
        """A model that depends on these passages alone."""
        rows = np.flatnonzero(np.isin(self._owners, passages))
        classes, count = self._classes[rows], self._classes.max() + 1
        writers = np.unique(self._writers[rows] * count + classes, return_inverse=True)
        by_writer = _membership(writers[1])
        by_class = _membership(writers[0] % count, count)
        chosen, blocks = {}, []
        for name, (hashes, presence) in self._views.items():
            presence = presence[rows]
            used_by = by_writer @ presence
            used_by.data[:] = 1
            users = used_by.sum(axis=0)
            kept = np.flatnonzero(users > 1)
            kept = kept[np.lexsort((hashes[kept], -users[kept]))[:most_per_view]]
            presence = presence[:, kept]
            scales = _scales(presence, (by_class @ used_by)[:, kept].toarray())
            norms = _inverse_norms(presence, scales)
            presence.data = scales[presence.indices]
            presence.data *= np.repeat(norms, np.diff(presence.indptr))
            chosen[name] = hashes[kept], scales
            blocks.append(presence)
        duals = _solve_duals(blocks, classes, count, by_writer)
        weights = (block.T @ duals / len(blocks) for block in blocks)
        views = {
            name: View(hashes, _as_stored(scales), _as_stored(part * scales[:, None]))
            for (name, (hashes, scales)), part in zip(chosen.items(), weights, strict=True)
        }
        return LinearModel(views, duals.sum(axis=0, dtype=np.float64))


def _as_stored(values: Array) -> Array:
    """Models are saved at half precision; rounding now keeps results the same after loading."""
    return values.astype(np.float16).astype(np.float32, order="C")


def _membership(groups: Array, count: int | None = None) -> csr_array:
    shape = (count or groups.max() + 1, len(groups))
    members = np.arange(len(groups), dtype=np.int32)
    return csr_array((np.ones(len(groups), np.float32), (groups.astype(np.int32), members)), shape)


def _scales(presence: csr_array, users: Array) -> Array:
    """Favour rare n-grams, and those whose share of users differs between L1s."""
    shares = (users.sum(axis=1, keepdims=True) + 1) / (users.sum() + len(users))
    contrast = np.log(users / shares + 2).std(axis=0)
    passages = presence.sum(axis=0)
    rarity = 1 + np.log((1 + presence.shape[0]) / (1 + passages))
    return (np.sqrt(rarity) * (0.3 + contrast)).astype(np.float32)


def _inverse_norms(presence: csr_array, scales: Array) -> Array:
    squares = presence @ np.square(scales)
    return (1 / np.sqrt(np.maximum(squares, 1e-12))).astype(np.float32)


def _solve_duals(
    blocks: list[csr_array], classes: Array, count: int, by_writer: csr_array
) -> Array:
    """Kernel ridge regression for all L1s at once, each L1 weighing the same."""
    sizes = np.bincount(classes, minlength=count)
    noise = (_RIDGE * sizes[classes] * np.count_nonzero(sizes) / len(classes))[:, None]

    def apply(flat: Array) -> Array:
        duals = flat.reshape(-1, count)
        single = duals.astype(np.float32)
        shared = np.mean([block @ (block.T @ single) for block in blocks], axis=0)
        personal = _WRITER_VARIANCE * (by_writer.T @ (by_writer @ duals))
        return (shared + personal + duals.sum(axis=0) + noise * duals).ravel()

    targets = (np.eye(count)[classes] - 1 / count).ravel()
    operator = LinearOperator((len(targets), len(targets)), apply, dtype=np.float64)
    duals, _ = cg(operator, targets, rtol=3e-3, maxiter=200)
    return duals.reshape(-1, count).astype(np.float32)
