"""Folds, blocks, the ridge regression, and what training says of a corpus."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import l1seg
from l1seg.evidence.base import Examples
from l1seg.evidence.crossfit import inner_folds
from l1seg.evidence.features import Features
from l1seg.evidence.linear import NgramEvidence
from l1seg.evidence.passages import PassagePlan
from l1seg.evidence.ridge import NgramParameters
from l1seg.model.catalogue import Catalogue
from l1seg.model.parameters import TrainingParameters
from l1seg.model.sampling import blocks_of
from l1seg.model.training import train_identifier
from l1seg.parallel import at_once
from recipes.example import HABITS, TOPICS, essay, essays
from tests.helpers import texts_of

RECORDS = essays(per_cell=5)


@pytest.fixture(scope="module")
def texts():
    return texts_of(*(record["text"] for record in RECORDS))


@pytest.mark.parametrize(("writers", "prompts"), [(60, 40), (60, 6), (300, 3)])
def test_inner_folds_share_no_writer_or_prompt(writers, prompts):
    rng = np.random.default_rng(0)
    writer, prompt = rng.integers(writers, size=300), rng.integers(prompts, size=300)
    folds = inner_folds(writer % 3, writer, prompt)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(300))
    for train, test in folds:
        assert not set(writer[train]) & set(writer[test])
        assert not set(prompt[train]) & set(prompt[test])


def test_inner_folds_fall_back_on_writers_if_prompts_follow_labels():
    writer = np.arange(90) // 2
    for train, test in inner_folds(writer % 3, writer, writer % 3):
        assert set(writer[train] % 3) == {0, 1, 2}
        assert not set(writer[train]) & set(writer[test])


@given(
    st.lists(st.tuples(st.integers(1, 200), st.integers(0, 9)), min_size=2), st.integers(50, 999)
)
def test_blocks_hold_every_sentence_once_and_every_writer_whole(described, size):
    counts, authors = np.array([(9, 0), (9, 1), *described]).T
    plan = PassagePlan.plan(counts, authors % 2, authors, 0 * authors)
    assert np.bincount(plan.sources, plan.lengths).tolist() == counts.tolist()
    blocks = blocks_of(plan, np.arange(len(plan)), size)
    rows = np.concatenate(blocks)
    assert sorted(rows) == list(range(len(plan)))
    assert sum(len(set(plan.writers[block])) for block in blocks) == len(set(plan.writers))
    assert np.count_nonzero(np.diff(plan.writers[rows])) + 1 == len(set(plan.writers))


@pytest.mark.parametrize(
    ("blocks", "epochs", "error"), [(1, 30, 0.002), (4, 3, 0.1), (4, 15, 0.02)]
)
def test_sweeps_reach_the_closed_form_ridge_solution(texts, blocks, epochs, error):
    classes, writers = np.arange(len(texts)) % 3, np.arange(len(texts)) // 3 * 3
    writers += classes * 1000
    parameters = NgramParameters(piece_tokens=1000, epochs=epochs)
    parts = np.array_split(np.arange(len(texts)), blocks)
    examples = [Examples(texts.take(rows), classes[rows], writers[rows]) for rows in parts]
    fitted = NgramEvidence(parameters).fit_blocks(at_once, examples, 3)

    kernel, each = 0, [Features(texts.take([row])) for row in range(len(texts))]
    for name, view in fitted.views.items():
        held = np.array([np.isin(view.vocabulary.hashes, one.hashes(name)) for one in each])
        assert held.sum(axis=0).min() >= 2
        rows = held * view.scales / np.linalg.norm(held * view.scales, axis=1, keepdims=True)
        kernel = kernel + rows @ rows.T / len(fitted.views)
    noise = (parameters.ridge + parameters.writer_variance) * np.eye(len(texts))
    exact = kernel @ np.linalg.solve(kernel + noise, np.eye(3)[classes] - 1 / 3)
    assert np.std(fitted.score(texts) - exact) < error * exact.std()


def test_no_task_is_given_more_text_than_its_bound(texts):
    catalogue = Catalogue.of({"l1": [record["l1"] for record in RECORDS]}, texts.sentence_counts)
    sizes = []

    def take(rows):
        sizes.append(texts.sentence_counts[rows].sum())
        return texts.take(rows)

    parameters = TrainingParameters(block_tokens=4000, fold_tokens=4000, familiar_sentences=200)
    identifier = train_identifier(catalogue, take, parameters=parameters)
    assert max(sizes) <= 220 < texts.sentence_counts.sum() / 2
    found = identifier.identify(texts).probabilities.argmax(axis=1)
    assert np.mean(found == catalogue.classes) > 0.95


def test_a_prior_towards_a_label_raises_it(texts):
    catalogue = Catalogue.of({"l1": [record["l1"] for record in RECORDS]}, texts.sentence_counts)
    even, leaning = (
        train_identifier(
            catalogue, texts.take, parameters=TrainingParameters(label_log_odds=odds)
        ).sentence_probabilities(texts)[:, catalogue.labels.index("Westish")]
        for odds in ({}, {"westish": 2.0})
    )
    assert (leaning > even).all()


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("confounded", [True, False])
def test_a_confounded_corpus_is_not_called_calibrated(tmp_path, caplog, named, confounded):
    rng, prompts, records = random.Random(0), list(TOPICS), []
    for number in range(48):
        prompt = prompts[number % 3 if confounded else number % 4]
        l1 = list(HABITS)[number % 3]
        records.append({"text": essay(rng, l1, prompt, 8), "l1": l1, "prompt": prompt * named})
    model = l1seg.train(records, tmp_path)
    assert [notice.kind for notice in model.notices] == ["confounded"] * confounded
    assert ("confounded with prompt" in caplog.text) == confounded
    assert l1seg.identify(records[0], tmp_path)[0].calibrated != confounded


def test_an_author_who_is_mistaken_for_another_label_bounds_it(tmp_path):
    rng = random.Random(0)

    def ceilings(second_author_writes):
        habits = {"a": "Northish", "b": second_author_writes, "c": "Westish"}
        records = [
            {"text": essay(rng, habit, "food", 150), "author": name, "l1": "XXY"[place]}
            for place, (name, habit) in enumerate(habits.items())
        ]
        model = l1seg.train(records, tmp_path)
        (result,) = l1seg.segment(essay(rng, "Westish", "food", 60), model)
        assert all((s.confidence or 0) <= model.identifier.ceilings.max() for s in result.segments)
        return model.identifier.ceilings

    assert ceilings("Northish") == pytest.approx([3 / 4, 2 / 3])
    assert ceilings("Westish")[1] < 0.6
