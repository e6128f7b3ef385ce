"""What a scan says: of one passage, of one essay, and of the whole class.

Everything here is made of plain values, so that it can be stored as JSON. Offsets count code
points in the text of the document that they refer to.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from l1seg.patchwriting.drafts import Draft

Span = tuple[int, int]
Role = Literal["source", "template", "archive", "submission"]
FINDING_ID = r"[0-9a-f]{12}(?:-\d+)?"

Excuse = Literal["quoted", "cited", "draft", "assignment"]
"""Why a match is shown but not flagged: it is quoted and cited, reworded and cited, in another of
the student's drafts, or wording that reads as the assignment's."""

Use = Literal[
    "copied",  # word for word from a reading
    "close",  # from a reading, with changes
    "shared",  # with another student
    "earlier",  # handed in before
    "reworded",  # matched by meaning, with no citation
    "cited",  # matched by meaning, with a citation
    "quoted",
    "references",
    "assignment",
    "unchecked",
    "own",
]
"""What the words of an essay divide into. A word with several uses counts under the first."""


class Kind(NamedTuple):
    """What may be done with the findings of one kind."""

    is_match: bool  # it points to another text; otherwise it is a hint, and weaker evidence
    shows_source: bool  # a student's copy may show the other text, its name and its author


KINDS = {
    "source": Kind(is_match=True, shows_source=True),
    "classmate": Kind(is_match=True, shows_source=False),
    "earlier": Kind(is_match=True, shows_source=False),  # it may be a namesake's
    "style": Kind(is_match=False, shows_source=False),
    "voice": Kind(is_match=False, shows_source=False),
}
_OTHER_KIND = Kind(is_match=False, shows_source=False)


@dataclass(frozen=True)
class Notice:
    """Something that was not read or not checked, or that limits what the scan can say."""

    kind: str
    message: str


NOTICES_TO_REVIEW = frozenset({"hidden", "unread", "garbled"})
"""An essay with a notice of one of these kinds was not checked whole, so it is never clear."""


@dataclass(frozen=True)
class Finding:
    """A passage to talk about, or, if it has an `excuse`, one that is only shown.

    A detector gives the first four fields and whichever others it knows. The scan fills in `id`,
    `words`, `quoted`, `cited`, `excuse` and `group`.
    """

    kind: str  # one of KINDS, or a name of your own detector's
    start: int
    end: int
    score: float  # for a match the share of words in common, and for a hint how far it stands out
    id: str = ""  # lasts while the essay's name, the source and the passage's words do
    words: int = 0
    source: str | None = None  # the id of the other document
    source_start: int | None = None
    source_end: int | None = None
    source_page: int | None = None  # from 1, if the other document is a PDF
    source_author: str | None = None
    archived: bool = False
    verbatim: bool | None = None
    reworded: bool = False  # found by meaning, and not by its words
    quoted: bool = False
    cited: bool = False
    excuse: Excuse | None = None
    group: str | None = None  # the same for all the students who share this wording
    changed: list[Span] = field(default_factory=list)  # the words that differ, on each side
    source_changed: list[Span] = field(default_factory=list)
    links: list[tuple[Span, Span]] = field(default_factory=list)  # own words and the source's
    details: list[str] = field(default_factory=list)  # sentences for the teacher alone

    @property
    def is_match(self) -> bool:
        return KINDS.get(self.kind, _OTHER_KIND).is_match

    @property
    def shows_source(self) -> bool:
        """Whether a student's copy may show the other text, its name and its author."""
        return KINDS.get(self.kind, _OTHER_KIND).shows_source


@dataclass(frozen=True)
class Scanned:
    """The result for one submission. `clear` means that all of it was checked."""

    id: str
    status: Literal["clear", "review", "skipped", "failed"]
    reason: str | None = None  # why it was skipped, or failed
    author: str | None = None
    findings: list[Finding] = field(default_factory=list)
    dismissed: list[Finding] = field(default_factory=list)
    excused: list[Finding] = field(default_factory=list)  # each has an `excuse`
    notices: list[Notice] = field(default_factory=list)
    words: int = 0
    shares: dict[Use, float] = field(default_factory=dict)  # of the words; they sum to 1
    excluded: list[dict[str, Any]] = field(default_factory=list)  # quotations and references
    lookalikes: list[dict[str, int]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)  # the author's other drafts, in order

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Excerpt:
    """The other side of a match, with a little of the text around it."""

    text: str
    start: int  # where `text` starts in the other document


@dataclass(frozen=True)
class Essay:
    """All that is known of one submission, before the teacher's decisions are applied."""

    result: Scanned
    text: str = ""
    excerpts: dict[str, Excerpt] = field(default_factory=dict)  # by the id of the finding
    page_starts: list[int] = field(default_factory=list)
    assignment: str | None = None
    submitted: str | None = None
    sha256: str | None = None  # of the file, or of the text if it came from a table
    modified: str | None = None


@dataclass(frozen=True)
class Group:
    """Wording that two or more students share."""

    id: str
    members: list[str]  # the ids of the submissions
    archived: list[str]  # the ids of those past essays that they were matched with
    text: str  # as the first member has it
    words: int
    set_aside: bool  # it reads as the assignment's, so it is no finding


class Unchecked(NamedTuple):
    """A reading, template or past essay that could not be read, or not whole."""

    role: Role
    id: str
    reason: str


@dataclass(frozen=True)
class Summary:
    """What the overview says of the scan as a whole. It counts only what was read."""

    sources: list[str]  # the readings' ids
    templates: int
    archived: int
    classmates: bool  # whether submissions were compared with each other
    authorship: str  # a sentence on how the authors were worked out
    detectors: list[str]  # the names of those that ran beside the matching of words
    groups: list[Group]  # the largest first
    notices: list[Notice]
    unchecked: list[Unchecked]
