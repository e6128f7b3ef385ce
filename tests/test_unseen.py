"""What a reader sees is what is read, and whatever is hidden or is a picture gets a notice."""

import textwrap

import pytest

from l1seg.io.document import Unreadable
from tests.documents import (
    CASES,
    case,
    column,
    docx,
    image,
    kinds,
    odt,
    opened,
    paragraph,
    pdf,
    rtf,
    run,
    shown,
)

PROSE = (CASES / "hidden-text/reading.txt").read_text("utf-8").split("\n")[0]
LINES = textwrap.wrap(PROSE, 80)
WHITE, DARK = '<color w:val="FFFFFF"/>', '<shd w:val="clear" w:fill="102030"/>'
WORD_STYLES = f"""<style w:styleId="a"><rPr>{WHITE}</rPr></style>
    <style w:styleId="b"><basedOn w:val="a"/></style>
    <style w:styleId="gone"><basedOn w:val="gone"/><rPr><vanish/></rPr></style>
    <style w:styleId="grid"><tblStylePr><tcPr>{DARK}</tcPr></tblStylePr></style>"""
THEME = '<theme><clrScheme><accent1><srgbClr val="FEFEFE"/></accent1></clrScheme></theme>'


def in_word(properties, around="{}", of_paragraph=""):
    body = paragraph("We ran.") + around.format(paragraph(run("Secret.", properties), of_paragraph))
    return "a.docx", docx(body, WORD_STYLES, **{"theme/theme1.xml": THEME})


def in_odt(properties, around="{}"):
    styles = f"""<style:style style:name="a" style:family="text">
        <style:text-properties {properties}/></style:style>
        <style:style style:name="b" style:family="text" style:parent-style-name="a"/>"""
    secret = '<text:p><text:span text:style-name="b">Secret.</text:span></text:p>'
    return "a.odt", odt(f"<text:p>We ran.</text:p>{around.format(secret)}", styles)


def in_rtf(controls):
    return "a.rtf", rtf(rf"We ran.\par{{{controls} Secret.}}\par")


def in_html(attributes, sheet=""):
    return "a.html", f"<style>{sheet}</style><p>We ran.</p><div><p {attributes}>Secret.</p></div>"


def in_pdf(state="", before="", after="", x=72, size=11):
    return "a.pdf", pdf(
        [shown("We ran.", 72, 700), before, shown("Secret.", x, 600, size, state), after]
    )


HIDDEN = {
    "docx white": in_word(WHITE),
    "docx nearly white": in_word('<color w:val="F8F8F8"/>'),
    "docx tiny": in_word('<sz w:val="4"/>'),
    "docx narrow": in_word('<w w:val="1"/>'),
    "docx inherited style": in_word('<rStyle w:val="b"/>'),
    "docx paragraph style": in_word("", of_paragraph='<pStyle w:val="gone"/>'),
    "docx theme background": in_word('<color w:val="000000" w:themeColor="background1"/>'),
    "docx theme accent": in_word('<color w:val="000000" w:themeColor="accent1"/>'),
    "docx black on black": in_word('<color w:val="000000"/><highlight w:val="black"/>'),
    "odt white": in_odt('fo:color="#ffffff"'),
    "odt tiny": in_odt('fo:font-size="1pt"'),
    "odt tiny share": in_odt('fo:font-size="5%"'),
    "odt section": in_odt("", '<text:section text:display="none">{}</text:section>'),
    **{f"rtf {each}": in_rtf(each) for each in (r"\v", r"\cf1", r"\fs2", r"\cf2\highlight2")},
    **{
        f"html {style}": in_html(f'style="{style}"')
        for style in (
            *("display:none", "visibility: hidden", "opacity:0", "font-size:0", "font: 1px/2 a"),
            *("COLOR:#FFF", "color:rgba(0,0,0,0)", "position:absolute;left:-9999px"),
            *("height:0;overflow:hidden", "color:navy;background:#000080"),
        )
    },
    "html modern colour": in_html('style="color: hsl(0 0% 100%)"'),
    "html attribute": in_html("hidden"),
    "html class": in_html('class="a b"', "div > .b, x { color: white }"),
    "html descendant": in_html('class="a"', "html  body > div .a { opacity: 0 }"),
    "html important": in_html('id=a style="color:red"', "@media screen{#a{color:white!important}}"),
    "html font": ("a.html", "We ran.<font color=white>Secret.</font>"),
    "markdown": ("a.md", 'We ran.\n\n<span style="color:white">Secret.</span>'),
    "pdf white": in_pdf("1 g"),
    "pdf unpainted": in_pdf("3 Tr"),
    "pdf transparent": in_pdf("/Clear gs"),
    "pdf tiny": in_pdf(size=1),
    "pdf off the page": in_pdf(x=700),
    "pdf covered": in_pdf(after="1 g 60 590 99 30 re f"),
    "pdf red on red": in_pdf("1 0 0 rg", before="q 1 0 0 rg 60 590 99 30 re f Q "),
    "pdf unpainted by a logo": in_pdf("3 Tr", before=image(60, 570, 80, 80)),
}
VISIBLE = {
    "docx shaded run": in_word(WHITE + DARK),
    "docx shaded paragraph": in_word(WHITE, of_paragraph=DARK),
    "docx shaded cell": in_word(WHITE, f"<tbl><tr><tc><tcPr>{DARK}</tcPr>{{}}</tc></tr></tbl>"),
    "docx table style": in_word(WHITE, '<tbl><tblPr><tblStyle w:val="grid"/></tblPr>{}</tbl>'),
    "docx automatic on dark": in_word('<shd w:fill="000000"/>'),
    "docx unhidden": in_word('<rStyle w:val="gone"/><vanish w:val="0"/>'),
    "docx tinted": in_word('<color w:val="808080" w:themeColor="background1" w:themeShade="80"/>'),
    "odt shaded": in_odt('fo:color="#ffffff" fo:background-color="#000080"'),
    "rtf shaded": in_rtf(r"\cf1\cbpat2"),
    "rtf shaded cell": in_rtf(r"\trowd\clcbpat2\cellx900\intbl\cf1"),
    "rtf unhidden": in_rtf(r"\v\v0"),
    "html dark": in_html('style="color:#fff"', "div { background: #123 }"),
    "html on a picture": in_html('style="color:#fff;background:url(a.png)"'),
    "html overridden": in_html("id=a", "#a { color: red } p { color: white } p { color: inherit }"),
    "html other order": in_html('class="a"', "div body .a { opacity: 0 }"),
    "html while loading": in_html("", "body { opacity: 0 }"),
    "html calculated size": in_html("", "p { font-size: calc(1rem + 1px + 1vw) }"),
    "html scaled by script": in_html("", "p { font-size: .16rem }"),
    "pdf lettering": in_pdf("/Clear gs", before=image(60, 590, 80, 30)),
    "pdf typed over": (
        "a.pdf",
        pdf(
            [shown("We ran.", 72, 700)],
            page_keys="/Annots[<</Subtype/FreeText/Contents(Secret.)>>"
            "<</Subtype/Text/Contents(A comment.)>>]",
        ),
    ),
    "rtf stray brace": ("a.rtf", rtf(r"We ran.}\par Secret.")),
    "html only in print": in_html("id=a", "@media print { #a { display: none } }"),
    "pdf white on dark": in_pdf("1 g", before="60 590 99 30 re f "),
    "pdf white on a picture": in_pdf("1 g", before=image(60, 570, 80, 80)),
    "pdf outlined": in_pdf("1 g 2 Tr"),
    "pdf scaled up": in_pdf("12 0 0 12 -792 -6600 cm", size=1),
}


@pytest.mark.parametrize("name", HIDDEN)
def test_hidden_text_is_left_out_with_a_notice(name):
    document = opened(*HIDDEN[name])
    assert (document.text, kinds(document)) == ("We ran.", ["hidden"])


@pytest.mark.parametrize("name", VISIBLE)
def test_text_that_can_be_seen_is_read(name):
    document = opened(*VISIBLE[name])
    assert (document.text.split(), kinds(document)) == (["We", "ran.", "Secret."], [])


@pytest.mark.parametrize("path", sorted(CASES.glob("hidden-text/sub/*")), ids=lambda p: p.name)
def test_hidden_marks_and_letters_do_not_disguise_a_paste(path):
    document = case(str(path))
    assert PROSE in document.text.split("\n\n")
    assert kinds(document) == ["hidden"]


@pytest.mark.parametrize("hiding", [WHITE, "<vanish/>"])
@pytest.mark.parametrize(
    ("typed", "seen"),
    [("wi|nter sto|rms", "winter storms"), ("the|winter|storms", "the winter storms")],
)
def test_hidden_letters_neither_split_words_nor_join_them(hiding, typed, seen):
    runs = run("x", hiding).join(map(run, typed.split("|")))
    assert opened("a.docx", docx(paragraph(runs))).text == seen


def test_white_spaces_are_no_cause_for_a_notice():
    document = opened("a.docx", docx(paragraph(run("We") + run(" ", WHITE) + run("ran."))))
    assert (document.text, kinds(document)) == ("We ran.", [])


def test_a_wholly_hidden_text_fails_with_that_cause():
    with pytest.raises(Unreadable, match="hidden"):
        opened("a.docx", docx(paragraph(run("Secret.", WHITE))))


def with_picture(extension, text, width, height):
    extent = f'<extent cx="{width * 12700}" cy="{height * 12700}"/>'
    frame = f'<draw:frame svg:width="{width}pt" svg:height="{height}pt"><draw:image/></draw:frame>'
    return opened(
        f"a.{extension}",
        {
            "docx": docx(paragraph(f"{run(text)}<r><inline>{extent}<blip/></inline></r>")),
            "odt": odt(f"<text:p>{text}{frame}</text:p>"),
            "rtf": rtf(rf"{text}{{\pict\picwgoal{width * 20}\pichgoal{height * 20}\bin3 }}\{{}}"),
            "html": f'<p>{text}<img style="width:{width}pt;height:{height}pt">',
            "pdf": pdf([*column(textwrap.wrap(text, 90), y=750), image(72, 20, width, height)]),
        }[extension],
    )


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf", "html", "pdf"])
def test_pictures_are_weighed_against_the_text(extension):
    essay = " ".join([PROSE] * 3)
    logo = with_picture(extension, essay, 120, 120)
    assert (logo.text, kinds(logo)) == (essay, [])
    assert kinds(with_picture(extension, essay, 300, 200)) == ["picture"]
    assert kinds(with_picture(extension, essay, 460, 500)) == ["unread"]
    assert kinds(with_picture(extension, "My essay", 400, 100)) == ["unread"]
    with pytest.raises(Unreadable, match="OCR"):
        with_picture(extension, "", 460, 500)


def test_image_pages_are_named():
    assert "pages 2, 3" in case("partly-read/sub/part_scan.pdf").notices[0].message
    scan = [image(0, 0, 612, 792), shown("Scanned with a phone", 400, 20)]
    document = opened("a.pdf", pdf(scan, column(LINES), [], scan, scan, scan))
    assert kinds(document) == ["unread"]
    assert "pages 1, 4 to 6" in document.notices[0].message


@pytest.mark.parametrize("layer", ["over", "under", "visible"])
def test_the_text_layer_of_a_scan_is_its_text(layer):
    scan, state = image(0, 0, 612, 792), {"over": "3 Tr", "under": "", "visible": "1 g"}[layer]
    text = [shown(line, 72, 700 - 14 * row, state=state) for row, line in enumerate(LINES)]
    document = opened("a.pdf", pdf([*text, scan] if layer == "under" else [scan, *text]))
    assert (document.text, kinds(document)) == (PROSE, [])


@pytest.mark.parametrize("name", ["altchunk", "altchunk_only"])
def test_an_embedded_page_is_read_in_its_place(name):
    document = case(f"partly-read/sub/{name}.docx")
    assert (document.text.split("\n\n")[1], kinds(document)) == (PROSE, [])


@pytest.mark.parametrize(
    ("chunk", "text", "notices"),
    [
        ("Inner.", "Inner.", []),
        (rtf("Inner."), "Inner.", []),
        (docx(paragraph("Inner.")), "Inner.", []),
        (
            "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: "
            "text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>In=\nner.</p>\n--b--",
            "Inner.",
            [],
        ),
        (b"\xd0\xcf\x11\xe0", "", ["unread"]),
        (b"%PDF-1.4 cut", "", ["unread"]),
    ],
    ids=["text", "rtf", "docx", "mht", "doc", "broken"],
)
def test_other_embedded_files_are_read_or_named(chunk, text, notices):
    links = '<Relationships><Relationship Id="c" Target="/word/chunk"/></Relationships>'
    parts = {"chunk": chunk, "_rels/document.xml.rels": links}
    document = opened("a.docx", docx(paragraph("Outer.") + '<altChunk w:id="c"/>', **parts))
    assert (document.text, kinds(document)) == (f"Outer.\n\n{text}".strip(), notices)


def test_an_rtf_picture_does_not_swallow_the_text_and_a_cut_file_says_so():
    assert case("rtf-picture/sub/picture.rtf").text.endswith("talk with my family.")
    assert kinds(opened("a.rtf", rtf("We ran.")[:-1])) == ["unread"]


@pytest.mark.parametrize(
    ("header", "notices"), [("Li, spring term", []), (PROSE * 2, ["unread"])], ids=["name", "prose"]
)
def test_prose_in_a_header_is_not_lost_in_silence(header, notices):
    word = docx(paragraph("We ran."), **{"header1.xml": f"<hdr>{paragraph(header)}</hdr>"})
    for document in (opened("a.docx", word), opened("a.rtf", rtf(rf"{{\header {header}}}We ran."))):
        assert (document.text, kinds(document)) == ("We ran.", notices)
