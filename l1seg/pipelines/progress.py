"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Iterator
from typing import TypeVar

Item = TypeVar("Item")
log = logging.getLogger(__name__)
_LOG_EVERY_SECONDS = 15


def tracked(items: Iterator[Item], title: str, total: int) -> Iterator[Item]:
    """`total` may be an estimate."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    return (_with_bar if on_terminal else _logged)(items, title, total)


def _with_bar(items: Iterator[Item], title: str, total: int) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import Progress

    # Results are printed meanwhile, and on the same terminal they must go above the bar.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        bar = progress.add_task(title, total=total or None)
        for done, item in enumerate(items, 1):
            progress.update(bar, completed=done, total=max(total, done))
            yield item


def _logged(items: Iterator[Item], title: str, total: int) -> Iterator[Item]:
    last_logged = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() > last_logged + _LOG_EVERY_SECONDS:
            log.info("%s: %d of about %d", title, done, max(total, done))
            last_logged = time.monotonic()
        yield item
