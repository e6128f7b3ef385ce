"""`identify` on one batch."""

from dataclasses import dataclass

import pyarrow as pa

from l1seg.arrays import Array
from l1seg.evidence.features import Features
from l1seg.evidence.poster import CONTEXT
from l1seg.model.model import Model
from l1seg.model.results import Identification, SentenceLabel
from l1seg.model.screening import Screening
from l1seg.text.english import mask_content

FEWEST_WORDS = 20
_NGRAMS_SHOWN = 10


@dataclass(frozen=True)
class Identifying:
    model: Model
    explain: bool = False

    def __call__(self, table: pa.Table) -> list[Identification]:
        model, screening = self.model, Screening(table, FEWEST_WORDS)
        screening.require_tagset(model.penn)
        results = [Identification(**vars(outcome)) for outcome in screening.outcomes]
        rows, texts = screening.remaining()
        if not rows:
            return results
        texts = mask_content(texts) if model.masked else texts
        features = Features(texts)
        if model.poster:
            context = table.select(CONTEXT).take(rows).to_pydict()
            probabilities = model.poster.probabilities(texts, context)
        else:
            probabilities = model.identifier.probabilities(texts, features)
        best = probabilities.argmax(axis=1)

        ngrams: list[list[str]] = [[] for _ in rows]
        sentences: list[SentenceLabel] = []
        if self.explain:
            linear = model.identifier.linear
            ngrams = linear.strongest(features, texts.token_bounds, best, _NGRAMS_SHOWN)
            starts = texts.starts[texts.sentence_bounds[:-1]].tolist()
            ends = texts.ends[texts.sentence_bounds[1:] - 1].tolist()
            alone = map(self._by_label, model.identifier.sentence_probabilities(texts, features))
            sentences = list(map(SentenceLabel, starts, ends, alone))
        for i, row in enumerate(rows):
            results[row] = Identification(
                results[row].id,
                label=model.labels[best[i]],
                probabilities=self._by_label(probabilities[i]),
                calibrated=model.calibrated,
                ngrams=ngrams[i],
                sentences=sentences[texts.sentences_of(i)],
            )
        return results

    def _by_label(self, probabilities: Array) -> dict[str, float]:
        return dict(zip(self.model.labels, probabilities.round(8).tolist(), strict=True))
