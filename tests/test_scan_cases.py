"""The small inputs in tests/cases, scanned as a teacher would."""

from pathlib import Path

import pytest

import l1seg

CASES = Path(__file__).with_name("cases")


@pytest.fixture
def scan(tmp_path):
    def scan(case):
        reading = CASES / case / "reading.txt"
        options = {"sources": reading, "classmates": False} if reading.exists() else {}
        results = l1seg.scan(CASES / case / "sub", tmp_path, encoder=False, **options)
        for result in results:
            assert sum(result.shares.values()) == pytest.approx(1)
        return {result.id: result for result in results}

    return scan


def from_the_reading(result):
    return [finding for finding in result.findings if finding.source == "reading.txt"]


def test_four_identical_essays_are_one_group(scan):
    results = list(scan("four-identical").values())
    assert [result.status for result in results] == ["review"] * 4 + ["clear"] * 2
    assert [len(result.findings) for result in results[:4]] == [1] * 4
    (group,) = {result.findings[0].group for result in results[:4]}
    assert group


def test_hidden_marks_and_letters_hide_nothing(scan):
    for result in scan("hidden-text").values():
        (finding,) = from_the_reading(result)
        assert (result.status, finding.quoted) == ("review", False)
        assert "hidden" in [notice.kind for notice in result.notices]


def test_a_file_that_was_partly_read_is_never_clear(scan):
    results = scan("partly-read")
    assert "clear" not in [result.status for result in results.values()]
    (notice,) = results["part_scan.pdf"].notices
    assert "page" in notice.message.lower()
    assert results["part_scan.pdf"].shares["unchecked"] > 0
    assert from_the_reading(results["altchunk.docx"]) or results["altchunk.docx"].notices


def test_prose_is_not_taken_for_references_or_a_quotation(scan):
    for result in scan("wrongly-excluded").values():
        (finding,) = from_the_reading(result)
        assert (result.status, finding.quoted, finding.verbatim) == ("review", False, True)


@pytest.mark.parametrize("case", ["quote-marks", "block-quotes"])
def test_a_cited_quotation_is_matched_and_clear(scan, case):
    for result in scan(case).values():
        assert result.status == "clear", result.id
        assert {(each.source, each.quoted, each.cited) for each in result.excused} == {
            ("reading.txt", True, True)
        }
        assert set(result.shares) == {"own", "quoted"}


@pytest.mark.parametrize("case", ["reference-headings", "footnote-citations"])
def test_shared_references_are_clear(scan, case):
    results = list(scan(case).values())
    assert {result.status for result in results} == {"clear"}
    assert results[0].shares["references"] > 0


def test_a_footnote_is_a_citation(scan):
    for result in scan("footnote-not-cited").values():
        assert [finding.cited for finding in from_the_reading(result)] == [True], result.id


def test_a_folder_of_drafts_is_one_student(scan):
    results = scan("student-folders")
    assert {result.status for result in results.values()} == {"clear"}
    (match,) = results["student_a/final.txt"].excused
    assert (match.source, match.excuse) == ("student_a/draft.txt", "draft")


def test_no_encoding_turns_a_quotation_into_copying(scan):
    results = scan("encodings")
    assert results["quoted_declared_gb2312.html"].status == "clear"
    for result in results.values():
        assert not from_the_reading(result), result.id
        assert result.status == "clear" or [n.kind for n in result.notices] == ["garbled"]


def test_a_wrong_extension_is_read_or_named(scan):
    for result in scan("wrong-extension").values():
        real_type = result.id.partition("_")[0]
        assert result.words or real_type in result.reason.lower()
