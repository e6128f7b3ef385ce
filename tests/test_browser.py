"""The reports, as a browser shows them."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import l1seg
from recipes.example import CLASS, COPIED
from tests.helpers import EXAMPLE, program, write_files

HOSTILE = "<script>document.title = 'ran'</script> <img src=x onerror=\"document.title = 'ran'\">"


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        problems = []
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        yield page
        assert problems == []


def test_a_teacher_goes_through_a_scan(page, tmp_path):
    folder = shutil.copytree(EXAMPLE / "class", tmp_path / "class")
    write_files(
        folder, {"=1+1.txt": f"{CLASS['student-6'][0]} {HOSTILE} {COPIED}", "<b>.doc": "old"}
    )
    l1seg.scan(folder, tmp_path / "out", sources=EXAMPLE / "readings")
    assert "\n'=1+1.txt," in (tmp_path / "out/findings.csv").read_text()
    page.goto((tmp_path / "out/index.html").as_uri())

    def listed():
        return page.locator("#essays tbody tr:visible td:first-child").all_inner_texts()

    assert "<b>.doc" in page.inner_text("main")
    page.select_option("#show", "clear")
    assert listed() == ["student-6.txt"]
    page.select_option("#show", "")
    page.get_by_role("button", name="Style hints").click()
    assert listed()[0] == "student-3.txt"
    page.fill("#search", "1+1")
    assert listed() == ["=1+1.txt"]
    page.get_by_role("link", name="=1+1.txt").click()
    assert HOSTILE in page.inner_text(".text")
    assert page.title() == "=1+1.txt"
    assert page.locator(".sides .text").all_inner_texts() == [COPIED, COPIED]

    page.get_by_role("link", name="Class overview").click()
    page.get_by_role("link", name="student-4.txt").click()
    assert page.locator(".sides .changed").all_inner_texts()[::3] == ["aunt", "cousin"]
    page.get_by_role("link", name="Copy for the student").click()
    assert "another student's work" in page.inner_text(".finding")
    assert not any(secret in page.content() for secret in ("student-5", "cousin"))


def test_the_segment_page_shows_the_text_as_text(page, tmp_path, model_folder):
    text = f"{(EXAMPLE / 'generated-mixed.txt').read_text()} {HOSTILE}"
    l1seg.segment(text, model_folder, segments=3, html=tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator(".segment strong").all_text_contents() == [
        "Northish",
        "Westish",
        "Southish",
    ]
    assert " ".join(page.locator(".segment .text").all_text_contents()).split() == text.split()
    assert page.locator(".strip polygon").count() == 3
    assert page.title() == "Segments"


def test_the_demo_links_to_working_pages(page, tmp_path):
    page.goto(f"file://{l1seg.demo(tmp_path).report}")
    page.get_by_role("link", name="The studies").click()
    assert page.locator("table").count() == 7
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
