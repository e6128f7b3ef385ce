"""Each fault ends with the output of an undisturbed run."""

import os
import resource
import signal
import subprocess

import duckdb
import pandas as pd
import psutil
import pytest

import l1seg
from l1seg.pipelines import scan_tasks
from recipes.example import essays
from tests.helpers import COMMAND, cli, contents, json_lines, wait_until, write_files, write_jsonl

pytestmark = pytest.mark.xdist_group("faults")  # they share a large corpus


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("large") / "essays.jsonl", essays(per_cell=500))


@pytest.fixture(scope="module")
def undisturbed(large):
    l1seg.tag(large, large.parent / "corpus")
    return contents(large.parent / "corpus")


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # Tests that run in the background would hand on their deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def stamps(folder, pattern):
    return {path: path.stat().st_mtime_ns for path in folder.glob(pattern)}


def kill_midway(arguments, out, pattern):
    """SIGKILL a run once it has finished some new parts, and return those."""
    before, run = stamps(out, pattern), start(*arguments, "--out", out)
    wait_until(lambda: len(stamps(out, pattern).keys() - before.keys()) > 1)
    os.killpg(run.pid, signal.SIGKILL)
    run.communicate()
    assert run.returncode == -signal.SIGKILL
    return {path: stamp for path, stamp in stamps(out, pattern).items() if path not in before}


def kill_a_worker(run):
    max(psutil.Process(run.pid).children(), key=lambda child: child.memory_info().rss).kill()


def test_a_worker_killed_mid_task(large, undisturbed, tmp_path):
    run = start("tag", large, "--out", tmp_path, "--workers", 2)
    wait_until(lambda: list(tmp_path.glob("part-*")))
    kill_a_worker(run)
    assert "6000 read, 0 skipped, 0 failed" in run.communicate()[1]
    assert contents(tmp_path) == undisturbed


def test_a_worker_killed_in_a_study(corpus_file, tmp_path):
    options = ("--studies", "paper", "--tables", 3, "--workers", 1)
    run = start("experiment", corpus_file, *options, "--out", tmp_path / "a")
    wait_until(lambda: list(tmp_path.glob("a/work/*.parquet")))
    kill_a_worker(run)
    run.communicate()
    l1seg.experiment(corpus_file, tmp_path / "b", studies="paper", tables=3)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_killed_tagging_resumes(large, undisturbed, tmp_path):
    finished = kill_midway(("tag", large), tmp_path, "part-*")
    l1seg.tag(large, tmp_path)
    assert finished.items() < stamps(tmp_path, "part-*").items()
    assert contents(tmp_path) == undisturbed


def test_a_killed_tagging_leaves_the_old_corpus_whole(corpus_file, large, undisturbed, tmp_path):
    old = [row["text"] for row in l1seg.tag(corpus_file, tmp_path)]
    kill_midway(("tag", large), tmp_path, "**/part-*")
    assert pd.read_parquet(tmp_path)["text"].tolist() == old
    assert duckdb.sql(f"select count(*) from '{tmp_path}/*.parquet'").fetchall() == [(len(old),)]
    l1seg.tag(large, tmp_path)
    assert contents(tmp_path) == undisturbed


def test_two_taggings_into_one_folder_take_turns(corpus_file, large, tmp_path):
    first = start("tag", large, "--out", tmp_path)
    wait_until(lambda: list(tmp_path.glob("part-*")))
    second = l1seg.tag(corpus_file, tmp_path)
    first.communicate()
    assert first.returncode == 0
    assert pd.read_parquet(tmp_path)["id"].tolist() == [row["id"] for row in second]


def test_a_killed_experiment_resumes(corpus_file, tmp_path):
    finished = kill_midway(
        ("experiment", corpus_file, "--studies", "paper"), tmp_path / "a", "work/*.parquet"
    )
    for out in "ab":
        l1seg.experiment(corpus_file, tmp_path / out, studies="paper")
    assert finished.items() < stamps(tmp_path / "a", "work/*.parquet").items()
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_killed_scan_leaves_the_last_report_and_resumes(tmp_path, monkeypatch):
    # White space makes the batches, and so the parts, many without making the matching long.
    records = [record | {"text": record["text"] + " " * 20_000} for record in essays(per_cell=25)]
    source, out = write_jsonl(tmp_path / "class.jsonl", records[-20:]), tmp_path / "out"
    l1seg.scan(source, out, encoder=False)
    report = {name: data for name, data in contents(out).items() if name.endswith(".html")}
    write_jsonl(source, records)
    kill_midway(("scan", source, "--no-encoder"), out, "state/submission-*.pack")
    assert report.items() <= contents(out).items()

    fresh, tagged = l1seg.scan(records, tmp_path / "fresh", encoder=False), []
    real = scan_tasks.tagged
    monkeypatch.setattr(
        scan_tasks, "tagged", lambda batch, how: tagged.extend(batch.items) or real(batch, how)
    )
    assert l1seg.scan(source, out, encoder=False) == fresh
    assert 0 < len(tagged) < len(records) - 60


def test_ctrl_c_leaves_no_process(large, undisturbed, tmp_path):
    run = start("tag", large, "--out", tmp_path, "--workers", 2)
    wait_until(lambda: list(tmp_path.glob("part-*")))
    children = psutil.Process(run.pid).children(recursive=True)
    os.killpg(run.pid, signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    wait_until(lambda: all(not c.is_running() or c.status() == "zombie" for c in children), 10)
    l1seg.tag(large, tmp_path)
    assert contents(tmp_path) == undisturbed


def test_a_disk_that_takes_no_more(large, undisturbed, tmp_path):
    def fill_disk():  # writes past this size fail part-way, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert (
        "storage failed"
        in cli("tag", large, "--out", tmp_path, status=1, preexec_fn=fill_disk).stderr
    )
    assert {*contents(tmp_path)} <= {".l1seg", ".l1seg-lock"}
    l1seg.tag(large, tmp_path)
    assert contents(tmp_path) == undisturbed


def test_a_rerun_with_fewer_inputs_other_settings_or_a_damaged_part(corpus_file, tmp_path):
    l1seg.tag([corpus_file, *essays(100, seed=2)], tmp_path / "a", tokens="raw")
    for options, cut in (({"tokens": "raw"}, True), ({}, True), ({}, False), ({}, False)):
        for out in "ab":
            l1seg.tag(corpus_file, tmp_path / out, **options)
        assert contents(tmp_path / "a") == contents(tmp_path / "b")
        part = next(tmp_path.glob("a/part-*"))
        data = bytearray(part.read_bytes())
        data[100] ^= 1
        part.write_bytes(data[:100] if cut else data)


# No real file is known to crash or hang a reader, so these workers are taught to.
POISON = """
import os, time
from l1seg.io import batches

def dask_setup(worker):
    read = batches.with_text
    def poisoned(document, data, encoding):
        if data == b"crash":
            os.abort()
        if data == b"hang":
            time.sleep(600)
        return read(document, data, encoding)
    batches.with_text = poisoned

    from l1seg.text import tagger
    tokenize = tagger.tokenize
    tagger.tokenize = lambda texts, split: os.abort() if "huge" in texts else tokenize(texts, split)
"""


def test_a_file_that_kills_or_hangs_its_worker_fails_alone(tmp_path):
    texts = {
        "a.txt": "One here.",
        "b.txt": "crash",
        "c.txt": "hang",
        "d.txt": "huge",
        "e.txt": "Two here.",
    }
    write_files(
        tmp_path, {"poison.py": POISON} | {f"in/{name}": text for name, text in texts.items()}
    )
    settings = {"DASK_DISTRIBUTED__WORKER__PRELOAD": repr([str(tmp_path / "poison.py")])}
    settings["DASK_L1SEG__FILE_SECONDS"] = "0.5"
    done = cli(
        "tag",
        "in",
        "--out",
        "out",
        "--json",
        "--workers",
        2,
        cwd=tmp_path,
        env=os.environ | settings,
    )
    lines = json_lines(done.stdout)
    assert [line["status"] for line in lines] == ["ok", "failed", "failed", "failed", "ok"]
    assert "crashed or hung" in lines[1]["reason"]
    assert "more memory" in lines[3]["reason"]
