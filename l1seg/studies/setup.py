"""What every study shares: the catalogue, its folds, and the composites drawn from them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evaluation import composites, folds
from l1seg.evaluation.composites import Recipe
from l1seg.evaluation.intervals import MANY_PROMPTS
from l1seg.evidence.crossfit import Fold
from l1seg.io.labels import label_key
from l1seg.model.catalogue import Catalogue, find_labels
from l1seg.options import Protocol

Pair = tuple[int, int]
Varying = Literal["l1", "topic", "writer"]
_FEWEST_ESSAYS = 3
_MOST_CLUSTERS = 250
_MOST_LEVELS = 12


def trim_name(trimmed: bool) -> str:
    """Return what the tables call composites that are trimmed, or not."""
    return "trimmed" if trimmed else "whole"


class Dataset(NamedTuple):
    """A kind of composite document."""

    varying: Varying
    l1s: tuple[int, ...]  # the pair that alternates, or the one L1 that is held fixed
    trimmed: bool
    prompts: tuple[int, ...] = ()  # if given, only these

    @property
    def title(self) -> str:
        """Its name in a table, where the L1s are stated elsewhere."""
        what = {"topic": "topic varies", "l1": "L1 varies", "writer": "writers of one L1"}
        return f"{trim_name(self.trimmed)}, {what[self.varying]}"


@dataclass(frozen=True)
class Setup:
    """A corpus's catalogue with the options of `experiment`, and what follows from them."""

    corpus: Catalogue
    protocol: Protocol = "strict"
    segments: int = 5  # the most essays in a composite
    trims: tuple[bool, ...] = (True, False)  # the first kind of composite is the headline
    pair: tuple[str, ...] = ()
    seed: int = 0
    tables: frozenset[int] = frozenset({1, 2, 3})
    max_order: int | None = None

    def check(self) -> None:
        """Raise now what would otherwise be raised in the middle of a study."""
        if self.pair and len(find_labels(self.corpus.labels, self.pair)) != 2:
            raise InputError("--pair takes two different L1s, as in --pair German,Italian.")
        assert self.folds

    @cached_property
    def folds(self) -> list[Fold]:
        """The folds for segmentation. Under `paper` they test on the devset, then the test set."""
        corpus = self.corpus
        if self.protocol == "paper":
            return folds.paper_splits(corpus.classes, corpus.described["split"])
        given = corpus.described["fold"]
        return folds.strict_folds(corpus.classes, corpus.authors, corpus.prompts, given)

    @cached_property
    def test_folds(self) -> list[int]:
        """Those of `folds` whose test texts were not trained on."""
        return [1] if self.protocol == "paper" else list(range(len(self.folds)))

    @cached_property
    def identification_folds(self) -> list[Fold]:
        """The folds for identification, which test only the corpus's test split if it has one."""
        corpus, given = self.corpus, self.corpus.described["fold"]
        is_test = self._is_test_split
        has_split = is_test.any() and not is_test.all()
        if self.protocol == "strict":
            return self._strict_split(is_test) if has_split else self.folds
        if has_split and len(set(given) - {""}) < 2:
            return [Fold(np.flatnonzero(~is_test), np.flatnonzero(is_test))]
        return folds.poster_folds(corpus.classes, given)

    @cached_property
    def identified(self) -> Array:
        """The rows that identification is tested on, fold after fold."""
        return np.concatenate([fold.test for fold in self.identification_folds])

    @property
    def identification_summary(self) -> str:
        """A sentence for captions on how identification is tested."""
        count = len(self.identification_folds)
        is_split = self._is_test_split.any() and self._is_test_split[self.identified].all()
        where = " of the corpus's test split" if is_split else ""
        return f"{len(self.identified):,} test texts{where}, in {count} fold{'s' * (count > 1)}."

    @cached_property
    def _is_test_split(self) -> Array:
        return np.array([split.lower() == "test" for split in self.corpus.described["split"]])

    def _strict_split(self, is_test: Array) -> list[Fold]:
        """Test on the split at once if it shares no writer or prompt, and else fold by fold."""
        corpus = self.corpus
        whole = Fold(np.flatnonzero(~is_test), np.flatnonzero(is_test))
        groupings = [corpus.authors, corpus.prompts] if corpus.prompts.any() else [corpus.authors]
        is_shared = any(np.isin(each[whole.train], each[whole.test]).any() for each in groupings)
        parts = [
            Fold(train[~is_test[train]], test[is_test[test]])
            for train, test in (self.folds if is_shared else [whole])
            if is_test[test].any()
        ]
        if any(len(np.unique(corpus.classes[part.train])) < 2 for part in parts):
            raise InputError(
                "Leaving out the test split with its writers and prompts leaves under two L1s to "
                "train on; use --protocol paper, or remove the `split` column."
            )
        return parts

    @property
    def proficiency_levels(self) -> dict[str, Array]:
        """Which texts are at each level of proficiency, if the corpus tells levels apart.

        Scores with many values are grouped by quartile.
        """
        given = self.corpus.described["proficiency"]
        names = sorted(set(given) - {""})
        scores = pd.to_numeric(pd.Series(given), errors="coerce")
        found = {}
        if len(names) <= _MOST_LEVELS:
            found = {name: given == name for name in names}
        elif scores.nunique() > _MOST_LEVELS:
            for _, part in scores.groupby(pd.qcut(scores, 4, duplicates="drop"), observed=True):
                found[f"{part.min():g} to {part.max():g}"] = scores.index.isin(part.index)
        return found if len(found) > 1 else {}

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair of L1s."""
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
        """Return the datasets of Tables 1 and 2.

        Under `paper`, TOEFL11 gives German and Italian on P7, and Italian on P7 and P8.
        """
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
        names, numbers = self.corpus.described["prompt"], self.corpus.prompts.tolist()
        number_of = dict(zip(names, numbers, strict=True))
        found = self.protocol == "paper" and {"P7", "P8"} <= number_of.keys()
        return (number_of["P7"], number_of["P8"]) if found else ()

    def recipes(self, dataset: Dataset, fold: int, essays: Array) -> list[Recipe]:
        """Draw a dataset's composites from `essays`, which are among those that `fold` tests."""
        corpus, sizes = self.corpus, range(min(_FEWEST_ESSAYS, self.segments), self.segments + 1)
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
        """Return each composite's cluster for the bootstrap.

        Pairs reuse essays, so it is the prompt if there are many, and else the first essay. Beyond
        `_MOST_CLUSTERS`, clusters are merged, so that sums by cluster do not grow with the corpus.
        """
        firsts = np.array([recipe[0] for recipe in recipes], np.int64)
        has_many_prompts = self.corpus.prompts.max() >= MANY_PROMPTS
        return (self.corpus.prompts[firsts] if has_many_prompts else firsts) % _MOST_CLUSTERS

    def name(self, l1s: tuple[int, ...]) -> str:
        """Return what the tables call a pair of L1s."""
        return "–".join(self.corpus.labels[l1] for l1 in l1s)
