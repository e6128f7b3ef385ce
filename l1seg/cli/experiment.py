"""The researcher's `experiment` command."""

from typing import Annotated

from l1seg import options as choices
from l1seg.cli.declaring import Inputs, Out, command, option


@command
def experiment(
    inputs: Inputs,
    out: Out,
    studies: Annotated[
        str, option("Any of paper, auto, identify, curves, footnotes and poster.", metavar="A,B")
    ] = "paper,auto,identify",
    protocol: Annotated[
        choices.Protocol, option("strict: no test writer or prompt in training.")
    ] = "strict",
    segments: Annotated[int, option("The most essays in a composite.", metavar="K")] = 5,
    composites: Annotated[
        str | None, option("trimmed, whole, or both.", metavar="trimmed,whole")
    ] = None,
    tables: Annotated[str, option("Which of the paper's to make.", metavar="1,2,3")] = "1,2,3",
    pair: Annotated[str | None, option("The two L1s of Tables 1 and 2.", metavar="A,B")] = None,
    native: Annotated[
        str | None, option("Study this L1 against all others together.", metavar="L1")
    ] = None,
    max_order: Annotated[int | None, option("For the poster's study of orders.")] = None,
    general: Annotated[
        str | None, option("Text for the poster's general language model.", metavar="INPUT")
    ] = None,
    evidence: Annotated[
        str | None, option("Installed evidence to use in place of n-grams.", metavar="NAME")
    ] = None,
    method: Annotated[
        str | None, option("An installed segmenter to test beside auto.", metavar="NAME")
    ] = None,
    seed: Annotated[int, option("For composites, controls and learning curves.")] = 0,
) -> None:
    """Run the segmentation and identification studies on a labelled corpus."""
