"""Output folders: whose files are whose, damage, format versions and the lock."""

import json
import os
import threading

import pytest

from l1seg.errors import InputError
from l1seg.io.folder import CLAIM, MANIFEST, Folder
from l1seg.io.lock import locked
from tests.helpers import write_files

PATTERN = r"index\.html|state/.*[0-9a-f]{32}"
OWN = {"index.html", f"state/deep/{'a' * 32}"}
DAMAGE = [b"", b"\0" * 40, b"\xff\xfe{", b"[1]", b'{"kind": "scan"}', b'{"kind":1,"files":"("}']


@pytest.fixture(params=["local", "memory"])
def folder(request, tmp_path):
    folder = Folder(tmp_path if request.param == "local" else f"memory://{tmp_path.name}")
    folder.write("notes.txt", "The teacher's own.")
    folder.claim("scan", PATTERN)
    for name in OWN:
        folder.write(name, "x")
    return folder


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("manifest", [None, "whole", "released", "empty"])
def test_a_damaged_claim_is_made_again(folder, damage, manifest):
    if manifest == "whole":
        folder.write_manifest("scan", 1)
    elif manifest:
        folder.write(MANIFEST, '{"kind": "scan", "format_version": 1}' * (manifest == "released"))
    folder.write(CLAIM, damage)
    folder.claim("scan", PATTERN)
    assert folder.own_files() - {MANIFEST} == OWN
    folder.keep_only([])
    assert folder.exists("notes.txt")
    assert not folder.exists("index.html")


def test_a_damaged_claim_does_not_hand_over_the_users_files(tmp_path):
    write_files(tmp_path, {CLAIM: "", "index.html": "Mine.", f"part-{'a' * 32}.parquet": "x"})
    with pytest.raises(InputError, match=r"index\.html is not l1seg's"):
        Folder(tmp_path).claim("scan", PATTERN)


def test_a_new_claim_keeps_old_files_and_spares_the_users(folder):
    with pytest.raises(InputError, match=r"notes\.txt is not l1seg's"):
        folder.claim("scan", r"notes\.txt")
    with pytest.raises(InputError, match="holds an l1seg scan"):
        folder.claim("model", PATTERN)
    folder.claim("scan", r"index\.html")
    assert folder.own_files() == OWN


def test_the_users_own_subfolders_are_not_listed(tmp_path, monkeypatch):
    write_files(tmp_path, {"photos/2026/a.jpg": "x", "state/b": "x"})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    Folder(tmp_path).claim("scan", PATTERN)
    assert {os.path.basename(path) for path in listed} == {tmp_path.name, "state"}


def test_older_manifests_are_migrated_step_by_step_or_refused(folder):
    folder.write_manifest("scan", 1, size=3)
    steps = {1: lambda old: old | {"width": old["size"]}, 2: lambda old: old | {"area": 9}}
    manifest = folder.read_manifest("scan", 3, steps)
    assert (manifest["format_version"], manifest["width"], manifest["area"]) == (3, 3, 9)
    assert json.loads(folder.read(MANIFEST))["format_version"] == 1
    with pytest.raises(InputError, match="version 1, which this l1seg cannot convert to 3"):
        folder.read_manifest("scan", 3, {2: steps[2]})
    folder.write_manifest("scan", 1)
    with pytest.raises(InputError, match="damaged"):
        folder.read_manifest("scan", 3, steps)
    with pytest.raises(InputError, match="upgrade l1seg"):
        folder.read_manifest("scan", 0)


def test_a_second_run_waits_for_the_first(folder):
    order = []

    def second():
        with locked(folder):
            order.append("second")

    with locked(folder):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.2)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]
