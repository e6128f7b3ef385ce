"""What a trained model holds."""

from dataclasses import dataclass, field

import numpy as np

from l1seg.arrays import Array
from l1seg.evidence.discriminative import Ranking
from l1seg.evidence.identifier import Identifier
from l1seg.evidence.poster import PosterSystem
from l1seg.segmenters.auto import Caution
from l1seg.segmenters.cohesion import span_tokens
from l1seg.segmenters.writers import WriterModel
from l1seg.text.texts import Texts

_BLOCK = 2000  # sentences; bounds the temporary arrays


@dataclass(frozen=True)
class Model:
    labels: list[str]
    identifier: Identifier
    writers: WriterModel
    caution: Caution
    calibrated: bool  # false if confidences could not be checked on new writers
    masked: bool = False  # trained with content words masked
    penn: bool = True  # false if trained on tags that came with the input, in another tag set
    rankings: dict[str, list[Ranking]] = field(default_factory=dict)  # by "claws2-3", say
    poster: PosterSystem | None = None  # if present, `identify` uses it

    def span_table(self, texts: Texts, raw_scores: Array, labels: list[int]) -> Array:
        """The scores that `auto` decodes, from `LinearModel.span_scores`."""
        calibration, tokens = self.identifier.span_calibration, span_tokens(texts)
        alone = np.exp(calibration.log_probabilities(raw_scores[:, 0], tokens[:, 0]))
        table = np.repeat(self.writers.table(texts, alone)[..., None], len(labels), axis=2)
        for first in range(0, len(table), _BLOCK):
            block = slice(first, first + _BLOCK)
            table[block] += self.identifier.evidence(raw_scores[block], tokens[block])[..., labels]
        return table
