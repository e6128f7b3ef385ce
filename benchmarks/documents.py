"""How faithfully saved files are read: python -m benchmarks.documents DATA

Students' essays from DATA/use.jsonl.gz are given a block quote and footnotes, saved by LibreOffice
in each format and PDF layout, and read back. The control is each PDF's raw text layer.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from html import escape
from itertools import pairwise
from pathlib import Path

import pypdfium2

from l1seg.io.document import Document
from l1seg.io.formats import with_text
from l1seg.text.settings import TagSettings
from l1seg.text.tagger import tag_documents

ESSAYS = 20
NOTE = "Ann Reed, Tides and Fields (Harbour Press, 2019), {}."
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "style")},
        "fo": "xsl-fo-compatible",
    }.items()
)
SPACED = 'fo:margin-bottom="0.3cm"'
LAYOUTS = {  # paragraph properties, columns, and whether lines are numbered
    "plain": (SPACED, 1, False),
    "double-spaced": ('fo:line-height="200%" fo:text-indent="0.5in"', 1, False),
    "two-columns": ('fo:text-align="justify" fo:text-indent="0.5cm"', 2, False),
    "line-numbers": (SPACED, 1, True),
}


def essays(data: Path) -> list[list[str]]:
    """The paragraphs of the last essays that have enough of them."""
    with gzip.open(data / "use.jsonl.gz") as records:
        texts = [json.loads(line)["text"] for line in records]
    split = (
        [" ".join(line.split()) for line in text.split("\n") if line.strip()] for text in texts
    )
    usable = [each for each in split if len(each) >= 7 and "".join(each).isprintable()]
    return [each for each in usable if 200 < len(each[3]) < 900][-ESSAYS:]


def flat_odt(paragraphs: list[str], properties: str, columns: int, numbered: bool) -> str:
    """The fourth paragraph is a block quote, and it and every second one after have a footnote."""
    body = ""
    for number, text in enumerate(paragraphs):
        note = (
            '<text:note text:note-class="footnote"><text:note-body><text:p text:style-name='
            f'"Footnote">{NOTE.format(number)}</text:p></text:note-body></text:note>'
        )
        style = "SetIn" if number == 3 else "Body"
        has_note = number >= 3 and number % 2 == 1
        body += f'<text:p text:style-name="{style}">{escape(text)}{note * has_note}</text:p>'
    return f"""<?xml version="1.0" encoding="UTF-8"?><office:document {NAMESPACES}
      office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
    <office:styles>
      <style:style style:name="Body" style:family="paragraph">
        <style:paragraph-properties {properties}/></style:style>
      <style:style style:name="SetIn" style:family="paragraph" style:parent-style-name="Body">
        <style:paragraph-properties fo:margin-left="1cm" fo:text-indent="0cm"/></style:style>
      <style:style style:name="Footnote" style:family="paragraph">
        <style:text-properties fo:font-size="10pt"/></style:style>
      <text:linenumbering-configuration text:number-lines="{str(numbered).lower()}"
        text:offset="0.5cm" text:increment="1"/></office:styles>
    <office:automatic-styles><style:page-layout style:name="A4"><style:page-layout-properties
      fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"><style:columns
      fo:column-count="{columns}" fo:column-gap="0.6cm"/></style:page-layout-properties>
    </style:page-layout></office:automatic-styles>
    <office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
      <style:header><text:p>Spring essay <text:page-number/></text:p></style:header>
    </style:master-page></office:master-styles>
    <office:body><office:text>{body}</office:text></office:body></office:document>"""


def sentences(text: str) -> Counter[str]:
    (row,) = tag_documents([Document("", text)], TagSettings()).to_pylist()
    bounds = pairwise([*row["sentence_starts"], None])
    return Counter(" ".join(row["tokens"][start:end]) for start, end in bounds)


def compare(paragraphs: list[str], file: Path) -> Counter[str]:
    began = time.process_time()
    document = with_text(Document(file.name), file.read_bytes())
    seconds = time.process_time() - began
    text, typed = document.text, sentences("\n\n".join(paragraphs))
    pages = pypdfium2.PdfDocument(file) if file.suffix == ".pdf" else []
    raw = "\n".join(page.get_textpage().get_text_range() for page in pages)
    quoted = " ".join(text[start:end] for start, end in document.block_quotes)
    notes = {
        (text[: n.anchor].rpartition("\n")[2][-20:], text[n.start : n.end]) for n in document.notes
    }
    typed_notes = {(paragraphs[n][-20:], NOTE.format(n)) for n in range(3, len(paragraphs), 2)}
    return Counter(
        sentences=typed.total(),
        same=(typed & sentences(text)).total(),
        same_in_raw_layer=(typed & sentences(raw)).total(),
        quotes_exact=quoted == paragraphs[3],
        notes=len(typed_notes),
        notes_linked=len(notes & typed_notes),
        notices=len(document.notices),
        milliseconds=round(1000 * seconds),
    )


def main(data: Path, folder: Path) -> None:
    texts = essays(data)
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    jobs = [("plain", each) for each in ("docx", "odt", "rtf")] + [(n, "pdf") for n in LAYOUTS]
    for layout, extension in jobs:
        drafts = [folder / f"{layout}-{number}.fodt" for number in range(len(texts))]
        saved = [draft.with_suffix(f".{extension}") for draft in drafts]
        for draft, paragraphs in zip(drafts, texts, strict=True):
            draft.write_text(flat_odt(paragraphs, *LAYOUTS[layout]), "utf-8")
        if not all(map(Path.exists, saved)):
            command = [*office, "--convert-to", extension, *map(str, drafts)]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        print(layout, extension, dict(sum(map(compare, texts, saved), Counter())), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
