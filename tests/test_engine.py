"""The fast searches against the original BayesSeg and against trying every path."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
import segeval
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln, logsumexp

import l1seg
from l1seg.arrays import bounds_of
from l1seg.evaluation.intervals import interval
from l1seg.evaluation.metrics import calibration_error, window_errors, window_size
from l1seg.evidence.discriminative import TagGrams
from l1seg.segmenters import paper
from l1seg.segmenters.items import discriminative, stems
from l1seg.segmenters.priors import Priors
from l1seg.segmenters.scores import Bags, Dirichlet
from l1seg.segmenters.semicrf import SemiCrf, Transitions
from tests.helpers import REFERENCE, json_lines, texts_of

GROUPS = np.array([0, 1, 0, 1, 1, 0], np.int8)
documents = st.lists(st.lists(st.integers(0, 5), max_size=6), min_size=1, max_size=7)


def bags_of(sentences):
    items = np.array([item for sentence in sentences for item in sentence], np.int32)
    return Bags(items, bounds_of([len(sentence) for sentence in sentences]), GROUPS)


def likelihood(bags, start, end, prior):
    present = np.unique(bags.items)
    if not len(present):
        return 0.0
    theta = np.array(prior)[bags.groups[present]]
    counts = np.bincount(bags.items[bags.bounds[start] : bags.bounds[end]], minlength=6)[present]
    totals = gammaln(theta.sum()) - gammaln(theta.sum() + counts.sum())
    return totals + np.sum(gammaln(counts + theta) - gammaln(theta))


@pytest.mark.parametrize("prior", [0.1, 0.6, 3.0])
def test_matches_the_original_bayesseg(prior):
    path = REFERENCE / "bayesseg.jsonl"
    results = l1seg.segment(path, method="topicseg", tokens="raw", sentences="lines", prior=prior)
    for record, result in zip(json_lines(path.read_text()), results, strict=True):
        (expected,) = (each for each in record["expected"] if each["prior"] == prior)
        lines = [record["text"].count("\n", 0, segment.start) for segment in result.segments]
        assert lines[1:] == expected["boundaries"]
        assert result.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-6)


@given(documents, st.data())
def test_best_paths_are_the_best_of_all_paths(sentences, data):
    bags, size = bags_of(sentences), len(sentences)
    segments = data.draw(st.integers(1, size))
    priors = Priors.of([(0.1, 0.7), (0.3, 0.3), (2.0, 0.37)])
    paths = priors.search(bags, segments)
    for prior, boundaries, score in zip(priors.pairs, *paths, strict=True):

        def total(cuts, prior=prior):
            spans = enumerate(pairwise([0, *cuts, size]))
            return sum(likelihood(bags, *span, prior[:: (-1) ** place]) for place, span in spans)

        assert score == pytest.approx(max(map(total, combinations(range(1, size), segments - 1))))
        assert total(boundaries) == pytest.approx(score)


@given(documents, st.integers(1, 4))
def test_bounded_spans_score_as_unbounded_ones(sentences, longest):
    bags = bags_of(sentences)
    table = Dirichlet.symmetric(bags, np.array([0.4]), longest).table()
    for last, back in product(range(len(sentences)), range(longest)):
        if back <= last:
            assert table[last, back, 0] == pytest.approx(
                likelihood(bags, last - back, last + 1, (0.4, 0.4))
            )


def test_ties_go_to_the_earliest_boundary():
    assert paper.cut(bags_of([[0, 0], [], [], [1, 1]]), 2, (0.1, 0.1))[0].tolist() == [1]


def test_either_first_finds_the_opening_l1():
    bags = bags_of([[1, 3, 4, 1], [3, 4, 1], [0, 2, 5], [0, 5, 2]])
    assert paper.cut(bags, 2, (2.0, 0.1), either_first=True)[2] == 1


def test_em_learns_a_weak_prior_for_compact_segments():
    compact = bags_of([[0] * 9, [0] * 9, [1, 2] * 5, [3, 4, 5] * 3])
    assert (
        paper.learn_prior(compact, 3) < 0.3 < 3 < paper.learn_prior(bags_of([[*range(6)]] * 4), 2)
    )


def test_the_heavier_of_overlapping_ngrams_wins():
    grams = TagGrams.from_tags(["a", "b", "c"], np.array([0, 1, 2, 0, 1]), np.array([0, 5]), 2)
    rankings = ({"a b": 1.0, "c a": 0.1, "a x": 3.0}, {"b c": 2.0, "c a": 0.5})
    kept = discriminative(grams, rankings, "keep")
    assert kept.groups[kept.ids[:4]].tolist() == [0, 1, 1, 0]
    resolved = discriminative(grams, rankings, "resolve")
    assert (resolved.ids >= 0).tolist() == [False, True, False, True, False]


def test_topicseg_counts_stems_of_content_words():
    ids = stems(texts_of("The Cats chased the cat.")).ids.tolist()
    assert ids[0] == ids[3] == ids[5] == -1
    assert ids[1] == ids[4] != ids[2]


@pytest.mark.parametrize("seed", range(5))
def test_posteriors_are_sums_over_all_paths(seed):
    rng, size, longest = np.random.default_rng(seed), 6, 3
    table, moves = rng.normal(size=(size, longest, 2)), rng.normal(size=(2, 2))
    sources, targets = np.array(list(product(range(2), repeat=2))).T
    initial, final = rng.normal(size=(2, 2))
    lattice = SemiCrf(
        table, Transitions(np.arange(2), initial, final, sources, targets, moves.ravel())
    )
    weights, labelled, used = [], [], []
    for cuts in (c for count in range(size) for c in combinations(range(1, size), count)):
        lengths = np.diff([0, *cuts, size])
        for states in product(range(2), repeat=len(lengths)) if lengths.max() <= longest else ():
            spans = np.zeros(table.shape)
            spans[np.cumsum(lengths) - 1, lengths - 1, states] = 1
            steps = sum(moves[step] for step in pairwise(states))
            weights.append(np.sum(spans * table) + steps + initial[states[0]] + final[states[-1]])
            labelled.append(np.repeat(states, lengths))
            used.append(spans)
    chances = np.exp(weights - logsumexp(weights))
    assert lattice.log_total == pytest.approx(logsumexp(weights))
    assert lattice.occupancy()[:, 1] == pytest.approx(chances @ labelled)
    assert lattice.moves(np.array([1, 2]))[1:] == pytest.approx(chances @ (np.diff(labelled) != 0))
    assert lattice.spans() == pytest.approx(np.tensordot(chances, used, 1))


@given(st.integers(4, 60), st.data())
def test_pk_and_window_diff_equal_segeval(size, data):
    cuts = st.lists(st.integers(1, size - 1), unique=True, max_size=8).map(sorted)
    truth, guess = (np.array(data.draw(cuts), int) for _ in range(2))
    masses = [np.diff([0, *each, size]).tolist() for each in (guess, truth)]
    expected = [float(segeval.pk(*masses)), float(segeval.window_diff(*masses))]
    assert window_errors(truth, guess[None], size)[0] == pytest.approx(expected)


def test_a_text_shorter_than_a_window_has_one_window():
    assert (window_size(2, 2), window_size(1, 1)) == (1, 0)
    none = np.zeros((1, 0), int)
    assert window_errors(np.array([1]), none, 2).tolist() == [[1, 1]]
    assert window_errors(none[0], none, 1).tolist() == [[0, 0]]


def test_intervals_widen_when_documents_come_in_clusters():
    values = np.repeat(np.random.default_rng(0).random(10), 20)
    mean, low, high = interval(values, np.arange(200))
    assert low < mean == pytest.approx(values.mean())
    assert np.ptp(interval(values, np.arange(200) // 20)) > 3 * (high - low)


def test_calibration_error():
    assert calibration_error(np.array([0.95] * 4), np.array([1, 1, 1, 0])) == pytest.approx(0.2)
