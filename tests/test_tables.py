"""Tables as programs really write them, and corpora that come cut into tokens."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from l1seg.errors import InputError
from l1seg.io.batches import read_documents
from l1seg.io.files import File
from l1seg.io.reading import Reader
from l1seg.io.records import Columns, table_documents
from l1seg.text.settings import TagSettings
from l1seg.text.tagger import tag_documents
from tests.helpers import ROOT, read, write_files
from tests.test_reading import workbook

CASES = ROOT / "tests/cases/tables"


def texts(inputs, **options):
    return {
        id_: document.reason or document.text for id_, document in read(inputs, **options).items()
    }


def test_the_text_is_as_it_was_typed(tmp_path):
    assert texts(CASES / "strict.xlsx") == {"a": "Essay."}
    assert texts(CASES / "carriage-returns.xlsx") == {"a": "First paragraph.\r\nSecond paragraph."}
    assert texts(CASES / "opening-quote.tsv") == {
        "a": "Plain essay.",
        "b": '"Time is money" said my father.',
        "c": "Third essay.",
    }
    write_files(tmp_path, {"a.xlsx": workbook([["id", "text"], ["a", "A_x000B_b, var_x0041_."]])})
    assert texts(tmp_path) == {"a": "A\vb, var_x0041_."}


@given(st.lists(st.text('ab ",', min_size=1).filter(str.strip), min_size=1, max_size=5))
def test_a_tsv_with_a_row_on_each_line_loses_no_row(cells):
    data = "id\ttext\tl1\n" + "".join(f"{n}\t{cell}\tThai\n" for n, cell in enumerate(cells))
    file = File("a.tsv", "a.tsv", len(data), lambda: io.BytesIO(data.encode()))
    found = [document.text for document in table_documents(file, Columns({}))]
    # Cells that are all well quoted may as well have come from a spreadsheet.
    unquoted = [next(csv.reader([cell], delimiter="\t"))[0] for cell in cells]
    assert found in (cells, unquoted)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_a_table_in_another_code_page(tmp_path, name):
    content = {
        "a.csv": "id,text\na,I don’t know.",
        "a.jsonl": '{"id": "a", "text": "I don’t know."}',
    }
    write_files(tmp_path, {name: content[name].encode("gbk")})
    assert [notice.kind for notice in read(tmp_path)["a"].notices] == ["garbled"]
    assert texts(tmp_path, encoding="GBK") == {"a": "I don’t know."}
    with pytest.raises(InputError, match="no encoding 'chinese2'"):
        Reader(tmp_path, encoding="chinese2")


def test_partition_keys_are_columns(tmp_path):
    rows = {"id": list("abc"), "text": ["A.", "B.", "C."], "l1": ["Swiss German", "Thai", None]}
    pd.DataFrame(rows).assign(prompt="1/2").to_parquet(tmp_path, partition_cols=["l1", "prompt"])
    write_files(tmp_path, {"_SUCCESS": "", "_common_metadata": "PAR1"})
    for options in ({}, {"authors": "auto"}):
        found = {d.id: (d.l1, d.prompt, d.author) for d in read(tmp_path, **options).values()}
        assert found == {id_: (l1, "1/2", None) for id_, l1 in zip("abc", rows["l1"], strict=True)}


def test_gold_boundaries_are_offsets_and_leave_the_sentences_alone(tmp_path):
    text = "One is here. Two is here. Three is here."
    cells = ["[13, 26]", "0; 26; 13", "13 26", "[]", "", "[99]", "two", "-1"]
    frame = pd.DataFrame({"text": text, "gold_boundaries": cells})
    expected = [[13, 26]] * 3 + [[], None] + ["failed"] * 3
    frame.to_csv(tmp_path / "a.csv")
    lists = pd.DataFrame({"text": text, "gold_boundaries": [[13, 26], [], None]})
    lists.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    lists.to_parquet(tmp_path / "a.parquet")

    def boundaries(inputs):
        return ["failed" if d.reason else d.gold_boundaries for d in read(inputs).values()]

    assert boundaries(tmp_path / "a.csv") == expected
    # pandas writes its index as a column with no name, which stands for no field.
    assert {document.segments for document in read(tmp_path / "a.csv").values()} == {None}
    for inputs in (
        tmp_path / "a.jsonl",
        tmp_path / "a.parquet",
        pd.read_parquet(tmp_path / "a.parquet"),
    ):
        assert boundaries(inputs) == expected[2:5]
    (row,) = tag_documents([read(lists)["row:1"]], TagSettings()).to_pylist()
    assert [row["token_starts"][token] for token in row["sentence_starts"]] == [0, 13, 26]
    assert row["segments"] is None


def conllu(*lines):
    def expanded(line):
        if not line or line.startswith("#"):
            return line
        number, form, *glued = line.split()
        return "\t".join([number, form, *"_______", "SpaceAfter=No" if glued else "_"])

    return "\n".join(map(expanded, lines)) + "\n"


CONLLU = conllu(
    *("# global.columns = ID FORM", "# newdoc id = a", "# meta::L1 = Korean", "# author = w1"),
    *("# sent_id = 1", "# text = I don't know", "1 I", "2-3 don't", "2 do", "3 n't", "4 know", ""),
    *("1 it", "1.1 really", "2 is", '3 " +', "4 text +", '5 " +', "6 .", ""),
    *("# newdoc id = b", "# language = en", "# newpar id = p1", "1 Yes +", "2 .", ""),
)
TEI = """<?xml version="1.0"?>
<teiCorpus xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>All</title></teiHeader>
<TEI xml:id="a"><teiHeader><fileDesc><titleStmt><author>w1</author></titleStmt></fileDesc>
  <profileDesc><langUsage><language ident="en">English</language></langUsage>
  <person><langKnowledge><langKnown tag="ko" level="L1">Korean</langKnown></langKnowledge></person>
  </profileDesc></teiHeader>
  <text><body><p><s><w>I</w><w>don't</w> <choice> <sic>know</sic> <corr>knew</corr> </choice></s>
    <s>it <del>was</del><add>is</add><note>tense</note>
       "te<lb break="no"/>xt"<!-- sic --><pc>.</pc></s></p></body></text></TEI>
<TEI xml:id="b"><teiHeader><language>English</language></teiHeader>
  <text><body><p>Yes.</p></body></text></TEI></teiCorpus>"""
TOKENS = [
    *(("a", 1, word, "Korean", "w1") for word in ("I", "don't", "know")),
    *(("a", 2, word, "Korean", "w1") for word in ("it", "is", '"', "text", '"', ".")),
    *(("b", 1, word, "", "") for word in ("Yes", ".")),
]


def token_table(header):
    return "\n".join("\t".join(map(str, row)) for row in [header.split(), *TOKENS])


ANNOTATED = {
    "a.conllu": CONLLU,
    "windows.conllu": CONLLU.replace("\n", "\r\n").encode("utf-8-sig"),
    "a.xml": TEI,
    "a.tsv": token_table("doc_id sentence_id token L1 author"),
    "spacy.tsv": token_table("id sent_id text l1 author"),
    "a.parquet": pd.DataFrame(TOKENS, columns="file sent form l1 author".split()).to_parquet(),
}


@pytest.mark.parametrize("name", ANNOTATED)
def test_annotated_corpora_are_documents_with_their_own_sentences(tmp_path, name):
    write_files(tmp_path, {name: ANNOTATED[name], "z.txt": "Another."})
    first, second, _ = read(tmp_path).values()
    assert [(d.id, d.l1, d.author) for d in (first, second)] == [
        ("a", "Korean", "w1"),
        ("b", None, None),
    ]
    is_spaced = name.endswith((".tsv", ".parquet"))
    assert first.text == "I don't know\nit is " + ('" text " .' if is_spaced else '"text".')
    (row,) = tag_documents([first], TagSettings()).to_pylist()
    assert [row["tokens"][start] for start in row["sentence_starts"]] == ["I", "it"]


def test_an_annotated_file_of_one_document_goes_by_its_name(tmp_path):
    files = {
        "a.conllu": conllu("1 Yes +", "2 .", "", "# newpar", "1 No"),
        "b.xml": '<TEI><teiHeader><note type="prompt">Trains</note></teiHeader><text l1="Thai">'
        "<body><head>Trains</head><p>I like\n them.</p></body></text></TEI>",
        "c.conllu": "1\tYes\n",
        "d.xml": "<essays><essay>Other markup is not prose.</essay></essays>",
        "labels.csv": "file,l1\na.conllu,Polish\n",
    }
    a, b, c, d = read(write_files(tmp_path, files)).values()
    assert (a.id, a.text, a.l1) == ("a.conllu", "Yes.\n\nNo", "Polish")
    assert (b.id, b.text, b.l1, b.prompt) == ("b.xml", "Trains\n\nI like them.", "Thai", "Trains")
    assert not b.sentence_per_line
    assert "line 1 does not have CoNLL-U's ten columns" in c.reason
    assert d.status == "failed"


def test_a_quotation_mark_as_a_token_swallows_no_rows(tmp_path):
    write_files(tmp_path, {"a.csv": token_table("doc sent token l1 author").replace("\t", ",")})
    assert "row 7 has a stray quotation mark" in texts(tmp_path)["a.csv"]


def test_short_texts_are_not_taken_for_tokens():
    frame = pd.DataFrame({"id": list("aaaa"), "text": ["Yes.", "No.", "Yes.", "No."]})
    (batch,) = Reader(frame).batches()
    assert len(read_documents(batch.items)) == 4
    assert len(read(frame.assign(id=list("abcd"), text="Two words.", tag="x"))) == 4


def test_icnale_is_read_once(tmp_path):
    essays = ["WE_CHN_PTJ0_001_B1_1.txt", "WE_ENS_SMK0_002_XX_1.txt"]
    folders = ["WE_0_Unclassified_Unmerged", "WE_1_Classified_Unmerged/B1", "Tagged"]
    files = {f"ICNALE/{folder}/{name}": folder for folder in folders for name in essays}
    files["ICNALE/WE_2_Classified_Merged/WE_CHN_PTJ_B1_1.txt"] = "All of them."
    files["mine.txt"] = "Mine."
    found = read(write_files(tmp_path, files)).values()
    assert [(d.text, d.l1) for d in found] == [
        (folders[0], "CHN"),
        (folders[0], "English"),
        ("Mine.", None),
    ]
