"""scikit-learn estimators over raw texts.

`groups` are the texts' writers, or two columns with their writers and prompts. Cross-fitting keeps
both out of the models that score a text. With metadata routing on, a pipeline passes them on.
"""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from l1seg.arrays import Array, row_means
from l1seg.errors import InputError
from l1seg.evidence.families import Family, families_for
from l1seg.evidence.passages import Passages
from l1seg.evidence.poster import PosterSystem, statistics, train_family
from l1seg.io.batches import batched, read_documents
from l1seg.io.document import Document
from l1seg.model.catalogue import Catalogue
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import train_identifier
from l1seg.options import SmoothingMethod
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
    __metadata_request__fit: ClassVar = {"groups": True}

    def _catalogue(self, texts: Texts, y: Any, groups: Any) -> Catalogue:
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2 or len(classes) != len(texts):
            raise InputError("y must have a label for each text, and at least two L1s.")
        given = np.asarray(range(len(texts)) if groups is None else groups).astype(str)
        if given.shape not in ((len(texts),), (len(texts), 1), (len(texts), 2)):
            raise InputError("groups must give each text's writer, or its writer and its prompt.")
        columns = [np.unique(c, return_inverse=True)[1] for c in given.reshape(len(texts), -1).T]
        writers, prompts = [*columns, np.zeros(len(texts), int)][:2]
        labels = list(map(str, self.classes_))
        return Catalogue(labels, classes, writers, prompts, {}, texts.sentence_counts)

    def _passages(self, texts: Texts, y: Any, groups: Any) -> Passages:
        catalogue = self._catalogue(texts, y, groups)
        return Passages.of(texts, catalogue.classes, catalogue.authors, catalogue.prompts)


class _Classifier(ClassifierMixin, _Supervised):
    def predict(self, X: Iterable[str]) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class L1Classifier(_Classifier):
    """The default model: sparse n-grams, with calibrated probabilities."""

    def __init__(self, mask_content: bool = False) -> None:
        self.mask_content = mask_content

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        """Fit the n-grams to all texts, and calibrate them on folds of `groups`."""
        texts, parameters = _tagged(X), TrainingParameters(mask_content=self.mask_content)
        catalogue = self._catalogue(texts, y, groups)
        self.identifier_ = train_identifier(catalogue, texts.take, parameters=parameters)
        return self

    def predict_proba(self, X: Iterable[str]) -> Array:
        """Shape (texts, L1s)."""
        check_is_fitted(self)
        return self.identifier_.identify(_tagged(X)).probabilities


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
