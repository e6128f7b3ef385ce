import json
import random
import shutil

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import l1seg
from l1seg.estimators import (
    CrossEntropyClassifier,
    CrossEntropyFeatures,
    L1Classifier,
    TextStatistics,
)
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.features import Features
from l1seg.evidence.passages import Passages
from l1seg.model import storage
from recipes.example import essay, essays
from tests.helpers import contents, texts_of, write_files

UNSEEN = essays(per_cell=1, seed=1, prompts=8)


def accuracy(results):
    return np.mean([r.label == record["l1"] for r, record in zip(results, UNSEEN, strict=True)])


def test_identifies_and_explains(model_folder):
    results = l1seg.identify(UNSEEN, model_folder, explain=True)
    assert accuracy(results) > 0.85
    for result, record in zip(results, UNSEEN, strict=True):
        assert sum(result.probabilities.values()) == pytest.approx(1)
        assert result.ngrams
        assert result.sentences[-1].end == len(record["text"])


@pytest.mark.parametrize(
    "options",
    [
        {"classifier": "cross-entropy", "context": True},
        {
            "classifier": "cross-entropy",
            "families": "T,P",
            "smoothing": "good-turing",
            "lowercase": True,
        },
        {"mask_content": True},
    ],
)
def test_other_systems_survive_being_stored(corpus_file, tmp_path, options):
    if "classifier" in options:
        pytest.importorskip("kenlm")
    model = l1seg.train(corpus_file, tmp_path, **options)
    stored = l1seg.identify(UNSEEN, tmp_path)
    assert accuracy(stored) > 0.75
    assert stored == l1seg.identify(UNSEEN, model)


def test_short_and_foreign_texts_are_not_judged(model_folder):
    texts = ["Too short to say.", "Me gusta mucho viajar con mi familia porque es bonito. " * 5]
    short, foreign = l1seg.identify([{"text": text} for text in texts], model_folder)
    assert (short.status, short.label, foreign.status) == ("skipped", None, "skipped")
    assert "too short" in short.reason
    assert "not in English" in foreign.reason


def test_a_span_scores_as_the_same_text_alone(model_folder):
    linear, texts = storage.load(model_folder).identifier.evidence, texts_of(UNSEEN[0]["text"])
    spans = linear.score_spans(texts, longest=5)
    for last, back in ((0, 0), (4, 4), (7, 2), (7, 4)):
        alone = texts.compose(np.arange(last - back, last + 1), np.array([0, back + 1]))
        expected = linear.intercept.copy()
        for name, view in linear.views.items():
            held = np.isin(view.vocabulary.hashes, Features(alone).hashes(name))
            expected += view.weights[held].sum(axis=0) / np.linalg.norm(view.scales[held])
        assert spans[last, back] == pytest.approx(expected, abs=1e-4)


def test_calibration_recovers_the_true_odds():
    rng = np.random.default_rng(0)
    classes = (rng.random(6000) < 0.2).astype(int)
    scores = (np.eye(2)[classes] + rng.normal(size=(6000, 2))) / 7
    fitted = Calibration.fit(scores, np.full(6000, 100), classes)
    odds = np.diff(fitted.log_probabilities(np.array([[0, 1 / 7], [0, 0]]), np.array([100, 100])))
    assert odds.ravel() == pytest.approx([1, 0], abs=0.1)


def test_folds_keep_a_writer_together():
    texts = texts_of(*(record["text"] for record in UNSEEN))
    passages = Passages.of(texts, np.arange(24) % 3, np.arange(24) % 12)
    for train, held_out in passages.splits():
        assert not set(passages.writers[train]) & set(passages.writers[held_out])


def test_one_author_for_an_l1_trains_as_uncalibrated_and_subfolders_are_labels(tmp_path):
    rng = random.Random(0)
    books = {f"{l1}/book.txt": essay(rng, l1, "food", 200) for l1 in ("Northish", "Westish")}
    model = l1seg.train(write_files(tmp_path / "books", books), tmp_path / "model")
    (result,) = l1seg.identify(essay(rng, "Westish", "work", 30), model)
    assert (result.label, result.calibrated) == ("Westish", False)


def test_many_unbalanced_labels_in_many_spellings(tmp_path):
    records = essays(per_cell=4)
    for number, record in enumerate(records):
        record["l1"] = (
            ["Korean", "KOR", "korean ", "Korean"][number % 4] if number < 28 else f"L{number}"
        )
    assert l1seg.train(records, tmp_path).labels == ["Korean", *(f"L{n}" for n in range(28, 48))]


def test_a_damaged_or_newer_model_is_refused(model_folder, tmp_path):
    assert not any(
        b"pickle" in data or data[:1] == b"\x80" for data in contents(model_folder).values()
    )
    copy = shutil.copytree(model_folder, tmp_path / "model")
    weights = next(copy.glob("*.npz"))
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(l1seg.InputError, match="damaged"):
        storage.load(copy)
    manifest = json.loads((copy / "_manifest.json").read_text())
    (copy / "_manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(l1seg.InputError, match="upgrade l1seg"):
        storage.load(copy)


@pytest.mark.parametrize(
    "estimator",
    [
        L1Classifier(),
        CrossEntropyClassifier(families=("T", "P")),
        make_pipeline(
            make_union(CrossEntropyFeatures(("T",)), TextStatistics()),
            StandardScaler(),
            LinearSVC(),
        ),
    ],
)
def test_estimators_work_in_scikit_learn(estimator):
    if not isinstance(estimator, L1Classifier):
        pytest.importorskip("kenlm")
    records = essays(per_cell=6)
    texts, labels = [r["text"] for r in records], [r["l1"] for r in records]
    assert cross_val_score(clone(estimator), texts, labels, cv=2, error_score="raise").mean() > 0.7


def test_fit_transform_cross_fits():
    pytest.importorskip("kenlm")
    texts, labels = [r["text"] for r in UNSEEN], [r["l1"] for r in UNSEEN]
    features = CrossEntropyFeatures(("T",))
    cross_fitted = features.fit_transform(texts, labels, groups=np.arange(24) % 12)
    assert features.transform(texts).min(axis=1).mean() < cross_fitted.min(axis=1).mean() - 0.1
