import json
from itertools import product

import numpy as np
import pytest

from l1seg.arrays import bounds_of, encode
from l1seg.errors import InputError
from l1seg.evidence import scoring
from l1seg.evidence.cross_entropy import Counts
from l1seg.evidence.crossfit import partition
from l1seg.evidence.families import Family, families_for
from l1seg.evidence.ngrams import NgramIndex, spell
from l1seg.evidence.poster import cross_fit
from l1seg.evidence.smoothing import Smoothing
from recipes.example import essays
from tests.helpers import REFERENCE, texts_of

pytest.importorskip("kenlm")

REFERENCE_DATA = json.loads((REFERENCE / "lmplz.json").read_text())
SMOOTHINGS = [
    Smoothing(*each)
    for each in product(("kneser-ney", "witten-bell", "absolute", "good-turing"), (True, False))
    if each != ("good-turing", True)
]


def numbered(lines):
    sentences = [line.split() for line in lines]
    names, ids = encode(word for sentence in sentences for word in sentence)
    return names, ids, bounds_of([len(sentence) for sentence in sentences])


@pytest.mark.parametrize("order", [2, 3, 5])
def test_kneser_ney_matches_lmplz(order):
    _, ids, bounds = numbered(REFERENCE_DATA["train"] + REFERENCE_DATA["test"])
    index, size = NgramIndex(ids, bounds, order), len(REFERENCE_DATA["train"])
    model = scoring.load(index.arpa(index.count(np.arange(size)), Smoothing()))
    scores = scoring.log10_probabilities(model, spell(ids, bounds)[size:])
    assert scores == pytest.approx(REFERENCE_DATA["log10_by_order"][str(order)], abs=1e-3)


@pytest.mark.parametrize("smoothing", SMOOTHINGS, ids=str)
@pytest.mark.parametrize("lines", [REFERENCE_DATA["train"], ["a"], ["a b a b a", "b a"] * 20])
def test_probabilities_sum_to_one_also_on_tiny_data(smoothing, lines):
    names, ids, bounds = numbered(lines)
    index = NgramIndex(ids, bounds, 4)
    model = scoring.load(index.arpa(index.count(np.arange(len(lines))), smoothing))
    for history in ("", "0", "0 1", "0 1 0", "? 0"):
        following = [*map(str, range(len(names))), "?", "</s>"]
        logs = [
            list(model.full_scores(f"{history} {word}", eos=False))[-1][0] for word in following
        ]
        assert np.sum(10.0 ** np.array(logs)) == pytest.approx(1, abs=1e-4)


def test_witten_bell_by_hand():
    _, ids, bounds = numbered(["a a b"])
    index = NgramIndex(ids, bounds, 2)
    model = scoring.load(index.arpa(index.count(np.arange(1)), Smoothing("witten-bell")))
    unigram = (1 + 3 / 4) / (4 + 3)  # b: once in four tokens of three types, and four words in all
    after_a = list(model.full_scores("0 1"))[1][0]
    assert 10**after_a == pytest.approx((1 + 2 * unigram) / (2 + 2))


@pytest.fixture(scope="module")
def labelled():
    records = essays(per_cell=2)
    records[0]["text"] += " <s> </s> <unk> a\0b\tc"
    return texts_of(*(record["text"] for record in records)), np.arange(len(records)) % 3


@pytest.mark.parametrize("family", families_for(["C", "T", "S2", "P"]), ids=lambda f: f.name)
def test_pruned_models_score_as_whole_ones(labelled, family):
    counts, rows = Counts(*labelled, family), np.arange(len(labelled[1]))
    whole = counts.train(family, rows[6:]).features(labelled[0].take(rows[:6]))
    assert counts.held_out([family], rows[6:], rows[:6])[0] == pytest.approx(whole, abs=1e-5)


def test_cross_fitting_never_scores_a_text_with_a_model_that_saw_it(labelled):
    family, rows = Family("T", 3), np.arange(len(labelled[1]))
    counts, folds = Counts(*labelled, family), rows // 3 % 4
    fitted = cross_fit(counts, [family], rows, partition(folds))[0]
    unseen = counts.train(family, rows[folds != 2]).features(labelled[0].take(rows[folds == 2]))
    assert fitted[folds == 2] == pytest.approx(unseen, abs=1e-5)


def test_the_highest_order_loads_and_the_next_is_refused(labelled):
    highest = scoring.highest_order()
    family, rows = Family("C", highest), np.arange(len(labelled[1]))
    assert np.isfinite(Counts(*labelled, family).held_out([family], rows[3:], rows[:3])).all()
    with pytest.raises(InputError, match=f"MAX_ORDER={highest + 1}"):
        families_for(order=highest + 1)


def test_a_general_model_of_other_text_replaces_the_pooled_one(labelled):
    family, rows = Family("T", 3), np.arange(len(labelled[1]))

    def features(general):
        counts = Counts(*labelled, family, general)
        trained = counts.train(family, rows[6:]).features(labelled[0].take(rows[:6]))
        assert counts.held_out([family], rows[6:], rows[:6])[0] == pytest.approx(trained, abs=1e-5)
        return trained

    assert features(labelled[0].take(rows[6:])) == pytest.approx(features(None))
    # Every L1's model explains the essays far better than one of a tide table does.
    tides = texts_of("High water at Dover is at noon. Low water follows at six.")
    assert (features(tides) < features(None) - 0.5).all()
