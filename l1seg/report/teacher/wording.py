"""What the pages call each kind of finding, for the teacher and for the student."""

from typing import NamedTuple

from l1seg.patchwriting.results import Finding


class Wording(NamedTuple):
    tag: str  # stands beside the passage in the essay
    title: str
    for_teacher: str  # what the finding does and does not show
    for_student: str


_WHO_WAS_FIRST = "A match does not show who wrote it first, and both may draw on another text."
_BY_MEANING = "It was matched by meaning, and two people can make the same point unaided."
_WORDINGS = {
    "copied": Wording(
        "copied",
        "Word for word as in a reading",
        "",
        "Words taken from a reading need quotation marks and a citation.",
    ),
    "close": Wording(
        "close",
        "Close to a reading, with changes",
        "",
        "These sentences follow the reading’s. Quote it, or say it in your own way, and cite it.",
    ),
    "reworded": Wording(
        "reworded",
        "Reworded from a reading",
        _BY_MEANING,
        "This makes the same points as the reading. If the ideas came from there, cite it.",
    ),
    "uncited": Wording(
        "no citation",
        "Quoted without a citation",
        "It is marked as a quotation, but nothing near it says whose words they are.",
        "Say whose words these are.",
    ),
    "mostly quoted": Wording(
        "quoted",
        "Most of the essay is quotation",
        "Quotations take up so much of the essay that little of it is the student’s own.",
        "Quotations take up most of this essay. Try to say more in your own words.",
    ),
    "classmate": Wording(
        "shared",
        "Shared wording",
        _WHO_WAS_FIRST,
        "These words are also in another student’s work. That does not show who wrote them first.",
    ),
    "reworded classmate": Wording(
        "reworded",
        "Like another student’s, in other words",
        f"{_BY_MEANING} {_WHO_WAS_FIRST}",
        "This makes the same points as another student’s work, which can happen by chance.",
    ),
    "earlier": Wording(
        "earlier",
        "Handed in before",
        "It is also in work for another assignment. Whether that is allowed is for you to say.",
        "These words are also in work that was handed in for another assignment.",
    ),
    "style": Wording(
        "style",
        "Style hint",
        "This reads more like published English than the rest of the essay. That is a reason to "
        "look, not proof: careful revision can do the same. It says nothing about AI use.",
        "This passage reads differently from the rest. Careful revision can do that. If a source "
        "helped with it, cite the source.",
    ),
    "voice": Wording(
        "",
        "Unlike this student’s earlier work",
        "This is a reason to ask, not evidence. A new kind of task, a tutor or a good week can "
        "change how someone writes, and some honest essays get this hint.",
        "",
    ),
}
_EXCUSED = {
    "quoted": Wording("cited", "Quoted and cited", "This is honest use of a source.", ""),
    "cited": Wording("cited", "Reworded and cited", "This is honest use of a source.", ""),
    "draft": Wording(
        "",
        "Also in another draft",
        "If the two files are not by one student, this passage is shared with a classmate.",
        "",
    ),
}
NOTICE_NAMES = {
    "hidden": "hidden text",
    "unread": "part not read",
    "garbled": "garbled characters",
}
"""A few words for each kind of notice that calls for a look."""


def wording_of(finding: Finding) -> Wording:
    if finding.excuse:
        return _EXCUSED[finding.excuse]
    name = finding.kind
    if finding.kind == "source":
        name = _use_of_a_reading(finding)
    elif finding.kind == "classmate" and finding.reworded:
        name = "reworded classmate"
    return _WORDINGS.get(name) or Wording(name, name.capitalize(), "", "")  # a user's detector


def _use_of_a_reading(finding: Finding) -> str:
    if finding.quoted:
        return "mostly quoted" if finding.cited or finding.source is None else "uncited"
    if finding.reworded:
        return "reworded"
    return "close" if finding.verbatim is False else "copied"
