import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from l1seg.io.batches import read_documents
from l1seg.io.document import Document
from l1seg.io.reading import Reader
from l1seg.text.settings import TagSettings
from l1seg.text.tagger import tag_documents
from l1seg.text.texts import Texts

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "l1seg/data/example"
REFERENCE = ROOT / "tests/reference"
COMMAND = [sys.executable, "-m", "l1seg"]


def cli(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def read(inputs, **options):
    items = (item for batch in Reader(inputs, **options).batches() for item in batch.singles())
    return {each.id: each for each in read_documents(items)}


def tagged(*texts, **settings):
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    return tag_documents(documents, TagSettings(**settings))


def texts_of(*texts):
    return Texts.from_table(tagged(*texts))


def sentences_of(text, **settings):
    (row,) = tagged(text, **settings).to_pylist()
    starts = row["sentence_starts"]
    return [" ".join(row["tokens"][a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]


def missing(name):
    """CI installs every program that the tests drive; elsewhere a missing one skips its tests."""
    (pytest.fail if os.environ.get("L1SEG_REQUIRE_PROGRAMS") else pytest.skip)(f"no {name}")


def program(name):
    return shutil.which(name) or missing(name)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
