"""The teacher's `review` command. It reads no texts, so it has none of the common options."""

from typing import Annotated

from typer import Argument

import l1seg
from l1seg.cli.declaring import app, option


@app.command()
def review(
    folder: Annotated[str, Argument(help="The --out folder of a scan.", metavar="DIR")],
    port: Annotated[int, option("Listen on this port; 0 picks a free one.", metavar="N")] = 0,
    browser: Annotated[bool, option("Open a browser, if this is a terminal.")] = True,
) -> None:
    """Open a scan's report with buttons to dismiss, confirm and take notes."""
    l1seg.review(folder, port=port, browser=browser)
