"""Drafts, work handed in again, and a student's voice, on generated writers."""

import random
import textwrap

import numpy as np
import pytest

import l1seg
from l1seg.io.lexicon import word_ranks
from l1seg.patchwriting.drafts import first_draft_with
from l1seg.patchwriting.history.cohort import Cohort
from l1seg.patchwriting.history.habits import habits_of
from l1seg.text.english import FUNCTION_WORDS

COMMON = [word for word in word_ranks() if word.isalpha()][:3000]
GRAMMAR = [word for word in COMMON if word in FUNCTION_WORDS][:120]
CONTENT = [word for word in COMMON if word not in FUNCTION_WORDS]
STUDENTS = range(14)
GHOST = -3  # dislikes the words that student 3 likes


def written(writer, task, words=600):
    """Words drawn by a writer's own liking for function words and marks, on a task's topic."""
    habits, rng = random.Random(abs(writer)), random.Random(f"{writer} {task}")
    liking = [habits.lognormvariate(0, 0.8) ** (-1 if writer == GHOST else 1) for _ in GRAMMAR]
    pause = ";" if writer == GHOST else ","
    topic = random.Random(task).sample(CONTENT, 500)
    sentences = []
    for _ in range(words // 12):
        pairs = [f"{word} {rng.choice(topic)}" for word in rng.choices(GRAMMAR, liking, k=6)]
        pairs[rng.randrange(5)] += pause
        sentences.append(" ".join(pairs).capitalize() + ".")
    return " ".join(sentences)


def handed_in(task, students=STUDENTS, **options):
    return [
        {
            "id": f"{n}-{task}",
            "author": f"s{n}",
            "prompt": task,
            "text": written(n, task, **options),
        }
        for n in students
    ]


@pytest.fixture
def scan(tmp_path):
    return lambda essays, **options: l1seg.scan(essays, tmp_path / "out", encoder=False, **options)


def of_kind(kind, said):
    return [each for each in said if each.kind == kind]


def doubted(results):
    return [result.id for result in results if of_kind("voice", result.findings)]


def test_another_writers_essay_is_noticed_with_the_habits_that_differ(scan):
    essays, archive = handed_in("c"), handed_in("a") + handed_in("b")
    essays[3]["text"] = written(GHOST, "c")
    results = scan(essays, archive=archive)
    assert doubted(results) == ["3-c"]
    assert not any(of_kind("voice", result.notices) for result in results)
    (finding,) = of_kind("voice", results[3].findings)
    assert "3-a, 3-b" in finding.details[1]
    assert "Semicolons: 83 in 1,000 words here, 0 in the earlier essays" in " ".join(
        finding.details
    )
    assert (results[3].status, finding.cited) == ("review", False)
    assert scan(essays, archive=archive)[3] == results[3]


def test_a_draft_does_not_vouch_for_its_essay(scan):
    essays = handed_in("c")
    essays[3]["text"] = written(GHOST, "c")
    draft = essays[3] | {"id": "3-begun", "text": essays[3]["text"][:-200]}
    results = scan([draft, *essays], archive=handed_in("a") + handed_in("b"))
    assert doubted(results) == ["3-begun", "3-c"]


LAYOUTS = [
    "{place}/student {n}/{task}.txt",
    "{place}/{task}/student_10{n}_{upload}_essay.txt",  # Canvas
    "{place}/{task}/Student {n}_{upload}_assignsubmission_file/essay.txt",  # Moodle
    "{place}/{task}/student {n}/essay.txt",
]


@pytest.mark.parametrize(
    ("layout", "past"),
    [*((layout, "archive") for layout in LAYOUTS), *((layout, "class") for layout in LAYOUTS[:2])],
)
def test_earlier_work_is_found_however_it_is_laid_out(scan, tmp_path, layout, past):
    for number, (place, task) in enumerate([(past, "a"), (past, "b"), ("class", "c")]):
        for n in STUDENTS:
            name = layout.format(place=place, task=task, n=n, upload=1000 + 100 * number + n)
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(written(GHOST if (n, task) == (3, "c") else n, task))
    archive = tmp_path / "archive" if past == "archive" else None
    results = scan(tmp_path / "class", archive=archive)
    assert doubted(results) == [layout.format(place="", task="c", n=3, upload=1203)[1:]]


@pytest.mark.parametrize(
    ("essays", "archive", "cause"),
    [
        (handed_in("c", words=200), handed_in("a") + handed_in("b"), "fewer than 300 words"),
        (handed_in("c"), handed_in("a"), "2 earlier essays"),
        (handed_in("c", range(6)), handed_in("a") + handed_in("b"), "fewer than 10 classmates"),
        (handed_in("c"), handed_in("a", [3]) + handed_in("b", [3]), "10 other students"),
        (
            handed_in("c", words=312),
            handed_in("a", words=312) + handed_in("b", words=312),
            "too short",
        ),
        (
            [each | {"text": written(1, "c")} for each in handed_in("c")],
            handed_in("a") + handed_in("b"),
            "fewer than 10 classmates",
        ),
    ],
    ids=["short", "one earlier", "small class", "no peers", "all short", "all copies"],
)
def test_with_too_little_to_go_on_the_teacher_is_told(scan, essays, archive, cause):
    essays[3]["text"] = written(GHOST, "c", words=len(essays[3]["text"].split()))
    results = scan(essays, archive=archive)
    assert not doubted(results)
    (notice,) = of_kind("voice", results[3].notices)
    assert cause in notice.message


def test_typography_and_line_breaks_are_no_habits():
    plain = (
        "It's a fine day - isn't it?  We \"went\" out... and didn't find it.\n\tSo we left. " * 3
    )
    typeset = plain.replace("'", "’").replace('"went"', "“went”").replace(" - ", "—")
    typeset = textwrap.fill(typeset.replace("...", "…").replace("fi", "ﬁ"), 30)
    ours, theirs = habits_of(plain), habits_of(typeset.replace("So we", "So\xa0w\xade"))
    np.testing.assert_equal(ours.views, theirs.views)
    assert ours.named == theirs.named


def test_impostors_are_scored_as_if_each_were_left_out():
    essays = [habits_of(written(n, "a", words=120)) for n in range(6)]
    cohort, rows = Cohort(essays), np.arange(6)
    profile = cohort.residual(cohort.place(habits_of(written(0, "b")), rows >= 0))
    naive = [cohort.residual(cohort.place(essays[n], rows != n)) @ profile for n in rows]
    np.testing.assert_allclose(cohort.scores(profile, rows), naive, atol=1e-4)


def test_drafts_say_what_changed_and_where_a_finding_came_in(scan):
    own, cut, added, pasted = (written(n, f"part {n}", words=48) for n in range(4))
    texts = [f"{own} {cut}", f"{own} {pasted}", f"{pasted} {own} {added}", written(5, "other")]
    essays = [{"id": f"v{n}", "author": "Ann", "text": text} for n, text in enumerate(texts)]
    first, second, last, unrelated = scan(essays, sources=[{"id": "reading", "text": pasted}])

    assert [(each.id, each.is_earlier) for each in second.drafts] == [("v0", True), ("v2", False)]
    previous = last.drafts[-1]
    assert [texts[2][start:end] for start, end in previous.only_here] == [added[:-1]]
    assert (previous.words_only_here, previous.words_only_there) == (48, 0)
    assert second.drafts[0].words_only_there == pytest.approx(48, abs=1)
    assert not unrelated.drafts

    assert not any(finding.is_match for finding in first.findings)
    for result, expected in [(second, None), (last, previous)]:
        (finding,) = (each for each in result.findings if each.is_match)
        assert first_draft_with(finding.start, finding.end, result.drafts) == expected


def test_own_work_from_another_assignment_is_handed_in_again(scan):
    (old,), (other,) = handed_in("a", [0]), handed_in("b", [1])
    again = old | {"id": "0-b", "prompt": "b"}
    (finding,) = of_kind("earlier", scan([again, other], archive=[old])[0].findings)
    assert (finding.source, finding.archived) == ("0-a", True)
    assert finding.details  # Only the name says that the two are one student's.
    results = scan([old, again, other])
    assert [len(of_kind("earlier", result.findings)) for result in results] == [0, 1, 0]
