import random
import shutil

import numpy as np
import pandas as pd
import pytest

import l1seg
from l1seg.evaluation import composites, folds
from l1seg.report.result_tables import to_latex
from l1seg.report.tables import to_csv
from recipes.example import HABITS, essay
from tests.helpers import ROOT, contents, write_files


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


def test_results_are_the_same_with_any_workers_and_a_rerun_reuses_them(corpus_file, tmp_path):
    options = {"composites": "trimmed", "tables": "2,3"}
    tables = l1seg.experiment(corpus_file, tmp_path / "here", **options).tables
    l1seg.experiment(corpus_file, tmp_path / "cluster", workers=2, **options)
    assert contents(tmp_path / "here") == contents(tmp_path / "cluster")
    pk = tables["table3"].set_index("Model")["Pk"]
    assert pk["L1SEG-ASYMP"] < pk["Random"] - 0.1
    assert tables["auto"].set_index("Model")["Pk"]["auto, K known"] < pk["Random"] - 0.2
    assert tables["identify"].set_index("System")["Accuracy"]["Default"] > 0.85
    assert pd.read_parquet(tmp_path / "here/table3.parquet")["Protocol"].eq("strict").all()

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "here/work").iterdir()}

    before = stamps()
    l1seg.experiment(corpus_file, tmp_path / "here", **options)
    assert stamps() == before
    l1seg.experiment(corpus_file, tmp_path / "here", studies="paper", tables=3, seed=1)
    assert not stamps().keys() & before.keys()
    assert not (tmp_path / "here/auto.csv").exists()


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


def test_the_poster_job_with_the_shared_tasks_folds(toefl, tmp_path):
    rows = "".join(f"{number},{number // 3 % 3}\n" for number in range(144))
    given = write_files(tmp_path, {"folds.csv": "id,fold\n" + rows}) / "folds.csv"
    result = l1seg.run(
        ROOT / "jobs/nli.toml", inputs=[toefl, given], out=tmp_path / "out", max_order=4
    )
    sizes = {name[7:]: len(table) for name, table in result.tables.items() if name != "identify"}
    assert sizes == {"smoothing": 7, "case": 6, "families": 8, "orders": 16, "combinations": 10}
    best = result.tables["poster_combinations"].iloc[0]
    assert best["Accuracy"] > 0.8
    assert best["Published accuracy"] == pytest.approx(0.8243)
    assert "3 folds" in (tmp_path / "out/report.html").read_text()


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
