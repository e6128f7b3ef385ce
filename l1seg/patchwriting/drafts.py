"""What changed between a student's drafts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Draft:
    """Another of the author's files for the same assignment."""

    id: str
    submitted: str | None = None
