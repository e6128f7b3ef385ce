"""What `identify` and `segment` say of each document."""

from dataclasses import asdict, dataclass, field
from typing import Any

from l1seg.evidence.base import Pattern
from l1seg.io.document import Status

UNFAMILIAR = "the text is unlike anything that the model was trained on"
"""The reason for answering "none of these"."""


@dataclass(frozen=True)
class Outcome:
    """A document that was not judged has a `reason`, and empty results."""

    id: str
    status: Status = "ok"
    reason: str | None = None
    # How the file was read, each with a "kind" and a "message".
    notices: list[dict[str, str]] = field(default_factory=list, kw_only=True)

    def to_json(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        return asdict(self)


@dataclass(frozen=True)
class SentenceLabel:
    """One sentence, judged alone."""

    start: int
    end: int
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Identification(Outcome):
    """A text that was judged but is unlike the training texts has no `label`, and a `reason`."""

    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    calibrated: bool | None = None
    # The rest is filled only with `explain`.
    ngrams: list[str] = field(default_factory=list)  # what spoke for the label
    patterns: list[Pattern] = field(default_factory=list)  # the same, with where each occurs
    sentences: list[SentenceLabel] = field(default_factory=list)
    text: str = field(default="", repr=False)

    def to_json(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        return {name: value for name, value in asdict(self).items() if name != "text"}


@dataclass(frozen=True)
class Segment:
    """A stretch of a text. One that is unlike the training texts has a `reason` and no `label`."""

    start: int
    end: int
    label: str | None = None
    confidence: float | None = None  # the share of it that is expected to have the label
    boundary_probability: float | None = None  # that a change lies within two units of `start`
    ngrams: list[str] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    reason: str | None = None


@dataclass(frozen=True)
class Segmented(Outcome):
    """A text and its `segments`, which tile it."""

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
        """The result as `--json` prints it."""
        bulky = ("text", "labels", "unit_starts", "unit_probabilities")
        content = {name: value for name, value in vars(self).items() if name not in bulky}
        return content | {"segments": [asdict(segment) for segment in self.segments]}
