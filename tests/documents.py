"""Small files in each format, written by hand so that a test can hold just one feature."""

import zipfile
from io import BytesIO

from l1seg.io.batches import read_documents
from l1seg.io.document import Document
from l1seg.io.formats import with_text
from tests.helpers import ROOT

CASES = ROOT / "tests/cases"
TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "style", "table")},
        "fo": "xsl-fo-compatible",
        "draw": "drawing",
        "svg": "svg-compatible",
    }.items()
)


def opened(name, data, encoding=None):
    data = data.encode() if isinstance(data, str) else data
    return read_documents([with_text(Document(name), data, encoding)])[0]


def case(path, encoding=None):
    return opened(path, (CASES / path).read_bytes(), encoding)


def kinds(document):
    return [notice.kind for notice in document.notices]


def block_quotes(document):
    return [document.text[start:end] for start, end in document.block_quotes]


def notes(document):
    """For each note, the word before its anchor, and its text."""
    text = document.text
    return [(text[: n.anchor].rsplit(" ")[-1], text[n.start : n.end]) for n in document.notes]


def zipped(members):
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def paragraph(runs, properties=""):
    return f"<p><pPr>{properties}</pPr>{runs if runs.startswith('<') else run(runs)}</p>"


def docx(body, styles="", namespace=TRANSITIONAL, **parts):
    """Word's elements are in the default namespace here, and need no prefix."""

    def part(root, content):
        return f'<{root} xmlns="{namespace}" xmlns:w="{namespace}">{content}</{root}>'

    members = {"document.xml": part("document", f"<body>{body}</body>")}
    members |= {"styles.xml": part("styles", styles), **parts}
    return zipped({f"word/{name}": content for name, content in members.items()})


def odt(body, styles=""):
    content = f"""<office:document-content {ODF_NAMESPACES}>
        <office:automatic-styles>{styles}</office:automatic-styles>
        <office:body><office:text>{body}</office:text></office:body></office:document-content>"""
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def rtf(body, header=""):
    """Colour 1 is white and colour 2 is black."""
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}"
    return rf"{{\rtf1\ansi{header}{colours}{body}}}"


def shown(text, x, y, size=11, state=""):
    """PDF operators that draw one string in Helvetica."""
    return f"q BT {state} /F {size} Tf {x} {y} Td ({text}) Tj ET Q\n"


def column(lines, x=72, y=700, size=11):
    return [shown(line, x, y - 14 * row, size) for row, line in enumerate(lines)]


def image(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {y} cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 2040> EI Q\n"


def pdf(*pages, page_keys=""):
    """A PDF on Letter paper. Each page is a list of operators."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    resources = f"<</Font<</F {font}>>/ExtGState<</Clear<</ca 0>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for content in map("".join, pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{resources}{page_keys}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    numbered = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer<</Root 1 0 R>>\n%%EOF"
