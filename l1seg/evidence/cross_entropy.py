"""Normalised cross-entropy features: a language model for each L1, against a general one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from l1seg.arrays import Array, row_of, row_sums
from l1seg.evidence.families import Family
from l1seg.evidence.ngrams import NgramIndex, spell
from l1seg.evidence.scoring import check_order, load, log10_probabilities
from l1seg.text.texts import Texts

if TYPE_CHECKING:
    import kenlm

NgramCounts = list[Array]
"""For each order, how often each n-gram of an `NgramIndex` occurs."""


def _cross_entropies(
    models: Iterable["kenlm.Model"], sentences: list[bytes], lengths: Array, text_bounds: Array
) -> Array:
    """Return each text's H(t, L1) - H(t, general), shape (texts, L1s).

    The general model comes last. `lengths` count each sentence's symbols and its end.
    """
    scores = np.column_stack([log10_probabilities(model, sentences) for model in models])
    losses = row_sums(scores[:, -1:] - scores[:, :-1], text_bounds)
    return losses / np.maximum(row_sums(lengths, text_bounds), 1)[:, None]


class LanguageModels:
    """One family's trained models in ARPA format: one for each L1, and then the general one."""

    def __init__(self, family: Family, vocabulary: list[str], arpas: list[bytes]) -> None:
        self.family, self.vocabulary, self.arpas = family, vocabulary, arpas

    def __reduce__(self) -> tuple[type, tuple[Family, list[str], list[bytes]]]:
        # KenLM's loaded models cannot travel, so each worker loads its own.
        return LanguageModels, (self.family, self.vocabulary, self.arpas)

    @cached_property
    def _loaded(self) -> tuple[dict[str, int], list["kenlm.Model"]]:
        check_order(self.family.order)
        return {name: i for i, name in enumerate(self.vocabulary)}, list(map(load, self.arpas))

    def features(self, texts: Texts) -> Array:
        """Return normalised cross-entropies, shape (texts, L1s)."""
        vocabulary, models = self._loaded
        _, ids, bounds = self.family.symbols_in(texts, vocabulary)
        return _cross_entropies(models, spell(ids, bounds), np.diff(bounds) + 1, texts.text_bounds)


class Counts:
    """A labelled corpus seen as one family, indexed once for every split, order and smoothing.

    Parameters
    ----------
    texts, classes
        The corpus, and each text's L1.
    family
        The variant of the highest order that will be asked for.
    general
        The text of the general model. Without it, that model is of the training texts of every L1.
    """

    def __init__(
        self, texts: Texts, classes: Array, family: Family, general: Texts | None = None
    ) -> None:
        check_order(family.order)
        indexed = texts if general is None else Texts.join([texts, general])
        self._symbols = family.symbols(indexed)
        self._index = NgramIndex(self._symbols.ids, self._symbols.bounds, family.order)
        self._text_of = row_of(indexed.text_bounds)
        self._classes = classes
        self._general = (
            None if general is None else self._count(np.arange(len(texts), len(indexed)))
        )

    def train(self, family: Family, train: Array) -> LanguageModels:
        """Return the models of the texts at the rows `train`."""
        arpas = self._arpas(self._count_each(train), family, needed=None)
        return LanguageModels(family, self._symbols.names, list(arpas))

    def held_out(self, variants: list[Family], train: Array, test: Array) -> Array:
        """Return features of the `test` texts under models of the `train` texts.

        Their shape is (variants, test texts, L1s), and `test` must be in order.
        """
        sentences = self._sentences(test)
        counts, needed = self._count_each(train), self._index.count(sentences)
        spelt = [self._spelt[sentence] for sentence in sentences]
        lengths = np.diff(self._symbols.bounds)[sentences] + 1
        bounds = np.append(np.searchsorted(self._text_of[sentences], test), len(sentences))
        models = (map(load, self._arpas(counts, variant, needed)) for variant in variants)
        return np.array([_cross_entropies(each, spelt, lengths, bounds) for each in models])

    @cached_property
    def _spelt(self) -> list[bytes]:
        return spell(self._symbols.ids, self._symbols.bounds)

    def _sentences(self, rows: Array) -> Array:
        return np.flatnonzero(np.isin(self._text_of, rows))

    def _count(self, rows: Array) -> NgramCounts:
        return self._index.count(self._sentences(rows))

    def _count_each(self, train: Array) -> list[NgramCounts]:
        """Count for each L1, then for the general model, which stands in for an L1 with no text."""
        members = [train[self._classes[train] == l1] for l1 in range(self._classes.max() + 1)]
        by_l1 = {l1: self._count(rows) for l1, rows in enumerate(members) if len(rows)}
        orders = zip(*by_l1.values(), strict=True)
        general = self._general or [sum(others, start=first) for first, *others in orders]
        return [*(by_l1.get(l1, general) for l1 in range(len(members))), general]

    def _arpas(
        self, counts: list[NgramCounts], family: Family, needed: NgramCounts | None
    ) -> Iterator[bytes]:
        # The models share one vocabulary, so that an unseen word costs each of them alike.
        vocabulary = int(np.count_nonzero(sum(model[0] for model in counts)))
        for model in counts:
            yield self._index.arpa(model[: family.order], family.smoothing, vocabulary, needed)
