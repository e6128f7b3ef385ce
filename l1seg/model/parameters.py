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
    # The final evidence is stronger than a fold's, so a few more stay whole in use.
    singles_whole: float = 0.965
    joined_whole: float = 0.66
    trust_in_stand_ins: float = 0.4  # more of a known text is far easier than a new one will be

    # Sizes, which bound the time and memory of any one task.
    block_tokens: int = 2_500_000  # learnt from at once
    fold_tokens: int = 700_000  # that a fold's evidence learns from
    held_out_sentences: int = 20_000  # that the folds score
    familiar_sentences: int = 24_000  # that familiarity is learnt from
    cohesion_sentences: int = 30_000  # in the composites that cohesion is learnt on
