"""The answer "none of these", and confidences that agree with their labels."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import l1seg
from l1seg.segmenters.decoding import decode
from l1seg.segmenters.hypotheses import DecodingParameters
from recipes.example import READING, essay, essays
from tests.helpers import write_files

ARTICLE = READING[14:]


def test_an_unfamiliar_text_gets_no_label(model_folder):
    (identified,) = l1seg.identify({"text": ARTICLE}, model_folder, explain=True)
    assert (identified.status, identified.label, identified.ngrams) == ("ok", None, [])
    assert "unlike" in identified.reason
    assert max(identified.probabilities.values()) < 0.8
    (whole,) = l1seg.segment({"text": ARTICLE}, model_folder, explain=True)[0].segments
    assert (whole.label, whole.confidence, whole.reason) == (None, None, identified.reason)
    fixed = l1seg.segment({"text": ARTICLE}, model_folder, segments=2)[0].segments
    assert [segment.label for segment in fixed] == [None, None]


def test_familiar_texts_are_answered_even_on_new_prompts(model_folder):
    results = l1seg.identify(essays(per_cell=4, seed=2, prompts=8), model_folder)
    assert np.mean([result.label is not None for result in results]) >= 0.95


def test_only_the_unfamiliar_stretch_of_a_text_has_no_label(model_folder):
    rng = random.Random(0)
    before, after = (essay(rng, l1, "food", 14) for l1 in ("Northish", "Westish"))
    text = f"{before} {' '.join(ARTICLE.split())} {after}"
    (result,) = l1seg.segment(text, model_folder)
    assert [segment.label for segment in result.segments] == ["Northish", None, "Westish"]
    assert [s.start for s in result.segments] == [0, len(before) + 1, len(text) - len(after)]
    json.dumps(result.to_json(), allow_nan=False)


def test_length_alone_does_not_make_a_label_certain(model_folder):
    text = essay(random.Random(0), "Northish", "food", 14)
    texts = [" ".join([text] * times) for times in (2, 200)]
    short, long = (r.probabilities["Northish"] for r in l1seg.identify(texts, model_folder))
    assert long == pytest.approx(short, abs=0.05)
    assert max(s.confidence for s in l1seg.segment(texts[1], model_folder)[0].segments) < 0.99


@given(st.integers(0, 9999), st.integers(2, 4), st.sampled_from([None, 2, 3]))
def test_a_segment_has_its_likeliest_label(seed, labels, count):
    table = np.random.default_rng(seed).normal(size=(15, 6, labels))
    found = decode(table, DecodingParameters(one_l1_log_odds=1), count)
    shares = [part.mean(axis=0) for part in np.split(found.label_probabilities, found.boundaries)]
    assert found.labels.tolist() == np.argmax(shares, axis=1).tolist()
    assert (found.confidences >= 1 / labels).all()
    assert count or np.diff(found.labels).all()


def test_patterns_point_at_their_words(model_folder):
    text = " ".join(essay(random.Random(1), l1, "food", 14) for l1 in ("Southish", "Westish"))
    segments = l1seg.segment(text, model_folder, explain=True)[0].segments
    for result in [*l1seg.identify(text, model_folder, explain=True), *segments]:
        assert result.ngrams == [pattern.ngram for pattern in result.patterns] != []
        for pattern in result.patterns:
            words = [value.lower() for kind, value in pattern.parts if kind == "word"]
            assert pattern.spans
            for start, end in pattern.spans:
                assert getattr(result, "start", 0) <= start < end <= getattr(result, "end", end)
                assert all(word in text[start:end].lower() for word in words)


@pytest.mark.parametrize("command", [l1seg.identify, l1seg.segment])
def test_a_files_notices_reach_its_result(model_folder, tmp_path, command):
    page = f"<html><p>{essays(1)[0]['text']}</p><p style='display:none'>{ARTICLE}</p></html>"
    (result,) = command(write_files(tmp_path, {"essay.html": page}), model_folder)
    assert [notice["kind"] for notice in result.to_json()["notices"]] == ["hidden"]
