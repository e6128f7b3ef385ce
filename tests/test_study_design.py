"""The folds, composites, controls and statistics of the studies."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from l1seg.evaluation import composites, folds
from l1seg.evaluation.intervals import holm, paired_test
from l1seg.model.catalogue import Catalogue
from l1seg.report.result_tables import for_reading
from l1seg.segmenters.base import NONE_OF_THESE, Segmentation
from l1seg.studies.auto_work import Documents, Truth, sample_of
from l1seg.studies.curves import Curve, trend
from l1seg.studies.fold_models import shuffle_labels
from l1seg.studies.setup import Setup
from l1seg.studies.shelves import tranches_of


def catalogue(size, **columns):
    """Three L1s; each column is a function of a text's number."""
    columns = {"l1": lambda n: "ABC"[n % 3]} | columns
    described = {name: [str(value(n)) for n in range(size)] for name, value in columns.items()}
    return Catalogue.of(described, np.full(size, 10))


def test_strict_folds_hide_test_writers_and_prompts():
    rng = np.random.default_rng(0)
    for prompts, authors in (
        (np.arange(400) % 40, np.arange(400) // 2),
        (np.arange(400) % 2, np.arange(400) // 2),  # each writer answers both prompts
        (rng.integers(200, size=400), rng.integers(30, size=400)),
    ):
        made = folds.strict_folds(authors % 3, authors, prompts, np.full(400, ""))
        assert sorted(np.concatenate([fold.test for fold in made])) == list(range(400))
        for train, test in made:
            assert len(train) > 80
            assert not set(authors[train]) & set(authors[test])
            assert not set(prompts[train]) & set(prompts[test])


@pytest.mark.parametrize("size", [5, 7, 9])
def test_composites_alternate_within_a_prompt_and_use_each_essay_once(size):
    rng = np.random.default_rng(0)
    classes, prompts = rng.integers(3, size=200), rng.integers(4, size=200)
    recipes = composites.two_l1s(np.arange(200), classes, prompts, (0, 2), range(3, size + 1), rng)
    used = np.concatenate(recipes)
    assert len(set(used)) == len(used) > 100
    assert max(map(len, recipes)) == size
    for recipe in recipes:
        assert len(set(prompts[recipe])) == 1
        assert set(np.abs(np.diff(classes[recipe]))) == {2}


@pytest.mark.parametrize("protocol", ["strict", "paper"])
@pytest.mark.parametrize("prompt", [lambda n: n // 3 % 8, lambda n: n >= 240])
def test_identification_is_tested_on_the_test_split_and_never_trained_on_it(protocol, prompt):
    corpus = catalogue(300, prompt=prompt, split=lambda n: "Test" if n >= 240 else "train")
    setup = Setup(corpus, protocol)
    assert sorted(setup.identified) == list(range(240, 300))
    assert "test split" in setup.identification_summary
    for train, test in setup.identification_folds:
        assert len(train) > 150 and train.max() < 240
        assert protocol == "paper" or not set(corpus.prompts[train]) & set(corpus.prompts[test])


def test_the_control_shuffles_writers_not_texts():
    corpus = catalogue(600, author=lambda n: n % 150)
    classes = shuffle_labels(corpus, np.random.default_rng(0)).classes
    assert (classes.reshape(4, 150) == classes[:150]).all()
    assert np.bincount(classes).tolist() == [200] * 3
    assert np.mean(classes == corpus.classes) < 0.45


@pytest.mark.parametrize("prompts", [1, 8, 2000])
def test_no_shelf_or_sample_grows_with_the_corpus(prompts):
    corpus = catalogue(30_000, prompt=lambda n: n // 3 % prompts)
    tranches = tranches_of(corpus)
    assert pd.crosstab(tranches, corpus.classes).max().max() <= 1500
    if prompts == 2000:  # small prompts stay whole, or no composite could be made
        assert pd.Series(tranches).groupby(corpus.prompts).nunique().max() == 1
    sample = sample_of(Setup(corpus), 0)
    assert len(sample) == 2000
    assert np.median(np.unique(corpus.prompts[sample], return_counts=True)[1]) >= 15


def test_none_of_these_is_never_a_right_label():
    documents = Documents(Setup(catalogue(9)), np.arange(9), "whole", [[2, 0]], trimmed=False)
    truth = Truth(documents, 0, np.array([2, 0]), np.array([2, 0]), np.array([6, 4]))
    found = Segmentation(np.array([6]), np.array([NONE_OF_THESE, 0]), np.array([np.nan, 0.9]))
    cells = truth.mark(found, np.arange(3))
    assert (cells["pk"], cells["right"], cells["unanswered"]) == (0, 0.4, 0.6)
    assert cells["span_confidences"].tolist() == [0.9]


def test_the_paired_test_agrees_with_every_permutation_and_respects_clusters():
    differences = np.random.default_rng(0).normal(0.5, size=10)
    sums = np.array(list(product((-1, 1), repeat=10))) @ differences
    exact = np.mean(np.abs(sums) >= abs(differences.sum()) - 1e-12)
    assert paired_test(differences, np.arange(10))["p"] == pytest.approx(exact, abs=0.01)
    copied = paired_test(np.repeat(differences, 50), np.repeat(np.arange(10), 50))
    assert copied["p"] == pytest.approx(exact, abs=0.01)
    assert paired_test(np.zeros(5), np.arange(5))["p"] == 1
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_power_law_is_carried_on():
    errors = 0.4 * 0.8 ** np.arange(4)
    right = np.array([np.arange(10_000) % 5000 >= 5000 * error for error in errors], float)
    row = trend(Curve("Accuracy", 10 * 2 ** np.arange(4), right, np.arange(10_000) % 499))
    assert row["Error left by a doubling"] == pytest.approx(0.8, abs=1e-3)
    assert row["With 4 times the writers"] == pytest.approx(1 - 0.4 * 0.8**5, abs=1e-3)


def test_many_proficiency_scores_are_grouped_by_quartile():
    levels = Setup(catalogue(100, proficiency=lambda n: n + 1)).proficiency_levels
    assert {name: rows.sum() for name, rows in levels.items()} == dict.fromkeys(
        ["1 to 25", "26 to 50", "51 to 75", "76 to 100"], 25
    )
    assert not Setup(catalogue(9, proficiency=lambda n: "B2")).proficiency_levels


def test_intervals_and_p_values_are_written_for_reading():
    frame = pd.DataFrame({"d": [-0.05], "d low": [-0.1], "d high": [0.02], "Holm p": [1e-4]})
    assert for_reading(frame)[1] == [["-0.050 (-0.10 to 0.02)", "<0.001"]]
