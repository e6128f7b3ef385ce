"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import logging
import time
from collections.abc import Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")
log = logging.getLogger(__name__)
_LOG_EVERY_SECONDS = 15


def tracked(items: Iterator[Item], title: str, total: int) -> Iterator[Item]:
    """`total` may be an estimate."""
    console, last_logged = Console(stderr=True), time.monotonic()
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as progress:
        bar = progress.add_task(title, total=total or None)
        for done, item in enumerate(items, 1):
            progress.update(bar, completed=done, total=max(total, done))
            if not console.is_terminal and time.monotonic() > last_logged + _LOG_EVERY_SECONDS:
                log.info("%s: %d of about %d", title, done, max(total, done))
                last_logged = time.monotonic()
            yield item
