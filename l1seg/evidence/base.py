"""The interface of evidence: anything that scores a stretch of text for each label."""

from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from l1seg.arrays import Array, bounds_of
from l1seg.evidence.registry import Registry
from l1seg.parallel import Task
from l1seg.text.glosses import gloss
from l1seg.text.texts import Texts

EVIDENCE: Registry["Evidence"] = Registry(
    "evidence", "l1seg.evidence", {"ngrams": "l1seg.evidence.linear:NgramEvidence"}
)

PartKind = Literal["word", "penn", "claws2", "any", "edge"]


@dataclass(frozen=True)
class Pattern:
    """Something in a text that speaks for a label."""

    ngram: str  # such as "the JJ NN"
    view: str  # the family of features that it belongs to
    parts: list[tuple[PartKind, str]]  # what each place holds: a word, a tag, anything, or an edge
    weight: float
    spans: list[tuple[int, int]]  # where it occurs, in characters of the document
    gloss: str = field(init=False)  # in plain words, such as “the” + adjective + singular noun

    def __post_init__(self) -> None:
        object.__setattr__(self, "gloss", gloss(self.parts))


class Examples(NamedTuple):
    """Labelled texts. The arrays have shape (texts,)."""

    texts: Texts
    classes: Array
    writers: Array

    @classmethod
    def join(cls, blocks: list["Examples"]) -> "Examples":
        """The blocks, one after another."""
        texts, classes, writers = zip(*blocks, strict=True)
        return cls(Texts.join(texts), np.concatenate(classes), np.concatenate(writers))


class Evidence(ABC):
    """Scores text for each label. A subclass needs only `fit` and `score`.

    Scores may be on any scale, as training calibrates them on writers and prompts that the
    evidence was not fitted to. A subclass is registered under its `name`, which is the class's own
    unless it sets another.
    """

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        EVIDENCE.add(cls.name, cls)

    @staticmethod
    def named(evidence: "Evidence | str | None") -> "Evidence":
        """New evidence of a registered name, or n-grams for None. An instance is left as it is."""
        return evidence if isinstance(evidence, Evidence) else EVIDENCE[evidence or "ngrams"]()

    @abstractmethod
    def fit(self, texts: Texts, classes: Array, writers: Array) -> None:
        """Learn from texts, given each one's label (from 0) and writer as arrays of integers."""

    @abstractmethod
    def score(self, texts: Texts) -> Array:
        """Return scores of shape (texts, labels), higher where a label suits a text better.

        A text may be one sentence or many, so scores should be rates rather than totals.
        """

    def score_spans(self, texts: Texts, longest: int) -> Array:
        """Score every run of up to `longest` sentences, shape (sentences, longest, labels).

        Element `[last, d]` is the span from sentence `last - d` to `last`. A span that would start
        before its text may have any finite score. By default a span gets the mean of its
        sentences' scores, weighted by their lengths.
        """
        lengths = texts.sentence_lengths
        alone = self.score(texts.regrouped(np.arange(len(lengths) + 1)))
        totals = np.cumsum(np.pad(alone * lengths[:, None], ((1, 0), (0, 0))), axis=0)
        starts = (np.arange(len(lengths))[:, None] - np.arange(longest)).clip(0)
        tokens = bounds_of(lengths)
        return (totals[1:, None] - totals[starts]) / (tokens[1:, None] - tokens[starts])[..., None]

    def explain(self, texts: Texts, classes: Array, most: int) -> list[list[Pattern]]:
        """For each text, up to `most` patterns that speak for its class, strongest first."""
        return [[] for _ in range(len(texts))]

    def save(self) -> dict[str, Any]:
        """Return the state as NumPy arrays and JSON values. By default it is every attribute."""
        return dict(vars(self))

    @classmethod
    def load(cls, state: dict[str, Any]) -> Self:
        """Rebuild the evidence from what `save` returned."""
        evidence = cls.__new__(cls)
        vars(evidence).update(state)
        return evidence

    def fit_blocks(self, task: Task, blocks: list[Any], labels: int) -> Any:
        """Return a task result of a fitted copy, from task results of `Examples`.

        No writer is in two blocks, and `labels` is the number of labels. By default one task joins
        the blocks and calls `fit`; evidence that is to learn from more text than fits in one
        process overrides this.
        """
        return task(f"fit-{self.name}", _fit_joined, self, blocks)


def _fit_joined(evidence: Evidence, blocks: list[Examples]) -> Evidence:
    fitted = deepcopy(evidence)
    fitted.fit(*Examples.join(blocks))
    return fitted
