"""What every study shares: the catalogue, its folds, and the composites drawn from them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evaluation import composites, folds
from l1seg.evaluation.composites import Recipe
from l1seg.evaluation.folds import Fold
from l1seg.io.labels import label_key
from l1seg.model.catalogue import Catalogue, find_labels
from l1seg.options import Protocol
from l1seg.studies.findings import trim_name
from l1seg.text.texts import Texts

Pair = tuple[int, int]
Varying = Literal["l1", "topic", "writer"]
_FEWEST_ESSAYS = 3


class Dataset(NamedTuple):
    """A kind of composite document."""

    varying: Varying
    l1s: tuple[int, ...]  # the pair that alternates, or the one L1 that is held fixed
    trimmed: bool
    prompts: tuple[int, ...] = ()  # if given, only these

    @property
    def title(self) -> str:
        what = {"topic": "topic varies", "l1": "L1 varies", "writer": "writers of one L1"}
        return f"{trim_name(self.trimmed)}, {what[self.varying]}"


@dataclass(frozen=True)
class Setup:
    corpus: Catalogue
    protocol: Protocol = "strict"
    segments: int = 5
    trims: tuple[bool, ...] = (True, False)
    pair: tuple[str, ...] = ()
    seed: int = 0

    def check(self) -> None:
        """Raise now what would otherwise be raised in the middle of a study."""
        if self.pair and len(find_labels(self.corpus.labels, self.pair)) != 2:
            raise InputError("--pair takes two different L1s, as in --pair German,Italian.")
        assert self.folds

    @cached_property
    def folds(self) -> list[Fold]:
        """For segmentation. Under `paper`, the first is the devset and the second the test set."""
        corpus = self.corpus
        if self.protocol == "paper":
            return folds.paper_splits(corpus.classes, corpus.described["split"])
        given = corpus.described["fold"]
        return folds.strict_folds(corpus.classes, corpus.authors, corpus.prompts, given)

    @cached_property
    def test_folds(self) -> list[int]:
        return [1] if self.protocol == "paper" else list(range(len(self.folds)))

    @cached_property
    def nli_folds(self) -> list[Fold]:
        if self.protocol == "strict":
            return self.folds
        return folds.poster_folds(self.corpus.classes, self.corpus.described["fold"])

    @cached_property
    def pairs(self) -> list[Pair]:
        return list(combinations(range(len(self.corpus.labels)), 2))

    @cached_property
    def focus(self) -> list[Pair]:
        """The pairs of Tables 1 and 2: all of a few, else the paper's, else the best supplied."""
        labels = self.corpus.labels
        if self.pair:
            chosen = find_labels(labels, self.pair)
        elif len(labels) <= 3 and not self._toefl_prompts:
            return self.pairs
        elif {"german", "italian"} <= set(map(label_key, labels)) and self._toefl_prompts:
            chosen = find_labels(labels, ["german", "italian"])
        else:
            chosen = np.argsort(-np.bincount(self.corpus.classes), kind="stable")[:2].tolist()
        return [(min(chosen), max(chosen))]

    def focus_datasets(self, varying: Varying, trimmed: bool) -> list[Dataset]:
        """Under `paper`, TOEFL11 gives German and Italian on P7, and Italian on P7 and P8."""
        prompts = self._toefl_prompts
        if varying == "l1":
            return [Dataset(varying, pair, trimmed, prompts[:1]) for pair in self.focus]
        l1s = sorted({l1 for pair in self.focus for l1 in pair})
        italian = [l1 for l1 in l1s if label_key(self.corpus.labels[l1]) == "italian"]
        if varying == "topic" and prompts and italian:
            return [Dataset(varying, (italian[0],), trimmed, prompts)]
        return [Dataset(varying, (l1,), trimmed) for l1 in l1s]

    @cached_property
    def _toefl_prompts(self) -> tuple[int, ...]:
        numbers = dict(
            zip(self.corpus.described["prompt"], self.corpus.prompts.tolist(), strict=True)
        )
        found = self.protocol == "paper" and {"P7", "P8"} <= numbers.keys()
        return (numbers["P7"], numbers["P8"]) if found else ()

    def recipes(self, dataset: Dataset, fold: int) -> list[Recipe]:
        """The same for every model and every worker."""
        corpus, sizes = self.corpus, range(min(_FEWEST_ESSAYS, self.segments), self.segments + 1)
        essays = self.folds[fold].test
        essays = essays[composites.long_enough(corpus.sentence_counts[essays], dataset.trimmed)]
        essays = essays[np.isin(corpus.classes[essays], dataset.l1s)]
        if dataset.prompts:
            essays = essays[np.isin(corpus.prompts[essays], dataset.prompts)]
        rng = np.random.default_rng([self.seed, fold, *dataset.l1s])
        if dataset.varying == "l1":
            one, other = dataset.l1s
            return composites.two_l1s(
                essays, corpus.classes, corpus.prompts, (one, other), sizes, rng
            )
        if dataset.varying == "topic":
            return composites.two_topics(essays, corpus.prompts, sizes, rng)
        pools = composites.pools(essays, corpus.prompts, rng).values()
        return composites.different_writers(pools, corpus.authors, sizes)

    def clusters(self, recipes: list[Recipe]) -> Array:
        """For the bootstrap: by prompt if there are many, since pairs reuse essays."""
        firsts = np.array([recipe[0] for recipe in recipes], np.int64)
        return self.corpus.prompts[firsts] if self.corpus.prompts.max() >= 30 else firsts

    def name(self, l1s: tuple[int, ...]) -> str:
        return "–".join(self.corpus.labels[l1] for l1 in l1s)


class Work(NamedTuple):
    """What a worker has. The client has only the `Setup`."""

    setup: Setup
    texts: Texts
