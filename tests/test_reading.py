import csv
import gzip
import io
import json
import zipfile
from dataclasses import replace
from unittest import mock

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import l1seg
from l1seg.io import limits, shards
from l1seg.io.files import File
from l1seg.io.labels import unify
from l1seg.io.records import Columns, table_documents
from recipes.example import essays
from tests.helpers import cli, json_lines, read, write_files, write_jsonl

HEADER = ["ID", " Text", "Language", "segments"]
ROWS = [["007", 'One, "two";\nthree é.', "Korean", 2], ["8", "Four.", None, None]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(out)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


UNTIDY = [["Essays, spring term"], [], HEADER, ROWS[0], ["", "", "", ""], ROWS[1]]
TABLES = {
    "a.csv": delimited([HEADER, *ROWS]),
    "excel.csv": ("sep=;\r\n" + delimited(UNTIDY, ";")).encode("cp1252"),
    "a.tsv": delimited(UNTIDY, "\t").encode("utf-16"),
    "A.CSV.gz": gzip.compress(delimited([HEADER, *ROWS]).encode("utf-8-sig")),
    "a.xlsx": workbook(UNTIDY),
    "a.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"essays": RECORDS}),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "a.jsonl.gz": gzip.compress("\n\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig")),
    "a.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "a.zip": zipped({"inner/a.csv": delimited([HEADER, *ROWS])}),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_table_gives_the_same_records(tmp_path, name):
    documents = read(write_files(tmp_path, {name: TABLES[name]}) / name)
    assert [[d.id, d.text, d.l1, d.segments] for d in documents.values()] == ROWS


@given(
    st.lists(st.text(alphabet="ab ,;|\t\"\n'é").map("w{}w".format), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_delimited_text_comes_back_as_written(tmp_path_factory, texts, delimiter):
    table = delimited([["id", "text"], *enumerate(texts)], delimiter)
    folder = write_files(tmp_path_factory.mktemp("csv"), {"a.csv": table})
    assert [document.text for document in read(folder).values()] == texts


@given(
    st.binary(max_size=80), st.sampled_from("txt md html rtf csv json jsonl docx pdf zip".split())
)
def test_any_bytes_give_a_document_or_a_cause(tmp_path_factory, data, extension):
    data = (b"{\\rtf1 " if extension == "rtf" else b"") + data
    documents = read(write_files(tmp_path_factory.mktemp("bytes"), {f"a.{extension}": data}))
    assert documents
    assert all(bool(document.text) != bool(document.reason) for document in documents.values())


def test_columns_can_be_named_and_a_missing_one_is_named(tmp_path):
    path = write_files(tmp_path, {"a.csv": "name,essay\nx,Hello there.\n"}) / "a.csv"
    assert read(path, column={"text": "Essay", "id": "name"})["x"].text == "Hello there."
    with pytest.raises(
        l1seg.InputError, match=r"no 'text' column, only name, essay.*--column text="
    ):
        read(path)
    with pytest.raises(l1seg.InputError, match="no 'mother' column"):
        read(path, column={"text": "essay", "l1": "mother"})


def test_spelt_out_missing_values_are_missing(tmp_path):
    table = "id,text,author,l1,segments\nNA,Hello.,NA,n/a,NaN\n"
    document = read(write_files(tmp_path, {"a.csv": table}))["NA"]
    assert (document.author, document.l1, document.segments, document.status) == (
        None,
        None,
        None,
        "ok",
    )


def test_a_bad_row_fails_alone(tmp_path):
    files = {
        "a.jsonl": '{"text": "One."}\n{broken\n{"text": "Two.", "segments": "x"}\n{"id": "z"}\n'
    }
    files["b.csv"] = "id,text\n1,Unquoted, with a comma\n2,Fine.\n"
    statuses = {
        id_: document.status for id_, document in read(write_files(tmp_path, files)).items()
    }
    assert [id_ for id_, status in statuses.items() if status == "ok"] == ["a.jsonl:1", "2"]
    assert len(statuses) == 6


def test_ids_of_folders_globs_and_archives(tmp_path):
    inner = zipped({"c.txt": "C.", "../../up.txt": "Up.", "__MACOSX/._c.txt": "x"})
    write_files(
        tmp_path, {"in/x/a.txt": "A.", "in/y/a.txt": "B.", "in/z.zip": zipped({"n.zip": inner})}
    )
    before = set(tmp_path.rglob("*"))
    assert list(read(tmp_path / "in")) == [
        "x/a.txt",
        "y/a.txt",
        "z.zip/n.zip/../../up.txt",
        "z.zip/n.zip/c.txt",
    ]
    assert list(read(tmp_path / "in/*/a.txt")) == ["x/a.txt", "y/a.txt"]
    assert list(read(tmp_path / "in/x/a.txt")) == ["a.txt"]
    assert len(read([tmp_path / "in/x/a.txt", tmp_path / "in/y/a.txt"])) == 2
    assert set(tmp_path.rglob("*")) == before


def test_output_inside_the_input_is_not_read_back(tmp_path):
    write_files(tmp_path, {"a.txt": "I like the trains in my country very much, and so do you."})
    l1seg.tag(tmp_path, tmp_path / "corpus")
    l1seg.scan(tmp_path, tmp_path / "scan")
    l1seg.segment(tmp_path, html=tmp_path / "page.html")
    assert list(read(tmp_path)) == ["a.txt"]
    with pytest.raises(l1seg.InputError, match="overwritten"):
        l1seg.segment(tmp_path, html=tmp_path / "a.txt")


def test_labels_take_their_commonest_spelling():
    assert (
        unify(["KOR", "Korean", "korean", "Korean", "GER", "DEU", "DEU"])
        == ["Korean"] * 4 + ["DEU"] * 3
    )


def test_research_corpora(tmp_path):
    files = {
        "nli/data/essays/dev/original/00001.txt": "One.",
        "nli/data/essays/dev/tokenized/00001.txt": "One .",
        "nli/data/labels/dev/labels.dev.csv": "test_taker_id,speech_prompt,essay_prompt,L1\n"
        "00001,P1,P2,CHI\n",
        "pelic/PELIC_compiled.csv": "answer_id,anon_id,L1,level_id,question_id,version,text\n"
        "1,aa1,Thai,4,9,1,First.\n2,aa1,Thai,4,9,2,Redraft.\n",
        "icnale/WE_ENS_PTJ0_001_XX_1.txt": "Native.",
        "books/a.txt": "Book.",
        "books/labels.csv": "file,author,l1\na.txt,Someone,Polish\n",
    }
    write_files(tmp_path, files)

    def described(name):
        return [
            (d.text, d.l1, d.prompt, d.author, d.split, d.status)
            for d in read(tmp_path / name).values()
        ]

    assert described("nli") == [("One.", "CHI", "P2", None, "dev", "ok")]
    assert described("pelic") == [
        ("First.", "Thai", "9", "aa1", None, "ok"),
        ("", "Thai", "9", "aa1", None, "skipped"),
    ]
    assert described("icnale") == [("Native.", "English", "PTJ", "ENS_001", None, "ok")]
    assert described("books") == [("Book.", "Polish", None, "Someone", None, "ok")]


def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    resource = pytest.importorskip("resource")
    megabyte, nested = b" " * (1 << 20), zipped({"a.txt": "Deep."})
    for _ in range(limits.ARCHIVE_DEPTH):
        nested = zipped({"n.zip": nested})
    claimed = bytearray(zipped(dict.fromkeys("abcde", "x")))
    for entry in (at for at in range(len(claimed)) if claimed[at : at + 4] == b"PK\x01\x02"):
        claimed[entry + 24 : entry + 28] = b"\xf0" * 4  # each member's unpacked size
    files = {
        "bomb.txt.gz": gzip.compress(megabyte) * 4000,
        "bomb.jsonl.gz": gzip.compress(megabyte) * 4000,
        "bomb.docx": zipped({"word/document.xml": megabyte * 65}),
        "long.txt": b"word " * (limits.TEXT_CHARACTERS // 4),
        "huge.zip": bytes(claimed),
        "nested.zip": nested,
        "fine.txt": "Fine.",
    }
    with open(write_files(tmp_path / "in", files) / "sparse.txt", "wb") as sparse:
        sparse.truncate(1 << 34)

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))

    done = cli(
        "tag",
        tmp_path / "in",
        "--out",
        tmp_path / "out",
        "--json",
        preexec_fn=cap_memory,
        timeout=60,
    )
    assert [
        line["id"] for line in json_lines(done.stdout) if "limit" not in (line["reason"] or "")
    ] == ["fine.txt"]
    assert "1 read, 0 skipped, 7 failed." in done.stderr


def test_a_json_array_saved_as_json_lines(tmp_path):
    folder = write_files(
        tmp_path, {"a.jsonl": '[\n {"id": "a", "text": "One."},\n {"text": "Two."}\n]'}
    )
    assert [document.text for document in read(folder).values()] == ["One.", "Two."]


LINES = st.sampled_from(
    [
        '{"text": "Caf\u00e9 one."}',
        '{"id": "x", "text": "A\u2028b"}',
        "",
        " ",
        "{",
        "[1]",
        '{"l1": "Thai"}',
    ]
)


@given(
    st.lists(st.tuples(LINES, st.sampled_from(["\n", "\r\n", "\r"]))),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_table_in_shards_reads_as_it_does_whole(lines, encoding):
    data = ('{"text": "First."}\n' + "".join(map("".join, lines)) + " " * 30).encode(encoding)
    columns, file = Columns({}), File("a.jsonl", "a.jsonl", len(data), lambda: io.BytesIO(data))
    with mock.patch.object(shards, "SHARD_BYTES", 25):
        for each in (
            file,
            replace(file, version="shared", read_range=lambda start, end: data[start:end]),
        ):
            pieces = shards.shards_of(each, columns, map)
            found = [document for shard in pieces for document in shard.read()]
            assert found == list(table_documents(file, columns))


@pytest.mark.parametrize("last", ["", "{"])
def test_a_batch_with_no_readable_row_stops_no_command(last, model_folder, tmp_path):
    records = essays(per_cell=4)
    records[-1]["notes"] = "x" * shards.SHARD_BYTES  # so that the last line is a shard of its own
    path = write_jsonl(tmp_path / "essays.jsonl", records)
    path.write_text(f"{path.read_text()}{last}\n")
    rows = len(records) + len(last)
    assert len(list(l1seg.tag(path, tmp_path / "corpus"))) == rows
    for inputs in (path, tmp_path / "corpus"):
        assert len(l1seg.train(inputs, tmp_path / "model").labels) == 3
        assert len(l1seg.identify(inputs, model_folder)) == rows
        assert len(l1seg.scan(inputs, tmp_path / "scan")) == rows
