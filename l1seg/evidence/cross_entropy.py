"""Normalised cross-entropy features: a language model for each L1, against a general one."""

from collections.abc import Iterator
from functools import cached_property

import kenlm
import numpy as np

from l1seg.arrays import Array, row_of, row_sums
from l1seg.evidence.families import Family
from l1seg.evidence.ngrams import NgramIndex, spell
from l1seg.evidence.scoring import check_order, load, log10_probabilities
from l1seg.text.texts import Texts


def _gains(models: Iterator[kenlm.Model], sentences: list[bytes]) -> Array:
    """Log10 likelihood under each L1's model less that under the general one, which is last."""
    scores = np.column_stack([log10_probabilities(model, sentences) for model in models])
    return scores[:, :-1] - scores[:, -1:]


def cross_entropies(gains: Array, lengths: Array, text_bounds: Array) -> Array:
    """Sentences' gains to each text's H(t, L1) - H(t, general), shape (texts, L1s)."""
    return -row_sums(gains, text_bounds) / np.maximum(row_sums(lengths, text_bounds), 1)[:, None]


class LanguageModels:
    """One family's trained models."""

    def __init__(self, family: Family, vocabulary: list[str], arpas: list[bytes]) -> None:
        self.family, self.vocabulary, self.arpas = family, vocabulary, arpas

    def __reduce__(self) -> tuple[type, tuple[Family, list[str], list[bytes]]]:
        return LanguageModels, (self.family, self.vocabulary, self.arpas)

    @cached_property
    def _loaded(self) -> tuple[dict[str, int], list[kenlm.Model]]:
        check_order(self.family.order)
        return {name: i for i, name in enumerate(self.vocabulary)}, list(map(load, self.arpas))

    def features(self, texts: Texts) -> Array:
        vocabulary, models = self._loaded
        _, ids, bounds = self.family.symbols_in(texts, vocabulary)
        gains = _gains(iter(models), spell(ids, bounds))
        return cross_entropies(gains, np.diff(bounds) + 1, texts.text_bounds)


class Counts:
    """A labelled corpus seen as one family, indexed once for every split, order and smoothing."""

    def __init__(self, texts: Texts, classes: Array, family: Family) -> None:
        check_order(family.order)
        self._symbols = family.symbols(texts)
        self._index = NgramIndex(self._symbols.ids, self._symbols.bounds, family.order)
        self._text_of = row_of(texts.text_bounds)
        self._classes = classes

    def train(self, family: Family, train: Array) -> LanguageModels:
        arpas = self._arpas(self._counts(train), family, needed=None)
        return LanguageModels(family, self._symbols.names, list(arpas))

    def held_out(self, variants: list[Family], train: Array, test: Array) -> Array:
        """Features of the `test` texts under models of the `train` texts, for each variant."""
        sentences = self._sentences(test)
        counts, needed = self._counts(train), self._index.count(sentences)
        spelt = [self._spelt[sentence] for sentence in sentences]
        lengths = np.diff(self._symbols.bounds)[sentences] + 1
        bounds = np.append(np.searchsorted(self._text_of[sentences], test), len(sentences))
        gains = (_gains(map(load, self._arpas(counts, v, needed)), spelt) for v in variants)
        return np.array([cross_entropies(gain, lengths, bounds) for gain in gains])

    @cached_property
    def _spelt(self) -> list[bytes]:
        return spell(self._symbols.ids, self._symbols.bounds)

    def _sentences(self, texts: Array) -> Array:
        return np.flatnonzero(np.isin(self._text_of, texts))

    def _counts(self, train: Array) -> list[list[Array]]:
        """For each L1, then for all. An L1 with no text here is counted like the whole."""
        members = (train[self._classes[train] == l1] for l1 in range(self._classes.max() + 1))
        general = self._index.count(self._sentences(train))
        by_l1 = [self._index.count(self._sentences(m)) if len(m) else general for m in members]
        return [*by_l1, general]

    def _arpas(
        self, counts: list[list[Array]], family: Family, needed: list[Array] | None
    ) -> Iterator[bytes]:
        vocabulary = int(np.count_nonzero(counts[-1][0]))
        for model in counts:
            yield self._index.arpa(model[: family.order], family.smoothing, vocabulary, needed)
