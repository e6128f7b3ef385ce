"""`l1seg markers`"""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated

import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt

from l1seg.api.common import (
    ColumnNames,
    Commas,
    Location,
    Scheduler,
    command,
    output_folder,
    write_report,
)
from l1seg.evaluation.markers import Writers, find_markers
from l1seg.evaluation.patterns import PatternKind
from l1seg.evaluation.provenance import Provenance
from l1seg.io.lock import locked
from l1seg.io.reading import Inputs, Reader
from l1seg.model.confounds import confounded_by_prompt
from l1seg.options import SentenceMode, TokenMode
from l1seg.pipelines import partitions
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.partitions import PartitionedCorpus
from l1seg.pipelines.tasks import task
from l1seg.report.exhibits import PAGE
from l1seg.report.markers import FILE_NAMES, marker_files
from l1seg.text.settings import TagSettings

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Markers:
    """The page's path, and the tables of `markers.csv` and `concordance.csv`."""

    report: str
    table: pd.DataFrame
    concordance: pd.DataFrame


@command
def markers(
    inputs: Inputs,
    out: Location,
    *,
    patterns: Annotated[Sequence[PatternKind], Commas, Field(min_length=1)] = (
        "tags",
        "function-words",
    ),
    top: PositiveInt = 10,
    examples: PositiveInt = 5,
    seed: NonNegativeInt = 0,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Markers:
    """Find the patterns that each L1's writers over-use and under-use, and show them in context.

    Parameters
    ----------
    inputs
        Texts with an `l1`, and if possible an `author`: the test is over writers.
    out
        The folder for the page and its tables. The concordance quotes the texts.
    patterns
        "tags" are runs of one to three parts of speech, "function-words" runs of one or two
        function words or punctuation marks, and "words" single content words.
    top
        How many over-used and how many under-used patterns the page shows for each L1.
    examples
        How many lines of concordance each of those gets.
    seed
        For choosing those lines, and for the control with shuffled L1s.
    {shared}

    Examples
    --------
    >>> table = l1seg.markers("essays.csv", "markers").table
    >>> table.query("significant and l1 == 'Korean'")[["gloss", "use", "log_ratio"]]
    """
    reader = Reader(inputs, column, encoding)
    settings = TagSettings(sentences, tokens, spacy_model)
    folder, kinds = output_folder(out, reader), tuple(dict.fromkeys(patterns))
    with locked(folder), Cluster(workers, scheduler, dashboard) as cluster:
        folder.claim("markers", FILE_NAMES)
        prepare(cluster, reader, effort=4)
        corpus = partitions.load(cluster, reader, settings)
        known = corpus.catalogue
        writers = Writers.of(known.labels, known.classes, known.authors, known.sentence_counts)
        take, ids = corpus.regrouped(writers.blocks).take, corpus.ids.to_numpy()
        steps = find_markers(writers, ids, take, task, kinds, top, examples, seed)
        tables = cluster.compute(steps, "Finding markers")

        cautions = _cautions(corpus)
        for caution in cautions:
            log.warning("%s", caution)
        options = {"patterns": kinds, "top": top, "examples": examples, "column": column}
        digests = {"the texts as read": corpus.fingerprint}
        provenance = Provenance.of("markers", reader.roots, options, seed, digests)
        files = marker_files(tables, provenance, cautions)
        write_report(folder, files, "markers", FORMAT_VERSION, provenance=asdict(provenance))
    return Markers(folder.url_of(PAGE), tables.tested, tables.concordance)


def _cautions(corpus: PartitionedCorpus) -> list[str]:
    """Say what about the corpus weakens the result."""
    cautions = []
    if nameless := int((corpus.catalogue.described["author"] == "").sum()):
        cautions.append(
            f"{nameless:,} texts have no author, and each was counted as a writer of its own. If "
            "some share a writer, the p-values are too small."
        )
    if confounded_by_prompt(corpus.catalogue):
        cautions.append(
            "L1 is confounded with prompt: the L1s mostly answered different prompts, so these "
            "may be markers of the topics. Use texts of every L1 on the same prompts."
        )
    if corpus.unread:
        cautions.append(f"{len(corpus.unread):,} texts could not be read and were left out.")
    return cautions
