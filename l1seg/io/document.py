"""The one type that readers make and every later step consumes."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

Status = Literal["ok", "skipped", "failed"]
NoticeKind = Literal["hidden", "unread", "garbled", "picture", "format"]

DESCRIPTIONS = ("l1", "prompt", "author", "proficiency", "fold", "split")
"""The optional text fields that describe a document."""


class Unreadable(Exception):
    """One file cannot be read. It is listed with this cause, and the run goes on."""

    def __init__(self, reason: str, status: Status = "failed") -> None:
        super().__init__(reason)
        self.status = status


class Notice(NamedTuple):
    """Something that the user should know about how a file was read. It never quotes the text.

    The kinds are `hidden` (text that a reader cannot see was left out), `unread` (a part, such as
    a scanned page, has no text to read), `garbled` (some characters came out wrong), `picture`
    (a figure among the text was passed over) and `format` (the file was read as another type
    than its name says, or without a web page's menus).
    """

    kind: NoticeKind
    message: str


class Note(NamedTuple):
    """A footnote or endnote. Its mark is not in the text, and its own text follows the body."""

    anchor: int  # where the mark stood
    start: int
    end: int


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
    gold_boundaries: list[int] | None = None
    block_quotes: list[tuple[int, int]] = field(default_factory=list)
    status: Status = "ok"
    reason: str | None = None
    notices: list[Notice] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)  # one for each page of a PDF
    sentence_per_line: bool = False
    author_id: str | None = None  # a course system's lasting user id
    submitted: str | None = None  # an attempt's time or version, as text that sorts in order
    sha256: str | None = None  # of the file's bytes
    modified: str | None = None  # the file's time, in ISO 8601

    def unread(self, cause: Unreadable) -> "Document":
        return replace(self, text="", status=cause.status, reason=str(cause))
