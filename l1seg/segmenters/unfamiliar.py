"""Which stretches of a text are unlike the training texts, and so get no label."""

import numpy as np

from l1seg.arrays import Array
from l1seg.evidence.familiarity import Familiarity
from l1seg.segmenters.cohesion import span_starts
from l1seg.segmenters.hypotheses import DecodingParameters
from l1seg.segmenters.semicrf import SemiCrf, Transitions

_PARAGRAPH = np.array(300)  # tokens; the size at which `unfamiliar_shift` is measured


def unfamiliar_sentences(
    familiarity: Familiarity,
    novelty: Array,
    tokens: Array,
    cohesion: Array,
    parameters: DecodingParameters,
) -> Array:
    """Mark the unfamiliar sentences of one text.

    A text is judged whole unless some stretches of it are plainly more novel than the rest.

    Parameters
    ----------
    novelty, tokens
        Running totals before each sentence and after the last, shape (sentences + 1,).
    cohesion
        Span scores of shape (sentences, LONGEST), which move an edge to a change of writer.
    """
    size, starts = len(cohesion), span_starts(len(cohesion))
    span_tokens = tokens[1:, None] - tokens[starts]
    z_scores = familiarity.z_scores(novelty[1:, None] - novelty[starts], span_tokens)
    if z_scores.max() > parameters.unfamiliar_contrast:
        # The log likelihood ratio of two normal distributions whose means are `shifts` apart.
        shift = parameters.unfamiliar_shift * familiarity.spread(_PARAGRAPH)
        shifts = shift / familiarity.spread(span_tokens)
        table = np.stack([cohesion, cohesion + shifts * (z_scores - shifts / 2)], axis=2)
        marked = SemiCrf(table, _two_states(parameters)).occupancy()[:, 1] > 0.5
        if 0 < marked.sum() < size:
            sums, counts = (np.bincount(marked, np.diff(totals)) for totals in (novelty, tokens))
            rest, stretches = familiarity.z_scores(sums, counts)
            contrast = np.diff(sums / counts)[0] / np.hypot(*familiarity.spread(counts))
            # In a long unfamiliar text, some lesser part is bound to look familiar by chance.
            most_novel = familiarity.threshold / (2 if counts[1] > counts[0] else 1)
            is_split = rest <= most_novel and stretches > familiarity.threshold
            if is_split and contrast > parameters.unfamiliar_contrast:
                return marked
    whole = familiarity.z_scores(novelty[-1] - novelty[0], tokens[-1] - tokens[0])
    return np.full(size, whole > familiarity.threshold)


def _two_states(parameters: DecodingParameters) -> Transitions:
    sources, targets = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    weights = parameters.unfamiliar_log_odds * (sources != targets)
    return Transitions(np.arange(2), np.zeros(2), np.zeros(2), sources, targets, weights)
