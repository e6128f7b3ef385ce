"""The files of an experiment: one page, and each table and figure on its own."""

import base64
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from l1seg.io.store import to_parquet
from l1seg.model.results import Outcome
from l1seg.report.pages import render
from l1seg.report.plots import draw
from l1seg.report.tables import for_reading, to_csv, to_latex
from l1seg.studies.findings import Finding, Heatmap, Table
from l1seg.studies.setup import Setup

PAGE = "report.html"
_STEMS = r"(table[123]|pairs|figure[12]|auto|whole|identify|confusion|poster_[a-z]+|unread)"
FILE_NAMES = rf"report\.html|{_STEMS}\.(csv|parquet|tex|png|pdf)"
_PROTOCOLS = {
    "strict": "no test writer or prompt is in training, and priors are chosen on other folds",
    "paper": "the papers' own splits, with prompts shared between training and test",
}


def experiment_files(
    setup: Setup, findings: Sequence[Finding], unread: Sequence[Outcome]
) -> dict[str, bytes | str]:
    files: dict[str, bytes | str] = {}
    sections: list[dict[str, Any]] = []
    for finding in findings:
        caption = f"Protocol: {setup.protocol}. {finding.caption}"
        own: dict[str, bytes | str] = {}
        section: dict[str, Any] = {"name": finding.name, "title": finding.title, "caption": caption}
        if isinstance(finding, Table | Heatmap):
            frame = (
                finding.frame
                if isinstance(finding, Table)
                else finding.frame.rename(columns=str).reset_index()
            )
            frame = frame.assign(Protocol=setup.protocol)
            own["csv"] = to_csv(frame.columns, frame.itertuples(index=False))
            own["parquet"] = to_parquet(pa.Table.from_pandas(frame, preserve_index=False))
        if isinstance(finding, Table):
            own["tex"] = to_latex(finding.frame, f"{finding.title}. {caption}")
            section["columns"], section["rows"] = for_reading(finding.frame)
        else:
            pictures = draw(finding)
            own |= pictures
            section["image"] = base64.b64encode(pictures["png"]).decode()
        files |= {f"{finding.name}.{extension}": data for extension, data in own.items()}
        sections.append(section | {"extensions": list(own)})
    if unread:
        files["unread.csv"] = to_csv(("id", "status", "reason"), (vars(o).values() for o in unread))
    corpus = setup.corpus
    files[PAGE] = render(
        "experiment.html",
        sections=sections,
        setup=setup,
        has_composites=any(isinstance(f, Table) and "Pk" in f.frame for f in findings),
        protocol=_PROTOCOLS[setup.protocol],
        sizes={label: int((corpus.classes == i).sum()) for i, label in enumerate(corpus.labels)},
        writers=len(set(corpus.authors)),
        prompts=len(set(corpus.prompts)),
        unread=len(unread),
    )
    return files
