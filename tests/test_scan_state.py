"""A scan's state: repeats, damage, bad nights, the index on disk, and the released format."""

import json
import random
import re
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import l1seg
from l1seg.io.folder import Folder
from l1seg.patchwriting import index, packs
from l1seg.patchwriting.detectors import Detector
from l1seg.patchwriting.results import Finding
from l1seg.pipelines import scan_tasks
from l1seg.report.teacher.stored import read_contents
from recipes.example import CLASS, COPIED, SHARED_BY_TWO
from tests.helpers import EXAMPLE, contents, write_files
from tests.test_scan_groups import essay

SOURCES = EXAMPLE / "readings"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(EXAMPLE / "class", tmp_path / "class")


@pytest.fixture
def past(tmp_path):
    (tmp_path / "past").mkdir()
    write_files(tmp_path / "past", {f"{n}.txt": essay(n, SHARED_BY_TWO)["text"] for n in (1, 2)})
    return tmp_path / "past"


@pytest.fixture
def tagged(monkeypatch):
    """The items that scans tag."""
    items, tag = [], scan_tasks.tagged
    monkeypatch.setattr(scan_tasks, "tagged", lambda b, s: items.extend(b.items) or tag(b, s))
    return items


def scan(*arguments, **options):
    return l1seg.scan(*arguments, encoder=False, **options)


def stored_ids(out):
    parts = (packs.Pack(Folder(out), f"state/{p.name}") for p in out.glob("state/submission-*"))
    records = (
        each for part in parts for each in part.blocks(range(1, len(part) - 2 - index.BUCKETS))
    )
    return sorted(packs.from_record(record)["document"]["id"] for record in records)


def test_a_repeat_tags_only_changes_and_equals_a_scan_from_scratch(folder, past, tmp_path, tagged):
    out = tmp_path / "out"

    def repeat(**options):
        tagged.clear()
        results, count = scan(folder, out, **options), len(tagged)
        assert results == scan(folder, tmp_path / "fresh", **options)
        shutil.rmtree(tmp_path / "fresh")
        assert stored_ids(out) == sorted(path.name for path in folder.iterdir())
        return count

    assert repeat(sources=SOURCES, archive=past) == 9
    archive_index = {path: path.stat().st_mtime_ns for path in out.glob("state/index-*")}
    assert repeat(sources=SOURCES, archive=past) == 0
    write_files(folder, {"late.txt": f"{CLASS['student-6'][0]} {COPIED}"})
    assert repeat(sources=SOURCES, archive=past) == 1
    assert archive_index == {path: path.stat().st_mtime_ns for path in out.glob("state/index-*")}
    assert archive_index
    (past / "1.txt").unlink()
    assert repeat(archive=past) == 0
    (folder / "student-5.txt").unlink()
    assert repeat() == 0
    assert not list(out.glob("state/archive-*"))


@pytest.mark.parametrize("damage", ["a changed byte", "cut short", "deleted"])
def test_any_damaged_file_of_the_state_is_made_again(folder, past, tmp_path, damage):
    out, options = tmp_path / "out", {"sources": SOURCES, "archive": past}
    expected, rng = scan(folder, out, **options), random.Random(0)
    for path in [*sorted(out.glob("state/*.pack")), out / "_manifest.json"]:
        data = bytearray(path.read_bytes())
        for at in rng.sample(range(len(data)), 1 + len(data) // 200):
            data[at] ^= 1
        path.write_bytes(data if damage == "a changed byte" else data[: len(data) // 2])
        if damage == "deleted":
            path.unlink()
        scan(folder, out, classmates=False, **options)  # other options make it read the state
        assert scan(folder, out, **options) == expected, path.name


@pytest.mark.parametrize("night", ["an empty mount", "half a download", "an empty archive"])
def test_a_night_on_which_nothing_can_be_read_keeps_the_report(folder, past, tmp_path, night):
    out = tmp_path / "out"
    scan(folder, out, archive=past)
    report = {name: data for name, data in contents(out).items() if "state" not in name}
    for path in (past if night == "an empty archive" else folder).iterdir():
        path.unlink()
    if night == "half a download":
        write_files(folder, {"class.zip": b"PK\3\4 and no more"})
    with pytest.raises(l1seg.InputError, match=r"could be read.*--allow-empty"):
        scan(folder, out, archive=past)
    assert report.items() <= contents(out).items()
    read = [each for each in scan(folder, out, archive=past, allow_empty=True) if not each.reason]
    assert len(read) == len(list(out.glob("essays/*"))) == (6 if night == "an empty archive" else 0)


def test_only_what_was_read_is_counted(folder, tmp_path):
    readings = shutil.copytree(SOURCES, tmp_path / "readings")
    write_files(readings, {"chapter.docx": b"PK\3\4 and no more"})
    (tmp_path / "none").mkdir()
    scan(folder, tmp_path / "out", sources=readings, archive=tmp_path / "none")
    summary = read_contents(Folder(tmp_path / "out")).summary
    assert (summary.sources, summary.archived) == (["night-trains.txt"], 0)
    assert [each[:2] for each in summary.unchecked] == [("source", "chapter.docx")]
    assert [notice.kind for notice in summary.notices] == ["empty"]
    with pytest.raises(l1seg.InputError, match=r"No files in .*none"):
        scan(folder, tmp_path / "out", sources=[readings, tmp_path / "none"])


def test_a_released_scan_opens_with_its_dismissals(tmp_path):
    released = Path(__file__).with_name("released") / "scan"
    out = shutil.copytree(released / "report", tmp_path / "report")
    results = scan(released / "class", out, sources=released / "reading.txt")
    assert [(len(each.findings), len(each.dismissed)) for each in results] == [
        (0, 1),
        (0, 1),
        (1, 0),
    ]
    # The released version cut the first passage at its quotation, so it knew another id.
    assert results[0].dismissed[0].id not in (released / "report/dismissed.txt").read_text()
    assert json.loads((out / "_manifest.json").read_text())["format_version"] == 2
    assert not [path for path in out.glob("state/*") if re.fullmatch(r"\w{32}", path.stem)]


def test_results_do_not_depend_on_parts_or_shards(tmp_path, monkeypatch):
    essays = [essay(n, SHARED_BY_TWO * (n % 2) + COPIED * (n % 9 == 0)) for n in range(40)]
    options = {"sources": SOURCES, "archive": [essay(n + 50, SHARED_BY_TWO) for n in range(15)]}
    expected = scan(essays, tmp_path / "whole", **options)
    monkeypatch.setattr(scan_tasks, "BATCH_BYTES", 2000)
    monkeypatch.setattr(index, "_SHARD_POSTINGS", 1000)
    monkeypatch.setattr(index, "_BLOCK_POSTINGS", 16)
    assert scan(essays, tmp_path / "cut", **options) == expected
    assert len(list(tmp_path.glob("cut/state/index-*"))) > 1
    assert len(list(tmp_path.glob("cut/state/submission-*"))) > 1


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_what_a_dictionary_of_seeds_does(tmp_path, seed):
    rng = np.random.default_rng(seed)
    texts = [rng.permutation(7)[: rng.integers(8)] for _ in range(10)] + [np.arange(7)] * 4
    rng.shuffle(texts)
    sources, essays = 3, 8  # and the rest is the archive

    def postings(texts):
        bounds = np.cumsum([0, *map(len, texts)])
        return index.postings_of(np.concatenate(texts).astype(np.uint32), bounds)

    (tmp_path / "shard").write_bytes(index.archive_shard(postings(texts[sources + essays :]), 0, 1))
    present = postings(texts[: sources + essays])
    archived = index.look_up(present["seed"], [packs.Pack(Folder(tmp_path), "shard")])
    hits = index.hits_of(present, archived, np.arange(essays, dtype=np.uint64), 0, sources)

    places = defaultdict(list)
    for number, text in enumerate(texts):
        for at in range(len(text) - 2):
            places[tuple(text[at : at + 3])].append((number, at))
    expected = [
        [*own, *other]
        for each in places.values()
        for own in each
        for other in each
        if own != other and sources <= own[0] < sources + essays
    ]
    assert sorted(hits[hits[:, 2] >= 0].tolist()) == sorted(expected) != []


class Shouting(Detector):
    name = "shouting"
    calls = 0

    def prepare(self, documents, texts):
        return [{"lengths": each.ends - each.starts} for each in documents]

    def find(self, comparison):
        essay = comparison.essay

        def spans():
            Shouting.calls += 1
            return [match.span() for match in re.finditer(r"\b[A-Z]{4,}\b", essay.text)]

        assert len(essay.stored[self.name]["lengths"]) == len(essay.stems)
        return [Finding(self.name, *span, score=1.0) for span in comparison.remember([], spans)]


def test_a_users_own_detector_is_run_and_remembered(tmp_path):
    essays, Shouting.calls = [essay(0, "It is WRONG."), essay(1)], 0
    scan(essays, tmp_path, detectors=[Shouting()])
    first, *_ = scan([*essays, essay(2)], tmp_path, detectors=[Shouting()])
    (finding,) = (each for each in first.findings if each.kind == "shouting")
    assert (essays[0]["text"][finding.start : finding.end], first.status) == ("WRONG", "review")
    assert (finding.shows_source, Shouting.calls) == (False, 3)
