"""The states of the default segmenter's semi-CRF: rival hypotheses about a whole text.

One hypothesis is that the text has one label throughout. The others are that two labels take
turns, or that any follows any, seldom or at nearly every change of writer.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of
from l1seg.segmenters.semicrf import Transitions

_PAIR_CANDIDATES = 4  # only the likeliest labels are paired, to bound the number of states
_WINDOW = 5  # sentences before its last; spans of this size pick those labels


@dataclass(frozen=True)
class DecodingParameters:
    """How span scores become segments. Training fits the first two."""

    one_l1_log_odds: float = 0.0  # the prior log odds of a text having one label
    one_writer_log_odds: float = 0.0  # further, of its being a single writer's span
    # The two kinds of span score each count for more than their own calibration says.
    cohesion_weight: float = 1.6
    evidence_weight: float = 1.4
    change_rates: tuple[float, ...] = (0.002, 0.95)  # how often a new writer has a new label
    pair_share: float = 0.8  # of mixed texts have just two labels
    inside_sentence_log_odds: float = -1.5  # of a change at a clause, against one at a sentence
    weakest_boundary: float = 0.3  # the least probability of a change near a reported boundary
    wary_log_odds: float = 1.5  # further, of one label in a text halfway to being unfamiliar
    # Finding unfamiliar stretches within a text. Novelty is in standard deviations.
    unfamiliar_log_odds: float = -4.0  # of such a stretch starting or ending at a change of writer
    unfamiliar_shift: float = 4.0  # how novel it is expected to be
    unfamiliar_contrast: float = 2.5  # by how much it must be more novel than the rest


class Hypotheses(NamedTuple):
    """The states for one text. Each is a hypothesis, a label, and a count of earlier changes."""

    transitions: Transitions
    changes: Array  # (states,) how many changes came before; with K unknown, just 0 or 1
    is_mixed: Array  # (states,) whether its hypothesis has a change of label
    changing_moves: Array  # the moves that change the label

    @staticmethod
    def of(table: Array, segments: int | None, parameters: DecodingParameters) -> "Hypotheses":
        """For span scores of shape (sentences, lengths, labels), and K if it is known."""
        label_sets, shares = zip(*_label_sets(table, parameters.pair_share), strict=True)
        built = _build(tuple(map(len, label_sets)), shares, segments, parameters)
        columns = np.concatenate(label_sets)[built.transitions.columns]
        return built._replace(transitions=built.transitions._replace(columns=columns))


def _label_sets(table: Array, pair_share: float) -> list[tuple[tuple[int, ...], float]]:
    """The sets of labels that a mixed text may have, all labels first, with their priors."""
    count = table.shape[2]
    if count <= 2:
        return [(tuple(range(count)), 1.0)]
    back = min(_WINDOW, len(table) - 1)
    windows = table[back:, back]
    shares = np.exp(windows - np.logaddexp.reduce(windows, axis=1, keepdims=True))
    likeliest = np.sort(np.argsort(-np.square(shares).sum(axis=0))[:_PAIR_CANDIDATES]).tolist()
    each_pair = pair_share / (count * (count - 1) / 2)
    pairs = [(pair, each_pair) for pair in combinations(likeliest, 2)]
    return [(tuple(range(count)), 1 - pair_share), *pairs]


@dataclass
class _Builder:
    states: list[tuple[int, int, float, float]] = field(default_factory=list)
    moves: list[tuple[int, int, float]] = field(default_factory=list)

    def add(self, labels: range, rate: float, prior: float, layers: int, open_ended: bool) -> None:
        """Add a hypothesis with log weight `prior`, as `layers` copies of its labels.

        A change moves on to the next layer, and a path must end in the last. If `open_ended`,
        further changes stay within the last layer.
        """
        first, size = len(self.states), len(labels)
        for layer, place in product(range(layers), range(size)):
            state, is_last = len(self.states), layer == layers - 1
            initial = prior - np.log(size) if layer == 0 else -np.inf
            self.states.append((labels[place], layer, initial, 0 if is_last else -np.inf))
            self.moves.append((state, state, np.log1p(-rate)))
            if open_ended or not is_last:
                next_layer = first + min(layer + 1, layers - 1) * size
                others = [other for other in range(size) if other != place] or [place]
                weight = np.log(rate / len(others))
                self.moves += [(state, next_layer + other, weight) for other in others]


@lru_cache(16)
def _build(
    sizes: tuple[int, ...],
    shares: tuple[float, ...],
    segments: int | None,
    parameters: DecodingParameters,
) -> Hypotheses:
    """For sets of labels of these sizes, with columns that count through one set after another."""
    builder, rates = _Builder(), parameters.change_rates
    if segments in (None, 1):
        builder.add(range(sizes[0]), 0, parameters.one_l1_log_odds, layers=1, open_ended=False)
    unmixed = len(builder.states)
    label_sets = [range(first, end) for first, end in pairwise(bounds_of(sizes))]
    for (labels, share), rate in product(zip(label_sets, shares, strict=True), rates):
        if segments != 1 and (len(labels) > 1 or segments):
            prior = np.log(share / len(rates))
            builder.add(labels, rate, prior, layers=segments or 2, open_ended=not segments)
    columns, changes, initial, final = map(np.array, zip(*builder.states, strict=True))
    sources, targets, weights = map(np.array, zip(*builder.moves, strict=True))
    transitions = Transitions(columns, initial, final, sources, targets, weights)
    is_mixed = np.arange(len(columns)) >= unmixed
    return Hypotheses(transitions, changes, is_mixed, np.flatnonzero(sources != targets))
