"""`l1seg review`"""

import logging
import sys
import threading
import webbrowser
from typing import Annotated

from pydantic import Field

from l1seg.api.common import Location, command
from l1seg.io.folder import Folder
from l1seg.report.teacher.desk import Desk
from l1seg.report.teacher.server import Server

log = logging.getLogger(__name__)


@command
def review(
    folder: Location, *, port: Annotated[int, Field(ge=0, le=65535)] = 0, browser: bool = True
) -> None:
    """Serve a scan's report with buttons that save decisions, until Ctrl+C.

    It prints the report's address. Only this machine can reach that, and the address holds a
    secret that is new each time. The scan's inputs are not needed, and a scan may run meanwhile.

    Parameters
    ----------
    folder
        The `out` folder of a scan.
    port
        The port to listen on. By default the system picks a free one.
    browser
        Open the address in a browser, if standard output is a terminal.

    Examples
    --------
    >>> l1seg.review("report")  # doctest: +SKIP
    http://127.0.0.1:41623/.../index.html
    """
    desk = Desk(Folder(folder))
    server = Server(desk, port)
    desk.redraw()  # takes in whatever was changed by hand since the last scan
    print(server.url, flush=True)
    log.info("Each decision is saved at once. Press Ctrl+C to stop.")
    if browser and sys.stdout.isatty():
        # A browser that runs in the terminal does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.serve()
