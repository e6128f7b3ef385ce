"""`l1seg experiment`"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Unpack

import pandas as pd
from pydantic import Field, NonNegativeInt

from l1seg import __version__
from l1seg.api.common import (
    Commas,
    Common,
    Location,
    command,
    output_folder,
    reader_for,
    runner_for,
    settings_for,
)
from l1seg.errors import InputError
from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evaluation.provenance import Provenance
from l1seg.evidence.scoring import check_order, highest_order
from l1seg.io.reading import Inputs
from l1seg.options import Protocol, Study
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.loading import load
from l1seg.pipelines.resuming import WORK_NAMES, Resumable
from l1seg.report.exhibits import PAGE
from l1seg.report.studies import FILE_NAMES, experiment_files
from l1seg.studies import auto, identify
from l1seg.studies.paper import PaperStudy
from l1seg.studies.poster import PosterStudy
from l1seg.studies.setup import Setup

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Experiment:
    report: str
    tables: dict[str, pd.DataFrame]


@command
def experiment(
    inputs: Inputs,
    out: Location,
    *,
    studies: Annotated[Sequence[Study], Commas, Field(min_length=1)] = (
        "paper",
        "auto",
        "identify",
    ),
    protocol: Protocol = "strict",
    segments: Annotated[int, Field(ge=2)] = 5,
    composites: Annotated[Sequence[Literal["trimmed", "whole"]], Commas] = (),
    tables: Annotated[Sequence[Annotated[int, Field(ge=1, le=3)]], Commas] = (1, 2, 3),
    pair: Annotated[Sequence[str], Commas] = (),
    native: str | None = None,
    max_order: Annotated[int, Field(ge=3)] | None = None,
    seed: NonNegativeInt = 0,
    **common: Unpack[Common],
) -> Experiment:
    """Run studies on a labelled corpus and write their report. A second run resumes the first.

    `composites` defaults to both kinds under `strict`, and to whole essays under `paper`.
    """
    if max_order:
        check_order(max_order)
    reader, settings = reader_for(inputs, common), settings_for(common)
    folder = output_folder(out, reader)
    folder.claim("experiment", f"{FILE_NAMES}|{WORK_NAMES}")
    kinds = composites or (("whole",) if protocol == "paper" else ("trimmed", "whole"))
    trims = tuple(dict.fromkeys(kind == "trimmed" for kind in kinds))
    with runner_for(common) as runner:
        prepare(runner, reader, effort=300)
        runner.will_write(folder)
        # Only auto looks at the spaces between tokens.
        catalogue, texts, fingerprint, unread = load(runner, reader, settings, "auto" in studies)
        catalogue = catalogue.one_against_the_rest(native) if native else catalogue
        setup = Setup(catalogue, protocol, segments, trims, tuple(pair), seed)
        setup.check()
        key = repr((__version__, fingerprint, catalogue.labels, protocol, segments, trims, seed))
        fan_out = Resumable(runner, folder, key)
        findings: list[Exhibit] = []
        if "auto" in studies:
            findings += auto.findings(setup, texts, fan_out)
        if "paper" in studies:
            findings += PaperStudy(setup, texts, tables, fan_out).findings()
        if "identify" in studies:
            findings += identify.findings(setup, texts, fan_out)
        if "poster" in studies:
            orders = max_order or min(8, highest_order())
            findings += PosterStudy(setup, texts, orders, fan_out).findings()
    if "paper" in studies and not any(finding.name.startswith("table") for finding in findings):
        cause = "No composites could be made: they need 3 essays of 5 sentences on one prompt"
        if not findings:
            raise InputError(f"{cause}; add texts, or use --studies identify.")
        log.warning("%s.", cause)
    options = {"studies": studies, "protocol": protocol, "seed": seed}
    provenance = Provenance.of("experiment", reader.roots, options, seed)
    files = experiment_files(setup, findings, provenance, unread)
    for name, data in files.items():
        folder.write(name, data)
    folder.write_manifest("experiment", FORMAT_VERSION, protocol=protocol, files=sorted(files))
    folder.keep_only({*files, *fan_out.used})
    frames = {each.name: each.frame for each in findings if isinstance(each, ResultTable)}
    return Experiment(folder.url_of(PAGE), frames)
