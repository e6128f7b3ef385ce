"""What a trained model holds."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from l1seg.arrays import Array
from l1seg.evidence.discriminative import Ranking
from l1seg.evidence.identifier import Identifier
from l1seg.model.parameters import TrainingParameters
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.segmenters.writers import WriterModel

if TYPE_CHECKING:
    from l1seg.evidence.poster import PosterSystem


class Caveat(NamedTuple):
    """Something about the training corpus that keeps a model from claiming calibration."""

    kind: Literal["confounded", "few writers"]
    message: str


@dataclass(frozen=True, repr=False)
class Model:
    """A trained model, as `l1seg.train` returns it and `identify` and `segment` take it."""

    labels: list[str]
    identifier: Identifier
    writers: WriterModel
    decoding: DecodingParameters
    parameters: TrainingParameters = field(default_factory=TrainingParameters)
    notices: list[Caveat] = field(default_factory=list)
    penn: bool = True  # false if trained on tags that came with the input, in another tag set
    rankings: dict[str, list[Ranking]] = field(default_factory=dict)  # by "claws2-3", say
    poster: "PosterSystem | None" = None  # if present, `identify` uses it

    def __repr__(self) -> str:
        return f"Model(labels={self.labels}, calibrated={self.calibrated})"

    @property
    def calibrated(self) -> bool:
        """Whether the confidences were checked on new writers, and can be put down to L1."""
        return self.parameters.claim_calibration and not self.notices

    @property
    def masked(self) -> bool:
        """Whether the model sees content words only as their tags."""
        return self.identifier.masked

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes with anything that could change the evidence's scores."""

        def digest(array: Array) -> str:
            return hashlib.sha256(array.tobytes()).hexdigest()

        evidence = self.identifier.evidence
        state = [self.labels, self.masked, evidence.name, evidence.save()]
        return hashlib.sha256(json.dumps(state, default=digest).encode()).hexdigest()
