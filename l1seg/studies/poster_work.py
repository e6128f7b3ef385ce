"""The poster's units of work: one family's variants on a fold, and combinations of families."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.evidence import poster
from l1seg.evidence.cross_entropy import Counts
from l1seg.evidence.crossfit import inner_folds
from l1seg.evidence.families import Family
from l1seg.studies.setup import Setup
from l1seg.text.texts import Texts

_INNER_FOLDS = 4


@dataclass(frozen=True)
class Combinations:
    names: tuple[str, ...]  # such as "C T PR"
    families: tuple[Family, ...]
    fold: int
    features: dict[str, Array] = field(repr=False)  # follow from the rest, which names the work


class PosterWork:
    """Tasks come family by family, so one index is kept. Features cover training, then test."""

    def __init__(self, setup: Setup, texts: Texts) -> None:
        self._setup, self._texts = setup, texts
        self._counted: tuple[Family, Counts] | None = None

    def alone(self, job: tuple[tuple[Family, ...], tuple[Family, ...], int]) -> pa.Table:
        """A row for each variant: its predictions, and its features if they are to be kept."""
        variants, kept, fold = list(job[0]), job[1], job[2]
        corpus, (train, test) = self._setup.corpus, self._setup.nli_folds[fold]
        counts = self._counts(max(variants, key=lambda variant: variant.order))
        inner = inner_folds(
            corpus.classes[train], corpus.authors[train], corpus.prompts[train], _INNER_FOLDS
        )
        parts = (
            poster.cross_fit(counts, variants, train, inner),
            counts.held_out(variants, train, test),
        )
        features = np.concatenate(parts, axis=1).astype(np.float32)
        wanted = (f.ravel() if v in kept else None for v, f in zip(variants, features, strict=True))
        return pa.table(
            {
                "predicted": [self._predict(each, fold) for each in features],
                "features": pa.array(wanted, pa.list_(pa.float32())),
            }
        )

    def together(self, job: Combinations) -> pa.Table:
        """A column of predictions for each combination."""
        corpus, rows = self._setup.corpus, np.concatenate(self._setup.nli_folds[job.fold])
        blocks = {name: values.reshape(len(rows), -1) for name, values in job.features.items()}
        values = poster.context_values(corpus.described)
        blocks["PR"] = poster.context_features(corpus.described, values, len(corpus))[rows]
        blocks["ST"] = poster.statistics(self._texts)[rows]
        joined = (np.hstack([blocks[name] for name in names.split()]) for names in job.names)
        return pa.table([self._predict(features, job.fold) for features in joined], job.names)

    def _counts(self, family: Family) -> Counts:
        if not self._counted or self._counted[0] != family:
            self._counted = None  # frees the old index first
            self._counted = family, Counts(self._texts, self._setup.corpus.classes, family)
        return self._counted[1]

    def _predict(self, features: Array, fold: int) -> Array:
        corpus, train = self._setup.corpus, self._setup.nli_folds[fold].train
        svm = poster.Svm.fit(features[: len(train)], corpus.classes[train], len(corpus.labels))
        return svm.scores(features[len(train) :]).argmax(axis=1)
