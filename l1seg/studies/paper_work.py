"""The segmentation paper's units of work: ranking n-grams, searching grids, scoring priors."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array, take_rows
from l1seg.evaluation import grids
from l1seg.evaluation.baselines import trivial_errors
from l1seg.evaluation.composites import Composites
from l1seg.evaluation.metrics import window_errors, window_size
from l1seg.evidence.discriminative import Ranking, TagGrams, rank
from l1seg.options import Overlap, Tagset
from l1seg.segmenters.items import Items, discriminative, stem_ids
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags
from l1seg.studies.setup import Dataset, Setup
from l1seg.text.tagsets import tags_in
from l1seg.text.texts import Texts

GRIDS = {"symmetric": grids.SYMMETRIC, "pairs": grids.PAIRS, "fine": grids.FINE_PAIRS}
_AT_ONCE = 200  # composites


class Variant(NamedTuple):
    """A row of Table 1: a model and what it counts."""

    model: str
    tagset: Tagset | None = None  # None counts word stems
    order: int = 1
    overlap: Overlap | None = None  # set if only discriminative n-grams count
    grid: Literal["symmetric", "pairs", "fine"] = "symmetric"

    @property
    def counts(self) -> str:
        if self.tagset is None:
            return "words"
        tagset = {"penn": "Penn", "claws2": "CLAWS2-like"}[self.tagset]
        remarks = [", overlaps resolved"] * (self.overlap == "resolve")
        remarks += [", fine grid"] * (self.grid == "fine")
        return f"{tagset} {('unigrams', 'bigrams', 'trigrams')[self.order - 1]}" + "".join(remarks)


class Document(NamedTuple):
    bags: Bags
    truth: Array
    cluster: int

    def errors(self, priors: Priors) -> Array:
        """Pk and WindowDiff for each state of `priors`."""
        boundaries = priors.search(self.bags, len(self.truth) + 1).boundaries
        return window_errors(self.truth, boundaries, len(self.bags.bounds) - 1)


@dataclass
class PaperWork:
    """Composites are made a few at a time, so memory hardly grows beyond the texts themselves."""

    setup: Setup
    texts: Texts
    rankings: dict[tuple[Tagset, int, int], list[Ranking]] = field(default_factory=dict)
    _tags: dict[Tagset, tuple[list[str], Array]] = field(default_factory=dict)

    def rank(self, job: tuple[Tagset, int, int]) -> pa.Table:
        """Each L1's n-grams, from one fold's training texts."""
        tagset, order, fold = job
        corpus, train = self.setup.corpus, self.setup.folds[fold].train
        rankings = rank(self.texts, train, corpus.classes, len(corpus.labels), tagset, order)
        return pa.table(
            {"ngrams": [[*r] for r in rankings], "weights": [[*r.values()] for r in rankings]}
        )

    def search(self, job: tuple[Variant, Dataset, int]) -> pa.Table:
        """Summed Pk and WindowDiff of each fold, for every prior in one block of a grid."""
        variant, dataset, block = job
        priors, tables = grids.blocks(GRIDS[variant.grid])[block], []
        for fold in range(len(self.setup.folds)):
            totals, count = np.zeros((len(priors.pairs), 2)), 0
            for document in self._documents(variant, dataset, fold):
                totals, count = totals + document.errors(priors), count + 1
            columns = {"c1": priors.pairs[:, 0], "c2": priors.pairs[:, 1]}
            columns |= {"pk": totals[:, 0], "wd": totals[:, 1]}
            constants = {"fold": fold, "documents": count}
            tables.append(pa.table(columns | {k: [v] * len(totals) for k, v in constants.items()}))
        return pa.concat_tables(tables)

    def score(
        self, job: tuple[Variant, Dataset, tuple[tuple[float, float], ...], bool]
    ) -> pa.Table:
        """A row for each document under its fold's prior, and if asked under the baselines too."""
        variant, dataset, fold_priors, with_baselines = job
        rows = []
        for fold, prior in enumerate(fold_priors):
            priors = Priors.of([prior])
            for document in self._documents(variant, dataset, fold):
                sentences = len(document.bags.bounds) - 1
                errors = trivial_errors(document.truth, sentences) if with_baselines else {}
                errors[variant.model] = document.errors(priors)[0]
                window = window_size(sentences, len(document.truth) + 1)
                known = {"fold": fold, "cluster": document.cluster, "window": window}
                rows += [known | {"model": m, "pk": e[0], "wd": e[1]} for m, e in errors.items()]
        return pa.Table.from_pylist(rows, _SCORED)

    def marks(self, job: tuple[Variant, tuple[int, ...], int, int]) -> pa.Table:
        """For each token in an essay's sentences, the L1s whose n-grams cover it, as bits."""
        variant, pair, fold, essay = job
        sentences = np.arange(*self.texts.text_bounds[essay : essay + 2])
        (ids, groups), bounds = self._items(variant, pair, fold, sentences)
        marks = np.zeros(len(ids), np.int8)
        for at in np.flatnonzero(ids >= 0):
            marks[at : at + variant.order] |= 1 + groups[ids[at]]
        return pa.table({"marks": np.split(marks, bounds[1:-1])})

    @cached_property
    def _stem_ids(self) -> Array:
        return stem_ids(self.texts)

    def _items(
        self, variant: Variant, pair: tuple[int, ...], fold: int, sentences: Array
    ) -> tuple[Items, Array]:
        """What `variant` counts in these sentences of the corpus, and their bounds."""
        tokens, bounds = take_rows(self.texts.sentence_bounds, sentences)
        if variant.tagset is None:
            return Items.alike(self._stem_ids[self.texts.tokens[tokens]]), bounds
        if variant.tagset not in self._tags:
            self._tags[variant.tagset] = tags_in(self.texts, variant.tagset)
        names, tags = self._tags[variant.tagset]
        grams = TagGrams.from_tags(names, tags[tokens], bounds, variant.order)
        if variant.overlap is None:
            return Items.alike(grams.numbered()[1]), bounds
        rankings = self.rankings[variant.tagset, variant.order, fold]
        return discriminative(
            grams, (rankings[pair[0]], rankings[pair[1]]), variant.overlap
        ), bounds

    def _documents(self, variant: Variant, dataset: Dataset, fold: int) -> Iterator[Document]:
        classes, every_recipe = self.setup.corpus.classes, self.setup.recipes(dataset, fold)
        for first in range(0, len(every_recipe), _AT_ONCE):
            recipes = every_recipe[first : first + _AT_ONCE]
            composites = Composites.plan(self.texts, recipes, dataset.trimmed)
            items, bounds = self._items(variant, dataset.l1s, fold, composites.sentences)
            every_bags = items.bags(bounds, composites.text_bounds)
            clusters = self.setup.clusters(recipes).tolist()
            for bags, truth, recipe, cluster in zip(
                every_bags, composites.boundaries(), recipes, clusters, strict=True
            ):
                if classes[recipe[0]] != dataset.l1s[0]:  # the paper is told the first L1
                    bags = bags._replace(groups=1 - bags.groups)
                yield Document(bags, truth, cluster)


_SCORED = pa.schema(
    {"model": pa.string(), "pk": pa.float64(), "wd": pa.float64()}
    | dict.fromkeys(("fold", "cluster", "window"), pa.int64())
)
