"""What a report keeps in `state/`, so that it can be drawn again without a scan or its inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
from pydantic import TypeAdapter, ValidationError

from l1seg.errors import InputError
from l1seg.io.folder import Folder
from l1seg.io.hashing import checksum
from l1seg.io.store import from_parquet, to_parquet
from l1seg.patchwriting.decisions import text_hash
from l1seg.patchwriting.results import Essay, Scanned, Summary

CONTENTS = "state/report.json"
PART_NAMES = r"state/essays-[0-9a-f]{32}\.parquet"


class Damaged(InputError):
    """A stored file of the report is missing, or is not what was written."""

    def __init__(self, folder: Folder, name: str) -> None:
        super().__init__(f"{folder.url_of(name)} is missing or damaged; run the scan again.")


class Row(NamedTuple):
    """What is held in memory of each essay. The texts stay in the part."""

    part: str
    key: str  # changes whenever anything about the essay does
    text_hash: str
    result: Scanned  # before any decision


class Replacement(NamedTuple):
    """A file with open findings that its student has replaced."""

    noticed: str  # the date of the scan
    file: str
    sha256: str | None
    findings: int


@dataclass(frozen=True)
class Contents:
    """What the last finished scan left."""

    parts: list[str]
    summary: Summary
    scanned: str  # the date and time of the last scan
    changed: str  # the date of the last scan that gave other results than the one before
    replaced: dict[str, list[Replacement]]  # by the id of the essay that took the file's place
    told: list[str]  # what a digest has reported already


_ESSAY, _RESULT, _CONTENTS = TypeAdapter(Essay), TypeAdapter(Scanned), TypeAdapter(Contents)


def essays_part(essays: Sequence[Essay]) -> tuple[str, bytes]:
    """The name and the bytes of a file that holds these essays. The name is its checksum."""
    whole = [_ESSAY.dump_json(essay) for essay in essays]
    columns = {
        "id": [essay.result.id for essay in essays],
        "key": [checksum(each) for each in whole],
        "text_hash": [text_hash(essay.text) for essay in essays],
        "result": [_RESULT.dump_json(essay.result, exclude_defaults=True) for essay in essays],
        "essay": whole,
    }
    data = to_parquet(pa.table(columns))
    return _part_name(data), data


def read_rows(folder: Folder, part: str) -> list[Row]:
    """What is held in memory of the essays in one part."""
    table = from_parquet(_read_part(folder, part), ["key", "text_hash", "result"])
    return [
        Row(part, key, text, _RESULT.validate_json(result))
        for key, text, result in zip(*table.to_pydict().values(), strict=True)
    ]


class EssayPart:
    """The essays of one part, by id. Each is parsed only when it is asked for."""

    def __init__(self, folder: Folder, name: str) -> None:
        table = from_parquet(_read_part(folder, name), ["id", "essay"])
        self._stored = dict(zip(*table.to_pydict().values(), strict=True))

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __getitem__(self, essay: str) -> Essay:
        return _ESSAY.validate_json(self._stored[essay])


def contents_file(contents: Contents) -> bytes:
    """JSON, in which the contents follow their own checksum."""
    body = _CONTENTS.dump_json(contents)
    return b'["%s",\n%s]' % (checksum(body).encode(), body)


def read_contents(folder: Folder) -> Contents | None:
    """The contents of the report in `folder`, unless they are missing or damaged."""
    data = folder.read(CONTENTS) if folder.exists(CONTENTS) else b""
    head, _, rest = data.partition(b"\n")
    body = rest.removesuffix(b"]")
    try:
        return _CONTENTS.validate_json(body) if checksum(body).encode() in head else None
    except ValidationError:  # another version of l1seg wrote it
        return None


def intact_parts(folder: Folder) -> list[str] | None:
    """The parts of the last report, or None if the essays have to be judged again."""
    contents = read_contents(folder)
    if contents is None:
        return None
    try:
        for part in contents.parts:
            _read_part(folder, part)
    except Damaged:
        return None
    return contents.parts


def _part_name(data: bytes) -> str:
    return f"state/essays-{checksum(data)}.parquet"


def _read_part(folder: Folder, name: str) -> bytes:
    data = folder.read(name) if folder.exists(name) else b""
    if _part_name(data) != name:
        raise Damaged(folder, name)
    return data
