"""A scan's report over a term: dismissals, replaced files, the digest, and bad nights."""

import json
import re
import shutil

import pyarrow.parquet as pq
import pytest

import l1seg
from l1seg.io.folder import Folder
from l1seg.report.teacher import drawing
from l1seg.report.teacher.desk import Desk
from tests.course import GROUP, READINGS, Course
from tests.helpers import ROOT, cli, contents

NEW_COPYING = (READINGS / "Marlow - The return of the sleeper.txt").read_text().split("\n\n")[4]
OWN_WORDS = "I asked my neighbour about trains, and she only laughed and showed me her old bicycle."


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("report") / "course")
    course.first = course.scan()
    return course


@pytest.fixture
def course(scanned, tmp_path):
    course = Course(tmp_path / "course", scanned)
    course.results = scanned.results
    return course


def first_finding(course, student):
    result = course.results[student]
    return result.findings[0].id, result.id


def test_the_digest_tells_once_and_new_lasts_until_seen(scanned, course):
    digest = scanned.first.digest
    assert "Amara" in digest[1]
    assert digest[-1] == f"Report: {scanned.first.report}"
    assert not any("train" in line.partition("\t")[2] for line in digest)

    done = cli("scan", course.submissions, "--sources", course.readings, "--out", course.out)
    assert (done.stdout, done.stderr) == ("", "")
    assert {row["new"] for row in course.rows("findings.csv")} == {"True"}
    Desk(Folder(course.out)).mark_seen([row["finding"] for row in course.rows("findings.csv")])

    course.file_of("Mei").write_text(f"{OWN_WORDS}\n\n{NEW_COPYING}")
    (course.submissions / "Omar_120_assignsubmission_file_essay.docx").write_text("")
    told = [line.partition("_")[0] for line in course.scan().digest if "\t" in line]
    assert told == ["Mei", "Omar"]
    assert [row["author"] for row in course.rows("findings.csv") if row["new"] == "True"] == ["Mei"]
    assert course.scan().digest == []


def test_dismissing_by_id(course):
    finding, _ = first_finding(course, "Amara")
    address, before = course.page_of("Amara"), course.pages()
    with pytest.raises(l1seg.InputError, match="No finding has the id 0123456789ab"):
        course.scan(dismiss=[finding, "0123456789ab"])
    assert course.pages() == before

    course.scan(dismiss=[finding])
    assert (course.results["Amara"].status, course.page_of("Amara")) == ("clear", address)
    assert "Nothing found" not in address.read_text("utf-8")

    (course.out / "dismissed.txt").write_bytes(b"# ids\n" + "0123456789ab\r\n".encode("utf-16"))
    assert "0123456789ab" in "".join(course.scan().digest)
    assert course.results["Amara"].status == "review"


def test_a_dismissal_outlasts_an_edit_but_not_more_copying(course):
    finding, essay = first_finding(course, "Kasia")
    Desk(Folder(course.out)).decide("dismiss", finding, essay)
    file = course.file_of("Kasia")
    file.write_text(file.read_text().replace("getting to work", "getting around"))
    course.scan()
    (dismissed,) = course.results["Kasia"].dismissed
    assert (dismissed.id != finding, course.results["Kasia"].status) == (True, "clear")

    more = f"{NEW_COPYING} Sceptics would rather spend the money on commuter lines. A single"
    file.write_text(file.read_text().replace("A single", more))
    course.scan()
    assert course.results["Kasia"].status == "review"


def test_the_assignments_wording_stays_excused_for_a_later_student(course):
    finding, essay = first_finding(course, "Dmitri")
    Desk(Folder(course.out)).decide("assignment", finding, essay)
    assert {course.rows("essays.csv", student)[0]["status"] for student in GROUP} == {"clear"}
    shared = course.file_of("Farid").read_text().split("\n\n")[2]
    course.file_of("Noor").write_text(f"{OWN_WORDS}\n\n{shared}")
    course.scan()
    assert [len(course.results[student].dismissed) for student in [*GROUP, "Noor"]] == [1] * 5


def test_dismissals_of_the_released_version_stay_in_force(tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/dismissals", tmp_path / "old")
    with open(folder / "report/dismissed.txt", "a") as file:
        file.write("102bec18bd0b\n")  # one of Elif's, added since the last scan

    def flagged():
        results = l1seg.scan(folder / "class", folder / "report", sources=folder / "readings")
        assert not any("No finding has the id" in line for line in results.digest)
        return [result.id for result in results if result.findings]

    assert flagged() == flagged() == ["amara.txt", "farid.txt"]
    (folder / "report/dismissed.txt").write_text("70c7cfa1b622\n")
    assert flagged() == ["amara.txt", "dmitri.txt", "elif.txt", "farid.txt"]


def test_replaced_files_are_named_and_deleted_ones_leave_no_text(course):
    Desk(Folder(course.out)).decide("confirm", *first_finding(course, "Ibrahim"))
    course.file_of("Ibrahim").unlink()
    course.file_of("Amara").write_text(OWN_WORDS)
    course.file_of("Bao").unlink()
    (course.submissions / "Bao_102_assignsubmission_file_again.txt").write_text(
        "My second try is short, because my computer was broken during the whole weekend."
    )
    course.file_of("Luis").write_text(course.file_of("Luis").read_text() + " That is all.")
    for _ in range(2):
        course.scan()
        overview = (course.out / "index.html").read_text("utf-8")
        notice = re.search(r'id="replaced".*?</details>', overview, re.DOTALL)[0]
        assert re.findall(r'\.html">(\w+)', notice) == ["Amara", "Bao"]
    stored = contents(course.out)
    tables = [pq.read_table(course.out / name).to_pydict() for name in stored if ".parquet" in name]
    assert "proliferation" not in repr((stored, tables))


def test_the_students_copy_holds_nothing_of_others(course):
    Desk(Folder(course.out)).decide("note", *first_finding(course, "Dmitri"), "Ask about Elif")
    copy = course.page_of("Dmitri", "student_copy")
    text = copy.read_text("utf-8")
    assert re.fullmatch(r"dmitri-homework-\w{8}\.html", copy.name)
    assert text.count('<mark class="shared') == text.count("feeling of distance") == 1
    assert not re.search("Elif|Farid|Giulia|greatest|towns|Ask about", text)
    body = course.page_of("Jin", "student_copy").read_text("utf-8").partition("<body>")[2]
    assert not re.search("hid(den|e|ing)", body)


def test_damaged_pages_and_stored_essays_are_made_again(course):
    course.scan()
    pages = course.pages()
    del pages["index.html"]  # it has the time of the scan
    page = course.page_of("Bao")
    page.write_bytes(page.read_bytes().replace(b"Hanoi", b"Hanou"))
    course.page_of("Mei", "student_copy").unlink()
    (course.out / "findings.csv").write_text("")
    for pattern in ("essays-*", "report.json", "pages.parquet"):
        file = next((course.out / "state").glob(pattern))
        file.write_bytes(file.read_bytes().replace(b"1", b"2", 40))
        course.scan()
        assert course.pages().items() >= pages.items()


@pytest.mark.parametrize("fails_at", ["<title>Mei", "student_copy", "<title>Class overview"])
def test_a_failed_write_leaves_the_old_report_whole(course, monkeypatch, fails_at):
    before, write = course.pages(), drawing.write_unlinked
    course.file_of("Mei").write_text(f"{OWN_WORDS}\n\n{NEW_COPYING}")
    course.file_of("Amara").rename(course.submissions / "Zed_1_assignsubmission_file_a.txt")

    def write_until_full(folder, place, content):
        if fails_at in str(content):
            write(folder, place, content[:100])
            raise OSError(28, "No space left on device")
        write(folder, place, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(drawing, "write_unlinked", write_until_full)
        course.scan()
    assert course.pages() == before
    assert "Mei" in Desk(Folder(course.out)).report().cases[course.file_of("Mei").name].label
    assert any("Mei" in line for line in course.scan().digest)


def test_the_released_columns_come_first(scanned):
    findings = "id author finding kind start end score source source_start source_end verbatim"
    columns = list(scanned.rows("findings.csv")[0])
    assert columns[:15] == f"{findings} cited archived dismissed new".split()
    assert pq.read_schema(scanned.out / "findings.parquet").names == columns
    essays = "id author status reason findings page student_copy"
    assert list(scanned.rows("essays.csv")[0])[:7] == essays.split()
    assert json.loads((scanned.out / "state/report.json").read_text("utf-8"))
