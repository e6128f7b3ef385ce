"""The researcher's `evaluate` and `markers` commands."""

from typing import Annotated

from l1seg.cli.declaring import Inputs, Out, command, option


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
