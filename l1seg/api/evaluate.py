"""`l1seg evaluate`"""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, InstanceOf, NonNegativeInt, PositiveInt

from l1seg.api.common import (
    ColumnNames,
    Commas,
    Location,
    Scheduler,
    command,
    output_folder,
    write_report,
)
from l1seg.errors import InputError
from l1seg.evaluation import scorecard
from l1seg.evaluation.exhibits import Exhibit
from l1seg.evaluation.provenance import Provenance
from l1seg.io.lock import locked
from l1seg.io.reading import Inputs, Reader
from l1seg.model import storage
from l1seg.model.catalogue import find_labels
from l1seg.model.evaluating import Evaluating, Prediction, with_true_l1s
from l1seg.model.model import Model
from l1seg.model.segmenting import Segmenting
from l1seg.options import Overlap, SentenceMode, Tagset, TokenMode
from l1seg.pipelines import partitions
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import judge, prepare
from l1seg.pipelines.evaluating import composite_scores
from l1seg.report.evaluation import FILE_NAMES, as_lines, evaluation_files, frame_of
from l1seg.report.exhibits import PAGE
from l1seg.segmenters.base import Segmenter
from l1seg.text.settings import TagSettings

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Evaluation:
    """The scores, a row of `predictions` for each text, and the page's path if one was written."""

    exhibits: list[Exhibit] = field(repr=False)
    predictions: pd.DataFrame
    report: str | None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table by the name of its files."""
        return {exhibit.name: frame_of(exhibit) for exhibit in self.exhibits}

    def to_text(self) -> str:
        """Lay the tables out for a terminal."""
        return "\n\n".join("\n".join(as_lines(exhibit)) for exhibit in self.exhibits)

    def to_json(self) -> dict[str, Any]:
        """Return the result as `--json` prints it, with each table as a list of rows."""

        def rows(frame: pd.DataFrame) -> Any:
            return json.loads(frame.to_json(orient="records"))

        tables = {name: rows(frame) for name, frame in self.tables.items()}
        return {"tables": tables, "predictions": rows(self.predictions), "report": self.report}


@command
def evaluate(
    inputs: Inputs,
    model: Location | InstanceOf[Model] | None = None,
    out: Location | None = None,
    *,
    method: str | InstanceOf[Segmenter] = "auto",
    labels: Annotated[list[str] | None, Commas] = None,
    seed: NonNegativeInt = 0,
    prior: Annotated[list[float] | None, Commas] = None,
    tagset: Tagset = "claws2",
    ngram: Annotated[int, Field(ge=1, le=3)] = 3,
    overlap: Overlap = "keep",
    either_first: bool = False,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Evaluation:
    """Score a model or a method on texts whose L1s or boundaries are known.

    Texts with `gold_boundaries` are segmented. Texts with an `l1` are identified, and also joined
    into composites, which are segmented. Nothing is trained.

    Parameters
    ----------
    inputs
        Paths, URLs, records or a DataFrame. The model should have seen none of their writers.
    model
        A folder made by `train`, or the model that it returned. The default is the built-in one.
    out
        A folder for a page, the tables, and the predictions.
    method, labels, prior, tagset, ngram, overlap, either_first
        How to segment, as in `segment`.
    seed
        For drawing composites.
    {shared}

    Examples
    --------
    >>> evaluation = l1seg.evaluate("other-corpus.csv", "model")
    >>> evaluation.tables["per_l1"]
    >>> evaluation.predictions.query("label != l1")
    """
    options = {"tagset": tagset, "ngram": ngram, "overlap": overlap, "either_first": either_first}
    segmenter = Segmenter.named(method, prior=prior or (), **options)
    loaded = storage.load(model or storage.BUILT_IN) if model or segmenter.needs_model else None
    chosen = find_labels(loaded.labels, labels) if loaded and labels else []
    segmenting = Segmenting(segmenter, loaded if segmenter.needs_model else None, labels=chosen)
    evaluating, known_l1s = Evaluating(loaded, segmenting), loaded.labels if loaded else []
    reader = Reader(inputs, column, encoding)
    settings = TagSettings(sentences, tokens, spacy_model)
    folder = output_folder(out, reader) if out else None
    if folder:
        folder.claim("evaluation", FILE_NAMES)

    with Cluster(workers, scheduler, dashboard) as cluster:
        prepare(cluster, reader, effort=10)
        predictions = list(judge(cluster, reader, settings, evaluating, "Evaluating"))
        predictions = with_true_l1s(predictions, known_l1s)
        exhibits = list(_exhibits_of(predictions, known_l1s))
        labelled = _single_l1_texts(predictions)
        if len({each.l1 for each in labelled}) > 1:
            corpus = partitions.load(cluster, reader, settings, log_counts=False)
            whole = {each.id for each in labelled}
            if len(scores := composite_scores(cluster, corpus, whole, evaluating, seed)):
                exhibits.append(scorecard.on_composites(scores))
    if not exhibits:
        raise InputError(
            "There is nothing to score: give texts with `gold_boundaries`, or with an `l1` and a "
            "--model, or enough essays on one prompt in two L1s to make composites."
        )

    table = _table_of(predictions, known_l1s)
    if not folder:
        return Evaluation(exhibits, table, None)
    named = Path(model) if isinstance(model, str | os.PathLike) else model
    used = {"model": named, "method": method, "labels": labels, "prior": prior, "column": column}
    of_method = options if method != "auto" else {}
    provenance = Provenance.of("evaluate", reader.roots, {**used, **of_method}, seed)
    with locked(folder):
        files = evaluation_files(exhibits, table, provenance)
        write_report(folder, files, "evaluation", FORMAT_VERSION, provenance=asdict(provenance))
    return Evaluation(exhibits, table, folder.url_of(PAGE))


def _single_l1_texts(predictions: list[Prediction]) -> list[Prediction]:
    return [each for each in predictions if each.status == "ok" and each.gold_boundaries is None]


def _exhibits_of(predictions: list[Prediction], known_l1s: list[str]) -> Iterator[Exhibit]:
    def writer(each: Prediction) -> str:
        return f"author {each.author}" if each.author else f"text {each.id}"

    if known_l1s and (labelled := _single_l1_texts(predictions)):
        texts = pd.DataFrame(
            {"l1": each.l1, "label": each.label, "writer": writer(each)}
            | {"confidence": max(each.probabilities.values())}
            | {"segments": None if each.boundaries is None else 1 + len(each.boundaries)}
            for each in labelled
        )
        yield from scorecard.identification(texts, known_l1s)
    if scores := [s | {"cluster": writer(each)} for each in predictions for s in each.scores]:
        yield scorecard.against_gold(pd.DataFrame(scores))


def _table_of(predictions: list[Prediction], known_l1s: list[str]) -> pd.DataFrame:
    """One row for each text. Its Pk and WindowDiff are those of its `boundaries`."""
    plain = ("id", "status", "reason", "author", "l1", "label", "gold_boundaries", "boundaries")
    return pd.DataFrame(
        {name: getattr(each, name) for name in plain}
        | {"pk": each.scores[0]["pk"] if each.scores else None}
        | {"window_diff": each.scores[0]["wd"] if each.scores else None}
        | {f"P({l1})": each.probabilities.get(l1) for l1 in known_l1s}
        for each in predictions
    )
