"""Style hints, through the scan. The texts are model-written, so they show no accuracy."""

import numpy as np
import pytest

import l1seg
from l1seg.errors import InputError
from l1seg.evidence.encoder import ShippedEncoder
from l1seg.patchwriting.standing_out import Rule, Spans
from tests.rewordings import BEES, SLEEP

BEFORE = (
    "When I was child, I live in small village with my grandmother. She have many animal and I "
    "help to her every day. I think it was most happy time of my life, because I don't have stress."
)
AFTER = (
    "So I think we must to protect the nature. If everybody do small thing, our world will be more "
    "better. This is my opinion about this topic, and I hope you are agree with me."
)
PUBLISHED = BEES.reading[BEES.reading.index("Over the") : BEES.reading.index(" Because")]
ESSAYS = [
    {"id": "borrowed", "text": f"{BEFORE} {PUBLISHED} {AFTER}"},
    {"id": "own", "text": f"{BEFORE} {AFTER}"},
    {"id": "fluent", "text": f"{BEES.own_words} {SLEEP.own_words}"},
    {"id": "quoted", "text": f'{BEFORE} "{PUBLISHED}" {AFTER}'},
]


def hinted(essays, out, **options):
    results = l1seg.scan(essays, out, classmates=False, **options)
    return [
        [essay["text"][each.start : each.end] for each in result.findings if each.kind == "style"]
        for essay, result in zip(essays, results, strict=True)
    ]


@pytest.mark.parametrize("encoder", [True, False])
def test_only_the_unmarked_published_passage_gets_a_hint(tmp_path, encoder):
    assert hinted(ESSAYS, tmp_path, encoder=encoder) == [[PUBLISHED], [], [], []]


def test_the_encoder_reads_only_what_the_ngrams_find_likely(tmp_path, monkeypatch):
    read, style_vector = [], ShippedEncoder.style_vector

    def recording(encoder, words):
        read.append(" ".join(words))
        return style_vector(encoder, words)

    monkeypatch.setattr(ShippedEncoder, "style_vector", recording)
    hinted(ESSAYS[1:2], tmp_path / "own")
    hinted(ESSAYS[:1], tmp_path / "words", encoder=False)
    assert not read
    hinted(ESSAYS[:1], tmp_path / "borrowed")
    assert PUBLISHED in " ".join(read)


def test_results_do_not_depend_on_the_batch_or_on_the_workers(tmp_path):
    essays = [*ESSAYS, {"id": "reworded", "text": f"{BEFORE} {SLEEP.rewordings['synonyms']}"}]
    options = {"sources": [{"id": "sleep", "text": SLEEP.reading}], "classmates": False}
    alone = [l1seg.scan([essay], tmp_path / essay["id"], **options)[0] for essay in essays]
    together = l1seg.scan(essays, tmp_path / "all", workers=2, **options)
    assert [each.findings for each in together] == [each.findings for each in alone]
    assert alone[0].findings[0].kind == "style" and alone[-1].findings[0].reworded


def trained(folder, labels):
    texts = [BEFORE, AFTER], [BEES.reading, SLEEP.reading]
    rows = [
        {"text": text, "l1": label, "author": f"{label} {writer}"}
        for label, own in zip(labels, texts, strict=True)
        for writer, text in enumerate(own * 5)
    ]
    l1seg.train(rows, folder)
    return folder


def test_a_model_of_ones_own_decides_alone(tmp_path):
    usual = trained(tmp_path / "usual", ["learner", "published"])
    assert hinted(ESSAYS[:2], tmp_path / "a", model=usual) == [[PUBLISHED], []]
    backwards = trained(tmp_path / "backwards", ["published", "learner"])
    assert PUBLISHED not in " ".join(hinted(ESSAYS[:1], tmp_path / "b", model=backwards)[0])


def test_a_model_with_no_published_label_is_refused(tmp_path):
    with pytest.raises(InputError, match="has Korean, Spanish"):
        hinted(ESSAYS, tmp_path / "out", model=trained(tmp_path / "model", ["Korean", "Spanish"]))


def test_segment_with_no_model_leaves_learners_whole_and_knows_a_reading():
    results = l1seg.segment([*ESSAYS[1:3], {"text": BEES.reading}])
    labels = [[segment.label for segment in each.segments] for each in results]
    assert labels == [["learner"], ["learner"], ["published"]]


def test_margins_equal_naive_ones():
    rng, rule = np.random.default_rng(0), Rule(1.0, 0.9, -0.4, -0.2, 0.7)
    for size in range(12):
        words = rng.integers(1, 50, size) * (rng.random(size) > 0.1)
        leanings = rng.normal(size=size)
        weights = words.clip(max=35) / 17.5
        margins = Spans(words).margins(leanings, rule)
        for last, back in np.ndindex(margins.shape):
            inside = (last - back <= np.arange(size)) & (np.arange(size) <= last)
            fewest = min(words[inside].sum(), words[~inside].sum())
            if not 1 <= back <= last or not words[inside].all() or fewest < 20:
                assert margins[last, back] == -np.inf
                continue
            own = np.average(leanings.clip(max=0.9), weights=weights * inside)
            rest = np.average(leanings.clip(max=0.9), weights=weights * ~inside)
            baseline = max(rest, -0.4) + 0.7 * max(rest + 0.2, 0)
            expected = (own - baseline) * weights[inside].sum() ** 0.4 - 1 - 0.06 * np.log(size)
            assert margins[last, back] == pytest.approx(expected)
