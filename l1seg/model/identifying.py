"""`identify` on one batch."""

from dataclasses import dataclass, replace

import pyarrow as pa

from l1seg.arrays import Array
from l1seg.model.model import Model
from l1seg.model.results import UNFAMILIAR, Identification, SentenceLabel
from l1seg.model.screening import Screening
from l1seg.text.texts import Texts

FEWEST_WORDS = 20
_PATTERNS_SHOWN = 10


@dataclass(frozen=True)
class Identifying:
    """Called with rows of a tagged corpus, it returns a result for each."""

    model: Model
    explain: bool = False

    def __call__(self, table: pa.Table) -> list[Identification]:
        model, screening = self.model, Screening(table, FEWEST_WORDS)
        screening.require_tagset(model.penn)
        results = [Identification(**vars(outcome)) for outcome in screening.outcomes]
        rows, texts = screening.remaining()
        if not rows:
            return results
        by_poster = None
        if model.poster:
            from l1seg.evidence.poster import CONTEXT  # only that system needs its imports

            context = table.select(CONTEXT).take(rows).to_pydict()
            by_poster = model.poster.probabilities(model.identifier.seen(texts), context)
        probabilities, is_familiar = model.identifier.identify(texts, by_poster)
        best = probabilities.argmax(axis=1)
        judged = [
            replace(
                results[row],
                label=model.labels[best[text]] if is_familiar[text] else None,
                reason=None if is_familiar[text] else UNFAMILIAR,
                probabilities=self._by_label(probabilities[text]),
                calibrated=model.calibrated and bool(is_familiar[text]),
            )
            for text, row in enumerate(rows)
        ]
        if self.explain:
            wording = table["text"].take(rows).to_pylist()
            explained = zip(self._explained(judged, texts, best), wording, strict=True)
            judged = [replace(result, text=text) for result, text in explained]
        for row, result in zip(rows, judged, strict=True):
            results[row] = result
        return results

    def _explained(
        self, results: list[Identification], texts: Texts, classes: Array
    ) -> list[Identification]:
        """Add patterns and sentences to those results that have a label."""
        identifier = self.model.identifier
        patterns = identifier.evidence.explain(identifier.seen(texts), classes, _PATTERNS_SHOWN)
        starts = texts.starts[texts.sentence_bounds[:-1]].tolist()
        ends = texts.ends[texts.sentence_bounds[1:] - 1].tolist()
        alone = map(self._by_label, identifier.sentence_probabilities(texts))
        sentences = list(map(SentenceLabel, starts, ends, alone))
        return [
            replace(
                result,
                ngrams=[pattern.ngram for pattern in patterns[text]],
                patterns=patterns[text],
                sentences=sentences[texts.sentences_of(text)],
            )
            if result.label
            else result
            for text, result in enumerate(results)
        ]

    def _by_label(self, probabilities: Array) -> dict[str, float]:
        return dict(zip(self.model.labels, probabilities.round(8).tolist(), strict=True))
