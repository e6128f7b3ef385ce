"""`l1seg demo`"""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

import l1seg
from l1seg.api.common import ColumnNames, Location, Scheduler, command
from l1seg.io.folder import Folder
from l1seg.options import SentenceMode, TokenMode
from l1seg.report.pages import render

log = logging.getLogger(__name__)

EXAMPLE = Path(__file__).parents[1] / "data/example"


@dataclass(frozen=True)
class Demo:
    """The path of the page that links to everything the demo made."""

    report: str


@command
def demo(
    out: Location = "l1seg-demo",
    *,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Demo:
    """Tag, train, segment, run the studies and scan a class, all on the generated example.

    Parameters
    ----------
    out
        The folder to write.
    {shared}

    Examples
    --------
    >>> print(l1seg.demo().report)
    """
    common: dict[str, Any] = {
        "column": column,
        "encoding": encoding,
        "sentences": sentences,
        "tokens": tokens,
        "spacy_model": spacy_model,
        "workers": workers,
        "scheduler": scheduler,
        "dashboard": dashboard,
    }
    folder, course = Folder(out), EXAMPLE / "course"
    folder.claim("demo", r"(index|segments)\.html")
    log.info("The example is generated. The first run also compiles the kernels.")
    corpus = l1seg.tag(EXAMPLE / "essays.jsonl.gz", folder.url_of("corpus"), **common)
    model = l1seg.train(corpus, folder.url_of("model"), **common)
    page = folder.url_of("segments.html")
    l1seg.segment(EXAMPLE / "generated-mixed.txt", model, html=page, **common)
    l1seg.markers(corpus, folder.url_of("markers"), **common)
    l1seg.experiment(corpus, folder.url_of("experiment"), composites=["trimmed"], **common)
    l1seg.scan(course / "submissions", folder.url_of("scan"), sources=course / "readings", **common)
    folder.write("index.html", render("demo.html"))
    return Demo(folder.url_of("index.html"))
