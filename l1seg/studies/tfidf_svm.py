"""The baseline for identification: scikit-learn's usual recipe of TF-IDF and a linear SVM."""

from itertools import pairwise
from typing import Any

import numpy as np

from l1seg.arrays import Array
from l1seg.text.texts import Texts

NAMES = ("TF-IDF SVM, words and characters", "TF-IDF SVM, with tag n-grams")
MOST_TEXTS = 6000  # that one SVM learns from; it must hold all their n-grams at once
_VIEWS: list[tuple[str, dict[str, Any]]] = [
    ("words", {"ngram_range": (1, 2), "token_pattern": r"\S+"}),
    ("words", {"ngram_range": (2, 5), "analyzer": "char_wb"}),
    ("tags", {"ngram_range": (1, 3), "token_pattern": r"\S+"}),
]
_VIEWS_USED = (2, 3)  # by each of `NAMES`
_NEVER = -10.0  # the score of an L1 that an SVM has not seen


class TfidfSvms:
    """The two systems of `NAMES`, fitted to some texts whose classes are below `count`."""

    def __init__(self, texts: Texts, classes: Array, count: int) -> None:
        from scipy.sparse import hstack  # these are slow to import
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        spelt, self._count = _spelt(texts), count
        self._vectorizers = [
            (view, TfidfVectorizer(sublinear_tf=True, min_df=2, **options))
            for view, options in _VIEWS
        ]
        blocks = [vectorizer.fit_transform(spelt[view]) for view, vectorizer in self._vectorizers]
        self._svms = [
            LinearSVC(class_weight="balanced", random_state=0).fit(
                hstack(blocks[:used], "csr"), classes
            )
            for used in _VIEWS_USED
        ]

    def scores(self, texts: Texts) -> Array:
        """Return decision values of shape (systems, texts, L1s)."""
        from scipy.sparse import hstack

        spelt, scores = _spelt(texts), np.full((len(NAMES), len(texts), self._count), _NEVER)
        blocks = [vectorizer.transform(spelt[view]) for view, vectorizer in self._vectorizers]
        for own, svm, used in zip(scores, self._svms, _VIEWS_USED, strict=True):
            values = svm.decision_function(hstack(blocks[:used], "csr"))
            own[:, svm.classes_] = np.outer(values, [-1, 1]) if values.ndim == 1 else values
        return scores


def _spelt(texts: Texts) -> dict[str, list[str]]:
    """Return each text's words, and its tags, as a string."""
    symbols = {
        "words": np.array(texts.words, object)[texts.tokens],
        "tags": np.array(texts.tag_names, object)[texts.tags],
    }
    bounds = list(pairwise(texts.token_bounds))
    return {view: [" ".join(each[a:b]) for a, b in bounds] for view, each in symbols.items()}
