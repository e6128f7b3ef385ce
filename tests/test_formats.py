"""One essay, saved in every way, reads as the same essay."""

import json
import subprocess
import zipfile
from io import BytesIO

import pypdfium2
import pytest

import l1seg
from recipes.example import CLASS, READING
from tests.documents import ODF_NAMESPACES, block_quotes, kinds, notes
from tests.helpers import EXAMPLE, program, read, sentences_of, write_files

QUOTED = READING.split("\n\n")[3].strip()
PARAGRAPHS = [
    "My café résumé",
    *(
        part
        for name in ("student-2", "student-4", "student-6", "student-3")
        for part in CLASS[name]
    ),
    "The well-known writer of our reading puts it like this:",
    QUOTED,
    "That’s why I don’t fly – it costs €5 more.",
]
ESSAY = "\n\n".join(PARAGRAPHS)
COLUMNS = '<style:columns fo:column-count="2" fo:column-gap="0.5cm"/>'


def writer_document(body, page_furniture=False, columns="", numbered=False):
    """Flat ODT on small pages, so that a short essay runs over several."""
    furniture = """<style:header><text:p>Travel essay, spring term</text:p></style:header>
        <style:footer><text:p>Page <text:page-number/></text:p></style:footer>"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <office:document {ODF_NAMESPACES} office:version="1.2"
        xmlns:dc="http://purl.org/dc/elements/1.1/"
        office:mimetype="application/vnd.oasis.opendocument.text">
    <office:styles>
      <style:style style:name="Body" style:family="paragraph">
        <style:paragraph-properties fo:margin-bottom="0.3cm"/></style:style>
      <style:style style:name="Quotations" style:family="paragraph"><style:paragraph-properties
        fo:margin-left="1cm" fo:margin-right="1cm" fo:margin-bottom="0.3cm"/></style:style>
      <style:style style:name="Opening" style:family="paragraph" style:parent-style-name="Body">
        <style:paragraph-properties><style:drop-cap style:lines="2"/></style:paragraph-properties>
      </style:style>
      <style:style style:name="Banner" style:family="paragraph" style:parent-style-name="Body">
        <style:paragraph-properties fo:background-color="#000080"/></style:style>
      <style:style style:name="White" style:family="text">
        <style:text-properties fo:color="#ffffff"/></style:style>
      <style:style style:name="Tiny" style:family="text">
        <style:text-properties fo:font-size="2pt"/></style:style>
      <text:linenumbering-configuration text:number-lines="{str(numbered).lower()}"
        text:offset="0.3cm" text:increment="1"/>
    </office:styles>
    <office:automatic-styles><style:page-layout style:name="small"><style:page-layout-properties
      fo:page-width="14cm" fo:page-height="12cm" fo:margin="1cm">{columns}
      </style:page-layout-properties></style:page-layout>
    </office:automatic-styles>
    <office:master-styles><style:master-page style:name="Standard" style:page-layout-name="small">
      {furniture * page_furniture}</style:master-page></office:master-styles>
    <office:body><office:text>{body}</office:text></office:body></office:document>"""


CHANGE_INFO = (
    "<office:change-info><dc:creator>A</dc:creator><dc:date>2020-01-01T00:00:00</dc:date>"
    "</office:change-info>"
)
REVISED = f"""<text:tracked-changes>
  <text:changed-region text:id="d"><text:deletion>{CHANGE_INFO}<text:p>DELETED </text:p>
    </text:deletion></text:changed-region>
  <text:changed-region text:id="i"><text:insertion>{CHANGE_INFO}</text:insertion>
    </text:changed-region></text:tracked-changes>
<text:p>We <text:change text:change-id="d"/><text:change-start text:change-id="i"/>really \
<text:change-end text:change-id="i"/>like<office:annotation><text:p>COMMENT</text:p>\
</office:annotation> trains<text:note text:note-class="footnote"><text:note-citation>1\
</text:note-citation><text:note-body><text:p>A footnote.</text:p></text:note-body></text:note> \
a lot.</text:p>
<table:table><table:table-column table:number-columns-repeated="2"/><table:table-row>
  <table:table-cell><text:p>Left cell.</text:p></table:table-cell>
  <table:table-cell><text:p>Right cell.</text:p></table:table-cell></table:table-row></table:table>
<text:p>The <draw:frame text:anchor-type="char" svg:width="3cm"><draw:text-box><text:p>In a box.\
</text:p></draw:text-box></draw:frame>end.</text:p>"""

NOTE = """<text:note text:note-class="{}"><text:note-citation>1</text:note-citation>\
<text:note-body><text:p>{}</text:p></text:note-body></text:note>"""
FEATURES = f"""<text:p text:style-name="Opening">{PARAGRAPHS[1]}\
{NOTE.format("footnote", "See Li, page 4.")}</text:p>
<text:p text:style-name="Banner"><text:span text:style-name="White">Seen.</text:span></text:p>
<text:p text:style-name="Body">We<text:span text:style-name="White">i</text:span>like tra\
<text:span text:style-name="Tiny">x</text:span>ins\
{NOTE.format("endnote", "Slow ones.")} too.</text:p>"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    styles = ["Quotations" if each == QUOTED else "Body" for each in PARAGRAPHS]
    body = "".join(
        f'<text:p text:style-name="{s}">{p}</text:p>'
        for s, p in zip(styles, PARAGRAPHS, strict=True)
    )
    drafts = {"essay.fodt": writer_document(body, True), "revised.fodt": writer_document(REVISED)}
    drafts["features.fodt"] = writer_document(FEATURES)
    drafts["columns.fodt"] = writer_document(body, True, columns=COLUMNS)
    drafts["numbered.fodt"] = writer_document(body, True, numbered=True)
    write_files(folder, drafts)
    office = [
        program("soffice"),
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        "--headless",
    ]
    password = {"EncryptFile": ("boolean", "true"), "DocumentOpenPassword": ("string", "x")}
    locked = json.dumps({key: {"type": t, "value": value} for key, (t, value) in password.items()})
    targets = {
        "docx": "out",
        "odt": "out",
        "rtf": "out",
        "pdf": "out",
        f"pdf:writer_pdf_Export:{locked}": "locked",
    }
    for target, out in targets.items():
        command = [*office, "--convert-to", target, "--outdir", out, *drafts]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    html = "".join(
        f"<blockquote>{p}</blockquote>" if p == QUOTED else f"<p>{p}\n</p>" for p in PARAGRAPHS
    )
    write_files(
        folder / "out",
        {
            "essay.html": f"<title>No</title><style>p {{}}</style><script>no()</script>{html}",
            "essay.md": "# " + ESSAY.replace(QUOTED, f"> {QUOTED}").replace("reading", "*reading*"),
            "essay.txt": ESSAY.replace(QUOTED, f"    {QUOTED}"),
        },
    )
    return folder


def test_every_format_gives_the_same_sentences_segments_and_findings(saved, tmp_path):
    essays = str(saved / "out/essay.*")
    documents = read(essays)
    assert len(documents) == 7
    assert len(pypdfium2.PdfDocument(saved / "out/essay.pdf")) > 1
    for document in documents.values():
        assert sentences_of(document.text) == sentences_of(ESSAY), document.id

    def words(text, span):
        return tuple(text[span.start : span.end].split())

    cuts = {tuple((s.label, words(r.text, s)) for s in r.segments) for r in l1seg.segment(essays)}
    assert len(cuts) == 1
    results = l1seg.scan(essays, tmp_path, sources=EXAMPLE / "readings", classmates=False)
    found = {r.id: [(f.kind, words(documents[r.id].text, f)) for f in r.findings] for r in results}
    assert found == dict.fromkeys(documents, found["essay.txt"])
    assert [kind for kind, _ in found["essay.txt"]].count("source") == 1  # not the block quote


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf"])
def test_changes_are_accepted_and_nothing_else_is_lost(saved, extension):
    (document,) = read(saved / f"out/revised.{extension}").values()
    expected = [
        "We really like trains a lot.",
        "Left cell.",
        "Right cell.",
        "The end.",
        "A footnote.",
        "In a box.",
    ]
    assert sorted(document.text.split("\n\n")) == sorted(expected)


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf", "pdf"])
def test_every_format_gives_the_same_quotations_notes_and_notices(saved, extension):
    (essay,) = read(saved / f"out/essay.{extension}").values()
    assert (block_quotes(essay), kinds(essay)) == ([QUOTED], [])
    (document,) = read(saved / f"out/features.{extension}").values()
    paragraphs = [PARAGRAPHS[1], "Seen.", "We like trains too."]
    if extension == "pdf":  # nothing there shows that a paragraph ends with a full line
        paragraphs[:2] = [" ".join(paragraphs[:2])]
    assert document.text.split("\n\n")[: len(paragraphs)] == paragraphs
    last_word = PARAGRAPHS[1].split()[-1]
    assert notes(document) == [(last_word, "See Li, page 4."), ("trains", "Slow ones.")]
    assert kinds(document) == ["hidden"]


@pytest.mark.parametrize("layout", ["columns", "numbered"])
def test_a_pdfs_layout_does_not_change_its_sentences(saved, layout):
    (document,) = read(saved / f"out/{layout}.pdf").values()
    assert sentences_of(document.text) == sentences_of(ESSAY)
    assert block_quotes(document) == [QUOTED]


def test_an_encrypted_pdf_says_so(saved):
    assert "encrypted" in read(saved / "locked")["essay.pdf"].reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    text = ESSAY.replace("\n", "\r\n")
    assert read(write_files(tmp_path, {"a.txt": text.encode(encoding)}))["a.txt"].text == text


def test_each_bad_file_is_listed_with_its_cause(tmp_path):
    scan, blank, other = BytesIO(), pypdfium2.PdfDocument.new(), BytesIO()
    blank.new_page(500, 700)
    blank.save(scan)
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("x", "y")
    files = {
        "empty.txt": (b" \n", "empty"),
        "empty.docx": (b"", "empty"),
        "binary.txt": (bytes(range(256)) * 9, "binary"),
        "old.doc": (b"\xd0\xcf\x11\xe0", "save it as .docx"),
        "mac.pages": (other.getvalue(), "save it as .docx"),
        "locked.docx": (b"\xd0\xcf\x11\xe0", "encrypted"),
        "other.docx": (other.getvalue(), "corrupt"),
        "scan.pdf": (scan.getvalue(), "no text layer"),
        **{
            f"cut.{e}": (b"PK\x03\x04 cut", "corrupt")
            for e in ("docx", "odt", "pdf", "rtf", "zip", "xlsx", "parquet", "gz")
        },
    }
    clutter = ["~$draft.docx", "__MACOSX/a.txt", "._x", ".DS_Store", "sub/Thumbs.db"]
    write_files(
        tmp_path, {name: data for name, (data, _) in files.items()} | dict.fromkeys(clutter, "x")
    )
    documents = read(tmp_path)
    assert documents.keys() == files.keys()
    for name, (_, cause) in files.items():
        assert cause in documents[name].reason, name
        assert documents[name].status == ("skipped" if name == "scan.pdf" else "failed")
