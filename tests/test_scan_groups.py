"""Wording that students share: groups, the assignment's wording, and who is who."""

import random
import tempfile

import pytest

import l1seg
from l1seg.io.folder import Folder
from l1seg.io.lexicon import word_ranks
from l1seg.report.teacher.stored import read_contents
from recipes.example import CLASS, COPIED, READING, SHARED_BY_TWO

WORDS = [word for word in list(word_ranks())[:3000] if word.isalpha()]
QUESTION = (
    "Some people believe that governments should spend more money on railways than on motorways, "
    "while others think that drivers already pay enough tax. Discuss both views and give your own "
    "opinion. Support your answer with examples from your own experience."
)
STATEMENT = (
    "Regional railways deserve public subsidy far more than airports, harbours and ring roads "
    "will during the coming decade of climate change."
)


def own_words(seed, sentences=6):
    """English enough to be read, and unlike any other seed's."""
    rng = random.Random(seed)
    each = (rng.choices(WORDS[:100], k=7) + rng.choices(WORDS, k=7) for _ in range(sentences))
    return " ".join(" ".join(rng.sample(words, 14)).capitalize() + "." for words in each)


def essay(number, middle="", opening="", **fields):
    text = f"{opening}\n\n{own_words(number)} {middle} {own_words(1000 + number)}".strip()
    return {"id": f"s{number:03}", "text": text, **fields}


def scan(essays, **options):
    """The results, and the groups that the overview shows."""
    with tempfile.TemporaryDirectory() as out:
        results = l1seg.scan(essays, out, encoder=False, **options)
        return results, read_contents(Folder(out)).summary.groups


def matches(result):
    return [finding for finding in result.findings if finding.is_match]


@pytest.mark.parametrize(("copiers", "size"), [(2, 2), (3, 3), (10, 12), (11, 11), (60, 70)])
def test_a_shared_paragraph_is_one_group_in_a_class_of_any_size(copiers, size):
    results, (group,) = scan([essay(n, SHARED_BY_TWO * (n < copiers)) for n in range(size)])
    assert (group.members, group.set_aside) == ([r.id for r in results[:copiers]], False)
    assert group.text == SHARED_BY_TWO
    groups = [[finding.group for finding in matches(result)] for result in results]
    assert groups == [[group.id]] * copiers + [[]] * (size - copiers)


@pytest.mark.parametrize("seed", range(4))
def test_one_more_copier_never_removes_a_finding(seed):
    rng = random.Random(seed)
    passage = READING.split()[rng.randrange(50) :][: rng.randint(22, 60)]

    def copy():
        words = list(passage)
        words[rng.randrange(len(words))] = rng.choice(WORDS)
        return " ".join(words) + "."

    essays, flagged = [essay(100 + n) for n in range(seed)], set()
    for copiers in (2, 3, 4, 10, 11, 12, 25):
        essays += [essay(n, copy()) for n in range(len(essays) - seed, copiers)]
        before, flagged = flagged, {each.id for each in scan(essays)[0] if matches(each)}
        assert before <= flagged
    assert len(flagged) == 25


def test_an_unread_file_changes_no_finding():
    essays = [essay(n, SHARED_BY_TWO * (n < 2), QUESTION) for n in range(3)]
    unread = [{"id": "empty", "text": " "}, {"id": "short", "text": "Sorry, too late."}]
    alone, (first, *_, last) = scan(essays), unread
    results, groups = scan([first, *essays, last])
    assert (results[1:-1], groups) == alone
    assert [results[0].status, results[-1].status] == ["failed", "skipped"]


@pytest.mark.parametrize("size", [2, 5, 30])
@pytest.mark.parametrize(("opening", "middle"), [(QUESTION, ""), ("", QUESTION), (STATEMENT, "")])
def test_the_assignments_wording_is_listed_and_set_aside(size, opening, middle):
    results, (group,) = scan([essay(n, middle, opening) for n in range(size)])
    assert (len(group.members), group.set_aside) == (size, True)
    for result in results:
        assert not matches(result)
        assert [each.group for each in result.excused] == [group.id]
        assert result.shares["assignment"] > 0


def test_the_question_does_not_excuse_the_paragraph_after_it():
    results, groups = scan([essay(n, opening=f"{QUESTION} {SHARED_BY_TWO}") for n in range(12)])
    assert {group.text: group.set_aside for group in groups} == {
        QUESTION: True,
        SHARED_BY_TWO: False,
    }
    assert {result.status for result in results} == {"review"}


def test_with_a_template_nothing_else_is_taken_for_the_assignment():
    essays = [essay(n, QUESTION, STATEMENT) for n in range(12)]
    results, (group,) = scan(essays, template={"id": "task", "text": QUESTION})
    assert (group.text, group.set_aside) == (STATEMENT, False)
    assert [(each.source, each.excuse) for each in results[0].excused] == [("task", "assignment")]


def test_a_paragraph_and_a_whole_essay_are_two_groups():
    whole = essay(0, SHARED_BY_TWO)
    _, groups = scan([whole, whole | {"id": "twin"}, essay(1, SHARED_BY_TWO)])
    assert [group.members for group in groups] == [["s000", "s001", "twin"], ["s000", "twin"]]


def test_drafts_do_not_hide_a_passage_that_many_share():
    essays = [essay(n, SHARED_BY_TWO, author=f"student {n // 5}") for n in range(15)]
    for result in scan(essays)[0]:
        (finding,) = matches(result)
        assert finding.source_author != result.author
        assert {each.excuse for each in result.excused} == {"draft"}


def test_many_past_copies_are_still_found():
    past = [essay(100 + n, SHARED_BY_TWO) for n in range(30)]
    (result,), (group,) = scan([essay(0, SHARED_BY_TWO)], archive=past)
    assert [(each.kind, each.archived) for each in matches(result)] == [("classmate", True)]
    assert group.archived


@pytest.mark.parametrize(
    ("now", "then", "kind", "in_doubt"),
    [
        ("wangli_101_7001_essay.txt", "wangli_101_5001_essay.txt", "earlier", False),
        ("wangli_101_7001_essay.txt", "wangli_202_5001_essay.txt", "classmate", False),
        (
            "Li Wang_7_assignsubmission_file_a.txt",
            "Li Wang_3_assignsubmission_file_b.txt",
            "earlier",
            True,
        ),
    ],
)
def test_a_namesake_in_the_archive_is_compared(tmp_path, now, then, kind, in_doubt):
    for folder, name, number in (("class", now, 0), ("past", then, 1)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(essay(number, SHARED_BY_TWO)["text"], "utf-8")
    (result,), _ = scan(tmp_path / "class", archive=tmp_path / "past")
    (finding,) = matches(result)
    assert (finding.kind, bool(finding.details), finding.shows_source) == (kind, in_doubt, False)


def test_of_two_assignments_the_later_is_the_one_handed_in_again():
    essays = [essay(n, SHARED_BY_TWO, QUESTION, author="Ana", prompt=f"task {n}") for n in (1, 2)]
    (first, second), _ = scan(essays)
    assert not matches(first)
    assert [second.findings[0].kind, len(matches(second))] == ["earlier", 1]


def test_an_essay_that_is_mostly_quotation_is_a_finding():
    text = f"{CLASS['student-1'][0][:60]}. Reed (2020) writes, “{COPIED}”"
    for sources in (None, {"id": "reading", "text": READING}):
        (result,), _ = scan([{"text": text}], sources=sources)
        (finding,) = matches(result)
        assert (finding.quoted, finding.cited, finding.source) == (
            True,
            True,
            sources and "reading",
        )
        assert result.shares["quoted"] > 0.6


def test_a_paste_is_verbatim_with_its_quotations_and_in_any_order():
    first, second, third = (own_words(50 + n, 4) for n in range(3))
    said = "“We cannot keep these lines open without public money,” the minister said on Monday."
    reading = {"id": "news", "text": f"{first} {said} {second}\n\n{own_words(60)}\n\n{third}"}
    pastes = [f"{first} {said} {second}", f"{third}\n\n{first}"]
    results, _ = scan([essay(n, each) for n, each in enumerate(pastes)], sources=reading)
    for result, paste in zip(results, pastes, strict=True):
        (finding,) = matches(result)
        assert (finding.verbatim, finding.quoted, finding.words) == (
            True,
            False,
            len(paste.split()),
        )


@pytest.mark.parametrize(
    ("lead_ins", "after", "is_flagged"),
    [
        (
            ["This is what the minister says to her:", "He replies to the crowd like this:"],
            "",
            False,
        ),
        (["", ""], " (II.i.114-19)", False),
        (["", ""], " (Reed, 2019)", True),
        (["Write what you think of this topic below:"] * 2, "", True),
        (["Answer:", "My answer:"], "", True),
    ],
)
def test_lines_that_two_students_set_off_are_a_third_texts(lead_ins, after, is_flagged):
    lines = f"{STATEMENT}\n{own_words('lines', 2)}{after}\n"
    results, _ = scan([essay(n, f"{lead_in}\n{lines}") for n, lead_in in enumerate(lead_ins)])
    assert [bool(matches(result)) for result in results] == [is_flagged] * 2
