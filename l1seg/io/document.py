"""The one type that readers make and every later step consumes."""

from dataclasses import dataclass, field, replace
from typing import Literal

Status = Literal["ok", "skipped", "failed"]

DESCRIPTIONS = ("l1", "prompt", "author", "proficiency", "fold", "split")
"""The optional text fields that describe a document."""


class Unreadable(Exception):
    """One file cannot be read. It is listed with this cause, and the run goes on."""

    def __init__(self, reason: str, status: Status = "failed") -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Document:
    """A text and what is known about it. Offsets count code points in `text`."""

    id: str
    text: str = ""
    l1: str | None = None
    prompt: str | None = None
    author: str | None = None
    proficiency: str | None = None
    fold: str | None = None
    split: str | None = None
    segments: int | None = None
    gold_boundaries: list[int] | None = None  # also means that each line is a sentence
    block_quotes: list[tuple[int, int]] = field(default_factory=list)
    status: Status = "ok"
    reason: str | None = None

    def unread(self, cause: Unreadable) -> "Document":
        return replace(self, text="", status=cause.status, reason=str(cause))
