"""TOPICSEG, L1SEG, L1SEG-COMP and L1SEG-ASYMP: one likelihood, over other items and priors."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evidence.discriminative import TagGrams
from l1seg.options import Overlap, Tagset
from l1seg.segmenters.base import Request, Segmentation, Segmenter, Trained
from l1seg.segmenters.items import Items, discriminative, stems
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags

_EM_ROUNDS = 20
_MOST_STEPS = 2e11  # units x units x segments, which the exact search's time grows with


@dataclass(frozen=True)
class _Dirichlet(Segmenter):
    """The exact best cut under a Dirichlet compound multinomial over a subclass's items."""

    prior: Sequence[float] = ()  # by default the paper's best

    needs_count = True
    default_prior: ClassVar[tuple[float, ...]] = ()  # with none, each text's is learnt

    def __post_init__(self) -> None:
        most = max(1, len(self.default_prior))
        if len(self.prior) > most or not all(0 < value < 1e6 for value in self.prior):
            wanted = "one positive prior" if most == 1 else "up to two positive priors"
            raise InputError(f"--method {self.name} takes {wanted}; change --prior or --method.")

    @abstractmethod
    def items(self, request: Request) -> Items:
        """What each token counts as."""

    def segment(self, request: Request) -> Iterator[Segmentation]:
        texts = request.texts
        every_text = self.items(request).bags(texts.sentence_bounds, texts.text_bounds)
        for bags, count in zip(every_text, request.counts, strict=True):
            assert count
            given = self.prior or self.default_prior or [learn_prior(bags, count)]
            yield self._cut(bags, count, (given[0], given[-1]), request)

    def is_too_much(self, units: Array, counts: Array) -> Array:
        return units.astype(float) ** 2 * counts > _MOST_STEPS

    def _cut(
        self, bags: Bags, count: int, prior: tuple[float, float], request: Request
    ) -> Segmentation:
        boundaries, likelihood, _ = cut(bags, count, prior)
        return Segmentation(boundaries, log_likelihood=likelihood, prior=prior)


@dataclass(frozen=True)
class TopicSeg(_Dirichlet):
    """BayesSeg: counts the stems of content words."""

    name = "topicseg"
    needs_model = False

    def items(self, request: Request) -> Items:
        return Items.alike(request.texts.tokens) if request.is_raw else stems(request.texts)


@dataclass(frozen=True)
class L1Seg(_Dirichlet):
    """Counts all tag n-grams."""

    tagset: Tagset = "claws2"
    ngram: int = 3

    name = "l1seg"
    needs_model = False
    default_prior = (0.8,)

    def items(self, request: Request) -> Items:
        return Items.alike(TagGrams.of(request.texts, self.tagset, self.ngram).numbered()[1])


@dataclass(frozen=True)
class Comp(_Dirichlet):
    """Counts only the tag n-grams that are most typical of either of two L1s."""

    tagset: Tagset = "claws2"
    ngram: int = 3
    overlap: Overlap = "keep"

    name = "comp"
    default_prior: ClassVar[tuple[float, ...]] = (0.4,)

    def check(self, model: Trained | None, labels: Sequence[int]) -> None:
        if not (model and f"{self.tagset}-{self.ngram}" in model.rankings):
            raise InputError(f"--method {self.name} needs a trained --model, and --ngram 2 or 3.")
        if len(labels or model.labels) != 2:
            raise InputError(
                f"--method {self.name} compares two L1s; name them as --labels FIRST,SECOND "
                f"from {', '.join(model.labels)}."
            )

    def items(self, request: Request) -> Items:
        assert request.model
        rankings = request.model.rankings[f"{self.tagset}-{self.ngram}"]
        first, second = (rankings[label] for label in request.labels or range(2))
        grams = TagGrams.of(request.texts, self.tagset, self.ngram)
        return discriminative(grams, (first, second), self.overlap)


@dataclass(frozen=True)
class Asymp(Comp):
    """Like `Comp`, but segments alternate in favouring each L1's n-grams, and so have labels."""

    either_first: bool = False

    name = "asymp"
    default_prior = (0.6, 0.3)

    def _cut(
        self, bags: Bags, count: int, prior: tuple[float, float], request: Request
    ) -> Segmentation:
        boundaries, likelihood, first = cut(bags, count, prior, self.either_first)
        labels = np.array(request.labels or range(2))[(first + np.arange(count)) % 2]
        return Segmentation(boundaries, labels, log_likelihood=likelihood, prior=prior)


def cut(
    bags: Bags, segments: int, prior: tuple[float, float], either_first: bool = False
) -> tuple[Array, float, int]:
    """The best boundaries, their log likelihood, and the group that the first segment favours."""
    paths = Priors.of([prior]).search(bags, segments)
    first = int(np.argmax(paths.scores)) if either_first else 0
    return paths.boundaries[first], float(paths.scores[first]), first


def learn_prior(bags: Bags, segments: int, prior: float = 0.2) -> float:
    """BayesSeg's EM: cut with the prior, fit the prior to the cut, and repeat."""
    previous = None
    for _ in range(_EM_ROUNDS if len(bags.items) else 0):
        boundaries = cut(bags, segments, (prior, prior))[0].tolist()
        if boundaries == previous:
            break
        prior, previous = _likeliest_prior(bags, boundaries), boundaries
    return prior


def _likeliest_prior(bags: Bags, boundaries: list[int]) -> float:
    """The symmetric prior under which these segments are likeliest."""
    from scipy.optimize import minimize_scalar  # slow to import
    from scipy.special import gammaln

    edges = bags.bounds[[0, *boundaries, -1]]
    counts = np.concatenate(
        [np.unique(bags.items[a:b], return_counts=True)[1] for a, b in pairwise(edges)]
    )
    types = len(np.unique(bags.items))

    def surprise(log_prior: float) -> float:
        prior = np.exp(log_prior)
        totals = gammaln(np.diff(edges) + types * prior) - gammaln(types * prior)
        return float(totals.sum() - np.sum(gammaln(counts + prior) - gammaln(prior)))

    return float(np.exp(minimize_scalar(surprise, bounds=(-7, 5), method="bounded").x))
