"""Who is who: downloads from course systems, and folders sorted by hand."""

import pytest

from l1seg.io.courses import uploaded_name
from l1seg.io.reading import Reader
from tests.helpers import ROOT, read, write_files
from tests.test_reading import zipped

ATTEMPT = "_attempt_2026-03-01-10-00-00"
TIME = "2026-03-01T10:00:00"
FILE = "_assignsubmission_file"


def upload(number):
    return f"upload {number:018}"


# For each name: the author, the lasting id, the assignment and the attempt.
DOWNLOADS = {
    "Moodle": {
        f"Ann Lee_123{FILE}/essay.txt": ("Ann Lee", None, None, None),
        "Ann Lee_123_assignsubmission_onlinetext/text.txt": ("Ann Lee", None, None, None),
        f"Bo Kim_1{FILE}_a.txt": ("Bo Kim (1)", None, None, None),
        f"Bo Kim_2{FILE}_a.txt": ("Bo Kim (2)", None, None, None),
        f"Default group{FILE}/a.txt": ("Default group", None, None, None),
        f"Group A-Cy Ito_3{FILE}_a.txt": ("Group A", None, None, None),
        f"Group A-Jean-Luc Roy_4{FILE}_a.txt": ("Group A", None, None, None),
        f"Anne-Marie Roy_5{FILE}_a.txt": ("Anne-Marie Roy", None, None, None),
        f"Anne-Sophie Li_6{FILE}_a.txt": ("Anne-Sophie Li", None, None, None),
        f"Eva Diaz-Gil_7{FILE}_a.txt": ("Eva Diaz-Gil", None, None, None),
        f"Eva Diaz-Paz_8{FILE}_a.txt": ("Eva Diaz-Paz", None, None, None),
        f"Ian Oh_9{FILE}/Ann Lee_123{FILE}_a.txt": ("Ian Oh", None, None, None),
        f"2025/Group A_7{FILE}/a.txt": ("Group A", None, "2025", None),
    },
    "Canvas": {
        "leeann_42_999_essay.txt": ("leeann", "canvas:42", None, upload(999)),
        "leeann_LATE_42_1000_essay-1.txt": ("leeann", "canvas:42", None, upload(1000)),
        "kimbo_501_1001_a.txt": ("kimbo (501)", "canvas:501", None, upload(1001)),
        "kimbo_502_1002_a.txt": ("kimbo (502)", "canvas:502", None, upload(1002)),
        "itocy_late_503_text.html": ("itocy", "canvas:503", None, None),
        "anon_a1B2c_1003_a.txt": ("anon_a1B2c", None, None, upload(1003)),
        "LATE_anon_a1B2c_1004_a-1.txt": ("anon_a1B2c", None, None, upload(1004)),
        "anon_12345_1005_a.txt": ("anon_12345", None, None, upload(1005)),
    },
    "Blackboard": {
        f"Essay_1_a_lee{ATTEMPT}_x.txt": ("a_lee", "blackboard:a_lee", "Essay_1", TIME),
        f"Essay_1_b_kim{ATTEMPT}_x.txt": ("b_kim", "blackboard:b_kim", "Essay_1", TIME),
        f"Essay_1_Group A{ATTEMPT}_x.txt": ("Group A", None, "Essay_1", TIME),
    },
    "Brightspace": {
        "11-90 - Ann Lee - Mar 1, 2026 1000 AM - a - b.txt": (
            "Ann Lee",
            "brightspace:11",
            "90",
            TIME,
        ),
        "12-90 - Bo Kim - Sep 5, 2026 130 PM/a.txt": (
            "Bo Kim",
            "brightspace:12",
            "90",
            "2026-09-05T13:30:00",
        ),
    },
    "Teams": {
        "Submitted files/Ann Lee/Trains/Version 2/a.txt": (
            "Ann Lee",
            None,
            "Trains",
            "version 0002",
        ),
        "Submitted files/Ann Lee/Trains/Version 10/a.txt": (
            "Ann Lee",
            None,
            "Trains",
            "version 0010",
        ),
        "Working files/Ann Lee/Trains/a.txt": ("Ann Lee", None, "Trains", None),
    },
}


@pytest.mark.parametrize("form", ["unpacked", "zipped"])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_a_download_names_its_students(tmp_path, system, form):
    files = dict.fromkeys(DOWNLOADS[system], "An essay.")
    if system == "Brightspace":
        files["index.html"] = "<p>Who handed in what.</p>"
    write_files(tmp_path, {"in.zip": zipped(files)} if form == "zipped" else files)
    path = tmp_path / "in.zip" if form == "zipped" else tmp_path
    found = {d.id: (d.author, d.author_id, d.prompt, d.submitted) for d in read(path).values()}
    assert found == DOWNLOADS[system]
    assert system in Reader(path, authors="auto").authorship
    assert {d.author for d in read(path, authors="files").values()} == {None}


@pytest.mark.parametrize(
    "names",
    [
        ["essay_20260301_101500_ann.txt", "essay_2026_0301_bo.txt", "draft_1_2_a.txt"],
        ["essay_10_11_2026_ann.txt", "essay_2026_10_11_bo.txt"],
        ["eng_101_2026_ann.txt", "eng_101_2026_bo.txt"],
        ["ENG_101_5501_essay.txt", "ENG_101_5502_essay.txt"],
        [f"eng_101_{student}_essay.txt" for student in range(5501, 5507)],
        ["Working files/2026/class/ann.txt", "Working files/2026/class/bo.txt"],
    ],
)
def test_names_that_only_look_like_a_systems_give_no_author(tmp_path, names):
    documents = read(write_files(tmp_path, dict.fromkeys(names, "An essay.")), authors="auto")
    assert {document.author for document in documents.values()} == {None}


def test_a_groups_name_needs_one_word_where_the_whole_class_has_one(tmp_path):
    names = ["Red-Ann Lee_1", "Red-Bo Kim_2", "Blue-Cy Ito_3", "Blue-Di Paz_4"]
    write_files(tmp_path, {f"{name}{FILE}_a.txt": name.partition("-")[0] for name in names})
    assert [d.author for d in read(tmp_path).values()] == ["Blue", "Blue", "Red", "Red"]


def test_groups_from_two_inputs_are_on_different_assignments(tmp_path):
    write_files(tmp_path, {f"{year}/in/Group A_1{FILE}/a.txt": "Text." for year in (2025, 2026)})
    documents = read([tmp_path / "2025/in", tmp_path / "2026/in"], authors="auto").values()
    assert [(d.author, d.prompt) for d in documents] == [
        ("Group A", "2025/in"),
        ("Group A", "2026/in"),
    ]


RECEIPTS = {
    "English": (
        "Name: A ({})\r\nCurrent Grade:\r\n\r\nSubmission Field:\r\n{}\r\n\r\nComments:\r\n"
        "<p>Sorry!</p>\r\n\r\nFiles:\r\n\tOriginal filename: a.txt",
        "There is no student submission text data for this assignment.",
    ),
    "French": (
        "Nom : A ({})\n\nChamp d'envoi :\n{}\n\nCommentaires :\nAucun.\n\nFichiers :\n\ta.txt",
        "Il n'existe pas de données textuelles pour cet exercice.",
    ),
    "Chinese": (
        "姓名：甲（{}）\n\n提交字段：\n{}\n\n注释：\n无\n\n文件：\n\ta.txt",
        "此作业没有文本数据。",
    ),
}


@pytest.mark.parametrize("language", RECEIPTS)
def test_a_blackboard_receipt_is_an_essay_only_if_one_was_typed_into_it(tmp_path, language):
    receipt, nothing = RECEIPTS[language]
    typed = "<p>Trains &amp; caf&eacute;s.</p>\n\nMy view:\n<p>Good.</p>"
    files = {
        f"Essay_s_1{ATTEMPT}.txt": receipt.format("s_1", nothing),
        f"Essay_s_1{ATTEMPT}_a.txt": "Filed.",
        f"Essay_s_2{ATTEMPT}.txt": receipt.format("s_2", typed),
        f"Essay_s_3{ATTEMPT}.txt": receipt.format("s_3", nothing),
    }
    documents = read(write_files(tmp_path, files)).values()
    assert [(d.author, d.text.split(), d.status) for d in documents] == [
        ("s_1", ["Filed."], "ok"),
        ("s_2", "Trains & cafés. My view: Good.".split(), "ok"),
        ("s_3", [], "failed"),
    ]


def many(folder, count):
    return [f"{folder}{number}.txt" for number in range(count)]


@pytest.mark.parametrize(
    ("names", "rule", "students"),
    [
        (many("ann/", 2) + many("bo/", 1) + many("cy/", 7), "auto", {"ann", "bo", "cy"}),
        (many("ann/", 2) + many("bo/", 1) + many("monday/", 20), "auto", {"ann", "bo", None}),
        (many("all/ann/", 2) + many("all/bo/old/", 1), "auto", {"ann", "bo"}),
        ([f"{day}/{day}{n}/a.txt" for day in "mt" for n in range(5)], "auto", 10),
        (many("monday/", 9) + many("friday/", 9), "auto", {None}),
        (many("Section 1/", 2) + many("section-b/", 2), "auto", {None}),
        (many("all/", 3), "auto", {None}),
        (many("", 9) + many("extension/", 2) + many("redone/", 2), "auto", {None}),
        (many("all/ann/", 9) + many("all/bo/", 9), "folders", {"ann", "bo"}),
        (many("ann/", 2), "folders", {"ann"}),
        (many("ann/", 2) + many("bo/", 1), "files", {None}),
        (many("Korean/", 2) + many("Thai/", 1), None, {None}),
    ],
)
def test_a_folder_is_a_student_or_a_section(tmp_path, names, rule, students):
    write_files(tmp_path, dict.fromkeys(names, "An essay."))
    authors = {document.author for document in read(tmp_path, authors=rule).values()}
    assert students in (authors, len(authors))
    assert ("Each subfolder" in Reader(tmp_path, authors=rule).authorship) == (students != {None})


def test_one_students_drafts_have_one_author():
    documents = read(ROOT / "tests/cases/student-folders/sub", authors="auto").values()
    assert [d.author for d in documents] == ["student_a", "student_a", "student_b", "student_c"]


@pytest.mark.parametrize(
    "id_",
    [
        f"in.zip/Ann Lee_1{FILE}/my_essay.txt",
        f"Ann Lee_1{FILE}_my_essay.txt",
        "leeann_LATE_42_999_my_essay.txt",
        f"Essay_ann{ATTEMPT}_my_essay.txt",
        "11-90 - Ann Lee - Mar 1, 2026 1000 AM - my_essay.txt",
    ],
)
def test_the_name_that_the_student_gave(id_):
    assert uploaded_name(id_) == "my_essay.txt"
