"""Who wrote what, in downloads from Moodle, Canvas and Blackboard."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

_MOODLE = re.compile(r"(?P<folder>.*/)?(?P<name>[^/]+?)_(?P<number>\d+)_assignsubmission_")
# A date and time also make two numbers, and are no student.
_CANVAS = re.compile(
    r"(?P<folder>.*/)?(?P<name>[^\W\d_][^/_]*)_(?:(?i:late)_)?"
    r"(?!20\d\d[01]\d[0-3]\d_|20\d\d_[01]\d[0-3]\d_)(?P<number>\d{3,})_(?:\d{3,}_[^/]|text\.html)"
)
_BLACKBOARD = re.compile(
    r"(?P<folder>.*/)?(?P<head>[^/]+_[^/]+)_attempt_\d{4}(-\d\d){5}(?P<receipt>\.txt$)?"
)
_TYPED_ANSWER = re.compile(r"^Submission Field:\s*(.*?)\s*^Comments:", re.M | re.S)


def authors(ids: Iterable[str]) -> dict[str, str]:
    """The student behind each file whose name gives one."""
    named: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    attempts: dict[str, dict[str, str]] = defaultdict(dict)
    for id_ in ids:
        if match := _BLACKBOARD.match(id_):
            attempts[match["folder"]][id_] = match["head"]
        elif match := _MOODLE.match(id_) or _CANVAS.match(id_):
            named[match["folder"], match["name"]][id_] = match["number"]
    found: dict[str, str] = {}
    for (_, name), numbers in named.items():
        namesakes = len(set(numbers.values())) > 1
        found |= {id_: f"{name} ({n})" if namesakes else name for id_, n in numbers.items()}
    for heads in attempts.values():
        # Both the assignment and the user may hold underscores; the assignment is what all share.
        assignment = os.path.commonprefix(list(heads.values())).rfind("_") + 1  # noqa: RUF071
        for id_, head in heads.items():
            found[id_] = head[assignment:] if assignment else head.rpartition("_")[2]
    return found


def is_receipt(id_: str) -> bool:
    """Whether this is the note that Blackboard adds to each attempt."""
    match = _BLACKBOARD.match(id_)
    return bool(match and match["receipt"])


def typed_answer(receipt: str) -> str | None:
    """What a student typed into Blackboard in place of a file; it is kept in the receipt."""
    match = _TYPED_ANSWER.search(receipt)
    return match[1] if match and not match[1].startswith("There is no student") else None
