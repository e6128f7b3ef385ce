"""Whom `l1seg review` answers. What it does for them is tested in a browser."""

import http.client
from urllib.parse import urlencode, urlsplit

import pytest

import l1seg
from tests.course import Course


def test_only_its_own_pages_with_the_secret_are_answered(tmp_path):
    course = Course(tmp_path / "course")
    course.scan()
    result = course.results["Amara"]
    dismiss = {"action": "dismiss", "essay": result.id, "subject": result.findings[0].id}
    with course.review() as url:
        address = urlsplit(url)
        root = address.path.removesuffix("/index.html")

        def ask(path, form=None, **headers):
            connection = http.client.HTTPConnection(address.netloc)
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            with connection.getresponse() as response:
                assert response.status == 200 or b"Amara" not in response.read()
                return response.status, response.headers["Location"]

        assert address.hostname == "127.0.0.1"
        assert ask(address.path) == (200, None)
        refused = [
            ask("/index.html"),
            ask(f"{root}x/index.html"),
            ask("/%C3%A9/index.html"),
            ask(address.path, Host=f"other.example:{address.port}"),
            ask(f"{root}/decide", dismiss, Origin="http://other.example"),
            ask(f"{root}/decide", dismiss, Origin="null"),
        ]
        assert refused == [(403, None)] * 6
        for name in ("state/report.json", "decisions.json", "../submissions"):
            assert ask(f"{root}/{name}") == (404, None)
        assert ask(f"{root}/decide", dismiss | {"action": "delete"}) == (400, None)
        assert ask(f"{root}/decide", dismiss | {"subject": "0123456789ab"}) == (409, None)
        assert not (course.out / "decisions.json").exists()

        elsewhere = dismiss | {"back": "//other.example/"}
        assert (
            ask(f"{root}/decide", elsewhere, Origin=f"http://{address.netloc}")[1] == address.path
        )
        with pytest.raises(l1seg.InputError, match="another --port"):
            l1seg.review(course.out, port=address.port)
    assert root.strip("/") not in course.review_log
    course.scan()
    assert course.results["Amara"].status == "clear"


def test_a_folder_with_no_report_is_refused(tmp_path):
    with pytest.raises(l1seg.InputError, match="holds no report"):
        l1seg.review(tmp_path / "mistyped")
    assert list(tmp_path.iterdir()) == []
