"""The choices and tuned constants of training. They are saved with the model."""

from dataclasses import dataclass, field

from l1seg.evidence.familiarity import FamiliarityParameters
from l1seg.segmenters.hypotheses import DecodingParameters


@dataclass(frozen=True)
class TrainingParameters:
    """How a model is trained. Those of its evidence are the evidence's own."""

    mask_content: bool = False  # replace content words by their tags
    ranked: bool = True  # also list the n-grams that the paper's methods need
    # For some labels, log odds to add in their favour for each 100 tokens of text.
    label_log_odds: dict[str, float] = field(default_factory=dict)
    decoding: DecodingParameters | None = None  # if given, its priors are used and not fitted
    familiarity: FamiliarityParameters = field(default_factory=FamiliarityParameters)
    claim_calibration: bool = True  # false if the model will meet other kinds of text than these

    # The shares of held-out single texts, and of composites with one label, that must stay whole.
    # They are a little above the 95% and 70% aimed at, because they are estimates.
    singles_whole: float = 0.975
    joined_whole: float = 0.74
    trust_in_stand_ins: float = 0.4  # more of a known text is far easier than a new one will be

    # Sizes, in sentences, which bound the memory of any one task.
    block_sentences: int = 150_000  # learnt from at once
    held_out_sentences: int = 24_000  # scored by models that did not see them
    fold_sentences: int = 40_000  # that each of those models learns from
    familiar_sentences: int = 30_000  # that familiarity is learnt from
    cohesion_sentences: int = 40_000  # in the composites that cohesion is learnt on
