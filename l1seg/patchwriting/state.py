"""What a scan remembers between runs, and what it refuses to lose."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from l1seg.errors import InputError
from l1seg.io.folder import MANIFEST, Folder
from l1seg.patchwriting.library import ScanFiles
from l1seg.patchwriting.packs import DamagedState, Pack, pack
from l1seg.patchwriting.parts import PartSummary
from l1seg.patchwriting.results import Group, Role

FORMAT_VERSION = 2
_LAST_SCAN = "state/scan.pack"
FILE_NAMES = r"state/(\w+-[0-9a-f]{32}|scan)\.pack"

_NOUNS: dict[Role, str] = {
    "template": "template",
    "source": "reading",
    "submission": "submission",
    "archive": "past essay",
}


@dataclass(frozen=True)
class Input:
    """The documents of one role, as they were stored."""

    fingerprint: str | None  # of the files and settings; while it holds, nothing is read again
    parts: list[PartSummary]
    authorship: str = ""


@dataclass(frozen=True)
class LastScan:
    """What the last finished scan read, and where it stored its results."""

    inputs: dict[Role, Input] = field(default_factory=dict)
    key: str = ""  # stands for all that its results depend on
    essays: list[str] = field(default_factory=list)  # the files that hold those results
    groups: list[Group] = field(default_factory=list)
    memos: list[str] = field(default_factory=list)


_LAST_SCAN_JSON = TypeAdapter(LastScan)


class ScanState:
    """The state in a claimed folder. A part of it that is damaged counts as absent."""

    def __init__(self, folder: Folder) -> None:
        self.folder, self.files, self.last = folder, folder.own_files(), LastScan()
        self._is_repeat = MANIFEST in self.files
        if self._is_repeat and _format_version(folder) > FORMAT_VERSION:
            folder.read_manifest("scan", FORMAT_VERSION)  # says to upgrade
        if _LAST_SCAN in self.files:
            with suppress(DamagedState, ValueError):
                self.last = _LAST_SCAN_JSON.validate_json(Pack(folder, _LAST_SCAN).block(0))

    def named(self, kind: str) -> set[str]:
        """The stored files of one kind, with those that a killed run left."""
        return set(filter(re.compile(rf"state/{kind}-\w+\.pack").fullmatch, self.files))

    def unchanged(self, role: Role, fingerprint: str | None) -> Input | None:
        """The last scan's input, if its files are the same and its parts are all there."""
        last = self.last.inputs.get(role)
        if not (last and fingerprint and last.fingerprint == fingerprint):
            return None
        # A failure may pass, so it is tried again, unless that means reading a whole archive.
        statuses = {status for part in last.parts for _, status, _ in part.problems}
        is_whole = all(part.name in self.files for part in last.parts)
        return last if is_whole and (role == "archive" or "failed" not in statuses) else None

    def refuse_if_unread(self, role: Role, parts: list[PartSummary], allow_empty: bool) -> None:
        """Raise `InputError` if nothing of a role could be read, and something had to be."""
        if any(part.read for part in parts) or (allow_empty and role in ("submission", "archive")):
            return
        problems = [problem for part in parts for problem in part.problems]
        last = self.last.inputs.get(role)
        if last:
            had_some = any(part.read for part in last.parts)
        else:  # the state is damaged, or is of format version 1
            had_some = self._is_repeat and role == "submission"
        # A first term has no archive yet, and a first report may just say why all was skipped.
        all_skipped = problems and all(status == "skipped" for _, status, _ in problems)
        if not had_some and (role == "archive" or (role == "submission" and all_skipped)):
            return
        message = f"No {_NOUNS[role]} could be read."
        if problems:
            others = f" The other {len(problems) - 1} could not be read either." * (
                len(problems) > 1
            )
            message += f" {problems[0][0]}: {problems[0][2]}.{others}"
        else:
            message += " Check the path, and that its disk is mounted."
        if had_some and role in ("submission", "archive"):
            message += " The last report is kept; to scan all the same, give --allow-empty."
        raise InputError(message)

    def finish(self, scan: LastScan, layout: ScanFiles, report: Iterable[str]) -> None:
        """Write the manifest, then delete whatever the new report does not need."""
        self.folder.write(_LAST_SCAN, pack([_LAST_SCAN_JSON.dump_json(scan)]))
        self.folder.write_manifest("scan", FORMAT_VERSION, key=scan.key)
        parts = (part.name for each in scan.inputs.values() for part in each.parts)
        index = (*map(layout.catalogue_name, scan.inputs), *layout.archive_names)
        self.folder.keep_only({_LAST_SCAN, *parts, *index, *scan.memos, *report})


def _format_version(folder: Folder) -> int:
    """A damaged manifest counts as current, since all that it stands for is checked anyway."""
    with suppress(ValueError, KeyError, TypeError):
        return int(json.loads(folder.read(MANIFEST))["format_version"])
    return FORMAT_VERSION
