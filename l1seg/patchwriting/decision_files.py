"""The two files of a report's folder that are the teacher's: decisions.json and dismissed.txt."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from l1seg.errors import InputError
from l1seg.io.folder import Folder
from l1seg.io.lock import locked
from l1seg.patchwriting.decisions import Decision

DECISIONS, DISMISSED = "decisions.json", "dismissed.txt"
_FORMAT_VERSION = 1
_DISMISSED_HEADER = b"# One finding id on each line. Delete a line to see that finding again.\n"
_LIKE_AN_ID = re.compile(r"[0-9a-f]{8,}(?:-\d+)?")  # so that a mistyped id is reported too
_UTF16_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass
class Decisions:
    """What decisions.json holds. Its lists are replaced, never changed in place."""

    format_version: int
    decisions: list[Decision] = field(default_factory=list)  # oldest first
    seen: list[str] = field(default_factory=list)  # the findings and notices that are not new

    def follow_list(
        self, listed: Collection[str], dismissal: Callable[[str], Decision | None]
    ) -> list[str]:
        """Make the dismissals agree with dismissed.txt, and give its ids that name no finding.

        `dismissal` makes the decision for a finding's id, if there is such a finding.
        """
        kept = [each for each in self.decisions if not each.is_listed or each.subject in listed]
        unmatched = set(listed) - {each.subject for each in kept if each.is_listed}
        made = {finding: dismissal(finding) for finding in sorted(unmatched)}
        self.decisions = [*kept, *filter(None, made.values())]
        return [finding for finding, decision in made.items() if decision is None]


_DECISIONS = TypeAdapter(Decisions)


def read_decisions(folder: Folder) -> Decisions:
    """No scan can make this file again, so a damaged one is an error and is never overwritten."""
    if not folder.exists(DECISIONS):
        return Decisions(_FORMAT_VERSION)
    try:
        stored = _DECISIONS.validate_json(folder.read(DECISIONS).removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        raise InputError(
            f"{folder.url_of(DECISIONS)} is damaged ({error.errors()[0]['msg']}); mend it, or "
            "move it away to go on without its decisions."
        ) from None
    if stored.format_version > _FORMAT_VERSION:
        raise InputError(f"{folder.url_of(DECISIONS)} is from a newer l1seg; upgrade l1seg.")
    return stored


@contextmanager
def editing(folder: Folder) -> Iterator[Decisions]:
    """Read the decisions, and save them if they were changed.

    This takes a lock of its own, held for a moment, so that a decision never waits for a scan.
    """
    with locked(folder, "-decisions"):
        decisions = read_decisions(folder)
        before = copy(decisions)
        yield decisions
        if decisions != before:
            folder.write(DECISIONS, _DECISIONS.dump_json(decisions, indent=1))


def listed_ids(folder: Folder) -> set[str]:
    """The ids in dismissed.txt.

    Windows PowerShell's `>>` appends UTF-16 to a UTF-8 file, so no one encoding fits. An id is
    ASCII, which reads the same in all of them once the zero bytes are gone.
    """
    lines = _list_bytes(folder).replace(b"\0", b"").lower().splitlines()
    uncommented = b" ".join(line.partition(b"#")[0] for line in lines)
    return set(_LIKE_AN_ID.findall(uncommented.decode("ascii", "replace")))


def add_to_list(folder: Folder, ids: Collection[str]) -> None:
    """Append ids to dismissed.txt, which is made if it is missing."""
    added = sorted(set(ids) - listed_ids(folder))
    if added or not folder.exists(DISMISSED):
        data = _list_bytes(folder)
        gap = "" if data.rstrip(b"\0").endswith(b"\n") else "\n"
        lines = gap + "".join(f"{finding}\n" for finding in added)
        folder.write(DISMISSED, data + lines.encode(_UTF16_BY_MARK.get(data[:2], "ascii")))


def remove_from_list(folder: Folder, finding: str) -> None:
    """Take an id out of dismissed.txt, and leave every other byte as the teacher saved it."""
    in_any_encoding = "".join(rf"{character}\x00?" for character in finding) + r"(?!\x00?-?\x00?\d)"
    folder.write(DISMISSED, re.sub(f"(?i){in_any_encoding}".encode(), b"", _list_bytes(folder)))


def _list_bytes(folder: Folder) -> bytes:
    return folder.read(DISMISSED) if folder.exists(DISMISSED) else _DISMISSED_HEADER
