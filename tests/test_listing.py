"""Finding an input's files: nothing is lost in silence, and an unchanged input is recognised."""

import io
import json
import os
import ssl
import subprocess
import sys
import tempfile
import threading
import warnings
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import pandas as pd
import pytest
from botocore.exceptions import ClientError
from fsspec.implementations.memory import MemoryFileSystem
from s3fs.errors import translate_boto_error

from l1seg.errors import InputError
from l1seg.io.folder import CLAIM, Folder
from l1seg.io.reading import Reader
from tests.helpers import ROOT, program, read, write_files
from tests.test_reading import zipped

CASES = ROOT / "tests/cases"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions or links")


def outcomes(inputs, **options):
    return {
        id_: document.reason or document.text for id_, document in read(inputs, **options).items()
    }


# Root can list any folder, so the process gives that up once it has imported what it needs.
AS_AN_ORDINARY_USER = """
import json, os, sys
from tests.helpers import read

read(sys.argv[1] + "/a.txt")
if os.geteuid() == 0:
    os.setuid(65534)
print(json.dumps([{d.id: d.reason for d in read(each).values()} for each in sys.argv[1:]]))
"""


@posix_only
def test_a_folder_that_cannot_be_listed_fails_by_name():
    with tempfile.TemporaryDirectory() as root:  # pytest's own folders let no other user through
        os.chmod(root, 0o755)
        files = dict.fromkeys(["a.txt", "open/b.txt", "shut/c.txt", "dark/d.txt"], "Text.")
        folder = write_files(Path(root), files)
        (folder / "shut").chmod(0)
        (folder / "dark").chmod(0o444)  # its names can be listed, but not its files opened
        inputs = [root, f"{root}/*/*.txt", f"{root}/shut"]
        command = [sys.executable, "-c", AS_AN_ORDINARY_USER, *inputs]
        whole, glob, alone = json.loads(subprocess.check_output(command, cwd=ROOT))
    shut = "the folder cannot be listed, so nothing in it was read: Permission denied"
    dark = "the file cannot be opened: Permission denied"
    assert whole == {"a.txt": None, "dark/d.txt": dark, "open/b.txt": None, "shut": shut}
    assert glob == {"dark": shut, "open/b.txt": None, "shut": shut}
    assert alone == {"shut": shut}


@posix_only
def test_linked_folders_are_read_once(tmp_path):
    write_files(tmp_path, {"in/real/a.txt": "A.", "elsewhere/b.txt": "B."})
    links = {"again": "in/real", "linked": "elsewhere", "loop": "in", "up": ".", "broken": "gone"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    os.mkfifo(tmp_path / "in/pipe")
    found = outcomes(tmp_path / "in")
    assert found.keys() == {"real/a.txt", "linked/b.txt", "up", "broken", "pipe"}
    assert "holds the input" in found["up"]
    assert outcomes(f"{tmp_path}/in/link*") == {"linked/b.txt": "B."}


def test_clutter_is_ignored_but_a_file_left_in_the_cloud_is_not(tmp_path):
    clutter = ["~$a.docx", "__MACOSX/a.txt", "x/._a.txt", ".DS_Store", "x/Thumbs.db", ".git/HEAD"]
    files = dict.fromkeys([*clutter, "a.txt", ".b.docx.icloud"], "A.")
    assert outcomes(write_files(tmp_path, files)) == {
        ".b.docx.icloud": "the file is only in iCloud; download it first",
        "a.txt": "A.",
    }


class ObjectStore(MemoryFileSystem):
    """Lists and fails as s3fs does for folder markers and archived objects."""

    protocol = "objects"
    cachable = False

    @classmethod
    def _strip_protocol(cls, path):
        return "/" + path.removeprefix("objects://").strip("/")

    def find(self, path, **options):
        found = super().find(path, **options)
        for name, info in found.items():
            info |= {"ETag": "1", "StorageClass": "GLACIER" if "cold" in name else "STANDARD"}
        markers = (f"{path}/", f"{path}/x/", f"{path}/x", f"{path}/y_$folder$")
        return found | {name: {"name": name, "size": 0, "type": "file"} for name in markers}

    def _open(self, path, mode="rb", **options):
        if "cold" in path and mode == "rb":
            refusal = {"Error": {"Code": "InvalidObjectState", "Message": "Archived"}}
            raise translate_boto_error(ClientError(refusal, "GetObject"))
        return super()._open(path, mode, **options)


def test_folder_markers_are_ignored_and_archived_objects_fail(tmp_path):
    fsspec.register_implementation("objects", ObjectStore, clobber=True)
    url, cold = f"objects://{tmp_path.name}", ["cold.csv", "cold.html", "cold.txt", "cold.zip"]
    for name in [*cold, "x/a.txt"]:
        Folder(url).write(name, "A.")
    archived = dict.fromkeys(cold, "the object is in archive storage; restore it first")
    assert outcomes(url) == archived | {"x/a.txt": "A."}
    assert Reader(url).fingerprint() is None  # restoring them will not show in the listing


@pytest.mark.parametrize(("codec", "encoding"), [("utf-8", None), ("utf-8", "gbk"), ("gbk", "gbk")])
def test_names_in_a_zip_that_does_not_say_their_encoding(tmp_path, codec, encoding):
    name = "王芳_1_assignsubmission_file/作文.txt".encode(codec)
    stand_in = "x" * len(name)
    write_files(tmp_path, {"a.zip": zipped({stand_in: "A."}).replace(stand_in.encode(), name)})
    (document,) = read(tmp_path / "a.zip", encoding=encoding).values()
    assert (document.id.encode(codec), document.author) == (name, "王芳")


def test_a_document_with_a_zips_or_a_tables_extension(tmp_path):
    folder = CASES / "wrong-extension/sub"
    found = read([folder / "docx_as.zip", folder / "pdf_as.zip"])
    assert {id_: d.status for id_, d in found.items()} == {"docx_as.zip": "ok", "pdf_as.zip": "ok"}
    files = {
        "a.csv": (folder / "pdf_as.zip").read_bytes(),
        "b.xlsx": (folder / "docx_as.zip").read_bytes(),
        "half.zip": zipped({"a.txt": "A."})[:-30],
        "login.zip": "<html><p>Please log in again.</p></html>",
    }
    causes = [cause.partition(";")[0] for cause in outcomes(write_files(tmp_path, files)).values()]
    corrupt = ["the archive is corrupt"] * 2
    assert causes == ["the file is really .pdf", "the file is really .docx", *corrupt]


def test_a_scan_tells_files_of_one_name_apart(tmp_path):
    twice = io.BytesIO()
    with zipfile.ZipFile(twice, "w") as archive, warnings.catch_warnings(action="ignore"):
        archive.writestr("a.txt", "Three.")
        archive.writestr("a.txt", "Four.")
    files = {"x/a.txt": "One.", "y/a.txt": "Two.", "y/b.txt": "B.", "y/z.zip": twice.getvalue()}
    write_files(tmp_path, files)
    inputs = [tmp_path / "x", tmp_path / "y", tmp_path / "y/b.txt"]
    assert outcomes(inputs, authors="auto") == {
        "x/a.txt": "One.",
        "y/a.txt": "Two.",
        "b.txt": "B.",
        "y/z.zip/a.txt": "Three.",
        "y/z.zip/(1) a.txt": "Four.",
    }


def test_in_a_scan_a_stray_table_fails_alone(tmp_path):
    files = {
        "ann.txt": "Essay.",
        "export.csv": "id,text\n7,Typed.\n",
        "more.csv": "id,text\n7,Yes.\n",
        "poll.csv": "id,text\n1,Yes.\n1,No.\n",
        "Bo Kim_1_assignsubmission_file/data.csv": "id,text\n2,Yes.\n",
        "Bo Kim_1_assignsubmission_file/names.csv": "file,author\nann.txt,Bo Kim\n",
    }
    found = read(write_files(tmp_path, files), authors="auto")
    assert {id_ for id_, document in found.items() if not document.reason} == {"ann.txt", "7"}
    assert found.keys() - {"7"} == files.keys() - {"export.csv"}
    assert "'1' is used twice" in found["poll.csv"].reason
    assert found["ann.txt"].author is None


def test_inputs_that_hold_nothing_are_named(tmp_path):
    write_files(tmp_path, {"full/a.txt": "A.", "empty/.DS_Store": "", "empty.zip": zipped({})})
    reader = Reader([tmp_path / name for name in ("full", "empty", "empty.zip")])
    assert [Path(root).name for root in reader.empty_roots] == ["empty", "empty.zip"]


def test_an_input_inside_another_belongs_to_itself_alone(tmp_path):
    write_files(tmp_path, dict.fromkeys(["a.txt", "task.txt", "readings/r.txt"], "Text."))
    inner = [Reader(f"{tmp_path}/readings/*.txt"), Reader(tmp_path / "task.txt")]
    outer = Reader(tmp_path)
    Reader.keep_apart([*inner, outer])
    ids = [[item.document.id for item in next(r.batches()).items] for r in (*inner, outer)]
    assert ids == [["r.txt"], ["task.txt"], ["a.txt"]]


@pytest.mark.parametrize("storage", ["local", "memory"])
def test_output_with_a_damaged_claim_is_not_read_back(tmp_path, storage):
    root = Folder(tmp_path if storage == "local" else f"memory://{tmp_path.name}")
    root.write("a.txt", "A.")
    output = Folder(root.url_of("out"))
    output.claim("scan", r"findings\.txt")
    output.write("findings.txt", "Ours.")
    claim = output.read(CLAIM)
    output.write(CLAIM, "")
    assert "is damaged" in outcomes(root.url)["out"]
    output.write(CLAIM, claim)
    output.write_manifest("scan", 1)
    output.write(CLAIM, "")
    assert outcomes(root.url) == {"a.txt": "A."}


def test_the_fingerprint_changes_with_anything_that_would_be_read(tmp_path):
    write_files(tmp_path, {"a.txt": "One.", "x/b.jsonl": '{"text": "Two."}'})
    seen = [Reader(tmp_path).fingerprint()]

    def is_new(**options):
        seen.append(Reader(tmp_path, **options).fingerprint())
        return seen.count(seen[-1]) == 1

    write_files(tmp_path, {".DS_Store": "x"})
    Folder(tmp_path / "out").claim("scan", "state")
    Folder(tmp_path / "out").write("state", "x")
    assert not is_new()
    assert all([is_new(encoding="gbk"), is_new(authors="auto"), is_new(column={"text": "essay"})])
    (tmp_path / "a.txt").write_text("Uno.")
    os.utime(tmp_path / "a.txt", (1e9 + 0.5, 1e9 + 0.5))
    assert is_new()
    (tmp_path / "a.txt").rename(tmp_path / "c.txt")
    assert is_new()
    (tmp_path / "c.txt").unlink()
    assert is_new()
    assert None not in seen
    assert Reader("A text in memory.").fingerprint() is None


def test_recognising_an_input_opens_none_of_its_files(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.txt": "A.", "b.html": "B.", "c.csv": "id,l1\na,Thai", "d.zip": "D"})
    monkeypatch.setattr("builtins.open", lambda *arguments: pytest.fail(f"opened {arguments}"))
    assert Reader(tmp_path, authors="auto").fingerprint()


@pytest.fixture
def website(tmp_path, monkeypatch):
    """A folder, and the address on loopback from which it is served over TLS."""
    key, certificate, site = tmp_path / "key", tmp_path / "certificate", tmp_path / "site"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split()
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request, *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib.request._opener", None)  # it remembers whom it trusted
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield site, f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_web_addresses_need_no_other_package(website, monkeypatch):
    site, address = website
    files = {
        "my essay.html": '<p>One, with <a href="b.zip">a link</a>.</p>',
        "b.zip": zipped({"b.txt": "Two."}),
        "c.parquet": pd.DataFrame({"id": ["c"], "text": ["Three."]}).to_parquet(),
        "bare": "Four.",
    }
    write_files(site, files)
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    urls = [f"{address}/{name}" for name in files]
    assert outcomes([*urls[:2], f"{urls[2]}?token=secret", urls[3]]) == {
        "my essay.html": "One, with a link.",
        "b.txt": "Two.",
        "c": "Three.",
        "bare": "Four.",
    }
    with pytest.raises(InputError, match=r"gone\.txt: HTTP Error 404") as raised:
        Reader(f"{address}/gone.txt?token=secret")
    assert "secret" not in str(raised.value)


def test_a_web_folder_names_the_package_that_it_lacks():
    script = "import sys; sys.modules['aiohttp'] = None; from l1seg.cli import main; main()"
    command = [sys.executable, "-c", script, "segment", "https://127.0.0.1:9/essays/"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "aiohttp" in done.stderr) == (2, True)
