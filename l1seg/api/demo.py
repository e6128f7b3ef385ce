"""`l1seg demo`"""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import l1seg
from l1seg.api.common import Location, command
from l1seg.io.folder import Folder
from l1seg.report.pages import render

log = logging.getLogger(__name__)

EXAMPLE = Path(__file__).parents[1] / "data/example"


@dataclass(frozen=True)
class Demo:
    report: str


@command
def demo(out: Location = "l1seg-demo", **common: Any) -> Demo:
    """Tag, train, segment, run the studies and scan a class, all on the generated example."""
    folder = Folder(out)
    folder.claim("demo", r"(index|segments)\.html")
    log.info("The example is generated. The first run also compiles the kernels.")
    corpus = l1seg.tag(EXAMPLE / "essays.jsonl.gz", folder.url_of("corpus"), **common)
    model = l1seg.train(corpus, folder.url_of("model"), **common)
    l1seg.segment(
        EXAMPLE / "generated-mixed.txt", model, html=folder.url_of("segments.html"), **common
    )
    l1seg.experiment(corpus, folder.url_of("experiment"), composites=["trimmed"], **common)
    l1seg.scan(EXAMPLE / "class", folder.url_of("scan"), sources=EXAMPLE / "readings", **common)
    folder.write("index.html", render("demo.html"))
    return Demo(folder.url_of("index.html"))
