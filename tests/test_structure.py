"""Quotations, notes, columns and page furniture come out alike from every format."""

import textwrap
from itertools import chain, zip_longest

import pytest

from l1seg.io.formats.pdf import is_compound
from tests.documents import (
    CASES,
    STRICT,
    block_quotes,
    case,
    column,
    docx,
    kinds,
    notes,
    odt,
    opened,
    paragraph,
    pdf,
    rtf,
    run,
    shown,
)
from tests.helpers import sentences_of

FIRST, SECOND = (CASES / "hidden-text/reading.txt").read_text("utf-8").strip().split("\n\n")
WORD_STYLES = """<style w:styleId="a3"><name w:val="Quote"/></style>
    <style w:styleId="mine"><name w:val="Mine"/><basedOn w:val="a3"/></style>
    <style w:styleId="in"><name w:val="In"/><pPr><ind w:left="720"/></pPr></style>"""


def in_word(properties, **options):
    return "a.docx", docx(paragraph(FIRST) + paragraph(SECOND, properties), WORD_STYLES, **options)


def in_odt(properties, around="{}"):
    style = f"""<style:style style:name="P1" style:family="paragraph">
        <style:paragraph-properties {properties}/></style:style>"""
    second = around.format(f'<text:p text:style-name="P1">{SECOND}</text:p>')
    return "a.odt", odt(f"<text:p>{FIRST}</text:p>{second}", style)


def in_pdf(first_line, other_lines):
    first, *others = textwrap.wrap(SECOND, 70)
    second = [shown(first, first_line, 630), *column(others, other_lines, 616)]
    return "a.pdf", pdf([*column(textwrap.wrap(FIRST, 80)), *second])


QUOTED = {
    "docx localised id": in_word('<pStyle w:val="a3"/>'),
    "docx inherited name": in_word('<pStyle w:val="mine"/>'),
    "docx style's indent": in_word('<pStyle w:val="in"/>'),
    "docx strict": in_word('<ind w:start="36pt"/>', namespace=STRICT),
    "docx in characters": in_word('<ind w:leftChars="400"/>'),
    "odt": in_odt('fo:margin-left="1.25cm"'),
    "rtf": ("a.rtf", rtf(rf"{FIRST}\par\pard\li720 {SECOND}\par")),
    "rtf style": ("a.rtf", rtf(rf"{{\stylesheet{{\s5 Quote;}}}}{FIRST}\par\s5 {SECOND}\par")),
    "html padding": ("a.html", f'<p>{FIRST}<p style="padding-left: 40px">{SECOND}'),
    "html class": ("a.html", f"<style>.q{{margin:0 3em}}</style>{FIRST}<div class=q>{SECOND}"),
    "pdf": in_pdf(108, 108),
}
NOT_QUOTED = {
    "docx list": in_word('<numPr><numId w:val="1"/></numPr><ind w:left="720"/>'),
    "docx hanging": in_word('<ind w:left="720" w:hanging="720"/>'),
    "docx first line": in_word('<ind w:firstLine="720"/>'),
    "docx style undone": in_word('<pStyle w:val="in"/><ind w:left="0"/>'),
    "odt hanging": in_odt('fo:margin-left="1cm" fo:text-indent="-1cm"'),
    "odt list": in_odt('fo:margin-left="1cm"', "<text:list-item>{}</text:list-item>"),
    "rtf hanging": ("a.rtf", rtf(rf"{FIRST}\par\pard\fi-720\li720 {SECOND}\par")),
    "html all indented": ("a.html", f'<div style="margin-left:1in"><p>{FIRST}<p>{SECOND}'),
    "pdf hanging": in_pdf(72, 108),
    "pdf first line": in_pdf(108, 72),
}


@pytest.mark.parametrize("name", QUOTED | NOT_QUOTED)
def test_block_quotes(name):
    document = opened(*(QUOTED | NOT_QUOTED)[name])
    assert document.text == f"{FIRST}\n\n{SECOND}"
    assert block_quotes(document) == ([SECOND] if name in QUOTED else [])


@pytest.mark.parametrize("name", ["b_style_de.docx", "b_indent.odt"])
def test_saved_block_quotes(name):
    (quotation,) = block_quotes(case(f"block-quotes/sub/{name}"))
    assert quotation.startswith(FIRST)


@pytest.mark.parametrize("extension", ["docx", "odt", "rtf", "pdf"])
def test_a_saved_footnote_is_linked_to_its_place(extension):
    document = case(f"footnote-not-cited/sub/fn_cite.{extension}")
    assert notes(document) == [
        ("predicted.", "Ann Reed, Tides and Fields (Harbour Press, 2019), 12.")
    ]
    assert FIRST in document.text.split("\n\n")


ENDNOTES = '<endnotes><endnote id="2"><p><r><t>See Li.</t></r></p></endnote></endnotes>'
NOTED = {
    "markdown": ("a.md", "We ran[^li] home.\n[^li]: See Li."),
    "pandoc": (
        "a.html",
        'We ran<a href="#n" id="r"><sup>1</sup></a> home.<footer><ol><li id="n"><p>See Li.'
        '<a href="#r">↩︎</a></p></li></ol></footer>',
    ),
    "word's html": (
        "a.html",
        '<p>We ran<a href="#_ftn1" name="_ftnref1">[1]</a> home.</p>'
        '<div><p><a href="#_ftnref1" name="_ftn1">[1]</a> See Li.</p></div>',
    ),
    "endnote between two words": (
        "a.docx",
        docx(
            paragraph(f'{run("We ran")}<r><endnoteReference w:id="2"/></r>{run("home.")}'),
            **{"endnotes.xml": ENDNOTES},
        ),
    ),
}


@pytest.mark.parametrize("name", NOTED)
def test_notes_follow_the_body_and_leave_no_mark(name):
    document = opened(*NOTED[name])
    assert (document.text, notes(document)) == ("We ran home.\n\nSee Li.", [("ran", "See Li.")])


def test_notes_made_by_hand_are_linked_and_keep_their_marks():
    typed = opened("a.txt", "We ran.¹ It is 4 m² wide.\n\n¹ See Li.\n")
    raised = opened("a.html", "<p>We ran.<sup>1</sup><p><sup>1</sup> See Li.")
    assert notes(typed) == notes(raised) == [("ran.", "¹ See Li.")]


def test_a_link_to_a_section_is_no_note():
    document = opened("a.html", '<p>See part <a href="#b">2</a>.<h2 id="b">Method</h2>')
    assert (document.text, document.notes) == ("See part 2.\n\nMethod", [])


@pytest.mark.parametrize("name", ["note_marks.txt", "superscript.docx"])
def test_note_marks_do_not_join_sentences(name):
    found = sentences_of(case(f"sentence-splits/sub/{name}").text)
    assert found == ["The marsh is shrinking . ¹", "Farmers drained it . ²", "Birds left ."]


def test_a_stray_line_break_starts_no_sentence():
    found = sentences_of(case("sentence-splits/sub/stray_break.txt").text)
    assert found[0] == "The children walked to the river before breakfast ."


def test_a_drop_cap_is_part_of_its_word():
    assert case("sentence-splits/sub/drop_cap.docx").text == FIRST
    assert opened("a.rtf", rtf(r"\dropcapli3 C\par\pard oastal\par")).text == "Coastal"
    lines = textwrap.wrap(FIRST[1:], 80)
    page = [shown("C", 72, 686, 36), *column(lines[:2], 100), *column(lines[2:], 72, 672)]
    assert opened("a.pdf", pdf(page)).text == FIRST
    assert opened("a.pdf", pdf([*page[1:], page[0]])).text == FIRST


def test_a_pdf_quotation_ends_where_a_paragraph_with_the_same_indent_starts():
    quotation = textwrap.wrap(SECOND, 82)
    first, *others = textwrap.wrap(FIRST, 90)
    before = column([*textwrap.wrap(FIRST, 90), "Li writes:"])
    page = [*before, *column([*quotation, first], 108, 630), *column(others, 72, 574)]
    assert block_quotes(opened("a.pdf", pdf(page))) == [SECOND]


def test_saved_pdf_layouts():
    assert " ".join(case("pdf-layout/sub/twocol_rows.pdf").text.split()).startswith(
        f"{FIRST} {SECOND} I grew"
    )
    numbered = case("pdf-layout/sub/linenum.pdf").text
    assert FIRST in numbered
    assert not any(map(str.isdigit, numbered))


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize(("columns", "width"), [(2, 45), (3, 32)])
@pytest.mark.parametrize("offset", [0, 5])
def test_pdf_columns_are_read_one_after_another(by_row, columns, width, offset):
    text, title = (
        " ".join([FIRST, SECOND] * 2),
        "A title that is wide enough to cross all the columns",
    )
    lines = textwrap.wrap(text, width)
    rows = -(-len(lines) // columns)
    drawn = [
        column(lines[n * rows : (n + 1) * rows], 40 + n * 540 // columns, 700 - n * offset, 10)
        for n in range(columns)
    ]
    ordered = chain(*(zip_longest(*drawn, fillvalue="") if by_row else drawn))
    document = opened("a.pdf", pdf([shown(title, 100, 720, 18), *ordered]))
    assert sentences_of(document.text) == sentences_of(f"{title}\n\n{text}")
    assert document.block_quotes == []


def test_a_pdf_table_is_read_row_by_row_with_its_numbers():
    rows = [(str(year), "North side", "12") for year in range(2001, 2006)]
    cells = [
        shown(c, 72 + 150 * x, 600 - 14 * y) for y, r in enumerate(rows) for x, c in enumerate(r)
    ]
    document = opened("a.pdf", pdf([*column(textwrap.wrap(FIRST, 80)), *cells]))
    assert document.text.split() == f"{FIRST} {' '.join(chain(*rows))}".split()


@pytest.mark.parametrize(("x", "step"), [(40, 1), (40, 5), (570, 1)])
def test_pdf_line_numbers_are_left_out(x, step):
    text = " ".join([FIRST, SECOND] * 2)
    lines = textwrap.wrap(text, 70)
    numbers = [shown(n, x, 714 - 14 * n, 8) for n in range(step, len(lines) + 1, step)]
    assert opened("a.pdf", pdf([*numbers, *column(lines)])).text == text


def test_a_sentence_runs_on_over_a_page_break_with_its_notes_and_heads():
    lines = textwrap.wrap(FIRST, 60)
    mark = shown("1", 72 + 5.05 * len(lines[0]), 704, 7)
    first, *others = column(lines[:3])
    foot = [shown("1 See Li, whose book runs", 72, 90, 9), shown("on and", 72, 79, 9)]
    pages = [
        [first, mark, *others, *foot],
        [shown("Reed 2", 500, 750), *column(lines[3:]), shown("on.", 72, 79, 9)],
    ]
    document = opened("a.pdf", pdf(*pages))
    assert document.text == f"{FIRST}\n\nSee Li, whose book runs on and on."
    assert notes(document) == [(lines[0].split()[-1], "See Li, whose book runs on and on.")]
    assert document.page_starts == [0, FIRST.index(lines[3])]


def test_a_turned_pdf_page_is_read_upright_and_a_stamp_is_set_aside():
    page = [
        shown("DRAFT", 300, 300),
        "0 1 -1 0 612 0 cm ",
        *column(textwrap.wrap(FIRST, 80), y=500),
    ]
    assert opened("a.pdf", pdf(page, page_keys="/Rotate 90")).text == f"{FIRST}\n\nDRAFT"


def test_pdf_hyphens():
    lines = [
        "We have some more informa-",
        "tion on a rather well-",
        "known and tiny round zy-",
        "gote.",
    ]
    text = opened("a.pdf", pdf(column(lines))).text
    assert text == "We have some more information on a rather well-known and tiny round zygote."
    assert is_compound("co-", "operate", {"co-operate"})


def test_a_saved_web_page_is_read_without_its_menus():
    links = '<a href="/a">Home</a> <a href="/b">News</a> <a href="/c">About us</a>'
    page = f"""<!doctype html><title>Site</title><header>{links} The Daily Tide</header>
        <ul><li>{links}</ul><div class="cookie-banner" hidden>We use cookies.</div>
        <div class="with-sidebar"><article><header><h1>Marshes</h1></header><p>{FIRST}</p>
        <blockquote>Go.<footer>Li</footer></blockquote></article><aside>{links}</aside></div>
        <div id="footer">All rights reserved.</div><footer>Contact us</footer>"""
    document = opened("a.html", page)
    assert (document.text, kinds(document)) == (f"Marshes\n\n{FIRST}\n\nGo.\n\nLi", ["format"])


@pytest.mark.parametrize(
    "page",
    [
        "<html><head><title>T</title><p>{}</p></html>",
        "<html><head><meta charset=utf-8><article>{}</article>",
        "<body></body></html><p>{}",
        "<footer>{}</footer>",
        "<font>" * 1500 + "{}",
    ],
    ids=["no body", "open head", "after the end", "prose in a footer", "deep"],
)
def test_untidy_html_loses_no_prose(page):
    text = f"{FIRST} {SECOND} {FIRST}"
    assert opened("a.html", page.format(text)).text == text


def test_html_that_is_too_deep_to_read_says_so():
    document = opened("a.html", "We ran." + "<div>" * 5000 + "Deep.")
    # How deep lxml will go depends on its version.
    assert kinds(document) == ([] if "Deep." in document.text else ["unread"])
