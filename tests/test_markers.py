"""`markers` finds what was planted, counts rightly, and is not fooled by one writer."""

import random

import numpy as np
import pandas as pd
import pytest

import l1seg
from l1seg.text.glosses import gloss
from l1seg.text.tagsets import PENN_TAGS, claws2_like
from tests.helpers import cli, contents, tagged, write_jsonl

COMMON = [
    "We like the big city.",
    "They went to school by bus.",
    "She reads books in the evening.",
    "It was raining, so we stayed at home.",
    "My friends and I play football.",
]
PLANTED, HABIT = "Moreover, we like trains.", "Nevertheless we walked."


def essays(seed=0, planted=True):
    """Northish writers use "moreover". Five writers of each L1 use "nevertheless", one a lot."""
    rng, records = random.Random(seed), []
    for l1 in ("Northish", "Southish"):
        for writer in range(15):
            for _ in range(2):
                sentences = rng.choices(COMMON, k=12)
                sentences += [PLANTED] * (planted and l1 == "Northish") * rng.randint(1, 2)
                sentences += [HABIT] * (40 if (l1, writer) == ("Southish", 0) else writer < 5)
                rng.shuffle(sentences)
                records.append({"text": " ".join(sentences), "l1": l1, "author": f"{l1}{writer}"})
    return [record | {"id": f"e{number}"} for number, record in enumerate(records)]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return l1seg.markers(essays(), tmp_path_factory.mktemp("markers"))


def row_of(table, l1, pattern):
    (row,) = table[(table["l1"] == l1) & (table["pattern"] == pattern)].itertuples()
    return row


def test_a_shared_habit_is_a_marker_and_one_writers_is_not(found):
    over, under = (row_of(found.table, l1, "moreover") for l1 in ("Northish", "Southish"))
    assert (over.use, over.significant, over.writers, over.others_writers) == ("over", True, 15, 0)
    assert (under.use, under.significant) == ("under", True)
    assert over.log_ratio_low < over.log_ratio == pytest.approx(-under.log_ratio)
    habit = row_of(found.table, "Southish", "nevertheless")
    assert habit.rate > 5 * habit.others_rate
    assert habit.p > 0.05


def test_rates_equal_a_plain_count(found):
    texts = [record["text"] for record in essays() if record["l1"] == "Southish"]
    tokens = [token.lower() for row in tagged(*texts)["tokens"].to_pylist() for token in row]
    row = row_of(found.table, "Southish", "nevertheless")
    assert row.count == tokens.count("nevertheless")
    assert row.rate == pytest.approx(1000 * row.count / sum(map(str.isalpha, tokens)))


def test_concordance_lines_point_into_texts_by_different_writers(found):
    records = {record["id"]: record for record in essays()}
    for _, lines in found.concordance.groupby(["l1", "kind", "pattern"]):
        assert len({records[id_]["author"] for id_ in lines["id"]}) == len(lines) <= 5
    for line in found.concordance.itertuples():
        record = records[line.id]
        assert record["text"][line.start : line.end] == line.match
        assert line.left + line.match + line.right in record["text"]
        assert (record["l1"] == line.l1) == (line.use == "over")
    assert len(found.concordance) > 20


def test_small_blocks_give_the_same_result(found, tmp_path, monkeypatch):
    monkeypatch.setattr("l1seg.evaluation.markers._BLOCK_SENTENCES", 80)
    in_blocks = l1seg.markers(essays(), tmp_path)
    pd.testing.assert_frame_equal(
        *(
            each.table.set_index(["l1", "kind", "pattern"]).sort_index()
            for each in (found, in_blocks)
        )
    )


def test_nothing_is_found_where_l1_carries_nothing(tmp_path):
    tables = [l1seg.markers(essays(seed, planted=False), tmp_path).table for seed in range(3)]
    assert not any(table["significant"].any() for table in tables)
    assert np.mean(pd.concat(tables)["p"] < 0.05) < 0.1
    assert "No pattern passes" in (tmp_path / "report.html").read_text()


def test_the_command_keeps_labels_as_text_and_warns_of_missing_authors(tmp_path):
    names = {"Northish": "=1+<b>", "Southish": "50% & co"}
    records = [{"text": each["text"], "l1": names[each["l1"]]} for each in essays()]
    done = cli("markers", write_jsonl(tmp_path / "in.jsonl", records), "--out", tmp_path / "out")
    files = {
        name: data.decode(errors="ignore") for name, data in contents(tmp_path / "out").items()
    }
    assert "have no author" in done.stderr
    assert "have no author" in files["report.html"]
    assert "<b>" not in files["report.html"]
    assert "\n'=1+<b>," in files["markers.csv"]
    assert r"50\% \& co" in files["markers.tex"]


def test_every_tag_has_a_gloss():
    words = ["", "the", "a", "is", "had", "not", "who", "more", "people", "ought", "so", "!"]
    fine = {claws2_like(tag, word) for tag in PENN_TAGS for word in words}
    for kind, tags in (("penn", PENN_TAGS), ("claws2", fine)):
        assert [tag for tag in tags if gloss([(kind, tag)]) == tag] == []
    noun_phrase = [("claws2", tag) for tag in ("AT1", "JJ", "NN1")]
    assert gloss(noun_phrase) == "indefinite article + adjective + singular noun"
    assert gloss([("word", "so"), ("edge", ""), ("edge", "")]) == "“so” + sentence end"
