"""`l1seg experiment`"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field, InstanceOf, NonNegativeInt, PositiveInt

from l1seg import __version__
from l1seg.api.common import ColumnNames, Commas, Location, Scheduler, command, output_folder
from l1seg.errors import InputError
from l1seg.evaluation.exhibits import ResultTable
from l1seg.evaluation.provenance import Provenance
from l1seg.evidence.base import Evidence
from l1seg.evidence.scoring import check_order
from l1seg.io.lock import locked
from l1seg.io.reading import Inputs, Reader
from l1seg.options import Protocol, SentenceMode, TokenMode
from l1seg.pipelines import partitions
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.resuming import WORK_NAMES, Checkpoints
from l1seg.pipelines.tasks import task
from l1seg.report.exhibits import PAGE
from l1seg.report.studies import FILE_NAMES, experiment_files
from l1seg.segmenters.base import Segmenter
from l1seg.segmenters.paper import Comp
from l1seg.studies.context import Context
from l1seg.studies.registry import find_studies
from l1seg.studies.setup import Setup
from l1seg.text.settings import TagSettings

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Experiment:
    """What `experiment` made."""

    report: str  # the path or URL of the page
    tables: dict[str, pd.DataFrame]  # by the stem of each one's files, such as "table3"


@command
def experiment(
    inputs: Inputs,
    out: Location,
    *,
    studies: Annotated[Sequence[str], Commas, Field(min_length=1)] = ("paper", "auto", "identify"),
    protocol: Protocol = "strict",
    segments: Annotated[int, Field(ge=2)] = 5,
    composites: Annotated[Sequence[Literal["trimmed", "whole"]], Commas] = (),
    tables: Annotated[Sequence[Annotated[int, Field(ge=1, le=3)]], Commas] = (1, 2, 3),
    pair: Annotated[Sequence[str], Commas] = (),
    native: str | None = None,
    max_order: Annotated[int, Field(ge=3)] | None = None,
    general: Inputs = None,
    evidence: str | InstanceOf[Evidence] | None = None,
    method: str | InstanceOf[Segmenter] | None = None,
    seed: NonNegativeInt = 0,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Experiment:
    """Run studies on a labelled corpus and write their report. A second run resumes the first.

    Parameters
    ----------
    inputs
        Texts with an `l1`, and if possible an `author` and a `prompt`.
    out
        The folder for the report, its tables and figures, and finished work.
    studies
        Any of "paper", "auto", "identify", "curves", "footnotes" and "poster".
    protocol
        Under "strict", no test writer or prompt is in training. "paper" follows the papers.
    segments
        The most essays in a composite.
    composites
        Whether composites drop each essay's first and last sentence. The default is both kinds
        under "strict", and whole essays under "paper".
    tables
        Which of the segmentation paper's tables to make.
    pair
        The two L1s of its Tables 1 and 2.
    native
        Relabel the corpus as this L1 against all the others.
    max_order
        The highest order of the poster's language models.
    general
        Texts for the poster's general language model. By default it is of the training texts.
    evidence
        Your own `Evidence`, or its name, for the models of "auto", "identify" and "curves".
    method
        Your own `Segmenter`, or its name, to test beside auto.
    seed
        For drawing composites, shuffling labels and leaving out writers.
    {shared}

    Returns
    -------
    Experiment
        The report's path, and each table as a DataFrame.

    Examples
    --------
    >>> result = l1seg.experiment("essays.csv", "study", studies=["auto", "curves"])
    >>> result.tables["auto"][["Model", "Pk", "Sentences right"]]
    """
    chosen = find_studies(studies)
    _check_options(studies, max_order, general, evidence, method)
    own_evidence = None if evidence in (None, "ngrams") else Evidence.named(evidence)
    own_segmenter = _segmenter_for(method)
    kinds = composites or (("whole",) if protocol == "paper" else ("trimmed", "whole"))
    trims = tuple(dict.fromkeys(kind == "trimmed" for kind in kinds))
    reader, settings = Reader(inputs, column, encoding), TagSettings(sentences, tokens, spacy_model)
    general_readers = [] if general is None else [Reader(general, encoding=encoding)]
    folder = output_folder(out, reader, *general_readers)
    options = {
        "studies": studies,
        "protocol": protocol,
        "segments": segments,
        "composites": kinds,
        "tables": tables,
        "pair": pair,
        "native": native,
        "max_order": max_order,
        "general": [Path(root) for each in general_readers for root in each.roots],
        "evidence": evidence,
        "method": method,
        "seed": seed,
        "column": column,
        "encoding": encoding,
        "sentences": sentences,
        "tokens": tokens,
        "spacy_model": spacy_model,
    }
    with locked(folder), Cluster(workers, scheduler, dashboard) as cluster:
        folder.claim("experiment", f"{FILE_NAMES}|{WORK_NAMES}")
        prepare(cluster, reader, *general_readers, effort=300)
        corpus = partitions.load(cluster, reader, settings)
        digests, general_texts = {"the texts and labels as read": corpus.fingerprint}, []
        for each in general_readers:
            loaded = partitions.load_unlabelled(cluster, each, settings)
            general_texts, digests["the general text as read"] = (
                loaded.partitions,
                loaded.fingerprint,
            )
        catalogue = corpus.catalogue.one_against_the_rest(native) if native else corpus.catalogue
        setup = Setup(
            catalogue, protocol, segments, trims, tuple(pair), seed, frozenset(tables), max_order
        )
        setup.check()

        key = __version__, digests, catalogue.labels, protocol, segments, trims, seed
        checkpoints = Checkpoints(folder, repr(key))
        context = Context(
            setup,
            cluster.share(setup, "setup"),
            corpus,
            task,
            checkpoints.task,
            own_evidence,
            own_segmenter,
            general_texts,
        )
        planned = [result for study in chosen for result in study.plan(context)]
        made = checkpoints.compute(cluster, planned, "Studies")
        exhibits = [exhibit for some in made for exhibit in some]
        if not exhibits:
            raise InputError(
                "No composites could be made: they need 3 essays of 5 sentences on one prompt; "
                "add texts, or use --studies identify."
            )

        provenance = Provenance.of("experiment", reader.roots, options, seed, digests)
        files = experiment_files(setup, exhibits, provenance, corpus.unread)
        for name, data in files.items():
            folder.write(name, data)
        content = {"protocol": protocol, "files": sorted(files), "provenance": asdict(provenance)}
        folder.write_manifest("experiment", FORMAT_VERSION, **content)
        folder.keep_only({*files, *checkpoints.files})
    frames = {each.name: each.frame for each in exhibits if isinstance(each, ResultTable)}
    return Experiment(folder.url_of(PAGE), frames)


def _check_options(
    studies: Sequence[str], max_order: int | None, general: Inputs, evidence: object, method: object
) -> None:
    """Refuse an option that none of the studies would use, and a KenLM that would not do."""
    users = {
        "general": (general, ["poster"]),
        "evidence": (evidence, ["auto", "identify", "curves"]),
        "method": (method, ["auto"]),
    }
    for option, (value, names) in users.items():
        if value is not None and not set(names) & set(studies):
            raise InputError(
                f"--{option} would have no effect; add {' or '.join(names)} to --studies."
            )
    if max_order or "poster" in studies:
        check_order(max_order or 3)


def _segmenter_for(method: Segmenter | str | None) -> Segmenter | None:
    segmenter = Segmenter.named(method or "auto")
    if isinstance(segmenter, Comp):
        raise InputError(f"{segmenter.name} must be told each pair of L1s; use --studies paper.")
    return None if segmenter.name == "auto" else segmenter
