"""What changed between a student's drafts."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Draft:
    """Another of the author's files for the same assignment, as it differs from one essay.

    A passage that only moved is no difference.
    """

    id: str
    submitted: str | None = None
    is_earlier: bool = True  # than the essay
    words_only_here: int = 0  # in the essay, and not in this draft
    words_only_there: int = 0  # in this draft, and not in the essay
    only_here: list[tuple[int, int]] = field(default_factory=list)  # offsets in the essay


def first_draft_with(start: int, end: int, drafts: Sequence[Draft]) -> Draft | None:
    """The first draft that has most of a passage of the essay, or None if the essay is first."""
    for draft in drafts:
        lacking = sum(max(0, min(end, last) - max(start, first)) for first, last in draft.only_here)
        if draft.is_earlier and 2 * lacking < end - start:
            return draft
    return None
