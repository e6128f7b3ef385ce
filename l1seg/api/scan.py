"""`l1seg scan`"""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import InstanceOf, PositiveInt

from l1seg.api.common import ColumnNames, Commas, Location, Scheduler, command, output_folder
from l1seg.errors import InputError
from l1seg.io.folder import MANIFEST
from l1seg.io.lock import locked
from l1seg.io.reading import Inputs, Reader
from l1seg.model.model import Model
from l1seg.options import Authors, SentenceMode, TokenMode
from l1seg.patchwriting.detectors import Detector, DetectorOptions, built_in_detectors
from l1seg.patchwriting.results import FINDING_ID, Role, Scanned
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.scanning import Scan
from l1seg.report.teacher.names import INDEX
from l1seg.text.settings import TagSettings


class ScanResults(list[Scanned]):
    """One result for each submission."""

    report: str
    """Where the overview is."""
    digest: list[str]
    """Lines on what is new or wrong since the last scan. They hold no essay text."""


@command
def scan(
    folder: Inputs,
    out: Location,
    *,
    sources: Inputs = None,
    archive: Inputs = None,
    template: Inputs = None,
    classmates: bool = True,
    authors: Authors = "auto",
    encoder: bool = True,
    model: Location | InstanceOf[Model] | None = None,
    detectors: Sequence[InstanceOf[Detector]] = (),
    dismiss: Annotated[Sequence[str], Commas] = (),
    allow_empty: bool = False,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> ScanResults:
    """Find passages worth talking about, and write a report. A repeat reads only what is new.

    Parameters
    ----------
    folder
        The submissions: a folder, a course system's zip, a table, texts or records.
    out
        The folder for the report, and for what the next scan needs.
    sources
        The course readings.
    archive
        Past terms' essays, which are compared with and not reported on.
    template
        Wording that students were given. With it, no other is taken for the assignment's.
    classmates
        Compare the submissions with each other.
    authors
        With "folders", each subfolder is one student. With "files", each file is.
    encoder
        Use the text encoder, for rewording and style hints. Without it the scan is faster.
    model
        Your own model of learner and published English, for style hints.
    detectors
        Your own detectors, which run after the built-in ones.
    dismiss
        Ids of findings to hide from now on.
    allow_empty
        Replace the last report even if no submission, or no past essay, can be read now.
    {shared}

    Returns
    -------
    ScanResults
        A list with a `Scanned` for each submission.

    Examples
    --------
    >>> results = l1seg.scan("submissions", "report", sources="readings")
    >>> to_look_at = [each.id for each in results if each.status == "review"]
    """
    for finding in dismiss:
        if not re.fullmatch(FINDING_ID, finding):
            raise InputError(f"{finding!r} is not a finding's id; copy one from an essay's page.")
    given: dict[Role, Inputs] = {"template": template, "source": sources, "archive": archive}
    readers: dict[Role, Reader] = {}
    for role, inputs in given.items():
        if inputs is not None:
            is_past = role == "archive"  # a first term has none
            rule = authors if is_past else "files"
            readers[role] = Reader(inputs, column, encoding, may_be_empty=is_past, authors=rule)
    output = output_folder(out, *readers.values())
    may_be_empty = allow_empty or output.exists(MANIFEST)  # then the scan says what it would lose
    submissions = Reader(folder, column, encoding, may_be_empty=may_be_empty, authors=authors)
    output_folder(out, submissions)
    readers = {"submission": submissions, **readers}
    Reader.keep_apart(readers.values())
    for role in ("template", "source"):
        for root in readers[role].empty_roots if role in readers else ():
            raise InputError(f"No files in {root}; check the path.")

    built_in, notices = built_in_detectors(DetectorOptions(model, encoder, classmates))
    every = [*built_in, *detectors]
    if len({detector.name for detector in every}) < len(every):
        names = ", ".join(detector.name for detector in every)
        raise InputError(f"Two detectors have one name, among {names}; give each its own.")
    with Cluster(workers, scheduler, dashboard) as cluster, locked(output):
        published = Scan(
            cluster,
            output,
            readers,
            TagSettings(sentences, tokens, spacy_model),
            every,
            notices,
            classmates,
            dismiss,
            allow_empty,
        ).run()
    results = ScanResults(published.results)
    results.report, results.digest = output.url_of(INDEX), published.digest
    return results
