"""The rows of the segmentation paper's tables, with its published figures."""

from typing import Literal, NamedTuple

from l1seg.options import Overlap, Tagset


class Variant(NamedTuple):
    """A row of Table 1: a model, what it counts, and where its prior comes from."""

    model: str
    tagset: Tagset | None = None  # of the n-grams that it counts; with none, it counts words
    order: int = 1
    overlap: Overlap | None = None  # set if only discriminative n-grams count
    priors: Literal["symmetric", "pairs", "fine", "em", "none"] = "symmetric"
    with_words: bool = False  # as well as n-grams

    @property
    def counts(self) -> str:
        """What it counts, as the tables say it."""
        if self.tagset is None:
            return "words"
        tagset = {"penn": "Penn", "claws2": "CLAWS2-like"}[self.tagset]
        ngrams = ("unigrams", "bigrams", "trigrams")[self.order - 1]
        remarks = {
            " and words": self.with_words,
            ", overlaps resolved": self.overlap == "resolve",
            ", fine grid": self.priors == "fine",
        }
        return f"{tagset} {ngrams}" + "".join(remark for remark in remarks if remarks[remark])


BASELINES = Variant("Baselines", priors="none")  # gives a row for each trivial segmenter
WORDS = Variant("BayesSeg")
COMP = Variant("L1SEG-COMP", "claws2", 3, "keep")
ASYMP = Variant("L1SEG-ASYMP", "claws2", 3, "keep", "pairs")

# Each has the paper's Pk and WindowDiff on TOEFL11, where the paper has the row.
Published = tuple[float, float | None] | None
TOPIC_ROWS: dict[Variant, Published] = {
    BASELINES: None,
    Variant("TOPICSEG"): (0.203, 0.205),
    Variant("TOPICSEG", "penn"): (0.444, 0.480),
}
L1_ROWS: dict[Variant, Published] = {
    BASELINES: None,
    WORDS: None,
    Variant("L1SEG", "penn", 1): (0.466, 0.489),
    Variant("L1SEG", "penn", 2): (0.466, 0.487),
    Variant("L1SEG", "penn", 3): (0.480, 0.489),
    Variant("L1SEG-COMP", "penn", 2, "keep"): (0.476, 0.490),
    Variant("L1SEG-COMP", "penn", 3, "keep"): (0.393, 0.398),
    Variant("L1SEG-COMP", "claws2", 2, "keep"): (0.387, 0.400),
    COMP: (0.370, 0.373),
    COMP._replace(overlap="resolve"): None,
    ASYMP: (0.321, None),
    ASYMP._replace(overlap="resolve"): None,
    ASYMP._replace(priors="fine"): (0.316, 0.318),
}
WRITER_ROWS: dict[Variant, Published] = {BASELINES: None, WORDS: None}
TABLE_2: dict[Variant, Published] = {
    BASELINES: None,
    WORDS: None,
    COMP: (0.358, 0.360),
    ASYMP: (0.266, 0.271),
}
TABLE_3: dict[tuple[str, str], Published] = {
    (COMP.model, "dev"): (0.365, 0.369),
    (ASYMP.model, "dev"): (0.299, 0.312),
    (COMP.model, "test"): (0.376, 0.381),
    (ASYMP.model, "test"): (0.314, 0.319),
}
