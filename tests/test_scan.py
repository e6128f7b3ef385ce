import random
import shutil
import stat
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import l1seg
from l1seg.patchwriting import alignment
from recipes.example import CLASS, COPIED, PATCHWRITTEN, READING, SHARED_BY_TWO, UNSOURCED
from tests.helpers import COMMAND, EXAMPLE

SOURCES = EXAMPLE / "readings"
OWN = CLASS["student-1"][0]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLE / "class", tmp_path / "class")


def kinds(results):
    return {result.id: [finding.kind for finding in result.findings] for result in results}


def test_each_kind_of_evidence(folder, tmp_path):
    results = l1seg.scan(folder, tmp_path / "out", sources=SOURCES)
    expected = [["source"], ["source"], ["style"], ["classmate"], ["classmate"], []]
    assert list(kinds(results).values()) == expected
    assert [result.status for result in results] == ["review"] * 5 + ["clear"]
    texts = [(folder / result.id).read_text() for result in results]
    firsts = [result.findings[0] for result in results[:4]]
    assert [t[f.start : f.end] for t, f in zip(texts, firsts, strict=False)] == [
        COPIED,
        PATCHWRITTEN,
        UNSOURCED,
        SHARED_BY_TWO,
    ]
    copied, patched, _, shared = firsts
    assert READING[copied.source_start : copied.source_end] == COPIED
    assert (copied.verbatim, patched.verbatim, shared.source) == (True, False, "student-5.txt")
    assert [texts[3][a:b] for a, b in shared.changed] == ["aunt", "cold", "funny"]
    assert {
        stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (tmp_path / "out").rglob("*")
    } == {0}


def test_disguises_quotations_and_citations(tmp_path):
    first, second = COPIED.split(". ")
    essays = {
        "lookalike": COPIED.replace("e", "е").replace("o", "о").replace("ti", "t\u200bi"),
        "reordered": f"{second} {first}.",
        "cited": f"{COPIED[:-1]} (Rail Review, 2020).",
        "quoted": f"“{COPIED}”",
    }
    records = [{"id": id_, "text": f"{OWN} {text}"} for id_, text in essays.items()]
    lookalike, reordered, cited, quoted = l1seg.scan(
        records, tmp_path, sources=SOURCES, classmates=False
    )
    assert lookalike.findings[0].verbatim
    assert len(lookalike.lookalikes) > 20
    assert (reordered.findings[0].score, reordered.findings[0].verbatim) == (1, True)
    assert [result.findings[0].cited for result in (cited, reordered)] == [True, False]
    assert [(f.quoted, f.cited) for f in quoted.findings if f.kind == "source"] == [(True, False)]
    assert quoted.excluded == [
        {"start": len(OWN) + 1, "end": len(records[3]["text"]), "kind": "quotation"}
    ]


def test_drafts_prompts_templates_and_archives(tmp_path):
    def scan(students, out, **options):
        own = [parts[0] for parts in CLASS.values()]
        records = [
            {"id": str(i), "author": name, "text": f"{own[i]} {SHARED_BY_TWO * bool(name)}"}
            for i, name in enumerate(students)
        ]
        results = l1seg.scan(records, tmp_path / out, **options)
        return [[f.source for f in r.findings if f.kind == "classmate"] for r in results]

    assert scan(["a", "b", ""], "pair") == [["1"], ["0"], []]
    assert scan(["a", "a", ""], "drafts") == [[]] * 3
    assert scan(["a", "b", "c", "d", "e", ""], "many") == [["1"], *[["0"]] * 4, []]
    assert scan(["a", "b", ""], "given", template=SHARED_BY_TWO + " ") == [[]] * 3
    assert scan(["a", "b"], "apart", classmates=False) == [[]] * 2
    assert scan(["a", ""], "past", archive={"id": "old", "text": SHARED_BY_TWO}) == [["old"], []]


def test_readings_inside_the_class_folder_are_not_submissions(folder, tmp_path):
    readings = shutil.copytree(SOURCES, folder / "readings")
    assert len(l1seg.scan(folder, tmp_path / "out", sources=readings)) == 6


def test_a_dismissed_finding_stays_dismissed_when_its_passage_moves(folder, tmp_path):
    (finding,) = l1seg.scan(folder, tmp_path / "out", sources=SOURCES)[0].findings
    assert (
        l1seg.scan(folder, tmp_path / "out", sources=SOURCES, dismiss=finding.id)[0].status
        == "clear"
    )
    (folder / "student-1.txt").write_text("A new start. " + (folder / "student-1.txt").read_text())
    result = l1seg.scan(folder, tmp_path / "out", sources=SOURCES)[0]
    assert (result.findings, [each.id for each in result.dismissed]) == ([], [finding.id])


def test_overlapping_runs_both_finish_with_one_whole_report(folder, tmp_path):
    command = [*COMMAND, "scan", folder, "--out", tmp_path / "out", "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert outputs[0] == outputs[1]
    assert len(list(tmp_path.glob("out/essays/*.html"))) == 6


def test_repetitive_and_long_copies_stay_quick(tmp_path):
    words = random.Random(0).choices(READING.split(), k=20_000)
    texts = ["the cat sat on the mat and " * 5000, " ".join(words)] * 2
    results = l1seg.scan([{"text": text} for text in texts], tmp_path)
    (whole,) = (finding for finding in results[1].findings if finding.kind == "classmate")
    assert (whole.start, whole.verbatim) == (0, True)
    assert whole.end > len(texts[1]) - 2


@given(*[st.lists(st.integers(1, 3), min_size=1, max_size=6)] * 2)
def test_alignment_is_the_best_of_all_alignments(own, other):
    def gap(a, b):
        edits = max(b[0] - a[0], b[1] - a[1]) - 1
        return alignment.EDIT + (edits - 1) * alignment.FURTHER_EDIT if edits else 0

    weights = np.array(own) / 2
    best = {}
    for pair in ((i, j) for i, a in enumerate(own) for j, b in enumerate(other) if a == b):
        before = (s - gap(p, pair) for p, s in best.items() if p[0] < pair[0] and p[1] < pair[1])
        best[pair] = weights[pair[0]] + max([0, *before])
    score, pairs = alignment.align(np.array(own, np.uint32), weights, np.array(other, np.uint32))
    assert score == pytest.approx(max(best.values(), default=0))
    assert score == pytest.approx(weights[pairs[:, 0]].sum() - sum(map(gap, pairs, pairs[1:])))


def test_the_citation_of_a_later_quotation_is_not_the_copied_passages(tmp_path):
    course = EXAMPLE / "course"
    (essay,) = (course / "submissions").glob("Bao*")
    (result,) = l1seg.scan(essay, tmp_path, sources=course / "readings", encoder=False)
    assert [(each.kind, each.cited) for each in result.findings] == [("source", False)]
    assert [(each.excuse, each.cited) for each in result.excused] == [("quoted", True)]
