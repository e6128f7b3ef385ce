import random
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import spacy

import l1seg
from l1seg.segmenters import bands, cohesion
from l1seg.segmenters.decoding import decode
from l1seg.segmenters.hypotheses import DecodingParameters
from recipes.example import CLASS, essay
from tests.helpers import texts_of, write_files

L1S = ["Northish", "Westish", "Southish"]


def composite(l1s, seed=0, sentences=12):
    rng = random.Random(seed)
    parts = [essay(rng, l1, "nature", sentences) + " " for l1 in l1s]
    return "".join(parts), np.cumsum([len(part) for part in parts])[:-1]


def assert_tiles(result):
    assert (result.segments[0].start, result.segments[-1].end) == (0, len(result.text))
    for before, after in pairwise(result.segments):
        assert before.start < before.end == after.start
        assert not result.text[after.start].isspace()


def test_finds_the_l1s_with_nothing_known(model_folder):
    made = [composite(L1S, seed) for seed in range(10)]
    results = l1seg.segment([text for text, _ in made], model_folder)
    right = [[segment.label for segment in result.segments] == L1S for result in results]
    assert sum(right) >= 7
    for result, (_, truth), is_right in zip(results, made, right, strict=True):
        assert_tiles(result)
        if is_right:
            assert np.abs([s.start for s in result.segments[1:]] - truth).max() < 250
            assert all(0.5 < s.confidence <= 1 for s in result.segments)
            assert all(0 < s.boundary_probability <= 1 for s in result.segments[1:])


def test_one_l1_is_one_segment_whatever_the_writers_and_length(model_folder):
    texts = [composite([l1] * writers)[0] for l1 in L1S for writers in (1, 4, 60)]
    assert [len(result.segments) for result in l1seg.segment(texts, model_folder)] == [1] * 9


@pytest.mark.parametrize("count", [1, 2, 7, 36])
@pytest.mark.parametrize("labels", [None, "westish", "Westish,Northish"])
def test_a_fixed_number_of_segments(model_folder, count, labels):
    (result,) = l1seg.segment(
        {"text": composite(L1S)[0], "segments": count}, model_folder, labels=labels
    )
    assert len(result.segments) == count
    assert {s.label.lower() for s in result.segments} <= set(
        (labels or ",".join(L1S)).lower().split(",")
    )
    assert_tiles(result)


@pytest.mark.parametrize("method", ["topicseg", "l1seg", "comp", "asymp"])
def test_the_papers_methods(model_folder, method):
    text, truth = composite(["Westish", "Northish"], sentences=25)
    (result,) = l1seg.segment(
        text, model_folder, method=method, segments=2, labels=["Westish", "Northish"]
    )
    assert_tiles(result)
    assert abs(result.segments[1].start - truth[0]) < len(text) / 5
    assert [s.label for s in result.segments] == (
        ["Westish", "Northish"] if method == "asymp" else [None] * 2
    )


def test_clauses_can_cut_inside_a_sentence(model_folder):
    text, (boundary,) = composite(["Northish", "Westish"], seed=3)
    joined = text.replace(". ", ", ")
    (result,) = l1seg.segment(joined, model_folder, unit="clause", segments=2)
    assert abs(result.segments[1].start - boundary) < 200


def test_typography_does_not_move_a_boundary(model_folder):
    text = composite(L1S)[0] + 'He said "it\'s fine".'
    fancy = (
        text.replace("fi", "ﬁ").replace("'", "’").replace('"it', "“it").replace("er", "e\u00adr")
    )
    plain, typed = l1seg.segment([text, fancy], model_folder)
    assert [(s.label, s.confidence) for s in plain.segments] == [
        (s.label, s.confidence) for s in typed.segments
    ]


NEWS = (
    "Officials said on Tuesday that the bridge, which was closed in March after engineers found "
    "cracks in two of its supports, would not reopen until next spring. The delay, first reported "
    "by a local newspaper, is expected to cost the region's hauliers an estimated £40m. According "
    "to a spokesman for the ministry, the original contractor has since been dissolved, leaving "
    "taxpayers to foot the bill. Campaigners, who have warned for more than a decade that the "
    "structure was being neglected, described the announcement as a damning indictment of "
    "successive governments. An inquiry led by a retired judge is due to publish its findings in "
    "the autumn."
)


def test_the_built_in_model_tells_learner_from_published():
    own = " ".join(CLASS["student-1"][::2] + CLASS["student-2"][::2])
    alone, mixed = l1seg.segment([own, f"{own} {NEWS}"])
    assert [s.label for s in alone.segments] == ["learner"]
    assert [(s.label, s.start) for s in mixed.segments] == [
        ("learner", 0),
        ("published", len(own) + 1),
    ]


def test_a_document_scores_the_same_alone_and_in_a_batch(model_folder):
    texts = [composite(L1S, seed)[0] for seed in range(3)]
    assert (
        l1seg.segment(texts, model_folder)[1].segments
        == l1seg.segment(texts[1], model_folder)[0].segments
    )


def test_span_similarities_equal_the_naive_ones():
    texts = texts_of(composite(L1S)[0])
    weights = np.linspace(1, 2, len(texts.words))
    vectors = np.array(
        [
            weights * np.isin(range(len(weights)), ids)
            for ids in np.split(texts.tokens, texts.sentence_bounds[1:-1])
        ]
    )
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    table = bands.pair_mean(cohesion._cosines(texts, texts.tokens, weights[texts.tokens]))
    for last, back in ((5, 1), (20, 7), (35, 35)):
        span = vectors[last - back : last + 1]
        assert table[last, back] == pytest.approx(np.triu(span @ span.T, 1).sum() / back)


def test_cohesion_alone_never_keeps_a_boundary():
    table = np.full((20, 10, 2), -30.0)
    table[[9, 19], 9] = [1, 0]  # two unmistakable writers, both leaning to one L1
    assert decode(table, DecodingParameters()).boundaries.tolist() == []
    table[19, 9], table[9, 9] = [0, 6], [6, 0]
    assert decode(table, DecodingParameters()).boundaries.tolist() == [10]


def test_a_certain_change_with_no_likely_place_is_kept():
    table = np.zeros((400, 1, 2))
    table[:100, 0, 0] = table[300:, 0, 1] = 0.5
    (boundary,) = decode(table, DecodingParameters()).boundaries
    assert 150 < boundary < 250


def test_gold_boundaries_give_pk(tmp_path):
    text = "==========\ncat dog cat\ndog cat\n==========\nsea ship\nship sea sea\n==========\n"
    (result,) = l1seg.segment(write_files(tmp_path, {"0.ref": text}), method="topicseg")
    assert (result.segments[1].start, result.pk) == (text.index("sea"), 0)


def test_frames_notebooks_and_spacy(model_folder):
    text = composite(L1S)[0]
    results = l1seg.segment(pd.DataFrame({"Text": [text], "id": [7]}), model_folder)
    assert "".join(results.to_frame()["text"]) == text
    assert results[0].id == "7"
    assert "Westish" in results._repr_html_()
    nlp = spacy.blank("en")
    nlp.add_pipe("l1seg", config={"model": str(model_folder)})
    doc = nlp(text)
    spans = doc.spans["l1seg"]
    assert [(s.start_char, s.label_) for s in spans] == [
        (s.start, s.label) for s in results[0].segments
    ]
