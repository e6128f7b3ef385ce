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


@dataclass(frozen=True)
class NgramParameters:
    """How the n-gram evidence is fitted. The defaults were chosen on PELIC's folds 0 to 3."""

    most_per_view: int = 200_000
    piece_tokens: int = 120  # learning from pieces judges both short spans and whole essays better
    least_contrast: float = 0.3  # the scale of an n-gram that all labels use alike
    ridge: float = 0.3
    writer_variance: float = 0.02  # lets a writer's habits be put down to them, not to their label
    intercept_variance: float = 0.05
    epochs: int = 6
    rounds: int = (
        3  # how many visits to each block the epochs are spread over, if there are several
    )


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
    intercept: Array  # (labels,)
    duals: dict[int, Array]  # for each block visited, shape (pieces, labels)


def sweep(
    solution: Solution,
    pieces: Examples,
    block: int,
    label_sizes: Array,
    parameters: NgramParameters,
    epochs: int,
) -> Solution:
    """Return the solution after `epochs` passes over the pieces of one block.

    `label_sizes` counts each label's pieces in the whole corpus, so that all labels weigh the same.
    """
    features, bounds = Features(pieces.texts), pieces.texts.token_bounds
    views = {
        name: view._replace(weights=view.weights.copy()) for name, view in solution.views.items()
    }
    held = [
        features.presence(name, vocabulary.find(features.hashes(name)), len(vocabulary), bounds)
        for name, (vocabulary, _, _) in views.items()
    ]
    size, labels = len(pieces.texts), len(label_sizes)
    duals = solution.duals.get(block, np.zeros((size, labels), np.float32)).copy()
    intercept = solution.intercept.copy()
    rng = np.random.default_rng(block)
    _descend(
        np.concatenate([rng.permutation(size) for _ in range(epochs)]),
        tuple(grams for grams, _ in held),
        tuple(gram_bounds for _, gram_bounds in held),
        tuple(np.square(view.scales) for view in views.values()),
        np.eye(labels)[pieces.classes] - 1 / labels,
        parameters.ridge * label_sizes[pieces.classes] / label_sizes[label_sizes > 0].mean(),
        np.unique(pieces.writers * labels + pieces.classes, return_inverse=True)[1],
        parameters.writer_variance,
        parameters.intercept_variance,
        tuple(view.weights for view in views.values()),
        intercept,
        duals,
    )
    return Solution(views, intercept, solution.duals | {block: duals})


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
    intercept_variance: float,
    weights: tuple[Array, ...],
    intercept: Array,
    duals: Array,
) -> None:
    """Minimise over each piece's duals in turn, changing the last three arguments in place."""
    (size, labels), views = duals.shape, len(grams)
    inverse_norms, writer_effects = np.zeros((size, views)), np.zeros((size, labels))
    for piece in range(size):
        writer_effects[writers[piece]] += writer_variance * duals[piece]
        for v in range(views):
            norm, squares = 0.0, squared_scales[v]
            for gram in grams[v][bounds[v][piece] : bounds[v][piece + 1]]:
                norm += squares[gram]
            inverse_norms[piece, v] = norm**-0.5 if norm else 0

    sums = np.empty(labels, np.float32)
    for piece in order:
        residual = targets[piece] - ridges[piece] * duals[piece]
        residual -= intercept + writer_effects[writers[piece]]
        for v in range(views):
            sums[:], own = 0, weights[v]
            for gram in grams[v][bounds[v][piece] : bounds[v][piece + 1]]:
                for label in range(labels):
                    sums[label] += own[np.uint32(gram), label]
            residual -= inverse_norms[piece, v] * sums

        # Each view has unit length and a weight of 1 / views, so the features' own product is 1.
        step = residual / (1 + ridges[piece] + writer_variance + intercept_variance)
        duals[piece] += step
        intercept += intercept_variance * step
        writer_effects[writers[piece]] += writer_variance * step
        for v in range(views):
            sums[:], own, squares = (
                step * inverse_norms[piece, v] / views,
                weights[v],
                squared_scales[v],
            )
            for gram in grams[v][bounds[v][piece] : bounds[v][piece + 1]]:
                square = squares[np.uint32(gram)]
                for label in range(labels):
                    own[np.uint32(gram), label] += square * sums[label]
