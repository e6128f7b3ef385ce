"""The commands that make and apply a model."""

from typing import Annotated

from l1seg import options as choices
from l1seg.cli.declaring import Explain, Inputs, Out, command, option

_PAPER, _POSTER = "The paper's methods", "The poster's system"

Method = Annotated[
    str, option("auto, or the paper's topicseg, l1seg, comp or asymp.", metavar="NAME")
]
Labels = Annotated[str | None, option("Choose among these only.", metavar="A,B")]
Prior = Annotated[
    str | None, option("The Dirichlet prior; two for asymp.", panel=_PAPER, metavar="X[,Y]")
]
Tagset = Annotated[choices.Tagset, option("claws2 is CLAWS2-like.", panel=_PAPER)]
Ngram = Annotated[int, option("The length of tag n-grams, 1 to 3.", panel=_PAPER)]
Overlap = Annotated[
    choices.Overlap, option("resolve: the heavier of two overlapping n-grams wins.", panel=_PAPER)
]
EitherFirst = Annotated[
    bool, option("Let asymp try each label first.", "--either-first", panel=_PAPER)
]


@command
def train(
    inputs: Inputs,
    out: Out,
    mask_content: Annotated[
        bool, option("Learn from grammar and function words alone.", "--mask-content")
    ] = False,
    evidence: Annotated[
        str, option("ngrams, or a kind that an installed package adds.", metavar="NAME")
    ] = "ngrams",
    classifier: Annotated[
        choices.Classifier, option("What identify uses; cross-entropy is the poster's.")
    ] = "ngrams",
    families: Annotated[
        str | None, option("Any of C, T, P and S2 to S6.", panel=_POSTER, metavar="C,T,S4,P")
    ] = None,
    order: Annotated[int | None, option("For every language model.", panel=_POSTER)] = None,
    smoothing: Annotated[choices.SmoothingMethod, option("", panel=_POSTER)] = "kneser-ney",
    interpolate: Annotated[
        bool | None, option("On, except with good-turing.", panel=_POSTER)
    ] = None,
    lowercase: Annotated[bool, option("Ignore case.", "--lowercase", panel=_POSTER)] = False,
    context: Annotated[
        bool, option("Use prompt and proficiency.", "--context", panel=_POSTER)
    ] = False,
    general: Annotated[
        str | None, option("Text for the general language model.", panel=_POSTER, metavar="INPUT")
    ] = None,
) -> None:
    """Train a model on texts labelled with their writers' L1s."""


@command
def identify(
    inputs: Inputs,
    model: Annotated[str, option("A folder made by train.", metavar="DIR")],
    explain: Explain = False,
    html: Annotated[str | None, option("Write the marked texts here.", metavar="FILE")] = None,
) -> None:
    """Say which L1 each text's writer most likely has."""


@command
def segment(
    inputs: Inputs,
    model: Annotated[
        str | None, option("A folder made by train. Default: learner or published.", metavar="DIR")
    ] = None,
    segments: Annotated[int | None, option("Fix the number of segments.", metavar="K")] = None,
    labels: Labels = None,
    html: Annotated[str | None, option("Write the coloured text here.", metavar="FILE")] = None,
    method: Method = "auto",
    unit: Annotated[choices.Unit, option("clause: also cut inside sentences.")] = "sentence",
    explain: Explain = False,
    prior: Prior = None,
    tagset: Tagset = "claws2",
    ngram: Ngram = 3,
    overlap: Overlap = "keep",
    either_first: EitherFirst = False,
) -> None:
    """Cut each text where its L1 changes."""
