"""A file is read by its content and in its own encoding, or else the cause is named."""

import pytest

from l1seg.io.document import Unreadable
from tests.documents import CASES, case, docx, kinds, odt, opened, paragraph, rtf, zipped
from tests.helpers import read

PASTED = (CASES / "hidden-text/reading.txt").read_text("utf-8").split("\n")[0]
QUOTATION = "Li writes, “Go home.” I don’t agree."


def test_files_with_the_wrong_extension_are_read_by_their_content():
    documents = read(CASES / "wrong-extension/sub")
    assert len(documents) == 4
    for document in documents.values():
        assert (document.text.split("\n\n")[1], kinds(document)) == (PASTED, ["format"])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.doc", rtf("We ran.")),
        ("a.doc", "<html><p>We ran."),
        ("a.txt", '<?xml version="1.0"?><!DOCTYPE html><html><body>We ran.</body></html>'),
        ("a.docx", odt("<text:p>We ran.</text:p>")),
        ("a", docx(paragraph("We ran."))),
    ],
    ids=range(5),
)
def test_other_misnamed_files(name, data):
    assert opened(name, data).text == "We ran."


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", b"\xff\xd8\xff\xe0", "JPEG"),
        ("a.pdf", zipped({"ppt/presentation.xml": ""}), "PPTX"),
        ("a.docx", zipped({"xl/workbook.xml": ""}), "Excel"),
        ("a.docx", "We ran.", "plain text"),
        ("a.txt", '<?xml version="1.0"?><essay>We ran.</essay>', "XML"),
        ("a.txt", "<essay id='1'>We ran.</essay>", "XML"),
        ("a.html", '<?xml version="1.0"?><TEI><text><body>We ran.</body></text></TEI>', "XML"),
        ("a.txt", "We <e t='V'>runned</e> to <e>a</e> home <e>at</e> May.", "XML"),
        ("a.txt", "% mine\n\\documentclass{article}\nWe ran.", "LaTeX"),
        ("a.txt", r"\section{One} We \emph{ran} \cite{li}.", "LaTeX"),
        ("a.txt", "# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        ("a.txt", '[{"text": "We ran."}]', "JSON"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nWe ran.", "subtitles"),
        ("a.tex", "We ran.", "markup"),
        ("a.txt", "We ran home today.".encode("utf-16-le"), "--encoding utf-16-le"),
    ],
    ids=range(15),
)
def test_other_types_are_refused_by_name(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        opened(name, data)


@pytest.mark.parametrize(
    "text",
    [
        "<s> We ran . </s>\n<s> <unk> left . </s>\n<s> So . </s>",
        "<Introduction>\nWe ran.\n<Body>\nWe left.",
        "In HTML, <b>this</b> is bold, and a < b > c.",
        "[1] We ran {home}.",
    ],
)
def test_prose_with_brackets_is_not_markup(text):
    assert opened("a.txt", text).text == text


def test_a_declared_charset_is_honoured():
    document = case("encodings/sub/quoted_declared_gb2312.html")
    assert (f"“{PASTED}” I don’t" in document.text, kinds(document)) == (True, [])
    for label, encoding in [("euc-kr", "cp949"), ("iso-8859-1", "cp1252"), ("utf-16", "utf-8")]:
        page = f'<meta http-equiv=Content-Type content="text/html; charset={label}">{QUOTATION}'
        assert opened("a.html", page.encode(encoding)).text == QUOTATION


@pytest.mark.parametrize("name", ["gbk", "cp949", "utf8_one_bad_byte"])
def test_saved_garbled_files_get_a_notice(name):
    (notice,) = case(f"encodings/sub/quoted_{name}.txt").notices
    assert (notice.kind, "--encoding" in notice.message) == ("garbled", True)


def test_one_bad_byte_spoils_only_itself():
    assert f"“{PASTED}” I don’t" in case("encodings/sub/quoted_utf8_one_bad_byte.txt").text


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
@pytest.mark.parametrize("encoding", ["gbk", "cp949", "big5", "shift_jis", "mac_roman"])
def test_another_code_page_is_noticed_and_the_option_mends_it(name, encoding):
    assert kinds(opened(name, QUOTATION.encode(encoding))) == ["garbled"]
    for data in (QUOTATION.encode(encoding), QUOTATION.encode()):
        mended = opened(name, data, encoding)
        assert (mended.text, kinds(mended)) == (QUOTATION, [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-32"])
def test_western_text_is_not_called_garbled(encoding):
    text = "“Café”—São João’s ação costs £5, ½° «\xa0créée\xa0» ¡Él! ¿Qué? ÉTÉ… Größe ····"
    document = opened("a.txt", text.encode(encoding))
    assert (document.text, kinds(document)) == (text, [])


def test_text_that_was_garbled_before_it_was_saved_is_noticed_in_records_too():
    (document,) = read({"text": "I donâ€™t agree."}).values()
    assert kinds(document) == ["garbled"]


@pytest.mark.parametrize(
    ("header", "typed", "text"),
    [
        (r"\ansicpg936", r"don\'a1\'aft", "don’t"),
        (r"\ansicpg1252{\fonttbl{\f1\fcharset129 Batang;}}", r"\'e9{\f1\'a1\'af}\'e9", "é’é"),
        (r"\ansicpg932", r"\'95\\", "表"),
        ("", r"\u8217\'92t {\uc2\u8220\'a1\'b0}a\u-10179?\u-8704?", "’t “a😀"),
    ],
)
def test_rtf_code_pages(header, typed, text):
    assert opened("a.rtf", rtf(typed, header)).text == text
