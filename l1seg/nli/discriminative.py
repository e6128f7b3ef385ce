"""Tag n-grams, and those that a linear SVM finds most typical of each L1."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from l1seg.arrays import Array
from l1seg.options import Tagset
from l1seg.tagging.tagsets import tags_in
from l1seg.tagging.texts import Texts

TOP = 300

Ranking = dict[str, float]
"""One L1's n-grams, such as "DT JJ NN", with their SVM weights, best first."""


class TagGrams(NamedTuple):
    names: list[str]
    ids: Array  # (tokens,) the n-gram that starts at each token; -1 too near a sentence's end

    @classmethod
    def of(cls, texts: Texts, tagset: Tagset, order: int) -> "TagGrams":
        names, tags = tags_in(texts, tagset)
        codes = np.zeros(len(tags), np.int64)
        for offset in range(order):
            codes = codes * len(names) + np.roll(tags, -offset)
        room = np.repeat(texts.sentence_bounds[1:], texts.sentence_lengths) - np.arange(len(tags))
        encoded = pa.array(codes, mask=room < order).dictionary_encode()
        places = np.unravel_index(encoded.dictionary.to_numpy(), (len(names),) * order)
        spelt = [" ".join(names[tag] for tag in gram) for gram in np.transpose(places).tolist()]
        return cls(spelt, encoded.indices.fill_null(-1).to_numpy())

    def counts(self, token_bounds: Array) -> csr_array:
        """Shape (texts, n-grams)."""
        ones = np.ones(len(self.ids))
        shape = (len(token_bounds) - 1, len(self.names) + 1)
        matrix = csr_array((ones, self.ids + 1, token_bounds.astype(np.int32)), shape)[:, 1:]
        matrix.sum_duplicates()
        return matrix


def rank(counts: csr_array, names: list[str], classes: Array, count: int) -> list[Ranking]:
    """Each of `count` L1s against the rest, so that the lists serve any pair."""
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import
    from sklearn.svm import LinearSVC

    seen = np.flatnonzero(np.bincount(counts.indices, minlength=len(names)))
    rankings: list[Ranking] = [{} for _ in range(count)]
    if len(seen) == 0 or len(set(classes)) < 2:
        return rankings
    seen = np.array(sorted(seen, key=names.__getitem__))
    features = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, seen])
    svm = LinearSVC(class_weight="balanced", dual=True, tol=1e-2, random_state=0)
    svm.fit(features, classes)
    weights = np.vstack([-svm.coef_, svm.coef_]) if len(svm.classes_) == 2 else svm.coef_
    for l1, row in zip(svm.classes_, weights, strict=True):
        best = np.argsort(-row, kind="stable")[:TOP]
        rankings[l1] = {names[seen[i]]: round(float(row[i]), 6) for i in best if row[i] > 0}
    return rankings
