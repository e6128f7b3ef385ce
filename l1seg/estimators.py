"""scikit-learn estimators over raw texts. `groups` are the writers, for cross-fitting."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from l1seg.arrays import Array, row_means
from l1seg.errors import InputError
from l1seg.evidence.families import Family, families_for
from l1seg.evidence.identifier import fit_identifier
from l1seg.evidence.passages import Passages
from l1seg.evidence.poster import PosterSystem, statistics, train_family
from l1seg.io.batches import batched, read_documents
from l1seg.io.document import Document
from l1seg.options import SmoothingMethod
from l1seg.text.english import mask_content
from l1seg.text.settings import TagSettings
from l1seg.text.tagger import tag_documents
from l1seg.text.texts import Texts


def _tagged(X: Iterable[str]) -> Texts:
    given = [] if isinstance(X, str) or np.ndim(np.asarray(X, object)) != 1 else list(X)
    if not given or not all(isinstance(text, str) for text in given):
        raise InputError("X must be a sequence of strings, one for each text.")
    documents = read_documents(Document(str(row), text) for row, text in enumerate(given))
    if unread := next((document for document in documents if document.reason), None):
        raise InputError(f"X[{unread.id}]: {unread.reason}.")
    tables = (tag_documents(read_documents(b.items), TagSettings()) for b in batched(documents))
    return Texts.from_table(pa.concat_tables(tables))


class _Supervised(BaseEstimator):
    def _passages(self, texts: Texts, y: Any, groups: Any) -> Passages:
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2 or len(classes) != len(texts):
            raise InputError("y must have a label for each text, and at least two L1s.")
        writers = (
            np.arange(len(texts)) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        return Passages.of(texts, classes, writers)


class _Classifier(ClassifierMixin, _Supervised):
    def predict(self, X: Iterable[str]) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class L1Classifier(_Classifier):
    """The default model: sparse n-grams, with calibrated probabilities."""

    def __init__(self, mask_content: bool = False) -> None:
        self.mask_content = mask_content

    def _texts(self, X: Iterable[str]) -> Texts:
        return mask_content(_tagged(X)) if self.mask_content else _tagged(X)

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        self.identifier_ = fit_identifier(self._passages(self._texts(X), y, groups))
        return self

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Shape (texts, L1s)."""
        check_is_fitted(self)
        return self.identifier_.probabilities(self._texts(X))


class _OverLanguageModels(_Supervised):
    def __init__(
        self,
        families: tuple[str, ...] = ("C", "T", "S4", "P"),
        order: int | None = None,
        smoothing: SmoothingMethod = "kneser-ney",
        interpolate: bool | None = None,
        lowercase: bool = False,
    ) -> None:
        self.families, self.order, self.lowercase = families, order, lowercase
        self.smoothing, self.interpolate = smoothing, interpolate

    def _families(self) -> list[Family]:
        return families_for(
            self.families, self.order, self.smoothing, self.interpolate, self.lowercase
        )


class CrossEntropyFeatures(TransformerMixin, _OverLanguageModels):
    """The poster's features, shape (texts, families x L1s).

    As with TargetEncoder, `fit_transform` cross-fits, so it differs from `fit` then `transform`.
    """

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        self.fit_transform(X, y, groups)
        return self

    def fit_transform(self, X: Iterable[str], y: Any, groups: Any = None) -> Array:
        families, passages = self._families(), self._passages(_tagged(X), y, groups)
        self.models_, blocks = zip(*(train_family(passages, f) for f in families), strict=True)
        owners = np.searchsorted(passages.sources, np.arange(len(y) + 1))
        return row_means(np.hstack(blocks), owners)

    def transform(self, X: Iterable[str]) -> Array:
        check_is_fitted(self)
        texts = _tagged(X)
        return np.hstack([models.features(texts) for models in self.models_])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"{name} {l1}" for name in self.families for l1 in self.classes_], object)


class CrossEntropyClassifier(_Classifier, _OverLanguageModels):
    """The poster's system: an SVM over cross-entropies and text statistics."""

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        families = self._families()
        self.system_ = PosterSystem.fit(self._passages(_tagged(X), y, groups), families)
        return self

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Shape (texts, L1s)."""
        check_is_fitted(self)
        return self.system_.probabilities(_tagged(X), {})


class TextStatistics(TransformerMixin, BaseEstimator):
    """Length and lexical variety, shape (texts, 5)."""

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self.n_features_out_ = 5
        return self

    def transform(self, X: Iterable[str]) -> Array:
        return statistics(_tagged(X))
