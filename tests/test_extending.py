"""A user's own evidence and segmenters."""

import re
import shutil

import numpy as np
import pytest
import sklearn
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import l1seg
from l1seg import estimators
from l1seg.segmenters.base import SEGMENTERS, Segmentation
from recipes.example import essays
from tests.helpers import EXAMPLE, ROOT, cli

SMALL = essays(per_cell=3)


def test_the_manuals_examples(tmp_path, monkeypatch):
    shutil.copy(EXAMPLE / "essays.jsonl.gz", tmp_path)
    shutil.copy(EXAMPLE / "generated-mixed.txt", tmp_path / "text.txt")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    evidence, segmenter, detector = re.findall(r"```python\n(.*?)```", page, re.S)
    names = {}

    exec(evidence, names)
    unseen = essays(per_cell=2, seed=1)
    stored = l1seg.identify(unseen, "habits-model")
    assert stored == l1seg.identify(unseen, names["model"])
    assert np.mean([r.label == e["l1"] for r, e in zip(stored, unseen, strict=True)]) > 0.6
    refusal = cli("identify", "text.txt", "--model", "habits-model", status=2).stderr
    assert "There is no evidence 'Habits'" in refusal

    exec(segmenter, names)
    assert len(names["results"][0].segments) == 3
    by_name = l1seg.segment("text.txt", names["model"], method="BeforeLongSentences", segments=3)
    assert by_name == names["results"]

    (tmp_path / "text.txt").write_text(f"{SMALL[0]['text']} I live in [insert your city].")
    exec(detector, names)
    assert [each.kind for each in names["results"][0].findings] == ["placeholder"]


def test_a_pipeline_passes_on_writers_and_prompts(monkeypatch):
    pytest.importorskip("kenlm")
    rows = essays(per_cell=8)
    folded_by, passages_of = [], estimators.Passages.of

    def spy(texts, classes, authors, prompts):
        folded_by.append(len(set(prompts)))
        return passages_of(texts, classes, authors, prompts)

    monkeypatch.setattr(estimators.Passages, "of", spy)
    pipeline = make_pipeline(estimators.CrossEntropyFeatures(families=("P",), order=2), LinearSVC())
    groups = [(row["id"], row["prompt"]) for row in rows]
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline.fit([row["text"] for row in rows], [row["l1"] for row in rows], groups=groups)
    assert folded_by == [len({row["prompt"] for row in rows})]


class Lengths(l1seg.Evidence):
    def fit(self, texts, classes, writers):
        self.labels = classes.max() + 1

    def score(self, texts):
        return np.outer(np.log(np.diff(texts.token_bounds)), np.arange(self.labels))


class OneColumn(Lengths):
    def score(self, texts):
        return np.zeros(len(texts))


class HoldsASet(Lengths):
    def save(self):
        return {"words": {"the"}}


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (OneColumn(), r"OneColumn.score must return .* \(texts, labels\)"),
        (HoldsASet(), "without pickle, so it cannot hold this set"),
        ("n-grams", "choose from ngrams"),
    ],
)
def test_faulty_evidence_is_named(tmp_path, evidence, message):
    with pytest.raises(l1seg.InputError, match=message):
        l1seg.train(SMALL, tmp_path, evidence=evidence)


def test_a_segmenters_bad_boundaries_are_refused():
    class PastTheEnd(l1seg.Segmenter):
        needs_model = False

        def segment(self, request):
            return [Segmentation([size]) for size in request.texts.sentence_counts]

    with pytest.raises(l1seg.InputError, match="rising boundaries"):
        l1seg.segment(SMALL[0], method=PastTheEnd())


def test_each_method_is_a_class_of_its_own():
    names = SEGMENTERS.names()[:5]
    assert names == ["auto", "topicseg", "l1seg", "comp", "asymp"]
    assert [SEGMENTERS[name].name for name in names] == names
