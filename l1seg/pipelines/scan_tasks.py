"""The scan's tasks that join two layers: reading into parts, and judging into a report's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from l1seg.io.batches import BATCH_BYTES, Batch, Unread, batched, content_key
from l1seg.io.document import Document
from l1seg.io.folder import Folder
from l1seg.io.hashing import digest
from l1seg.patchwriting.detectors import Detector
from l1seg.patchwriting.groups import Link, Place, with_groups
from l1seg.patchwriting.judging import Judging, unread_essay
from l1seg.patchwriting.library import Library, ScanFiles
from l1seg.patchwriting.packs import StoredRecords, from_record, pack, to_record
from l1seg.patchwriting.parts import PartSummary, hash_of, part_content, summary_of
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.preparing import prepare_documents
from l1seg.patchwriting.results import Role
from l1seg.pipelines.documents import tagged
from l1seg.pipelines.tasks import WithFiles, deadline
from l1seg.report.teacher import stored
from l1seg.text.settings import TagSettings


@dataclass(frozen=True, repr=False)
class Preparation:
    """How the documents of one role become parts."""

    role: Role
    settings: TagSettings
    detectors: Sequence[Detector]
    salt: str  # stands for the settings and the detectors
    shelf: StoredRecords
    intact: Mapping[str, PartSummary]  # the last scan's parts, by name


def parts_of(batch: Batch, how: Preparation) -> WithFiles[list[PartSummary]]:
    """Make a batch into parts, which are the same whether or not some documents were stored."""
    with deadline():
        items = list(batch.singles())
    summaries, files = [], dict[str, bytes]()
    for piece in batched(items, 2 * BATCH_BYTES):
        own = list(piece.singles())
        keys = [hash_of(how.salt, how.role, content_key(item)) for item in own]
        times = [(each.document if isinstance(each, Unread) else each).modified for each in own]
        name = f"state/{how.role}-{digest(keys, times)}.pack"
        if name in how.intact:
            summaries.append(how.intact[name])
            continue
        known = _prepared(dict(zip(keys, own, strict=True)), how)
        documents = [_modified_at(known[key], at) for key, at in zip(keys, times, strict=True)]
        files[name] = part_content(documents)
        summaries.append(summary_of(name, documents))
    return WithFiles(summaries, files)


def _prepared(items: dict[int, Document | Unread], how: Preparation) -> dict[int, Prepared]:
    """Take the documents that are stored, and tag the rest."""
    known = {key: Prepared.from_record(each) for key, each in how.shelf.take(list(items)).items()}
    if new := [key for key in items if key not in known]:
        table = tagged(Batch(0, [items[key] for key in new]), how.settings)
        known.update(zip(new, prepare_documents(table, how.role, new, how.detectors), strict=True))
    return known


def _modified_at(prepared: Prepared, time: str | None) -> Prepared:
    if prepared.document.modified == time:
        return prepared
    return replace(prepared, document=replace(prepared.document, modified=time))


class Judged(NamedTuple):
    """What the client learns of one part of the submissions."""

    essays: str  # the name of the file that holds their results
    memo: str | None
    links: list[Link]


def judge_part(
    part: int,
    layout: ScanFiles,
    classmates: bool,
    memos: StoredRecords,
    detectors: Sequence[Detector],
) -> Judged:
    """Judge the submissions of one part, and store the results for the report."""
    folder, library = Folder(layout.url), Library(layout)
    batch = library.open_batch(part)
    remembered = memos.take([prepared.key for _, prepared, _ in batch])
    essays, links, new_memos = [], list[Link](), dict[int, bytes]()
    for number, prepared, hits in batch:
        if prepared.document.reason:
            essays.append(unread_essay(prepared))
            continue
        memo = from_record(remembered[prepared.key]) if prepared.key in remembered else {}
        judging = Judging(library, number, prepared, hits, classmates, memo)
        essays.append(judging.run(detectors))
        links += judging.links
        if judging.memo:
            new_memos[prepared.key] = to_record(judging.memo)

    memo_name = None
    if new_memos:
        memo_name = f"state/memo-{digest(layout.keys, part)}.pack"
        keys = np.array(list(new_memos), np.uint64).tobytes()
        folder.write(memo_name, pack([keys, *new_memos.values()]))
    name, content = stored.essays_part(essays)
    folder.write(name, content)
    return Judged(name, memo_name, links)


def label_part(
    job: tuple[str, dict[Place, str]], url: str, firsts: set[Place]
) -> tuple[str, dict[Place, str]]:
    """Store a part's results again with their groups, and give the text at each of `firsts`."""
    name, groups = job
    folder = Folder(url)
    part = stored.EssayPart(folder, name)
    essays = {id_: with_groups(part[id_], groups) for id_ in part}
    name, content = stored.essays_part(list(essays.values()))
    folder.write(name, content)
    wanted = firsts.intersection(groups)
    return name, {place: essays[place.essay].text[place.start : place.end] for place in wanted}
