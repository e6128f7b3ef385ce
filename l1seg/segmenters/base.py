"""The interface of a segmenter: anything that cuts texts into runs of sentences."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.evidence.registry import Registry
from l1seg.text.texts import Texts

if TYPE_CHECKING:
    from l1seg.evidence.discriminative import Ranking
    from l1seg.evidence.identifier import Identifier
    from l1seg.segmenters.hypotheses import DecodingParameters
    from l1seg.segmenters.writers import WriterModel

SEGMENTERS: Registry["Segmenter"] = Registry(
    "method",
    "l1seg.segmenters",
    {
        "auto": "l1seg.segmenters.auto:Auto",
        "topicseg": "l1seg.segmenters.paper:TopicSeg",
        "l1seg": "l1seg.segmenters.paper:L1Seg",
        "comp": "l1seg.segmenters.paper:Comp",
        "asymp": "l1seg.segmenters.paper:Asymp",
    },
)

NONE_OF_THESE = -1
"""The label of a segment that is unlike anything the model was trained on."""


class Trained(Protocol):
    """What a segmenter can use of a trained model."""

    @property
    def labels(self) -> list[str]: ...
    @property
    def identifier(self) -> "Identifier": ...
    @property
    def writers(self) -> "WriterModel": ...
    @property
    def decoding(self) -> "DecodingParameters": ...
    @property
    def rankings(self) -> dict[str, list["Ranking"]]: ...


@dataclass(frozen=True)
class Request:
    """Texts to cut. With `--unit clause`, what `texts` calls sentences are clauses."""

    texts: Texts
    counts: Sequence[int | None]  # each text's number of segments, where that is known
    model: Trained | None = None
    labels: Sequence[int] = ()  # if given, the only ones of the model's labels to choose among
    inside_sentence: Array | None = None  # (units,) true for a clause that opens no sentence
    is_raw: bool = False  # whether the tokens were given, and need not be English


@dataclass(frozen=True)
class Segmentation:
    """How one text is cut. Only `boundaries` is required."""

    boundaries: Array  # (segments - 1,) the first sentence of each segment but the first, from 0
    labels: Array | None = None  # (segments,) into the model's labels, or NONE_OF_THESE
    confidences: Array | None = None  # (segments,) the share expected to have that label
    boundary_probabilities: Array | None = None  # (segments - 1,) of a change at or near each
    label_probabilities: Array | None = None  # (sentences, the model's labels)
    log_likelihood: float | None = None
    prior: tuple[float, float] | None = None


class Segmenter(ABC):
    """Cuts texts. A subclass needs only `segment`.

    It is registered under its `name`, which is the class's own unless it sets another.
    """

    name: ClassVar[str]
    needs_count: ClassVar[bool] = False  # if true, a text with no known count is not passed to it
    needs_model: ClassVar[bool] = True  # if true and none is given, it gets the built-in one

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        if not cls.name.startswith("_"):
            SEGMENTERS.add(cls.name, cls)

    @staticmethod
    def named(method: "Segmenter | str", **options: Any) -> "Segmenter":
        """A segmenter of a registered name, given those of `options` that its class takes.

        An instance is left as it is.
        """
        if isinstance(method, Segmenter):
            name, taken = method.name, {}
        else:
            accepted = inspect.signature(SEGMENTERS[method]).parameters
            name, taken = method, {key: options[key] for key in options if key in accepted}
        if options.get("prior") and "prior" not in taken:
            raise InputError(f"--method {name} takes no prior; change --prior or --method.")
        return method if isinstance(method, Segmenter) else SEGMENTERS[method](**taken)

    @abstractmethod
    def segment(self, request: Request) -> Iterable[Segmentation]:
        """Return one `Segmentation` for each of the request's texts, in order."""

    def check(self, model: Trained | None, labels: Sequence[int]) -> None:  # noqa: B027
        """Raise `InputError`, before any text is read, if the model or labels will not do."""

    def is_too_much(self, units: Array, counts: Array) -> Array:
        """Which texts, of these sizes and numbers of segments (0 if unknown), must be refused."""
        return units < 0
