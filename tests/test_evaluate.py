"""`evaluate` agrees with `identify`, `segment`, scikit-learn and segeval."""

import pandas as pd
import pytest
import segeval
from sklearn.metrics import precision_recall_fscore_support

import l1seg
from recipes.example import essays
from tests.helpers import cli, json_lines, write_files, write_jsonl


@pytest.fixture(scope="module")
def records():
    """New essays, every fifth of them under a wrong L1, and all in lower-case labels."""
    records = essays(per_cell=4, seed=7)
    for record in records[::5]:
        record["l1"] = "Southish" if record["l1"] == "Northish" else "Northish"
    return [record | {"l1": record["l1"].lower()} for record in records]


def test_labelled_texts(records, model_folder, tmp_path):
    evaluation = l1seg.evaluate(records, model_folder, tmp_path)
    tables, truth = evaluation.tables, [record["l1"].capitalize() for record in records]
    guesses = [each.label or "none" for each in l1seg.identify(records, model_folder)]
    per_l1 = tables["per_l1"]
    precision, recall, _, support = precision_recall_fscore_support(
        truth, guesses, labels=per_l1["L1"]
    )
    assert per_l1["Precision"].tolist() == pytest.approx(precision)
    assert per_l1["Recall"].tolist() == pytest.approx(recall)
    assert tables["confusion"].iloc[:, 1:].sum(axis=1).tolist() == support.tolist()
    model, commonest = tables["identify"].to_dict("records")
    assert commonest["Accuracy"] < model["Accuracy low"] < model["Accuracy"] < 0.85
    assert pd.read_csv(tmp_path / "predictions.csv")["label"].fillna("none").tolist() == guesses
    pk = tables["composites"].set_index("Model")["Pk"]
    assert pk["auto, K known"] < pk["Random"]


def test_gold_boundaries_however_they_are_typed(records, model_folder, tmp_path):
    first, second = records[1]["text"], records[-2]["text"]
    joined = f"{first} {second}"
    offsets = {"exact": [len(first) + 1], "loose": [0, len(first) - 1, len(joined)]}
    gold = [{"id": id_, "text": joined, "gold_boundaries": at} for id_, at in offsets.items()]
    path = write_jsonl(tmp_path / "gold.jsonl", [*gold, {"id": "bare", "text": first}])
    (result,) = json_lines(cli("evaluate", path, "--model", model_folder, "--json").stdout)
    exact, loose, bare = result["predictions"]
    assert (exact["pk"], bare["status"]) == (loose["pk"], "skipped")

    (found,) = l1seg.segment(joined, model_folder)

    def masses(boundaries):
        edges = found.unit_starts.searchsorted([0, *boundaries, len(joined)])
        return tuple((edges[1:] - edges[:-1]).tolist())

    assert exact["boundaries"] == [segment.start for segment in found.segments[1:]]
    expected = segeval.pk(masses(exact["boundaries"]), masses(offsets["exact"]))
    assert exact["pk"] == pytest.approx(float(expected))
    methods = [row["Model"] for row in result["tables"]["gold"]]
    assert methods == [
        "auto, nothing known",
        "auto, K known",
        "Random",
        "Even split",
        "No boundary",
    ]
    assert "topicseg, K known" in cli("evaluate", path, "--method", "topicseg").stdout


def test_subfolders_give_l1s_and_an_unknown_one_is_kept_apart(records, model_folder, tmp_path):
    files = {f"{each['l1']}/{n}.txt": each["text"] for n, each in enumerate(records[1:4])}
    write_files(tmp_path, files | {"Eastish/a.txt": records[-1]["text"]})
    tables = l1seg.evaluate(tmp_path, model_folder).tables
    assert tables["identify"]["Texts"][0] == 3
    assert tables["unknown"][["L1", "Texts"]].to_numpy().tolist() == [["Eastish", 1]]


def test_nothing_to_score_is_an_error(records, model_folder):
    with pytest.raises(l1seg.InputError, match="nothing to score"):
        l1seg.evaluate(records[0]["text"], model_folder)
