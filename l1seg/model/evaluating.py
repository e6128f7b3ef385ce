"""`evaluate` on one batch: what a model says of each text, beside what is known to be true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.evaluation.baselines import trivial_errors
from l1seg.evaluation.composites import Composites, Recipe
from l1seg.evaluation.metrics import window_errors, window_size
from l1seg.io.labels import label_key, unify
from l1seg.model.catalogue import subfolders
from l1seg.model.identifying import Identifying
from l1seg.model.model import Model
from l1seg.model.results import Outcome, Segmented
from l1seg.model.segmenting import Segmenting, true_boundaries
from l1seg.segmenters.base import Request
from l1seg.text.texts import Texts

Score = dict[str, Any]
"""One way of cutting one text: `method`, `pk`, `wd` and `window`, and perhaps `right`."""

_NOTHING_KNOWN = "it has neither an l1 nor gold_boundaries to be judged against"


@dataclass(frozen=True)
class Prediction(Outcome):
    """What is true of one text, and what the model said. Boundaries are offsets in the text."""

    author: str | None = None
    l1: str | None = None  # as the model spells it, if the model knows it
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    gold_boundaries: list[int] | None = None
    boundaries: list[int] | None = None  # told nothing, if the method can do without K
    scores: list[Score] = field(default_factory=list)


@dataclass(frozen=True)
class Evaluating:
    """Called with rows of a tagged corpus, it returns a prediction for each.

    A text with gold boundaries is segmented. Any other is identified, and segmented to
    see whether it is left whole.
    """

    model: Model | None
    segmenting: Segmenting

    def __call__(self, table: pa.Table) -> list[Prediction]:
        known = ["id", "status", "reason", "notices", "author", "l1", "gold_boundaries"]
        predictions = [Prediction(**row) for row in table.select(known).to_pylist()]
        readable = [row for row, each in enumerate(predictions) if each.status == "ok"]
        with_gold = [row for row in readable if predictions[row].gold_boundaries is not None]
        others = [row for row in readable if predictions[row].gold_boundaries is None]
        for rows, judge in ((with_gold, self._against_gold), (others, self._identified)):
            if rows:
                judged = judge(table.take(rows), [predictions[row] for row in rows])
                for row, prediction in zip(rows, judged, strict=True):
                    predictions[row] = prediction
        return predictions

    @property
    def _ways(self) -> dict[str, bool]:
        """The name of each way to run the segmenter, and whether it is told K."""
        segmenter = self.segmenting.segmenter
        untold = {} if segmenter.needs_count else {f"{segmenter.name}, nothing known": False}
        return untold | {f"{segmenter.name}, K known": True}

    def _segmented(self, table: pa.Table, counts: Sequence[int | None]) -> list[Segmented]:
        place = table.schema.get_field_index("segments")
        told = table.set_column(place, "segments", pa.array(counts, pa.int32()))
        return self.segmenting(told.replace_schema_metadata(table.schema.metadata))

    def _identified(self, table: pa.Table, known: list[Prediction]) -> list[Prediction]:
        if not self.model:
            return known
        predictions = [
            replace(
                each,
                status=found.status,
                reason=found.reason,
                label=found.label,
                probabilities=found.probabilities,
            )
            for each, found in zip(known, Identifying(self.model)(table), strict=True)
        ]
        if self.segmenting.segmenter.needs_count:
            return predictions
        cuts = self._segmented(table, [None] * len(table))
        return [
            replace(each, boundaries=_starts(cut) if each.status == "ok" else None)
            for each, cut in zip(predictions, cuts, strict=True)
        ]

    def _against_gold(self, table: pa.Table, known: list[Prediction]) -> Iterator[Prediction]:
        texts = Texts.from_table(table)
        starts = np.split(texts.starts[texts.sentence_bounds[:-1]], texts.text_bounds[1:-1])
        truths = list(map(true_boundaries, starts, table["gold_boundaries"].to_pylist()))
        cuts = {
            method: self._segmented(table, [len(truth) + 1 if told else None for truth in truths])
            for method, told in self._ways.items()
        }
        for text, (each, own, truth) in enumerate(zip(known, starts, truths, strict=True)):
            results = {method: every_text[text] for method, every_text in cuts.items()}
            if unjudged := next((cut for cut in results.values() if cut.status != "ok"), None):
                yield replace(each, status=unjudged.status, reason=unjudged.reason)
                continue
            found = {method: own.searchsorted(_starts(cut)) for method, cut in results.items()}
            boundaries = _starts(next(iter(results.values())))
            yield replace(each, boundaries=boundaries, scores=_scores(truth, found, len(own)))

    def score_composites(
        self, essays: Texts, recipes: list[Recipe], l1s: Array
    ) -> list[list[Score]]:
        """Join trimmed essays as the recipes say, cut each composite, and score the cuts.

        `l1s` has shape (essays,), and holds each essay's index among the model's labels.
        """
        composites = Composites.plan(essays, recipes, trimmed=True)
        texts, sentence_l1s = composites.of(essays), composites.per_sentence(l1s)
        segmenting, cuts = self.segmenting, {}
        for method, told in self._ways.items():
            counts = [len(recipe) if told else None for recipe in recipes]
            request = Request(texts, counts, segmenting.model, segmenting.labels)
            cuts[method] = list(segmenting.segmenter.segment(request))
        scored = []
        for text, truth in enumerate(composites.boundaries()):
            true_l1s = sentence_l1s[texts.sentences_of(text)]
            found = {method: np.asarray(cuts[method][text].boundaries, int) for method in cuts}
            scored.append(_scores(truth, found, len(true_l1s)))
            for score, method in zip(scored[-1], cuts, strict=False):
                if (labels := cuts[method][text].labels) is not None:
                    lengths = np.diff([0, *found[method], len(true_l1s)])
                    score["right"] = float(np.mean(np.repeat(labels, lengths) == true_l1s))
        return scored


def with_true_l1s(predictions: list[Prediction], labels: Sequence[str]) -> list[Prediction]:
    """Spell each text's L1 as the model does, and skip those of which nothing is known.

    As in training, subfolders give the L1s if no text has one.
    """
    given = [each.l1 for each in predictions]
    given = given if any(given) else subfolders([each.id for each in predictions])
    spelt = {label_key(l1): l1 for l1 in [*unify(filter(None, given)), *labels]}

    def settled(each: Prediction, l1: str | None) -> Prediction:
        if l1 or each.status != "ok" or each.gold_boundaries is not None:
            return replace(each, l1=l1 and spelt[label_key(l1)])
        return replace(each, status="skipped", reason=_NOTHING_KNOWN)

    return list(map(settled, predictions, given))


def _starts(result: Segmented) -> list[int]:
    return [segment.start for segment in result.segments[1:]]


def _scores(truth: Array, found: dict[str, Array], sentences: int) -> list[Score]:
    """Score each method's boundaries, and then the trivial baselines. One sentence has no score."""
    if sentences < 2:
        return []
    errors = {name: window_errors(truth, cuts[None], sentences)[0] for name, cuts in found.items()}
    size = {"sentences": sentences, "window": window_size(sentences, len(truth) + 1)}
    return [
        {"method": name, "pk": float(pk), "wd": float(window_diff)} | size
        for name, (pk, window_diff) in (errors | trivial_errors(truth, sentences)).items()
    ]
