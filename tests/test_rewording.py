"""Rewording, through the scan. The texts are model-written, so they show no accuracy."""

import functools
import itertools

import numpy as np
import pytest

import l1seg
from l1seg.evidence.encoder import ShippedEncoder
from l1seg.patchwriting.rewording import alignment, detector
from l1seg.patchwriting.rewording.detector import Rewording
from tests.rewordings import BEES, EXAMPLES, SLEEP

OPENING = "Last week our teacher gave us a new subject, and I was not happy about it at first."
CLOSING = "Now I talk about it with my sister every evening, and she is tired of me."
READINGS = [{"id": name, "text": example.reading} for name, example in EXAMPLES.items()]


def essay(name, passage, **fields):
    return {"id": name, "text": f"{OPENING} {passage} {CLOSING}", **fields}


def reworded(result):
    return [finding for finding in result.findings if finding.reworded]


def share_found(result, passage):
    start = len(OPENING) + 1
    found = {at for each in result.findings if each.is_match for at in range(each.start, each.end)}
    assert found <= set(range(start, start + len(passage)))
    return len(found) / len(passage)


class CountingEncoder:
    def __init__(self):
        self.sentences = []

    def encode(self, words):
        self.sentences.append(" ".join(words))
        return ShippedEncoder().encode(words)

    def __repr__(self):
        return "CountingEncoder()"


@pytest.mark.parametrize("kind", BEES.rewordings)
@pytest.mark.parametrize("topic", EXAMPLES)
def test_each_kind_of_rewording_is_found(tmp_path, topic, kind):
    passage = EXAMPLES[topic].rewordings[kind]
    [result] = l1seg.scan([essay("a", passage)], tmp_path, sources=READINGS)
    assert {(each.kind, each.source) for each in reworded(result)} == {("source", topic)}
    assert share_found(result, passage) > 0.6


def test_own_words_on_the_topic_are_not_found(tmp_path):
    essays = [{"id": name, "text": each.own_words} for name, each in EXAMPLES.items()]
    assert [each.findings for each in l1seg.scan(essays, tmp_path, sources=READINGS)] == [[], []]


def test_corresponding_words_are_linked(tmp_path):
    submitted = essay("a", BEES.rewordings["synonyms"])
    [[finding]] = map(reworded, l1seg.scan([submitted], tmp_path, sources=READINGS))
    links = {submitted["text"][a:b]: BEES.reading[c:d] for (a, b), (c, d) in finding.links}
    wanted = {"Scientists": "Researchers", "mixture": "combination", "financial": "economic"}
    assert wanted.items() <= links.items()
    assert BEES.reading[finding.source_start : finding.source_end].startswith("Over the past")
    assert BEES.reading[finding.source_start : finding.source_end].endswith("be severe.")


@pytest.mark.parametrize(
    "passage",
    [
        # The last two sentences are merged.
        "Scientists ascribe the drop to a mixture of harmful parasites, farming chemicals and the "
        "loss of flowering grassland, and since one in three of our edible plants rely on bugs to "
        "pollinate them, the financial effects might be serious.",
        # They are split, and in the other order.
        "The financial effects might be serious. One in three of our edible plants rely on bugs to "
        "pollinate them. Scientists ascribe the drop to a mixture of harmful parasites, farming "
        "chemicals and the loss of flowering grassland.",
    ],
    ids=["merged", "split and reordered"],
)
def test_rearranged_sentences_make_one_passage(tmp_path, passage):
    [result] = l1seg.scan([essay("a", passage)], tmp_path, sources=READINGS)
    assert len(reworded(result)) == 1 and share_found(result, passage) == 1


def test_reworded_and_cited_is_shown_and_not_flagged(tmp_path):
    passage = BEES.rewordings["synonyms"][:-1] + " (Moreau, 2019)."
    [result] = l1seg.scan([essay("a", passage)], tmp_path, sources=READINGS)
    assert [(each.reworded, each.excuse) for each in result.excused] == [(True, "cited")]
    assert result.status == "clear" and result.shares["cited"] > 0.5


def test_a_classmates_text_is_found_and_a_students_own_draft_is_not(tmp_path):
    def scan(name, author, **options):
        first = {"id": "a", "text": BEES.reading, "author": "Ana"}
        essays = [first, essay("b", BEES.rewordings["synonyms"], author=author)]
        result = l1seg.scan(essays, tmp_path / name, **options)[1]
        return [(each.kind, each.source) for each in reworded(result)]

    assert scan("classmate", "Bo") == [("classmate", "a")]
    assert scan("draft", "Ana") == []
    assert scan("alone", "Bo", classmates=False) == []
    assert scan("words", "Bo", encoder=False) == []


def test_two_who_reword_one_reading_are_not_matched_with_each_other(tmp_path):
    kinds = ("synonyms", "back-translated")
    essays = [{"id": kind, "text": BEES.rewordings[kind]} for kind in kinds]
    for result in l1seg.scan(essays, tmp_path, sources=READINGS):
        assert {each.kind for each in result.findings} == {"source"}


def test_only_likely_sentences_of_an_archive_are_encoded(tmp_path):
    encoder = CountingEncoder()
    archive = [*READINGS, {"id": "own", "text": BEES.own_words}]
    [result] = l1seg.scan(
        [essay("a", SLEEP.rewordings["back-translated"])],
        tmp_path,
        archive=archive,
        encoder=False,
        detectors=[Rewording(encoder)],
    )
    assert [(each.source, each.archived) for each in reworded(result)] == [("sleep", True)]
    assert not any("bee" in sentence for sentence in encoder.sentences)


def test_a_repeat_encodes_only_for_what_is_new_and_finds_the_same(tmp_path):
    def scan(name, essays):
        encoder = CountingEncoder()
        detectors = [Rewording(encoder, classmates=False)]
        options = {"sources": READINGS, "encoder": False, "detectors": detectors}
        return l1seg.scan(essays, tmp_path / name, **options), " ".join(encoder.sentences)

    essays = [{"id": name, "text": each.rewordings["synonyms"]} for name, each in EXAMPLES.items()]
    assert "apiarists" in scan("repeated", essays[:1])[1]
    results, encoded = scan("repeated", essays)
    assert "puberty" in encoded and "apiarists" not in encoded
    assert results == scan("fresh", essays)[0]


def test_without_the_runtime_the_report_says_what_was_not_done(tmp_path, monkeypatch):
    monkeypatch.setattr(detector, "is_available", lambda: False)
    [result] = l1seg.scan([essay("a", BEES.rewordings["synonyms"])], tmp_path, sources=READINGS)
    assert not reworded(result)
    assert "Rewording was not looked for" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_a_text_with_no_sentence_ends_is_aligned_in_pieces(tmp_path):
    text = " ".join([SLEEP.own_words] * 3 + [BEES.rewordings["synonyms"]])
    unbroken = {"id": "a", "text": text.replace(".", "").lower()}
    [result] = l1seg.scan([unbroken], tmp_path, sources=READINGS)
    assert {each.source for each in reworded(result)} == {"bees"}


def naive_best_stretch(gains):
    @functools.cache
    def best_from(own, other):
        if own == gains.shape[0] or other == gains.shape[1]:
            return 0.0
        skipping = max(best_from(own + 1, other), best_from(own, other + 1)) - alignment.GAP
        return max(0.0, skipping, gains[own, other] + best_from(own + 1, other + 1))

    return max(itertools.starmap(best_from, np.ndindex(gains.shape)))


def test_alignment_equals_a_naive_one_and_links_each_word_once():
    rng = np.random.default_rng(0)
    for _ in range(100):
        gains = rng.uniform(-0.3, 0.1, rng.integers(1, 8, 2))  # too little to pay for reordering
        score, linked_to = alignment.align(gains)
        assert score == pytest.approx(naive_best_stretch(gains))
        assert np.all(np.diff(linked_to[linked_to >= 0]) > 0)


def test_swapped_clauses_are_both_aligned_at_a_cost():
    swapped = np.roll(np.eye(10), 5, axis=1)
    score, linked_to = alignment.align(alignment.gains_of(swapped, np.ones(10), np.ones(10)))
    assert linked_to.tolist() == [5, 6, 7, 8, 9, 0, 1, 2, 3, 4]
    assert score == pytest.approx(10 * alignment.MATCH - alignment.REORDERING)


def test_two_unrelated_passages_in_another_alphabet_are_not_a_rewording(tmp_path):
    rng, letters = np.random.default_rng(0), list("αβγδεζηθικλμνξοπρστυω")
    first, second = (
        " ".join("".join(rng.choice(letters, 6)) for _ in range(30)) + "." for _ in range(2)
    )
    reading = {"id": "reading", "text": f"{SLEEP.reading} {second}"}
    [result] = l1seg.scan([essay("a", f"{BEES.own_words} {first}")], tmp_path, sources=[reading])
    assert (result.status, result.findings) == ("clear", [])
