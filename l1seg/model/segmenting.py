"""`segment` on one batch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evaluation.metrics import window_errors
from l1seg.evidence.base import Pattern
from l1seg.model.model import Model
from l1seg.model.results import UNFAMILIAR, Segment, Segmented
from l1seg.model.screening import Screening
from l1seg.options import Unit
from l1seg.segmenters.base import NONE_OF_THESE, Request, Segmentation, Segmenter
from l1seg.text.clauses import split_clauses
from l1seg.text.texts import Texts

_PATTERNS_SHOWN = 8


@dataclass(frozen=True)
class Segmenting:
    """Called with rows of a tagged corpus, it returns a result for each."""

    segmenter: Segmenter
    model: Model | None = None
    segments: int | None = None  # for every text, in place of its own `segments`
    labels: Sequence[int] = ()  # into the model's; by default all
    unit: Unit = "sentence"
    explain: bool = False

    def __post_init__(self) -> None:
        self.segmenter.check(self.model, self.labels)

    def __call__(self, table: pa.Table) -> list[Segmented]:
        screening = Screening(table)
        counts = [self.segments or known for known in table["segments"].to_pylist()]
        units = split_clauses(screening.texts) if self.unit == "clause" else screening.texts
        self._screen(screening, units.sentence_counts, np.array([k or 0 for k in counts]))
        results = [Segmented(**vars(outcome)) for outcome in screening.outcomes]
        rows, texts = screening.remaining()
        if not rows:
            return results

        inside_sentence = None
        if self.unit == "clause":
            sentence_bounds, texts = texts.sentence_bounds, split_clauses(texts)
            inside_sentence = ~np.isin(texts.sentence_bounds[:-1], sentence_bounds)
        wanted = [counts[row] for row in rows]
        request = Request(texts, wanted, self.model, self.labels, inside_sentence, screening.is_raw)
        cuts = self._checked(list(self.segmenter.segment(request)), texts)
        patterns = iter(self._patterns(texts, cuts))
        documents = table.select(["text", "gold_boundaries"]).take(rows).to_pylist()
        for text, (row, cut, document) in enumerate(zip(rows, cuts, documents, strict=True)):
            starts = texts.starts[texts.sentence_bounds[texts.sentences_of(text)]]
            own = [next(patterns, []) for _ in range(len(cut.boundaries) + 1)]
            results[row] = replace(
                results[row],
                segments=self._segments(cut, starts, len(document["text"]), own),
                text=document["text"],
                unit_starts=starts,
                **self._about_the_whole(cut),
                **_errors(cut, starts, document["gold_boundaries"]),
            )
        return results

    def _screen(self, screening: Screening, units: Array, counts: Array) -> None:
        if self.model:
            screening.require_tagset(self.model.penn)
        for row in np.flatnonzero(counts > units):
            cause = (
                f"{counts[row]} segments were asked for, but the text has only {units[row]} "
                f"{self.unit}s; lower --segments"
            )
            screening.set_aside(np.arange(len(units)) == row, cause)
        if self.segmenter.needs_count:
            name = self.segmenter.name
            cause = f"--method {name} must be told the number of segments; give --segments"
            screening.set_aside(counts == 0, cause)
        cause = "the text is over the limit for so many fixed segments; use --method auto without K"
        screening.set_aside(self.segmenter.is_too_much(units, counts), cause)

    def _checked(self, cuts: list[Segmentation], texts: Texts) -> list[Segmentation]:
        """A user's segmenter may give lists for arrays, or make mistakes."""
        cuts = [replace(cut, boundaries=np.asarray(cut.boundaries, np.int64)) for cut in cuts]
        if len(cuts) != len(texts) or any(
            (np.diff([0, *cut.boundaries, size]) <= 0).any()
            for cut, size in zip(cuts, texts.sentence_counts, strict=True)
        ):
            raise InputError(
                f"{type(self.segmenter).__name__}.segment must give one Segmentation for each "
                "text, with rising boundaries above 0 and below the text's number of sentences."
            )
        return cuts

    def _patterns(self, texts: Texts, cuts: list[Segmentation]) -> list[list[Pattern]]:
        """With `explain`, what speaks for the label of each segment of all the texts."""
        labels = [cut.labels for cut in cuts if cut.labels is not None]
        if not (self.explain and self.model and len(labels) == len(cuts)):
            return []
        offsets = zip(texts.text_bounds, cuts, strict=False)
        bounds = np.union1d(
            texts.text_bounds, np.concatenate([at + c.boundaries for at, c in offsets])
        )
        identifier = self.model.identifier
        segments = identifier.seen(texts).regrouped(bounds)
        return identifier.evidence.explain(segments, np.concatenate(labels), _PATTERNS_SHOWN)

    def _segments(
        self, cut: Segmentation, unit_starts: Array, length: int, patterns: list[list[Pattern]]
    ) -> list[Segment]:
        edges, segments = [0, *unit_starts[cut.boundaries].tolist(), length], []
        for place, (start, end) in enumerate(pairwise(edges)):
            label = None if cut.labels is None else cut.labels[place]
            before = _rounded(cut.boundary_probabilities, place - 1) if place else None
            segment = Segment(start, end, boundary_probability=before)
            if label == NONE_OF_THESE:
                segment = replace(segment, reason=UNFAMILIAR)
            elif label is not None and self.model:
                segment = replace(
                    segment,
                    label=self.model.labels[label],
                    confidence=_rounded(cut.confidences, place),
                    ngrams=[pattern.ngram for pattern in patterns[place]],
                    patterns=patterns[place],
                )
            segments.append(segment)
        return segments

    def _about_the_whole(self, cut: Segmentation) -> dict[str, Any]:
        about: dict[str, Any] = {"log_likelihood": cut.log_likelihood, "prior": cut.prior}
        if self.model and cut.labels is not None:
            chosen = list(self.labels or range(len(self.model.labels)))
            about["labels"] = [self.model.labels[label] for label in chosen]
            if cut.label_probabilities is not None:
                about["calibrated"] = self.model.calibrated
                about["unit_probabilities"] = cut.label_probabilities[:, chosen].astype(np.float32)
        return about


def _rounded(values: Array | None, place: int) -> float | None:
    return None if values is None or np.isnan(values[place]) else round(float(values[place]), 4)


def true_boundaries(unit_starts: Array, gold: Sequence[int]) -> Array:
    """Turn offsets as a user typed them into units: the nearest start, if it is inside the text."""
    inside = [offset for offset in gold if offset <= unit_starts[-1]]
    nearest = np.searchsorted((unit_starts[:-1] + unit_starts[1:]) / 2, inside)
    return np.unique(nearest[nearest > 0])


def _errors(cut: Segmentation, unit_starts: Array, gold: list[int] | None) -> dict[str, Any]:
    """Pk and WindowDiff, if the document came with the offsets of its true boundaries."""
    if gold is None or len(unit_starts) < 2:
        return {}
    truth = true_boundaries(unit_starts, gold)
    pk, window_diff = window_errors(truth, cut.boundaries[None], len(unit_starts))[0].tolist()
    return {"pk": pk, "window_diff": window_diff}
