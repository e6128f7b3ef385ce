"""The reports, as a browser shows them."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import l1seg
from tests.course import GROUP, Course
from tests.helpers import EXAMPLE, program, wait_until

HOSTILE = "<script>document.title = 'ran'</script> <img src=x onerror=\"document.title = 'ran'\">"
LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, problems = context.new_page(), []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(LOCAL) or problems.append(r.url))
        yield page
    assert problems == []


@pytest.fixture(scope="module")
def scanned(tmp_path_factory, browser):
    """The demo's class, with a reading as a PDF, an accent, an unreadable file and markup."""
    course = Course(tmp_path_factory.mktemp("browser") / "course")
    (reading,) = course.readings.glob("Marlow*")
    first, middle, rest = reading.read_text().partition("Demand alone")
    with browser.new_page() as printer:
        printer.set_content(f'<p>{first}<p style="break-before: page">{middle}{rest}')
        printer.pdf(path=reading.with_suffix(".pdf"))
    reading.unlink()
    mei = course.file_of("Mei")
    mei.rename(mei.with_name(mei.name.replace("Mei", "Zoë Łaska")))
    (course.submissions / "Omar_120_assignsubmission_file_a&amp;b.docx").write_text("")
    course.file_of("Amara").write_text(f"{course.file_of('Amara').read_text()}\n{HOSTILE}")
    course.scan()
    return course


def listed(page):
    return page.locator("#essays tbody td:first-child > :first-child").all_inner_texts()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def press(within, name):
    """Press a button of a live page, and wait for the page that comes back."""
    with within.page.expect_event("load"):
        within.get_by_role("button", name=name).first.click()


def save_a_record(page, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name="Save a record").click()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def assert_fits_every_screen(page):
    """At a phone's width nothing overflows, and the page is dark in dark mode but not in print."""
    page.set_viewport_size({"width": 390, "height": 720})
    assert page.evaluate("document.documentElement.scrollWidth") == 390, page.url
    red = "parseInt(getComputedStyle(document.body).color.slice(4))"
    page.emulate_media(color_scheme="dark", media="screen")
    assert page.evaluate(red) > 200
    page.emulate_media(media="print")
    assert page.evaluate(red) < 50
    page.emulate_media(color_scheme="light", media="screen")


def test_a_teacher_sorts_out_a_class(page, scanned):
    page.goto((scanned.out / "index.html").as_uri())
    assert (listed(page)[0], sorted(listed(page)[1:5])) == ("Amara", GROUP)
    assert page.locator(".group .members").first.inner_text().split() == GROUP
    assert "are there better ways" in page.locator(".group").last.inner_text()
    for told in ("a&amp;b.docx", "Jin"):
        assert told in page.inner_text("#unread")
    assert "2 readings" in page.inner_text("header")
    page.fill("#search", "laska zoe")
    assert listed(page) == ["Zoë Łaska"]

    page.fill("#search", "")
    page.select_option("#show", "new")
    page.get_by_role("button", name="Student").click()
    new = listed(page)
    assert new[:2] == ["Amara", "Bao"]
    follow(page, "Amara")
    assert HOSTILE in page.inner_text(".essay")
    assert page.title() == "Amara · essay.txt"
    page.go_back()
    expect(page.locator("#essays tbody tr")).to_have_count(len(new) - 1)
    assert (page.input_value("#show"), listed(page)) == ("new", new[1:])
    page.get_by_role("button", name="Mark all as seen").click()
    page.reload()
    assert (listed(page), page.inner_text("#rest").strip()) == ([], "No essay matches.")


def test_a_passage_leads_to_its_source_and_back(page, scanned):
    page.goto(scanned.page_of("Bao").as_uri())
    assert page.text_content(".essay") == scanned.file_of("Bao").read_text()
    page.locator(".essay mark.close").first.click()
    card = page.locator(".finding.chosen")
    expect(card).to_be_in_viewport()
    assert "sleeper.pdf, page 2" in card.inner_text()
    assert page.locator(".essay .changed").first.inner_text() == "holds"
    assert card.locator(".source .changed").first.inner_text() == "carries"

    page.set_viewport_size({"width": 390, "height": 500})
    page.get_by_role("link", name="cited", exact=True).press("Enter")
    assert card.locator("h3").inner_text() == "Quoted and cited"
    expect(card).to_be_in_viewport()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("a.tag.cited")).to_be_focused()
    expect(page.locator("a.tag.cited")).to_be_in_viewport()


def test_marks_differ_without_colour_and_reworded_words_are_linked(page, scanned):
    lines = set()
    for student in ("Amara", "Bao", "Dmitri", "Ibrahim", "Hana", "Camila"):
        page.goto(scanned.page_of(student).as_uri())
        mark = page.locator(".essay mark[data-card]:not(.changed)").first
        lines.add(mark.evaluate("e => getComputedStyle(e).textDecoration.split(' rgb')[0]"))
    assert len(lines) == 6
    assert "weaker evidence" in page.inner_text("#card-1")
    page.locator(".essay [data-link]").first.hover()
    assert page.locator("#card-1 .source .pointed").count() > 0


def test_a_students_drafts(page, scanned):
    page.goto(scanned.page_of("Kasia").as_uri())
    assert "first in this draft" in page.inner_text("#card-1")
    assert "suburban" in "".join(page.locator(".essay .added").all_inner_texts())
    follow(page, "draft-1.txt")
    assert "adds" in page.inner_text(".drafts")
    page.get_by_label("Strike out what the next draft drops").check()
    expect(page.locator(".dropped", has_text="not sure")).to_have_css(
        "text-decoration-line", "line-through"
    )


def test_a_teacher_decides_and_saves_a_record(page, scanned, tmp_path):
    course = Course(tmp_path / "course", scanned)
    file = course.file_of("Amara").read_bytes()
    shutil.rmtree(course.submissions)
    with course.review() as url:
        page.goto(url)
        press(page.locator(".group").first, "This is my assignment’s wording")
        assert set(listed(page)[:5]).isdisjoint(GROUP)
        press(page.locator(".group", has_text="Dmitri Elif Farid Giulia"), "Undo")
        assert sorted(listed(page)[1:5]) == GROUP

        follow(page, "Bao")
        card = page.locator("#card-1")
        press(card, "Dismiss")
        assert page.inner_text(".standing") == "Dismissed"
        assert "Nothing found" not in page.inner_text("main")
        follow(page, "Class overview")
        assert page.locator("tr.dismissed .new, tr.open:has-text('Amara') .new").count() == 1

        follow(page, "Amara")
        press(card, "Confirm")
        card.get_by_text("Add a note").click()
        card.get_by_label("Note").fill(f"She will write it again. {HOSTILE}")
        assert_fits_every_screen(page)
        press(card, "Save the note")
        press(card, "Discussed")
        expect(card).to_be_in_viewport()
        records = [save_a_record(page, tmp_path / "live")]
        wait_until(lambda: course.rows("findings.csv", "Amara")[0]["decision"] == "discussed")

    saved = json.loads((course.out / "decisions.json").read_text("utf-8"))["decisions"]
    assert [each["action"] for each in saved] == ["dismiss", "confirm", "note", "discussed"]
    assert course.rows("essays.csv", "Bao")[0]["status"] == "clear"
    page.goto(course.page_of("Amara").as_uri())
    records.append(save_a_record(page, tmp_path / "static"))
    shutil.rmtree(course.out)
    facts = hashlib.sha256(file).hexdigest(), f"l1seg {l1seg.__version__}", "2 readings", HOSTILE
    for record in records:
        assert record.name.startswith("record-amara-essay")
        page.goto(record.as_uri())
        for fact in (*facts, "sleeper.pdf, page 1", "Confirmed", "She will write it again."):
            assert fact in page.inner_text("main")
        assert page.locator("script, a:not([href^='#'])").count() == 0


def test_a_scans_pages_fit_every_screen(page, scanned):
    students = [scanned.page_of(student) for student in ("Camila", "Dmitri", "Jin")]
    others = [scanned.page_of("Bao", "student_copy"), *scanned.out.glob("records/*-bao-*")]
    for file in (scanned.out / "index.html", *students, *others):
        page.goto(file.as_uri())
        assert_fits_every_screen(page)


def test_a_large_class_comes_a_page_at_a_time(page, tmp_path):
    records = [{"id": f"essay {number}", "text": ""} for number in range(320)]
    records.append({"id": "=1+1", "text": (EXAMPLE / "class/student-6.txt").read_text()})
    l1seg.scan(records, tmp_path, encoder=False)
    assert "\n'=1+1," in (tmp_path / "essays.csv").read_text("utf-8")
    page.goto((tmp_path / "index.html").as_uri())
    assert len(listed(page)) == 300
    page.fill("#search", "1+1")
    assert listed(page) == ["=1+1"]
    page.fill("#search", "")
    page.get_by_role("button", name="Show more").click()
    assert len(listed(page)) == 321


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
    page.goto(Path(l1seg.demo(tmp_path).report).as_uri())
    addresses = page.evaluate("[...document.links].map(link => link.href)")
    assert len(addresses) == 4
    for address in (page.url, *addresses):
        page.goto(address)
        assert_fits_every_screen(page)
        assert page.locator(".scroll:not([tabindex])").count() == 0  # a keyboard can scroll it
    assert page.locator("table").count() > 5
    assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
