"""The pages of a report with buttons on them, served to one browser on this machine."""

import io
import logging
import re
import secrets
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any, get_args

from flask import Flask, abort, redirect, request, send_file
from waitress import create_server
from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden, HTTPException, NotFound

from l1seg.errors import InputError
from l1seg.patchwriting.decisions import Action
from l1seg.report.pages import render
from l1seg.report.teacher import tables
from l1seg.report.teacher.desk import Desk
from l1seg.report.teacher.essay_pages import Basis, Sheet, record, student_copy, teacher_page
from l1seg.report.teacher.names import INDEX
from l1seg.report.teacher.overview import overview

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_LARGEST_FORM = 32 << 20  # bytes; "mark all as seen" names every new finding
_OWN_PAGE = re.compile(r"(index|essays/\w+)\.html(#[\w-]+)?", re.ASCII)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    """Listens on loopback only, and answers only those who have the secret in `url`."""

    def __init__(self, desk: Desk, port: int = 0) -> None:
        # What waitress logs of a request is its path, and the secret is in that.
        logging.getLogger("waitress").setLevel(logging.CRITICAL)
        self._app, self._secret = _application(desk), secrets.token_urlsafe(24)
        try:
            self._server = create_server(self._guarded, host=_LOOPBACK, port=port)
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port} ({error.strerror}); give another --port, or none."
            ) from error
        port = self._server.effective_port
        # A browser leaves out HTTP's own port.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")}
        self.url = f"http://{_LOOPBACK}:{port}/{self._secret}/{INDEX}"

    def serve(self) -> None:
        """Answer requests until Ctrl+C."""
        try:
            self._server.run()
        finally:
            self._server.close()

    def _guarded(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        """Refuse other sites, even one whose name leads here, and hand on the rest of the path."""
        headers = Request(environ).headers
        host = headers.get("Host")
        secret, _, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        is_own = host in self._hosts and headers.get("Origin") in (None, f"http://{host}")
        if not (is_own and secrets.compare_digest(secret.encode(), self._secret.encode())):
            refusal = Forbidden("Open the address that l1seg review printed when it last started.")
            return refusal(environ, start_response)
        inner = environ | {"SCRIPT_NAME": f"/{secret}", "PATH_INFO": f"/{path}"}
        return self._app(inner, start_response)


def _application(desk: Desk) -> Flask:
    """The addresses are those of the static report's files, so the same links serve both."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=_LARGEST_FORM, MAX_FORM_MEMORY_SIZE=_LARGEST_FORM)

    @app.get("/")
    def start() -> Response:
        return _back()

    @app.get("/<path:name>")
    def page(name: str) -> str | Response:
        return _page(desk, name)

    @app.post("/decide")
    def decide() -> Response:
        form = request.form
        action = next((each for each in get_args(Action) if each == form["action"]), None)
        note = form.get("note", "").replace("\r\n", "\n").strip()
        desk.decide(action or abort(400), form["subject"], form.get("essay"), note)
        return _back()

    @app.post("/undo")
    def undo() -> Response:
        desk.undo(request.form["decision"])
        return _back()

    @app.post("/seen")
    def seen() -> Response:
        desk.mark_seen(request.form["ids"].split())
        return _back()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    app.register_error_handler(Exception, _explain)
    return app


def _page(desk: Desk, name: str) -> str | Response:
    report = desk.report()
    if name == INDEX:
        return overview(report, is_live=True)
    if name in tables.NAMES:
        return _download(name, tables.table_files(report)[name])
    for case in report.cases.values():
        label = case.label
        if case.standing != "unread" and name in (label.page, label.student_copy, label.record):
            essay, sheet = report.essays[label.id], Sheet.of(report, case)
            if name == label.record:
                return _download(name, record(essay, sheet, Basis.of(report), is_live=True))
            if name == label.student_copy:
                return student_copy(essay, sheet)
            if unseen := report.unseen(case):
                desk.mark_seen(unseen)
            return teacher_page(essay, sheet, is_live=True)
    raise NotFound("The report has no such page. Its submission may have been deleted since.")


def _download(name: str, content: bytes | str) -> Response:
    data = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return send_file(data, as_attachment=True, download_name=PurePosixPath(name).name)


def _back() -> Response:
    """To the page that a form was sent from."""
    page = request.form.get("back", "")
    return redirect(f"{request.script_root}/{page if _OWN_PAGE.fullmatch(page) else INDEX}", 303)


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        message, status = error.description, error.code or 400
    elif isinstance(error, InputError):
        message, status = str(error), 409
    elif isinstance(error, OSError):
        message, status = f"Storage failed ({error}); mend that, then go back and try again.", 500
    else:
        # An exception's own message might quote an essay.
        log.error("A request failed with %s.", type(error).__name__)
        message, status = f"l1seg failed with {type(error).__name__}.", 500
    return render("teacher/problem.html", message=message, root=request.script_root), status
