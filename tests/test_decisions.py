"""Which findings a decision applies to, and the files that hold the decisions."""

import base64
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from l1seg import InputError
from l1seg.io.folder import Folder
from l1seg.io.lock import locked
from l1seg.patchwriting import decision_files as files
from l1seg.patchwriting.decisions import Decision, HashedPassage, by_subject, text_hash, verdict
from l1seg.patchwriting.results import Essay, Finding, Scanned
from l1seg.report.teacher.marking import Mark, stretches
from l1seg.report.teacher.triage import need_for_a_talk

WORDS = [f"word{number:03}" for number in random.Random(0).sample(range(1000), 400)]
TEXT = " ".join(WORDS)
WIDTH = len("word000 ")


def finding(first, last, kind="source", source="reading", **more):
    """A finding from word `first` up to word `last`, with an id that depends on both."""
    span = first * WIDTH, last * WIDTH - 1
    return Finding(kind, *span, 1, f"{first}-{last}", last - first, source, **more)


def dismissal(old):
    return Decision(
        "dismiss", f"old {old.id}", "essay", passage=HashedPassage.of_finding(old, TEXT)
    )


def is_dismissed(new, decisions, text=TEXT):
    essay = Essay(Scanned("essay", "review", findings=[new]), text)
    return verdict(by_subject(essay, decisions).get(new.id, ())) == "dismissed"


@pytest.mark.parametrize(
    ("old", "new", "in_the_same_text", "in_an_edited_text"),
    [
        ([(10, 60)], (10, 60), True, True),
        ([(10, 60)], (20, 40), True, True),
        ([(10, 60)], (7, 64), True, True),
        ([(10, 60)], (10, 85), True, False),
        ([(0, 300)], (0, 330), True, False),
        ([(10, 30), (33, 60)], (10, 60), True, True),
        ([(10, 30)], (10, 90), False, False),
        ([(10, 60)], (57, 66), False, False),
        ([(10, 60)], (100, 108), False, False),
    ],
)
def test_a_dismissal_follows_its_passage_but_hides_no_new_copying(
    old, new, in_the_same_text, in_an_edited_text
):
    decisions = [dismissal(finding(*span)) for span in old]
    assert is_dismissed(finding(*new), decisions) == in_the_same_text
    assert is_dismissed(finding(*new), decisions, f"{TEXT} more") == in_an_edited_text


def test_a_dismissal_outlasts_corrected_words_but_not_new_evidence():
    corrected = TEXT.replace(WORDS[20], "changed").replace(WORDS[40], "changed")
    of_reading, of_hint = [dismissal(finding(10, 60))], [dismissal(finding(10, 60, "style", None))]
    of_pair = [dismissal(finding(10, 60, "classmate", "ana"))]
    assert is_dismissed(finding(10, 60), of_reading, corrected)
    assert is_dismissed(finding(10, 60, "classmate", "ben", group="g"), of_pair)
    assert not is_dismissed(finding(10, 60, source="another reading"), of_reading)
    assert not is_dismissed(finding(10, 60), of_hint)
    assert not is_dismissed(finding(10, 60), of_pair)


def test_the_assignments_wording_excuses_those_words_only():
    passage = HashedPassage.of_group(" ".join(WORDS[10:60]), [text_hash(TEXT)])
    decisions, later = [Decision("assignment", "g", passage=passage)], f"{TEXT} more"
    assert is_dismissed(finding(10, 60, "classmate", "b", group="renamed"), decisions, later)
    assert is_dismissed(finding(10, 80, "classmate", "b", group="g"), decisions)
    assert not is_dismissed(finding(10, 80, "classmate", "b", group="g"), decisions, later)
    assert not is_dismissed(finding(10, 200, "classmate", "b", group="g"), decisions)


def test_a_passage_holds_no_text():
    passage = HashedPassage.of_finding(finding(0, 400), TEXT)
    assert "word" not in repr(passage)
    assert len(base64.b64decode(passage.shingles)) <= 2 * 400


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ("note", None),
        ("confirm note", "confirmed"),
        ("confirm discussed", "discussed"),
        ("dismiss discussed", "dismissed"),
        ("assignment confirm", "confirmed"),
    ],
)
def test_verdicts(actions, expected):
    assert verdict(Decision(action, "id") for action in actions.split()) == expected


FIRST, TWIN, OTHER, ADDED = "0123456789ab", "0123456789ab-2", "ba9876543210", "aaaaaaaaaaaa"
LINES = f"# cafe, not {'c' * 12}\r\n{FIRST}\r\n{TWIN.upper()} # é\r\n{OTHER}"


@pytest.mark.parametrize(
    "data",
    [
        *(LINES.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        f"\ufeff{LINES}".encode("utf-16-be"),
        LINES.replace("\r\n", "\r").encode("mac-roman"),
        b"# ids\n" + LINES.encode("utf-16-le"),
        f"{FIRST}\n".encode() + f"{TWIN}\r\n{OTHER}\r\n".encode("utf-16"),
    ],
)
def test_the_list_of_dismissals_in_any_encoding(tmp_path, data):
    folder = Folder(tmp_path)
    folder.write(files.DISMISSED, data)
    assert files.listed_ids(folder) == {FIRST, TWIN, OTHER}
    files.add_to_list(folder, [ADDED, OTHER])
    assert folder.read(files.DISMISSED).startswith(data)
    files.remove_from_list(folder, FIRST)
    assert files.listed_ids(folder) == {TWIN, OTHER, ADDED}


def test_decisions_made_at_once_during_a_scan_are_all_kept(tmp_path):
    folder = Folder(tmp_path)

    def decide(number):
        with files.editing(folder) as stored:
            stored.decisions = [*stored.decisions, Decision("confirm", str(number))]

    with locked(folder), ThreadPoolExecutor(4) as pool:
        list(pool.map(decide, range(12)))
    assert sorted(int(each.subject) for each in files.read_decisions(folder).decisions) == [
        *range(12)
    ]


@pytest.mark.parametrize("content", ['{"decisions": [{"act', '{"theirs": 1}', ""])
def test_damaged_decisions_are_never_overwritten(tmp_path, content):
    (tmp_path / files.DECISIONS).write_text(content)
    with pytest.raises(InputError, match="is damaged"), files.editing(Folder(tmp_path)):
        pass
    assert (tmp_path / files.DECISIONS).read_text() == content


def test_the_need_for_a_talk():
    def need(*findings):
        return need_for_a_talk(Scanned("essay", "review", findings=[*findings], words=400))

    paragraph = finding(0, 100, "classmate")
    assert need(finding(0, 400)) == pytest.approx(1)
    assert need(*[paragraph] * 5, finding(20, 60, "style")) == pytest.approx(need(paragraph))
    assert need(paragraph) > need(finding(0, 100, reworded=True)) > need(finding(0, 100, "style"))
    assert need(paragraph) > need(finding(0, 100, cited=True))


SPANS = st.tuples(st.integers(0, 30), st.integers(1, 30), st.integers(1, 4))


@given(st.lists(SPANS, max_size=8), st.integers(0, 10))
def test_stretches_tile_the_text_and_show_the_highest_mark(spans, offset):
    text = "abcdefghijklmnopqrstuvwxyz"
    marks = [Mark(start, start + length, "look", rank) for start, length, rank in spans]
    cut = stretches(text, marks, offset)
    assert "".join(each.text for each in cut) == text
    ranks = [each.highlight.rank if each.highlight else 0 for each in cut for _ in each.text]
    assert ranks == [
        max((mark.rank for mark in marks if mark.start <= place < mark.end), default=0)
        for place in range(offset, offset + len(text))
    ]
