"""`experiment` from end to end."""

import hashlib
import json
import random
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

import l1seg
from l1seg.evidence import scoring
from l1seg.evidence.base import Evidence
from l1seg.model.training import Training
from l1seg.pipelines.partitions import PartitionedCorpus
from l1seg.report.result_tables import to_latex
from l1seg.report.tables import to_csv
from l1seg.segmenters.base import Segmentation, Segmenter
from l1seg.studies import paper_work, shelves
from recipes.example import HABITS, essay, essays
from tests.helpers import ROOT, contents, write_files, write_jsonl

OPTIONS = {"composites": "trimmed", "tables": "2,3"}


def two_folds(per_cell):
    """Generated essays on two prompts, which are also the folds, so that few models are trained."""
    return [
        record | {"fold": record["prompt"], "proficiency": ["low", "high"][number // 6 % 2]}
        for number, record in enumerate(essays(per_cell, prompts=2))
    ]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("input") / "essays.jsonl", two_folds(16))


def test_the_default_studies_on_any_cluster_and_resumed(corpus, tmp_path, monkeypatch):
    here = tmp_path / "here"
    tables = l1seg.experiment(corpus, here, **OPTIONS).tables
    l1seg.experiment(corpus, tmp_path / "cluster", workers=2, **OPTIONS)
    assert contents(here) == contents(tmp_path / "cluster")

    pk = tables["table3"].set_index("Model")["Pk"]
    assert pk["L1SEG-ASYMP"] < pk["Random"] - 0.1
    auto = tables["auto"].set_index("Model")
    assert auto["Pk"]["auto, K known"] < pk["Random"] - 0.2
    right = auto["Sentences right"]
    assert right["auto, nothing known, labels shuffled"] < 0.5 < right["auto, nothing known"]
    for name in ("whole", "auto_pairs", "auto_proficiency"):
        assert "auto, nothing known, labels shuffled" in set(tables[name]["Model"])
    assert tables["auto_pairs"]["Pair"].nunique() == 3
    accuracy = tables["identify"].set_index("System")["Accuracy"]
    assert accuracy["Default, labels shuffled"] < 0.5 < 0.8 < accuracy["Default"]
    test = tables["identify_tests"].set_index("Against").loc["Default, labels shuffled"]
    assert test["Difference"] == pytest.approx(accuracy["Default"] - accuracy[test.name])
    assert test["Holm p"] < 0.01
    by_level = tables["identify_proficiency"].query("System == 'Default'")
    assert np.average(by_level["Accuracy"], weights=by_level["Texts"]) == pytest.approx(
        accuracy["Default"]
    )
    assert pd.read_parquet(here / "table3.parquet")["Protocol"].eq("strict").all()

    provenance = json.loads((here / "_manifest.json").read_text())["provenance"]
    digest = hashlib.sha256(corpus.read_bytes()).hexdigest()
    assert provenance["sha256"]["essays.jsonl"] == digest
    assert provenance["command"].startswith("l1seg experiment essays.jsonl --studies paper,auto")
    assert digest in (here / "report.html").read_text("utf-8")
    opening = json.loads(corpus.read_text().splitlines()[0])["text"][:25]
    for path in here.glob("work/*"):
        assert opening not in pd.read_parquet(path).to_csv()

    # A finished run needs no text again, and mends a damaged result from the rest.
    before, take = contents(here), PartitionedCorpus.take
    monkeypatch.setattr(PartitionedCorpus, "take", lambda *_: None)
    l1seg.experiment(corpus, here, **OPTIONS)
    assert contents(here) == before
    monkeypatch.setattr(PartitionedCorpus, "take", take)
    next(p for p in here.glob("work/*") if "c1" in pd.read_parquet(p)).write_bytes(b"PAR1")
    l1seg.experiment(corpus, here, studies="paper", **OPTIONS)
    assert (here / "table3.csv").read_bytes() == before["table3.csv"]
    assert not (here / "auto.csv").exists()


class TagRates(Evidence):
    """Scores a text by how its tags' rates compare with each label's."""

    def _rates(self, texts):
        marks = [texts.has_tag(lambda tag, name=name: tag == name) for name in self.names]
        sums = np.add.reduceat(np.array(marks, float).T, texts.token_bounds[:-1])
        return sums / np.diff(texts.token_bounds)[:, None]

    def fit(self, texts, classes, writers):
        self.names = texts.tag_names
        rates = self._rates(texts)
        means = [rates[classes == label].mean(axis=0) for label in range(classes.max() + 1)]
        self.weights = np.log(np.array(means).T + 1e-3)

    def score(self, texts):
        return self._rates(texts) @ self.weights


class EvenCuts(Segmenter):
    needs_count, needs_model = True, False

    def segment(self, request):
        for size, count in zip(request.texts.sentence_counts, request.counts, strict=True):
            yield Segmentation(np.rint(np.arange(1, count) * size / count).astype(int))


def test_own_evidence_and_segmenter_and_learning_curves(corpus, tmp_path, monkeypatch):
    trained, start = [], Training.__init__
    monkeypatch.setattr(Training, "__init__", lambda *given: trained.append(start(*given)))
    own = {"evidence": TagRates(), "method": "EvenCuts", "composites": "trimmed"}
    tables = l1seg.experiment(corpus, tmp_path, studies="auto,identify,curves", **own).tables
    assert len(trained) == 2 * (3 + 3)  # the studies share each fold's models
    auto = tables["auto"].set_index("Model")
    assert auto["Pk"]["EvenCuts, K known"] == auto["Pk"]["Even split"]
    assert "EvenCuts, K known" in set(tables["auto_tests"]["Model"])
    curves = tables["curves"]
    assert curves["Writers"].tolist() == [9, 12, 24, 48]
    assert curves["Pk"].iloc[-1] == auto["Pk"]["auto, nothing known"]
    assert (
        curves["Accuracy"].iloc[-1] == tables["identify"].set_index("System").Accuracy["TagRates"]
    )
    # Only the baselines are kept, since the user's code may have changed by the next run.
    assert len(list(tmp_path.glob("work/*"))) == 2 * 2


def test_a_search_sees_only_its_pairs_shelves(corpus, tmp_path, monkeypatch):
    seen, search = [], paper_work.search

    def watched(variant, block, l1s, draws, given, rankings):
        seen.append(sum(len(shelf.rows) for shelf in given))
        return search(variant, block, l1s, draws, given, rankings)

    monkeypatch.setattr(shelves, "_SHELF_ESSAYS", 16)
    monkeypatch.setattr(shelves, "_FEWEST_IN_A_RUN", 10)
    monkeypatch.setattr(paper_work, "search", watched)
    options = {"studies": "paper,footnotes", "tables": 3, "composites": "whole"}
    tables = l1seg.experiment(corpus, tmp_path, **options).tables
    assert set(seen) == {32}  # two of three L1s, in one of two tranches
    assert set(tables["table3"]["Documents"]) == {3 * 2 * 2 * 3}  # pairs, tranches, prompts
    notes = tables["footnote5"]
    assert np.allclose(notes["Difference"], notes["Pk, tags and words"] - notes["Pk, tags"])
    assert notes["Difference"].any() and tables["footnote4"]["Difference"].any()


def test_a_folder_of_the_first_release_is_run_again_with_the_same_results(tmp_path):
    released = ROOT / "tests/released"
    out = shutil.copytree(released / "experiment", tmp_path / "out")
    old_work = set(out.glob("work/*"))
    options = {"studies": "paper", "tables": 2, "pair": "Northish,Southish", "composites": "whole"}
    l1seg.experiment(released / "experiment-essays.jsonl.gz", out, **options)
    old, new = (pd.read_csv(folder / "table2.csv") for folder in (released / "experiment", out))
    assert list(new.columns) == list(old.columns)
    same = [name for name in old.columns if not name.endswith(("low", "high"))]
    pd.testing.assert_frame_equal(new[same], old[same])
    assert not old_work & set(out.glob("work/*"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"studies": "papers"}, "choose from auto, paper"),
        ({"general": "Some general text."}, "add poster to --studies"),
        ({"method": "asymp"}, "use --studies paper"),
        ({"studies": "poster"}, "pip install kenlm"),
    ],
)
def test_what_cannot_work_is_refused_at_once(corpus, tmp_path, monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    scoring.highest_order.cache_clear()
    with pytest.raises(l1seg.InputError, match=message):
        l1seg.experiment(corpus, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def toefl(tmp_path_factory):
    """Generated essays in the layout of the LDC release."""
    rng, files = random.Random(0), {"docs/README.txt": "About the corpus."}
    index = {name: "" for name in ("training", "dev", "test", "")}  # noqa: C420
    index[""] = "Filename,Prompt,Language,Score Level\n"
    for number in range(144):
        l1, habits = list(zip(("DEU", "ITA", "KOR"), HABITS, strict=True))[number % 3]
        prompt, topic = [("P7", "school"), ("P8", "work")][number // 3 % 2]
        split = ["training", "training", "dev", "test"][number // 6 % 4]
        text = essay(rng, habits, topic, 8)
        files[f"data/text/responses/original/{number}.txt"] = text
        files[f"data/text/responses/tokenized/{number}.txt"] = text.replace(".", " .")
        index[""] += f"{number}.txt,{prompt},{l1},high\n"
        index[split] += f"{number}.txt,{prompt},{'' if split == 'test' else l1 + ','}high\n"
    files |= {f"data/text/index{'-' * bool(n)}{n}.csv": rows for n, rows in index.items()}
    return write_files(tmp_path_factory.mktemp("toefl"), files)


def test_the_paper_job_on_toefl11s_layout(toefl, tmp_path):
    tables = l1seg.run(ROOT / "jobs/paper.toml", inputs=toefl, out=tmp_path).tables
    assert set(tables["table2"]["Pair"]) == {"DEU–ITA"}
    assert tables["table2"]["Documents"].iloc[0] == 2  # six test essays of each L1 on P7
    assert tables["table1"]["Published Pk"].iloc[-5] == 0.316
    assert set(tables["table3"]["Composites"]) == {"whole, dev", "whole, test"}
    assert set(tables["table3"]["Pairs"]) == {3}
    for name in ("figure1.png", "figure1.csv", "figure2.pdf", "table1.tex", "report.html"):
        assert (tmp_path / name).stat().st_size > 500


def test_the_poster_job_with_the_shared_tasks_folds_and_a_general_text(toefl, tmp_path):
    pytest.importorskip("kenlm")
    rows = "".join(f"{number},{number // 3 % 2}\n" for number in range(144))
    write_files(tmp_path, {"folds.csv": "id,fold\n" + rows, "news.txt": "It rained. " * 9})
    options = {"studies": "poster", "max_order": 3, "general": tmp_path / "news.txt"}
    inputs, out = [toefl, tmp_path / "folds.csv"], tmp_path / "out"
    tables = l1seg.run(ROOT / "jobs/nli.toml", inputs=inputs, out=out, **options).tables
    sizes = {name.removeprefix("poster_"): len(table) for name, table in tables.items()}
    assert sizes == dict(smoothing=7, case=6, families=8, orders=8, combinations=10, tests=9)  # noqa: C408
    best = tables["poster_combinations"].iloc[0]
    assert best["Accuracy"] > 0.7
    assert best["Published accuracy"] == pytest.approx(0.8243)
    page = (out / "report.html").read_text("utf-8")
    assert "in 2 folds" in page and "--general news.txt" in page


def test_users_labels_stay_text_in_tables():
    assert to_csv(["a"], [["=1+1"], ["@x"], [-1]]).split()[1:] == ["'=1+1", "'@x", "-1"]
    assert r"\textbackslash{}input\{x\} 5\%" in to_latex(pd.DataFrame({"a": [r"\input{x} 5%"]}), "")


def test_the_users_files_in_an_output_folder_are_safe(corpus_file, tmp_path):
    write_files(tmp_path, {"a/notes.txt": "mine", "b/report.html": "mine"})
    l1seg.tag(corpus_file, tmp_path / "a")
    assert (tmp_path / "a/notes.txt").read_text() == "mine"
    with pytest.raises(l1seg.InputError, match="would be overwritten"):
        l1seg.experiment(corpus_file, tmp_path / "b")
    with pytest.raises(l1seg.InputError, match="holds an l1seg corpus"):
        l1seg.train(shutil.copy(corpus_file, tmp_path), tmp_path / "a")
