"""Ridge regression on which n-grams a piece of text holds, one block of writers at a time.

It is solved in the dual by coordinate descent. The weights are the sum of all pieces' features
times their dual variables, so a sweep over one block needs only the weights and that block, and
sweeping over all blocks in turn converges to the solution for the whole corpus.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.compiled import compiled
from l1seg.evidence.base import Examples
from l1seg.evidence.features import Features
from l1seg.evidence.vocabulary import Vocabulary

LANES = 4
"""While it is being solved, a solution has a multiple of this many columns; spare ones stay 0."""


@dataclass(frozen=True)
class NgramParameters:
    """How the n-gram evidence is fitted. The defaults were chosen on PELIC's folds 0 to 3."""

    most_per_view: int = 200_000
    piece_tokens: int = 120  # learning from pieces judges both short spans and whole essays better
    least_contrast: float = 0.3  # the scale of an n-gram that all labels use alike
    ridge: float = 0.3
    writer_variance: float = 0.02  # lets a writer's habits be put down to them, not to their label
    epochs: int = 3  # passes over the corpus


class View(NamedTuple):
    """The n-grams of one view, with their weights.

    A text's features are the scales of the n-grams that it holds, divided by their norm. The
    weights include the scale, so its score is the sum of their weights over that norm.
    """

    vocabulary: Vocabulary
    scales: Array  # (n-grams,)
    weights: Array  # (n-grams, labels)


class Solution(NamedTuple):
    """The regression as far as it has been solved."""

    views: dict[str, View]
    duals: dict[int, Array]  # for each block visited, shape (pieces, columns)


class Visit(NamedTuple):
    """One sweep's place in the whole."""

    block: int
    seed: int
    epochs: int


def sweep(
    solution: Solution,
    pieces: Examples,
    visit: Visit,
    label_sizes: Array,
    parameters: NgramParameters,
) -> Solution:
    """Return the solution after some passes over the pieces of one block.

    `label_sizes` counts each label's pieces in the whole corpus, so that all labels weigh the same.
    """
    features, bounds = Features(pieces.texts), pieces.texts.token_bounds
    held = [
        features.presence(name, vocabulary.find(features.hashes(name)), len(vocabulary), bounds)
        for name, (vocabulary, _, _) in solution.views.items()
    ]
    views = {
        name: view._replace(weights=view.weights.copy()) for name, view in solution.views.items()
    }
    labels, rng = len(label_sizes), np.random.default_rng([visit.block, visit.seed])
    targets = np.pad(np.eye(labels) - 1 / labels, ((0, 0), (0, -labels % LANES)))[pieces.classes]
    duals = solution.duals.get(visit.block, np.zeros(targets.shape, np.float32)).copy()
    _descend(
        np.concatenate([rng.permutation(len(targets)) for _ in range(visit.epochs)]),
        tuple(grams for grams, _ in held),
        tuple(gram_bounds for _, gram_bounds in held),
        tuple(np.square(view.scales) for view in views.values()),
        targets,
        parameters.ridge * label_sizes[pieces.classes] / label_sizes[label_sizes > 0].mean(),
        np.unique(pieces.writers * labels + pieces.classes, return_inverse=True)[1],
        parameters.writer_variance,
        tuple(view.weights for view in views.values()),
        duals,
    )
    return Solution(views, solution.duals | {visit.block: duals})


@compiled
def _descend(
    order: Array,
    grams: tuple[Array, ...],
    bounds: tuple[Array, ...],
    squared_scales: tuple[Array, ...],
    targets: Array,
    ridges: Array,
    writers: Array,
    writer_variance: float,
    weights: tuple[Array, ...],
    duals: Array,
) -> None:
    """Minimise over each piece's duals in turn, changing the last two arguments in place."""
    (size, labels), views = duals.shape, len(grams)
    inverse_norms, writer_effects = np.zeros((size, views)), np.zeros((size, labels))
    for piece in range(size):
        writer_effects[writers[piece]] += writer_variance * duals[piece]
        for v in range(views):
            norm, squares = 0.0, squared_scales[v]
            for gram in grams[v][bounds[v][piece] : bounds[v][piece + 1]]:
                norm += squares[gram]
            inverse_norms[piece, v] = norm**-0.5 if norm else 0

    residual, change = np.empty(labels), np.empty(labels, np.float32)
    for piece in order:
        residual[:] = targets[piece] - ridges[piece] * duals[piece]
        residual -= writer_effects[writers[piece]]
        for v in range(views):
            held = grams[v][bounds[v][piece] : bounds[v][piece + 1]]
            _add_rows(weights[v], held, -inverse_norms[piece, v], residual)

        # Each view has unit length and a weight of 1 / views, so the features' own product is 1.
        step = residual / (1 + ridges[piece] + writer_variance)
        duals[piece] += step
        writer_effects[writers[piece]] += writer_variance * step
        for v in range(views):
            held = grams[v][bounds[v][piece] : bounds[v][piece + 1]]
            for label in range(labels):
                change[label] = step[label] * inverse_norms[piece, v] / views
            _add_to_rows(weights[v], held, squared_scales[v], change)


# These two loops are most of training's time. Taking four columns at once keeps them in registers.


@compiled
def _add_rows(matrix: Array, rows: Array, factor: float, out: Array) -> None:
    """`out += factor * matrix[rows].sum(axis=0)`"""
    for first in range(0, len(out), LANES):
        i, j, k, m = (
            np.uint32(first),
            np.uint32(first + 1),
            np.uint32(first + 2),
            np.uint32(first + 3),
        )
        a = b = c = d = np.float32(0)
        for at in range(len(rows)):
            row = np.uint32(rows[at])
            a, b, c, d = (
                a + matrix[row, i],
                b + matrix[row, j],
                c + matrix[row, k],
                d + matrix[row, m],
            )
        for lane, total in enumerate((a, b, c, d)):
            out[first + lane] += factor * total


@compiled
def _add_to_rows(matrix: Array, rows: Array, factors: Array, change: Array) -> None:
    """`matrix[rows] += factors[rows, None] * change`"""
    for first in range(0, len(change), LANES):
        i, j, k, m = (
            np.uint32(first),
            np.uint32(first + 1),
            np.uint32(first + 2),
            np.uint32(first + 3),
        )
        a, b, c, d = change[i], change[j], change[k], change[m]
        for at in range(len(rows)):
            row = np.uint32(rows[at])
            factor = factors[row]
            matrix[row, i] += factor * a
            matrix[row, j] += factor * b
            matrix[row, k] += factor * c
            matrix[row, m] += factor * d
