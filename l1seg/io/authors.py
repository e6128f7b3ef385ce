"""Who wrote each file: a course system's names, or else the folders that a teacher made."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from l1seg.io import courses
from l1seg.io.files import File
from l1seg.io.tables import is_table
from l1seg.options import Authors

_FEW_FILES = 4  # what most students' folders hold
_MOST_FILES = 12  # a larger folder among students' folders is a section
_NOT_A_STUDENT = re.compile(
    r"(section|period|class|week|term|unit|essay|assignment|draft|final|late|submission)s?"
    r"([\W_]+\w{1,2}|[\W_]*\d+)?",
    re.IGNORECASE,
)


class Authorship:
    """The authors of a run's files, and how they were worked out.

    `rule` is a scan's choice. With None, only a course system's names count, since in other
    commands a subfolder stands for an L1.
    """

    def __init__(self, rule: Authors | None) -> None:
        self._rule = rule
        self._systems: dict[str, None] = {}  # in the order found
        self._has_student_folders = False
        self.of_path: dict[str, dict[str, Any]] = {}
        """The fields of `Document` that each attributed file gets."""

    def add(self, files: list[File], prefix: str = "") -> list[File]:
        """Attribute one input's files, and give them back less a download's table of contents.

        `prefix` names the input where there are several, whose "Group A" are different people.
        """
        found = courses.recognise(files)
        contents = {f"{each.download}index.html" for each in found.get("Brightspace", ())}
        files = [file for file in files if file.id not in contents]
        if self._rule in (None, "auto"):
            for system, submissions in found.items():
                self._systems[system] = None
                for each in submissions:
                    self.of_path[each.file.path] = {
                        "author": each.author,
                        "author_id": each.author_id,
                        "prompt": each.assignment or _name_of(prefix + each.download),
                        "submitted": each.submitted,
                    }
        if self._rule in ("auto", "folders"):
            unattributed = [file for file in files if file.path not in self.of_path]
            for parent, student, own in self._student_folders("", unattributed):
                self._has_student_folders = True
                described = {"author": _name_of(student), "prompt": _name_of(prefix + parent)}
                self.of_path |= dict.fromkeys((file.path for file in own), described)
        return files

    def explain(self) -> str:
        """How the authors were worked out, for a reader of the report."""
        sentences = []
        if self._systems:
            systems = " and ".join(self._systems)
            sentences.append(f"Students were identified by the file names that {systems} gave.")
        if self._has_student_folders:
            why = "as you asked" if self._rule == "folders" else "since most hold only a few files"
            sentences.append(f"Each subfolder was taken for one student, {why}.")
        subject = "Any other file or row" if sentences else "Each file or row"
        sentences.append(
            f"{subject} was taken for a different student's, unless a table names its author."
        )
        return " ".join(sentences)

    def _student_folders(
        self, parent: str, files: list[File]
    ) -> Iterator[tuple[str, str, list[File]]]:
        """The parent, name and files of each student's folder at or below this level."""
        subfolders, loose = defaultdict(list), 0
        for file in files:
            name, slash, _ = file.id[len(parent) :].partition("/")
            if slash:
                subfolders[name].append(file)
            else:
                loose += _is_essay(file)
        essays = {name: sum(map(_is_essay, own)) for name, own in subfolders.items()}
        students = self._students_among(parent, subfolders, essays, loose)
        for name, own in subfolders.items():
            if name in students:
                yield parent, name, own
            else:
                yield from self._student_folders(f"{parent}{name}/", own)

    def _students_among(
        self, parent: str, subfolders: dict[str, list[File]], essays: dict[str, int], loose: int
    ) -> set[str]:
        if self._rule == "folders":
            depth = parent.count("/") + 1
            holds_files = any(f.id.count("/") == depth for own in subfolders.values() for f in own)
            is_wrapper = len(subfolders) == 1 and not loose and not holds_files
            return set() if is_wrapper else set(subfolders)
        candidates = {name for name in essays if not _NOT_A_STUDENT.fullmatch(_name_of(name) or "")}
        small = sum(0 < essays[name] <= _FEW_FILES for name in candidates)
        # One folder is as likely the whole class, and a few beside many files are the late ones.
        if len(subfolders) < max(2, loose) or 2 * small <= sum(map(bool, essays.values())):
            return set()
        return {name for name in candidates if essays[name] <= _MOST_FILES}


def _is_essay(file: File) -> bool:
    return not is_table(file.id)


def _name_of(folder: str) -> str | None:
    return re.sub(r"(?i)\.zip(?=/|$)", "", folder).strip("/") or None
