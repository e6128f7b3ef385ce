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

Ranking = dict[str, float]
"""One L1's n-grams, such as "DT JJ NN", with their SVM weights, best first."""


class TagGrams(NamedTuple):
    """An n-gram's code is its tags as the digits of a number."""

    tag_names: list[str]
    order: int
    codes: Array  # (tokens,) of the n-gram that starts there; -1 too near a sentence's end

    @classmethod
    def of(cls, texts: Texts, tagset: Tagset, order: int) -> "TagGrams":
        return cls.from_tags(*tags_in(texts, tagset), texts.sentence_bounds, order)

    @classmethod
    def from_tags(cls, names: list[str], tags: Array, bounds: Array, order: int) -> "TagGrams":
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
        places = np.transpose(np.unravel_index(codes, (len(self.tag_names),) * self.order))
        return [" ".join(self.tag_names[tag] for tag in gram) for gram in places.tolist()]


def rank(
    texts: Texts, rows: Array, classes: Array, count: int, tagset: Tagset, order: int
) -> list[Ranking]:
    """From the texts at `rows`: each of `count` L1s against the rest, so lists serve any pair."""
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import
    from sklearn.svm import LinearSVC

    shuffled = np.random.default_rng(0).permutation(rows)
    by_l1 = (shuffled[classes[shuffled] == l1][:MOST_TEXTS_PER_L1] for l1 in range(count))
    rows = np.sort(np.concatenate(list(by_l1)))
    names, counts = _counts(texts.take(rows), tagset, order)
    rankings: list[Ranking] = [{} for _ in range(count)]
    if not names or len(set(classes[rows])) < 2:
        return rankings
    features = TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    svm = LinearSVC(class_weight="balanced", dual=True, tol=1e-2, random_state=0)
    svm.fit(features, classes[rows])
    weights = np.vstack([-svm.coef_, svm.coef_]) if len(svm.classes_) == 2 else svm.coef_
    for l1, row in zip(svm.classes_, weights, strict=True):
        best = np.argsort(-row, kind="stable")[:TOP]
        rankings[l1] = {names[i]: round(float(row[i]), 6) for i in best if row[i] > 0}
    return rankings


def _counts(texts: Texts, tagset: Tagset, order: int) -> tuple[list[str], csr_array]:
    """The n-grams in sorted order, and their counts, shape (texts, n-grams)."""
    grams = TagGrams.of(texts, tagset, order)
    codes, ids = grams.numbered()
    names, columns = np.unique(np.array(grams.spell(codes), object), return_inverse=True)
    found = columns.astype(np.int32)[ids[ids >= 0]]
    bounds = bounds_of(ids >= 0)[texts.token_bounds].astype(np.int32)
    matrix = csr_array((np.ones(len(found)), found, bounds), (len(texts), len(names)))
    matrix.sum_duplicates()
    return names.tolist(), matrix
