"""`segment` on one batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evaluation.metrics import window_errors
from l1seg.evidence.discriminative import TagGrams
from l1seg.evidence.features import Features
from l1seg.model.model import Model
from l1seg.model.results import Segment, Segmented
from l1seg.model.screening import Screening
from l1seg.options import Method, Overlap, Tagset, Unit
from l1seg.segmenters import auto, paper
from l1seg.segmenters.cohesion import LONGEST
from l1seg.segmenters.items import Items, discriminative, stems
from l1seg.text.clauses import split_clauses
from l1seg.text.english import mask_content
from l1seg.text.texts import Texts

# The paper's best; TOPICSEG learns its own.
_DEFAULT_PRIORS = {"l1seg": (0.8, 0.8), "comp": (0.4, 0.4), "asymp": (0.6, 0.3)}
_INSIDE_SENTENCE = -1.5  # log odds of a change at a clause, against one at a sentence
_NGRAMS_SHOWN = 8
_MOST_AUTO_STATES = 400_000  # units x K, which the memory of auto grows with
_MOST_EXACT_STEPS = 2e11  # units x units x K, which the exact methods' time grows with


class Cut(NamedTuple):
    boundaries: Array
    segments: list[dict[str, Any]]
    whole: dict[str, Any]


@dataclass(frozen=True)
class Segmenting:
    model: Model | None = None
    method: Method = "auto"
    segments: int | None = None
    labels: list[int] = field(default_factory=list)  # into the model's
    prior: Sequence[float] = ()
    unit: Unit = "sentence"
    tagset: Tagset = "claws2"
    ngram: int = 3
    overlap: Overlap = "keep"
    either_first: bool = False
    explain: bool = False

    def __post_init__(self) -> None:
        most = {"auto": 0, "asymp": 2}.get(self.method, 1)
        if len(self.prior) > most or not all(0 < value < 1e6 for value in self.prior):
            wanted = ("no prior", "one positive prior", "up to two positive priors")[most]
            raise InputError(f"--method {self.method} takes {wanted}; change --prior or --method.")
        if self.method in ("comp", "asymp"):
            if not (self.model and f"{self.tagset}-{self.ngram}" in self.model.rankings):
                raise InputError(
                    f"--method {self.method} needs a trained --model, and --ngram 2 or 3."
                )
            if len(self.labels) != 2:
                raise InputError(
                    f"--method {self.method} compares two L1s; name them as --labels FIRST,SECOND "
                    f"from {', '.join(self.model.labels)}."
                )

    def __call__(self, table: pa.Table) -> list[Segmented]:
        screening = Screening(table)
        sentence_bounds = screening.texts.sentence_bounds
        if self.unit == "clause":
            screening.texts = split_clauses(screening.texts)
        counts = [self.segments or known for known in table["segments"].to_pylist()]
        self._screen(screening, counts)
        starts = screening.texts.sentence_bounds[:-1]
        opens_sentence = sentence_bounds[sentence_bounds.searchsorted(starts)] == starts
        results = [Segmented(**vars(outcome)) for outcome in screening.outcomes]
        rows, texts = screening.remaining()
        if not rows:
            return results
        wanted = [counts[row] for row in rows]
        if self.method == "auto":
            opens = np.concatenate([opens_sentence[screening.texts.sentences_of(r)] for r in rows])
            cuts = self._auto(texts, wanted, opens)
        else:
            cuts = self._paper(texts, wanted, screening.is_raw)
        documents = table.select(["id", "text", "gold_boundaries"]).take(rows).to_pylist()
        for i, (row, cut) in enumerate(zip(rows, cuts, strict=True)):
            starts = texts.starts[texts.sentence_bounds[texts.sentences_of(i)]]
            results[row] = _result(documents[i], starts, cut)
        return results

    def _screen(self, screening: Screening, counts: list[int | None]) -> None:
        units, wanted = screening.texts.sentence_counts, np.array([k or 0 for k in counts])
        if self.model:
            screening.require_tagset(self.model.penn)
        for row in np.flatnonzero(wanted > units):
            cause = (
                f"{wanted[row]} segments were asked for, but the text has only {units[row]} "
                f"{self.unit}s; lower --segments"
            )
            screening.set_aside(np.arange(len(units)) == row, cause)
        too_much = units * wanted > _MOST_AUTO_STATES
        if self.method != "auto":
            cause = f"--method {self.method} must be told the number of segments; give --segments"
            screening.set_aside(wanted == 0, cause)
            too_much = units.astype(float) ** 2 * wanted > _MOST_EXACT_STEPS
        cause = "the text is over the limit for so many fixed segments; use --method auto without K"
        screening.set_aside(too_much, cause)

    def _auto(self, texts: Texts, counts: list[int | None], opens: Array) -> Iterator[Cut]:
        model = self.model
        assert model
        texts = mask_content(texts) if model.masked else texts
        features, linear = Features(texts), model.identifier.linear
        scores = linear.span_scores(features, LONGEST)
        table = model.span_table(texts, scores, self.labels)
        table[:-1][~opens[1:]] += _INSIDE_SENTENCE
        found = [
            auto.segment(table[texts.sentences_of(i)], model.caution, count)
            for i, count in enumerate(counts)
        ]
        firsts = np.concatenate(
            [
                np.append(0, f.boundaries) + at
                for f, at in zip(found, texts.text_bounds, strict=False)
            ]
        )
        classes = np.array(self.labels)[np.concatenate([f.labels for f in found])]
        bounds = texts.sentence_bounds[np.append(firsts, -1)]
        ngrams = iter(
            linear.strongest(features, bounds, classes, _NGRAMS_SHOWN) if self.explain else ()
        )
        names = [model.labels[label] for label in self.labels]
        for each in found:
            segments = [
                {
                    "label": names[label],
                    "confidence": round(min(1.0, float(confidence)), 4),
                    "boundary_probability": probability,
                    "ngrams": next(ngrams, []),
                }
                for label, confidence, probability in zip(
                    each.labels,
                    each.confidences(),
                    [None, *each.boundary_probabilities().round(4).tolist()],
                    strict=True,
                )
            ]
            whole = {
                "calibrated": model.calibrated,
                "labels": names,
                "unit_probabilities": each.label_probabilities.astype(np.float32),
            }
            yield Cut(each.boundaries, segments, whole)

    def _items(self, texts: Texts, is_raw: bool) -> Items:
        if self.method == "topicseg":
            return Items.alike(texts.tokens) if is_raw else stems(texts)
        grams = TagGrams.of(texts, self.tagset, self.ngram)
        if self.method == "l1seg":
            return Items.alike(grams.numbered()[1])
        assert self.model
        rankings = self.model.rankings[f"{self.tagset}-{self.ngram}"]
        first, second = (rankings[label] for label in self.labels)
        return discriminative(grams, (first, second), self.overlap)

    def _paper(self, texts: Texts, counts: list[Any], is_raw: bool) -> Iterator[Cut]:
        every_text = self._items(texts, is_raw).bags(texts.sentence_bounds, texts.text_bounds)
        for bags, count in zip(every_text, counts, strict=True):
            given = (
                self.prior or _DEFAULT_PRIORS.get(self.method) or [paper.learn_prior(bags, count)]
            )
            prior = (given[0], given[-1])
            boundaries, likelihood, first = paper.cut(bags, count, prior, self.either_first)
            segments: list[dict[str, Any]] = [{}] * count
            whole: dict[str, Any] = {"log_likelihood": likelihood, "prior": prior}
            if self.model and self.method == "asymp":
                whole["labels"] = names = [self.model.labels[label] for label in self.labels]
                segments = [{"label": names[(first + place) % 2]} for place in range(count)]
            yield Cut(boundaries, segments, whole)


def _result(document: dict[str, Any], unit_starts: Array, cut: Cut) -> Segmented:
    edges = [0, *unit_starts[cut.boundaries].tolist(), len(document["text"])]
    result = Segmented(
        document["id"],
        segments=[
            Segment(*span, **known)
            for span, known in zip(pairwise(edges), cut.segments, strict=True)
        ],
        text=document["text"],
        unit_starts=unit_starts,
        **cut.whole,
    )
    if document["gold_boundaries"] is None:
        return result
    truth = np.searchsorted(unit_starts, document["gold_boundaries"])
    pk, window_diff = window_errors(truth, cut.boundaries[None], len(unit_starts))[0].tolist()
    return replace(result, pk=pk, window_diff=window_diff)
