"""What `identify` and `segment` say of each document."""

from dataclasses import asdict, dataclass, field
from typing import Any

from l1seg.io.document import Status


@dataclass(frozen=True)
class Outcome:
    """A document that was not judged has a `reason`, and empty results."""

    id: str
    status: Status = "ok"
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class SentenceLabel:
    start: int
    end: int
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Identification(Outcome):
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    calibrated: bool | None = None
    ngrams: list[str] = field(default_factory=list)  # with `explain`: what spoke for the label
    sentences: list[SentenceLabel] = field(default_factory=list)  # with `explain`


@dataclass(frozen=True)
class Segment:
    start: int
    end: int
    label: str | None = None
    confidence: float | None = None
    boundary_probability: float | None = None  # that a change lies within two units of `start`
    ngrams: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Segmented(Outcome):
    """`segments` tile `text`."""

    segments: list[Segment] = field(default_factory=list)
    calibrated: bool | None = None
    log_likelihood: float | None = None  # the paper's methods only
    prior: tuple[float, float] | None = None
    pk: float | None = None  # where the input has gold boundaries
    window_diff: float | None = None
    text: str = field(default="", repr=False)
    labels: list[str] = field(default_factory=list, repr=False)
    unit_starts: Any = field(default=None, repr=False, compare=False)  # (units,) offsets
    unit_probabilities: Any = field(default=None, repr=False, compare=False)  # (units, labels)

    def to_json(self) -> dict[str, Any]:
        bulky = ("text", "labels", "unit_starts", "unit_probabilities")
        content = {name: value for name, value in vars(self).items() if name not in bulky}
        return content | {"segments": [asdict(segment) for segment in self.segments]}
