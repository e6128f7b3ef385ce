"""The tasks behind a row of the segmentation paper's tables.

    take -> shelve (L1, tranche) -> search (pair, tranche, block of priors) -> add -> choose prior
    take -> rank (fold) ------------^

Each composite is segmented once, under every prior, and only sums of errors leave a search.
"""

from collections.abc import Iterable
from functools import partial, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.evaluation import grids
from l1seg.evidence.discriminative import MOST_TEXTS_PER_L1
from l1seg.options import Tagset
from l1seg.studies import paper_work
from l1seg.studies.context import Context, Partitioned, once_per_run
from l1seg.studies.paper_rows import ASYMP, Variant
from l1seg.studies.paper_work import Draw, ErrorSums
from l1seg.studies.setup import Dataset
from l1seg.studies.shelves import Shelf, tranches_of


class Trial(NamedTuple):
    """A variant on some datasets, which share their choice of prior."""

    variant: Variant
    datasets: tuple[Dataset, ...]


def trials_of(
    context: Context, variants: Iterable[Variant], datasets: list[Dataset]
) -> list[Trial]:
    """Return a trial of each variant on those datasets of which any composite can be made."""
    filled = tuple(dataset for dataset in datasets if draws_of(context, dataset))
    return [Trial(variant, filled) for variant in variants if filled]


def scored(context: Context, trial: Trial) -> Any:
    """Return a task result of the frame of `score_variant`."""
    variant, protocol = trial.variant, context.setup.protocol
    searched = variant
    if (variant.tagset, variant.order, variant.priors) == ("claws2", 3, "symmetric"):
        # The pairs are searched anyway, and the symmetric priors are among them.
        searched = ASYMP._replace(overlap=variant.overlap) if variant.overlap else variant
    sums = [_searched(context, searched, dataset) for dataset in trial.datasets]
    name = f"paper-choose {_describe(context, variant, *trial.datasets)}"
    return context.kept_task(name, paper_work.score_variant, variant, searched, protocol, sums)


def surface(context: Context, dataset: Dataset) -> Any:
    """Return a task result of the frame of `prior_surface` for L1SEG-ASYMP."""
    (sums,) = _searched(context, ASYMP, dataset)
    name = f"paper-surface {_describe(context, ASYMP, dataset)}"
    return context.kept_task(name, paper_work.prior_surface, sums, context.setup.protocol)


def ranked(context: Context, variant: Variant, fold: int) -> Any:
    """Return a task result of the n-grams that a variant counts in a fold, if it picks any."""
    if not (variant.tagset and variant.overlap):
        return None
    fold = 0 if context.setup.protocol == "paper" else fold  # both train on the same texts
    return _ranked(context, variant.tagset, variant.order, fold)


@once_per_run
def _ranked(context: Context, tagset: Tagset, order: int, fold: int) -> Any:
    corpus = context.setup.corpus
    shuffled = np.random.default_rng(0).permutation(context.setup.folds[fold].train)
    l1s = range(len(corpus.labels))
    by_l1 = [shuffled[corpus.classes[shuffled] == l1][:MOST_TEXTS_PER_L1] for l1 in l1s]
    rows = np.sort(np.concatenate(by_l1))
    name = f"paper-rank {tagset} {order}-grams, fold {fold}"
    arguments = context.texts.take(rows), corpus.classes[rows], len(l1s), tagset, order
    return context.kept_task(name, paper_work.rank_ngrams, *arguments)


@once_per_run
def draws_of(context: Context, dataset: Dataset) -> dict[int, list[Draw]]:
    """Return a dataset's composites, by tranche. They are the same for every model."""
    setup, tranches = context.setup, _tranches(context)
    draws: dict[int, list[Draw]] = {}
    for fold, (_, test) in enumerate(setup.folds):
        for tranche in np.unique(tranches[test]).tolist():
            if recipes := setup.recipes(dataset, fold, test[tranches[test] == tranche]):
                first_l1s = setup.corpus.classes[[recipe[0] for recipe in recipes]]
                draw = Draw(
                    fold,
                    dataset.trimmed,
                    essays=np.fromiter(chain.from_iterable(recipes), np.int32),
                    sizes=np.fromiter(map(len, recipes), np.int32),
                    clusters=setup.clusters(recipes).astype(np.int32),
                    opens_with_second=first_l1s != dataset.l1s[0],
                )
                draws.setdefault(tranche, []).append(draw)
    return draws


@once_per_run
def _searched(context: Context, variant: Variant, dataset: Dataset) -> list[Any]:
    """Return a task result of `ErrorSums` for each block of the variant's grid."""
    described, task = _describe(context, variant, dataset), context.task

    def search(block: int, tranche: int, draws: list[Draw]) -> Any:
        shelves = [_shelf(context, l1, tranche) for l1 in dataset.l1s]
        rankings = [ranked(context, variant, draw.fold) for draw in draws]
        name = f"paper-search {described}, tranche {tranche}, block {block}"
        return task(name, paper_work.search, variant, block, dataset.l1s, draws, shelves, rankings)

    add = partial(task, f"paper-add {described}", ErrorSums.total)
    blocks = range(len(grids.BLOCKS[variant.priors])) if variant.priors in grids.BLOCKS else [0]
    tranches = draws_of(context, dataset).items()
    return [reduce(add, [search(block, *each) for each in tranches]) for block in blocks]


@once_per_run
def _shelf(context: Context, l1: int, tranche: int) -> Any:
    corpus = context.setup.corpus
    rows = np.flatnonzero((corpus.classes == l1) & (_tranches(context) == tranche))
    name = f"paper-shelve {corpus.labels[l1]}, tranche {tranche}"
    return context.task(name, Shelf.of, _by_shelf(context).take(rows), rows)


@once_per_run
def _tranches(context: Context) -> Array:
    return tranches_of(context.setup.corpus)


@once_per_run
def _by_shelf(context: Context) -> Partitioned:
    corpus = context.setup.corpus
    return context.texts.regrouped(_tranches(context) * len(corpus.labels) + corpus.classes)


def _describe(context: Context, variant: Variant, *datasets: Dataset) -> str:
    """Name a piece of work fully, since a kept result is found again by its name."""
    l1s = " ".join(context.setup.name(dataset.l1s) for dataset in datasets)
    prompts = "".join(f", prompt {prompt}" for prompt in datasets[0].prompts)
    model = f"{variant.model} on {variant.counts}, priors {variant.priors}"
    return f"{model}; {l1s}, {datasets[0].title}{prompts}"
