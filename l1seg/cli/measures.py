"""The researcher's `evaluate` and `markers` commands."""

from typing import Annotated

from l1seg.cli.declaring import Inputs, Out, command, option
from l1seg.cli.models import EitherFirst, Labels, Method, Ngram, Overlap, Prior, Tagset


@command
def evaluate(
    inputs: Inputs,
    model: Annotated[str | None, option("A folder made by train.", metavar="DIR")] = None,
    out: Annotated[
        str | None, option("Also write a page, tables and predictions.", metavar="DIR")
    ] = None,
    method: Method = "auto",
    labels: Labels = None,
    seed: Annotated[int, option("For drawing composites.")] = 0,
    prior: Prior = None,
    tagset: Tagset = "claws2",
    ngram: Ngram = 3,
    overlap: Overlap = "keep",
    either_first: EitherFirst = False,
) -> None:
    """Score a model or method on labelled texts, or against gold boundaries."""


@command
def markers(
    inputs: Inputs,
    out: Out,
    patterns: Annotated[
        str, option("Any of tags, function-words and words.", metavar="A,B")
    ] = "tags,function-words",
    top: Annotated[int, option("Markers shown for each L1, each way.", metavar="N")] = 10,
    examples: Annotated[int, option("Concordance lines for each marker.", metavar="N")] = 5,
    seed: Annotated[int, option("For the examples and the shuffled control.")] = 0,
) -> None:
    """Find the patterns that mark each L1, with examples in context."""
