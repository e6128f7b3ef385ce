"""Style hints: passages much closer to published English than the rest of their own text."""

from dataclasses import dataclass

import numpy as np

from l1seg.arrays import Array, row_sums, runs
from l1seg.errors import InputError
from l1seg.io.labels import label_key
from l1seg.model.model import Model
from l1seg.segmenters.semicrf import SemiCrf, Transitions
from l1seg.text.texts import Texts

Hint = tuple[int, int, float]
"""Start, end and strength."""

THRESHOLD = 1.05
_PUBLISHED = ("published", "native", "english")
_LONGEST, _FEWEST_WORDS = 6, 20  # of one span; the rest of the text needs as many words
_FULL_WEIGHT_WORDS = 35
_BASELINE_FLOOR = -0.4  # a very weak writer's best sentences are still not published English
_CEILING = 0.9  # published is published: a fluent writer's densest sentences stand out no further
_FLUENT, _FLUENT_CAUTION = -0.2, 0.7  # the more fluent a writer, the more their own prose varies
_LENGTH_COST = 0.03  # a long text offers chance more places
_SHARPNESS = 25.0
_OWN, _BORROWED = range(2)
_MACHINE = Transitions(
    columns=np.array([_OWN, _BORROWED]),
    initial=np.zeros(2),
    final=np.zeros(2),
    sources=np.array([_OWN, _OWN, _BORROWED, _BORROWED]),
    targets=np.array([_OWN, _BORROWED, _OWN, _BORROWED]),
    weights=np.zeros(4),
)


@dataclass(frozen=True)
class StyleHints:
    model: Model
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        if not self._is_published().any() or self._is_published().all():
            raise InputError(
                f"Style hints need a model with a label named published, native or English, and "
                f"one other; this one has {', '.join(self.model.labels)}."
            )

    def fingerprint(self) -> str:
        """Changes with anything that could change a hint."""
        return f"{self.model.fingerprint} {self.threshold}"

    def _is_published(self) -> Array:
        return np.array([label_key(label) in _PUBLISHED for label in self.model.labels])

    def find(self, texts: Texts, is_excluded: Array) -> list[list[Hint]]:
        """For each text. `is_excluded` marks the tokens of quotations and references."""
        if not len(texts.tokens):
            return [[] for _ in range(len(texts))]
        words = row_sums(texts.is_word, texts.sentence_bounds)
        quoted = row_sums(texts.is_word & is_excluded, texts.sentence_bounds)
        is_prose = (
            row_sums(texts.has_tag(lambda tag: tag[:1] in ("V", "M")), texts.sentence_bounds) > 0
        )
        words = words * ((3 * quoted <= words) & is_prose)
        leanings, hints = self._leanings(texts), []
        starts, ends = (
            texts.starts[texts.sentence_bounds[:-1]],
            texts.ends[texts.sentence_bounds[1:] - 1],
        )
        for own in map(texts.sentences_of, range(len(texts))):
            borrowed = self._borrowed(leanings[own], words[own])
            hints.append(
                [
                    (
                        int(starts[own][a]),
                        int(ends[own][b - 1]),
                        round(float(borrowed[a:b].mean()), 3),
                    )
                    for a, b in runs(borrowed > 0.5)
                ]
            )
        return hints

    def _leanings(self, texts: Texts) -> Array:
        """Each sentence's raw score for published English, less its best for anything else."""
        scores = self.model.identifier.sentence_scores(texts)
        published = self._is_published()
        leanings = scores[:, published].max(axis=1) - scores[:, ~published].max(axis=1)
        return np.minimum(leanings, _CEILING)

    def _borrowed(self, leanings: Array, words: Array) -> Array:
        """The probability that each sentence lies in a span that stands out."""
        if words.sum() < 2 * _FEWEST_WORDS:
            return np.zeros(len(words))
        weights = np.minimum(words, _FULL_WEIGHT_WORDS) / (_FULL_WEIGHT_WORDS / 2)
        ends = np.arange(1, len(words) + 1)[:, None]
        starts = (ends - 1 - np.arange(_LONGEST)).clip(0)

        def in_and_out(values: Array) -> tuple[Array, Array]:
            totals = np.append(0, np.cumsum(values))
            return totals[ends] - totals[starts], totals[-1] - totals[ends] + totals[starts]

        (inside, outside), (lean, rest) = in_and_out(weights), in_and_out(weights * leanings)
        baseline = np.maximum(rest / np.maximum(outside, 1e-9), _BASELINE_FLOOR)
        baseline += _FLUENT_CAUTION * np.maximum(baseline - _FLUENT, 0)
        contrast = (lean / np.maximum(inside, 1e-9) - baseline) * inside**0.4
        margin = contrast - self.threshold - _LENGTH_COST * np.log(len(words))
        allowed = (np.minimum(*in_and_out(words)) >= _FEWEST_WORDS) & (
            in_and_out(words == 0)[0] == 0
        )
        allowed[:, 0] = False  # one sentence is too little to go on
        if not np.any(allowed & (margin > -0.2)):
            return np.zeros(len(words))
        table = np.full((len(words), _LONGEST, 2), -np.inf)
        table[:, 0, _OWN] = 0
        table[allowed, _BORROWED] = _SHARPNESS * margin[allowed]
        return SemiCrf(table, _MACHINE).occupancy()[:, _BORROWED]
