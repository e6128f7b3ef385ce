"""Tag n-grams, and those that a linear SVM finds most typical of each L1."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from l1seg.arrays import Array, bounds_of
from l1seg.options import Tagset
from l1seg.text.tagsets import tags_in
from l1seg.text.texts import Texts

TOP = 300
MOST_TEXTS_PER_L1 = 1200  # more than TOEFL11 has; keeps the SVM's time and memory bounded
_TOLERANCE = 0.1  # LIBLINEAR's own default for this solver

Ranking = dict[str, float]
"""One L1's n-grams, such as "DT JJ NN", with their SVM weights, best first."""


class TagGrams(NamedTuple):
    """An n-gram's code is its tags as the digits of a number."""

    tag_names: list[str]
    order: int
    codes: Array  # (tokens,) of the n-gram that starts there; -1 too near a sentence's end

    @classmethod
    def of(cls, texts: Texts, tagset: Tagset, order: int) -> "TagGrams":
        """The n-grams of `order` tags within the sentences of `texts`."""
        return cls.from_tags(*tags_in(texts, tagset), texts.sentence_bounds, order)

    @classmethod
    def from_tags(cls, names: list[str], tags: Array, bounds: Array, order: int) -> "TagGrams":
        """From each token's index into `names`, and the bounds of the sentences."""
        codes = tags.astype(np.int64)
        for offset in range(1, order):
            codes *= len(names)
            codes[:-offset] += tags[offset:]
        for offset in range(1, order):
            codes[np.maximum(bounds[1:] - offset, bounds[:-1])] = -1
        return cls(names, order, codes)

    def numbered(self) -> tuple[Array, Array]:
        """The distinct codes, and each token's index among them or -1."""
        encoded = pa.array(self.codes, mask=self.codes < 0).dictionary_encode()
        return encoded.dictionary.to_numpy(), encoded.indices.fill_null(-1).to_numpy()

    def find(self, ngrams: Iterable[str]) -> Array:
        """Each token's index among `ngrams`, or -1."""
        digits, codes = {name: digit for digit, name in enumerate(self.tag_names)}, []
        for tags in map(str.split, ngrams):
            known = all(map(digits.__contains__, tags))
            codes.append(
                reduce(lambda code, tag: code * len(digits) + digits[tag], tags, 0) if known else -2
            )
        return pc.index_in(self.codes, pa.array(codes, pa.int64())).fill_null(-1).to_numpy()

    def spell(self, codes: Array) -> list[str]:
        """The n-grams of these codes, such as "DT JJ NN"."""
        places = np.transpose(np.unravel_index(codes, (len(self.tag_names),) * self.order))
        return [" ".join(self.tag_names[tag] for tag in gram) for gram in places.tolist()]


def rank(
    texts: Texts, rows: Array, classes: Array, count: int, tagset: Tagset, order: int
) -> list[Ranking]:
    """The top n-grams of each of `count` L1s against the rest, so that lists serve any pair.

    They are learnt from the texts at `rows`. `classes` has a label for each of `texts`.
    """
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import
    from sklearn.svm import LinearSVC

    shuffled = np.random.default_rng(0).permutation(rows)
    by_l1 = (shuffled[classes[shuffled] == l1][:MOST_TEXTS_PER_L1] for l1 in range(count))
    rows = np.sort(np.concatenate(list(by_l1)))
    texts = texts if len(rows) == len(texts) else texts.take(rows)
    grams = TagGrams.of(texts, tagset, order)
    codes, counts = _counts(grams, texts.token_bounds)
    rankings: list[Ranking] = [{} for _ in range(count)]
    if not len(codes) or len(set(classes[rows])) < 2:
        return rankings
    features = TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    svm = LinearSVC(class_weight="balanced", dual=True, tol=_TOLERANCE, random_state=0)
    svm.fit(features, classes[rows])
    weights = np.vstack([-svm.coef_, svm.coef_]) if len(svm.classes_) == 2 else svm.coef_
    for l1, row in zip(svm.classes_, weights, strict=True):
        best = np.flatnonzero(row > 0)
        best = best[np.argsort(-row[best], kind="stable")[:TOP]]
        rankings[l1] = dict(zip(grams.spell(codes[best]), row[best].round(6).tolist(), strict=True))
    return rankings


def _counts(grams: TagGrams, token_bounds: Array) -> tuple[Array, csr_array]:
    """The n-grams' codes, and their counts, shape (texts, n-grams)."""
    codes, ids = grams.numbered()
    found, bounds = ids[ids >= 0], bounds_of(ids >= 0)[token_bounds].astype(np.int32)
    matrix = csr_array((np.ones(len(found)), found, bounds), (len(bounds) - 1, len(codes)))
    by_column = matrix.tocsc()  # which sorts in linear time
    by_column.sum_duplicates()
    return codes, by_column.tocsr()
