"""What the workers do for the segmentation paper: rank n-grams, search, and choose priors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from l1seg.arrays import Array, bounds_of, row_sums, take_rows
from l1seg.evaluation import grids
from l1seg.evaluation.baselines import BASELINE_NAMES, trivial_errors
from l1seg.evaluation.composites import Composites
from l1seg.evaluation.metrics import window_errors, window_size
from l1seg.evidence.discriminative import Ranking, TagGrams, rank
from l1seg.options import Protocol, Tagset
from l1seg.segmenters.grid import GridSearch
from l1seg.segmenters.items import Items, discriminative
from l1seg.segmenters.paper import cut, learn_prior
from l1seg.segmenters.scores import Bags
from l1seg.studies.paper_rows import Variant
from l1seg.studies.shelves import Shelf, View
from l1seg.text.texts import Texts


class Draw(NamedTuple):
    """Composites drawn from one fold of one tranche."""

    fold: int
    trimmed: bool
    essays: Array  # rows of the catalogue, composite after composite
    sizes: Array  # (composites,) how many essays each has
    clusters: Array  # (composites,)
    opens_with_second: Array  # (composites,) whether the pair's second L1 comes first


@dataclass(frozen=True)
class ErrorSums:
    """Errors under many candidates, such as priors, summed over each fold's clusters."""

    keys: Array  # (groups, 2) fold and cluster
    sizes: Array  # (groups, 2) the number of documents and the sum of their windows
    errors: Array  # (groups, candidates, 2) Pk and WindowDiff

    @classmethod
    def total(cls, *parts: "ErrorSums") -> "ErrorSums":
        """Add up the groups that have the same key."""
        every_key = np.concatenate([part.keys for part in parts])
        keys, group = np.unique(every_key, axis=0, return_inverse=True)
        order = np.argsort(group.ravel(), kind="stable")
        bounds = bounds_of(np.bincount(group.ravel()))
        sizes = np.concatenate([part.sizes for part in parts])[order]
        errors = np.concatenate([part.errors for part in parts])[order]
        return cls(keys, row_sums(sizes, bounds), row_sums(errors, bounds))

    @classmethod
    def side_by_side(cls, blocks: list["ErrorSums"]) -> "ErrorSums":
        """Join the sums of the same documents under each block of a grid."""
        return cls(blocks[0].keys, blocks[0].sizes, np.hstack([block.errors for block in blocks]))


def rank_ngrams(
    texts: Texts, classes: Array, count: int, tagset: Tagset, order: int
) -> pd.DataFrame:
    """Return a row for each of `count` L1s, with its discriminative `ngrams` and `weights`."""
    rankings = rank(texts, np.arange(len(texts)), classes, count, tagset, order)
    ngrams, weights = [list(each) for each in rankings], [list(each.values()) for each in rankings]
    return pd.DataFrame({"ngrams": ngrams, "weights": weights})


def search(
    variant: Variant,
    block: int,
    l1s: tuple[int, ...],
    draws: list[Draw],
    shelves: list[Shelf],
    rankings: list[pd.DataFrame | None],
) -> ErrorSums:
    """Segment composites under each prior in one block of a variant's grid.

    Each of `draws` comes with its fold's `rankings`, if the variant uses them.
    """
    shelf, errors_of = Shelf.join(shelves, _views(variant)), _scorer(variant, block)
    keys, sizes, errors = [], [], []
    for draw, ranked in zip(draws, rankings, strict=True):
        documents = _documents(variant, shelf, draw, _pair_of(ranked, l1s))
        for cluster, (bags, truth) in zip(draw.clusters.tolist(), documents, strict=True):
            keys.append((draw.fold, cluster))
            sizes.append((1, window_size(len(bags.bounds) - 1, len(truth) + 1)))
            errors.append(errors_of(bags, truth))
    return ErrorSums.total(ErrorSums(np.array(keys), np.array(sizes), np.array(errors)))


def _scorer(variant: Variant, block: int) -> Callable[[Bags, Array], Array]:
    """Return a function from a document and its true boundaries to errors, (candidates, 2)."""
    if variant.priors == "none":
        return lambda bags, truth: np.array([*trivial_errors(truth, len(bags.bounds) - 1).values()])
    find = _cut_by_em
    if variant.priors != "em":
        find = GridSearch(grids.BLOCKS[variant.priors][block]).boundaries
    return lambda bags, truth: window_errors(
        truth, find(bags, len(truth) + 1), len(bags.bounds) - 1
    )


def _cut_by_em(bags: Bags, segments: int) -> Array:
    prior = learn_prior(bags, segments)
    return cut(bags, segments, (prior, prior))[0][None]


def _documents(
    variant: Variant, shelf: Shelf, draw: Draw, rankings: list[Ranking]
) -> Iterator[tuple[Bags, Array]]:
    """Yield each composite's items and its true boundaries."""
    places = np.split(shelf.places(draw.essays), np.cumsum(draw.sizes)[:-1])
    composites = Composites.plan(shelf, [recipe.tolist() for recipe in places], draw.trimmed)
    items, bounds = _items(variant, shelf, composites.sentences, rankings)
    every_text = items.bags(bounds, composites.text_bounds)
    swapped = 1 - items.groups  # the paper's models are told which L1 comes first
    for bags, truth, opens_with_second in zip(
        every_text, composites.boundaries(), draw.opens_with_second, strict=True
    ):
        yield bags._replace(groups=swapped) if opens_with_second else bags, truth


def _views(variant: Variant) -> list[View]:
    if variant.tagset is None:
        return ["stems"]
    return [variant.tagset, "stems"] if variant.with_words else [variant.tagset]


def _pair_of(ranked: pd.DataFrame | None, l1s: tuple[int, ...]) -> list[Ranking]:
    if ranked is None:
        return []
    return [dict(zip(ranked["ngrams"][l1], ranked["weights"][l1], strict=True)) for l1 in l1s]


def _items(
    variant: Variant, shelf: Shelf, sentences: Array, rankings: list[Ranking]
) -> tuple[Items, Array]:
    """Return what `variant` counts in these sentences of the shelf, and the sentences' bounds."""
    tokens, bounds = take_rows(shelf.sentence_bounds, sentences)

    def stems() -> Array:
        return shelf.views["stems"].ids[tokens] - 1  # the first stem is the one that does not count

    if variant.tagset is None:
        return Items.alike(stems()), bounds
    names, tags = shelf.views[variant.tagset]
    grams = TagGrams.from_tags(names, tags[tokens], bounds, variant.order)
    if variant.overlap:
        return discriminative(grams, (rankings[0], rankings[1]), variant.overlap), bounds
    codes, ngrams = grams.numbered()
    if not variant.with_words:
        return Items.alike(ngrams), bounds
    # Each token now has two places: for the n-gram that it starts, and for its stem.
    words = stems()
    words[words >= 0] += len(codes)
    return Items.alike(np.column_stack([ngrams, words]).ravel()), 2 * bounds


def score_variant(
    variant: Variant, searched: Variant, protocol: Protocol, datasets: list[list[ErrorSums]]
) -> pd.DataFrame:
    """Return mean errors for each model, fold and cluster, under the prior chosen for the fold.

    `datasets` hold the sums for each block of the grid of `searched`, and share their priors.
    """
    sums = ErrorSums.total(*map(ErrorSums.side_by_side, datasets))
    folds, documents = sums.keys[:, 0], sums.sizes[:, 0]
    groups = pd.DataFrame({"fold": folds, "cluster": sums.keys[:, 1], "documents": documents})
    groups["window"] = sums.sizes[:, 1] / documents

    def under(model: str, candidates: Array | int) -> pd.DataFrame:
        pk, wd = sums.errors[np.arange(len(groups)), candidates].T / documents
        return groups.assign(model=model, pk=pk, wd=wd)

    if variant.priors == "none":
        return pd.concat(under(name, place) for place, name in enumerate(BASELINE_NAMES))
    if variant.priors == "em":
        return under(variant.model, 0)
    pairs = np.vstack([grid.pairs for grid in grids.BLOCKS[searched.priors]])
    allowed = np.lexsort(pairs.T[::-1])  # ties go to the weakest prior
    if variant.priors == "symmetric":
        allowed = allowed[pairs[allowed, 0] == pairs[allowed, 1]]
    chosen = allowed[choose_priors(sums.errors[:, allowed, 0], folds, protocol)]
    return under(variant.model, chosen).assign(c1=pairs[chosen, 0], c2=pairs[chosen, 1])


def choose_priors(pk: Array, folds: Array, protocol: Protocol) -> Array:
    """Return for each row of `pk`, shape (rows, priors), the prior to use in that row's fold.

    It is the best on the other folds or, under `paper`, on the devset.
    """
    chosen = np.empty(len(folds), np.int64)
    for fold in np.unique(folds):
        chosen_on = folds == 0 if protocol == "paper" else folds != fold
        chosen[folds == fold] = pk[chosen_on].sum(axis=0).round(9).argmin()
    return chosen


def prior_surface(sums: ErrorSums, protocol: Protocol) -> pd.DataFrame:
    """Return the summed Pk under each of the 900 pairs; under `paper`, on the devset."""
    counted = sums.keys[:, 0] == 0 if protocol == "paper" else slice(None)
    surface = pd.DataFrame(grids.PAIRS.pairs, columns=["c1", "c2"])
    pk, documents = sums.errors[counted, :, 0].sum(axis=0), sums.sizes[counted, 0].sum()
    return surface.assign(pk=pk, documents=documents)


def mark_ngrams(
    variant: Variant, essay: Texts, ranked: pd.DataFrame, l1s: tuple[int, ...]
) -> pd.DataFrame:
    """Return a row of `marks` for each sentence, as `NgramMap` takes them."""
    shelf, sentences = Shelf.of(essay, np.arange(1)), np.arange(essay.sentence_counts[0])
    (ids, groups), bounds = _items(variant, shelf, sentences, _pair_of(ranked, l1s))
    marks = np.zeros(len(ids), np.int8)
    for at in np.flatnonzero(ids >= 0):
        marks[at : at + variant.order] |= 1 + groups[ids[at]]
    return pd.DataFrame({"marks": np.split(marks, bounds[1:-1])})
