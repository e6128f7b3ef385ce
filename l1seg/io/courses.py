"""Who handed in what, from the names in downloads from course systems."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from l1seg.io import receipts
from l1seg.io.files import File

# Each pattern is searched for in a path. It starts at a folder's or a file's name, so what stands
# before it is the download's own folder.
_MOODLE = re.compile(r"(?<![^/])(?P<name>[^/]+?)(?:_(?P<number>\d+))?_assignsubmission_")
_BLACKBOARD = re.compile(r"(?<![^/])(?P<head>[^/]+)_attempt_(?P<time>\d{4}(?:-\d\d){5})")
_BRIGHTSPACE = re.compile(
    r"(?<![^/])(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>[^/]+?)"
    r" - (?P<time>(?:(?! - )[^/]){0,24}?\d{4}(?:(?! - )[^/]){3,24})(?: - |/)"
)
_TEAMS = re.compile(
    r"/(?:Submitted|Working) files/(?P<name>[^/]+)/(?P<assignment>[^/]+)/"
    r"(?:Version (?P<version>\d{1,9})/)?",
    re.IGNORECASE,
)
_CANVAS = re.compile(
    r"""(?<![^/])
        (?: (?:LATE_)? (?P<anonymous>anon_[^\W_]+)
          | (?P<name>[^\W\d_][^/_]*) _ (?:(?i:late)_)?
            (?! 20\d\d_?[01]\d[0-3]\d_ | 20\d\d_[01]\d_[0-3]\d_ | \d\d_\d\d_20\d\d )  # a date
            (?P<user>[1-9]\d+) )
        _ (?: (?P<upload>[1-9]\d+) _ [^/]+? | (?:text|link)\.html ) (?: (?<=\.zip)/ | $ )""",
    re.VERBOSE,
)
_MAY_BE_FROM_A_SYSTEM = re.compile(r"_assignsubmission_|_attempt_|_\d\d|anon_| - | [Ff]iles/")
_MOST_UPLOADS_OF_A_LONE_STUDENT = 4


@dataclass(frozen=True)
class Submission:
    """What a file's name says about who handed it in."""

    file: File
    download: str  # the folder that the download was saved as, within the input
    author: str
    number: str | None = None  # tells namesakes apart within the download
    author_id: str | None = None  # lasts from one assignment and term to the next
    assignment: str | None = None
    submitted: str | None = None  # sorts one author's attempts


def recognise(files: Iterable[File]) -> dict[str, list[Submission]]:
    """The files that a course system has named, under that system's name."""
    left = [file for file in files if _MAY_BE_FROM_A_SYSTEM.search(file.path)]
    found = {}
    for system, read_names in _SYSTEMS.items():
        if submissions := _with_namesakes_apart(list(read_names(left))):
            found[system] = submissions
            taken = {submission.file.path for submission in submissions}
            left = [file for file in left if file.path not in taken]
    return found


def uploaded_name(id_: str) -> str:
    """The name that the student gave a file, without its folders and what a system put before."""
    name = id_.rpartition("/")[2]
    if match := _MOODLE.match(name):
        return name[match.end() :].partition("_")[2] or name
    if match := _BLACKBOARD.match(name):
        return name[match.end() + 1 :] if name[match.end() :].startswith("_") else name
    if match := _BRIGHTSPACE.match(name):
        return name[match.end() :]
    match = _CANVAS.match(name)
    return name[match.end("upload") + 1 :] if match and match["upload"] else name


def _downloads(
    files: list[File], pattern: re.Pattern[str]
) -> Iterable[tuple[str, list[tuple[File, re.Match[str]]]]]:
    """Each folder that holds names of this pattern, with its files and their matches."""
    downloads = defaultdict(list)
    for file in files:
        if match := pattern.search(file.id):
            downloads[file.id[: match.start()]].append((file, match))
    return downloads.items()


def _with_namesakes_apart(submissions: list[Submission]) -> list[Submission]:
    people = {(each.download, each.author, each.number) for each in submissions}
    bearers = Counter((download, author) for download, author, _ in people)
    return [
        replace(each, author=f"{each.author} ({each.number})")
        if each.number and bearers[each.download, each.author] > 1
        else each
        for each in submissions
    ]


def _moodle(files: list[File]) -> Iterator[Submission]:
    """Moodle's number stands for a student in one assignment only."""
    for download, matches in _downloads(files, _MOODLE):
        handed_in = defaultdict(set)
        for file, match in matches:
            handed_in[match["name"]].add((file.id[match.end() :], file.size))
        groups = _moodle_groups(handed_in)
        for file, match in matches:
            if group := groups.get(match["name"]):
                yield Submission(file, download, group)
            else:
                yield Submission(file, download, match["name"], match["number"])


def _moodle_groups(handed_in: dict[str, set[tuple[str, int]]]) -> dict[str, str]:
    """The group behind each `Group-Full Name`, where each member has a copy of its files.

    Anne-Marie and Anne-Sophie are no group for handing in the same file. A one-word group counts
    only where the whole class has such a prefix, as it does in a group assignment.
    """
    all_have_prefixes = len(handed_in) > 2 and all("-" in name for name in handed_in)
    copies = defaultdict(list)
    for name, files in handed_in.items():
        if "-" in name:
            copies[name.partition("-")[0], frozenset(files)].append(name)
    groups: dict[str, str] = {}
    for names in copies.values():
        group = os.path.commonprefix(names).rpartition("-")[0]  # noqa: RUF071
        are_full_names = all(" " in name[len(group) :] for name in names)
        is_like_a_group = are_full_names and re.search(r"[\s\d]", group)
        if len(names) > 1 and (all_have_prefixes or is_like_a_group):
            groups |= dict.fromkeys(names, group)
    return groups


def _blackboard(files: list[File]) -> Iterator[Submission]:
    """Both the assignment and the user may hold underscores, so the name alone is ambiguous."""
    for download, matches in _downloads(files, _BLACKBOARD):
        matches = [(file, match) for file, match in matches if "_" in match["head"]]
        heads = {match["head"] for _, match in matches}
        stated = {
            match["head"]: receipts.user_name(file)
            for file, match in matches
            if receipts.is_receipt(file.id)
        }
        # Where no receipt states the user, the assignment is what all the names start with.
        shared = os.path.commonprefix(list(heads)).rfind("_") + 1  # noqa: RUF071
        for file, match in matches:
            head, user = match["head"], stated.get(match["head"])
            if not user or not head.endswith(f"_{user}"):
                user = head[shared:] if shared else head.rpartition("_")[2]
            is_group = re.match(r"(?i)(group|team)(?![a-z]{2})|.* ", user)
            yield Submission(
                file,
                download,
                user,
                author_id=None if is_group else f"blackboard:{user}",
                assignment=head.removesuffix(f"_{user}"),
                submitted="{}-{}-{}T{}:{}:{}".format(*match["time"].split("-")),
            )


def _brightspace(files: list[File]) -> Iterator[Submission]:
    for download, matches in _downloads(files, _BRIGHTSPACE):
        for file, match in matches:
            user, assignment = match["user"], match["assignment"]
            time = _brightspace_time(match["time"])
            yield Submission(
                file, download, match["name"], user, f"brightspace:{user}", assignment, time
            )


def _brightspace_time(text: str) -> str | None:
    """`Sep 5, 2026 1130 AM` in ISO 8601. A file's name cannot hold the colon."""
    from dateutil.parser import parse

    with suppress(ValueError, OverflowError):
        return parse(re.sub(r"(\d{4},? \d\d?)_?(\d\d)\b", r"\1:\2", text)).isoformat()
    return None


def _teams(files: list[File]) -> Iterator[Submission]:
    """Beside what was submitted, Teams keeps each student's working copy."""
    # The input may be `Submitted files` itself, so the pattern is sought in the whole path.
    matches = [(file, match) for file in files if (match := _TEAMS.search(file.path))]
    students = {match["name"] for _, match in matches if match["version"]}
    for file, match in matches:
        if match["name"] in students:
            version = match["version"] and f"version {int(match['version']):04}"
            yield Submission(
                file, "", match["name"], assignment=match["assignment"], submitted=version
            )


def _canvas(files: list[File]) -> Iterator[Submission]:
    for download, matches in _downloads(files, _CANVAS):
        if not _are_canvas_ids([match for _, match in matches]):
            continue
        for file, match in matches:
            user = match["user"]
            yield Submission(
                file,
                download,
                match["anonymous"] or match["name"],
                user,
                author_id=user and f"canvas:{user}",
                submitted=match["upload"] and f"upload {match['upload']:0>18}",
            )


def _are_canvas_ids(matches: list[re.Match[str]]) -> bool:
    """Whether the numbers behave as Canvas's do, unlike those of `ENG_101_2026_ann.docx`.

    One student does not hand in a whole class's work, nor two files as one upload.
    """
    names = {match[0]: match for match in matches}.values()  # a zip's members share its name
    students = {match["anonymous"] or (match["name"], match["user"]) for match in names}
    if len(students) > 1 or matches[0]["anonymous"]:
        return True
    uploads = {match["upload"] for match in names}
    is_plausible = len(uploads) == len(names) <= _MOST_UPLOADS_OF_A_LONE_STUDENT
    return is_plausible and not matches[0]["name"][0].isupper()


_SYSTEMS: dict[str, Callable[[list[File]], Iterator[Submission]]] = {
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Teams": _teams,
    "Canvas": _canvas,  # last, since its names are the least distinctive
}
