"""`l1seg segment`"""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, InstanceOf, PositiveInt

from l1seg.api.common import ColumnNames, Commas, Location, Scheduler, collected, command
from l1seg.io.folder import write_file
from l1seg.io.reading import Inputs, Reader
from l1seg.model import storage
from l1seg.model.catalogue import find_labels
from l1seg.model.model import Model
from l1seg.model.results import Segmented
from l1seg.model.segmenting import Segmenting
from l1seg.options import Overlap, SentenceMode, Tagset, TokenMode, Unit
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import judge, prepare
from l1seg.report.segments import Segmentations
from l1seg.segmenters.base import Segmenter
from l1seg.text.settings import TagSettings


@command
def segment(
    inputs: Inputs,
    model: Location | InstanceOf[Model] | None = None,
    *,
    segments: PositiveInt | None = None,
    labels: Annotated[list[str] | None, Commas] = None,
    html: Location | None = None,
    method: str | InstanceOf[Segmenter] = "auto",
    unit: Unit = "sentence",
    explain: bool = False,
    prior: Annotated[list[float] | None, Commas] = None,
    tagset: Tagset = "claws2",
    ngram: Annotated[int, Field(ge=1, le=3)] = 3,
    overlap: Overlap = "keep",
    either_first: bool = False,
    on_result: Callable[[Segmented], Any] | None = None,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> Segmentations:
    """Cut each text where its L1 changes.

    Parameters
    ----------
    inputs
        Paths, URLs, texts, records or a DataFrame.
    model
        A folder made by `train`, or the model that it returned. The built-in one has the labels
        "learner" and "published".
    segments
        The number of segments in each text, if it is known.
    labels
        Choose among these of the model's labels only.
    html
        Write the coloured texts to this file.
    method
        "auto", one of the paper's "topicseg", "l1seg", "comp" and "asymp", another registered
        name, or a `Segmenter` of your own.
    unit
        With "clause", a cut may lie inside a sentence.
    explain
        Add the patterns that spoke for each segment's label.
    prior
        For the paper's methods, the Dirichlet prior; "asymp" takes two.
    tagset, ngram
        The tag n-grams that the paper's methods count.
    overlap
        With "resolve", only the heavier of two overlapping typical n-grams counts.
    either_first
        Let "asymp" try each label for the first segment.
    on_result
        It is given each result in turn, and then none is kept unless `html` needs it.
    {shared}

    Returns
    -------
    Segmentations
        A list with one result for each text. A stretch that is unlike the model's training texts
        is a segment whose `label` is None.

    Examples
    --------
    >>> (result,) = l1seg.segment("essay.docx", "model")
    >>> [(each.label, result.text[each.start : each.end]) for each in result.segments]
    """
    options = {"tagset": tagset, "ngram": ngram, "overlap": overlap, "either_first": either_first}
    segmenter = Segmenter.named(method, prior=prior or (), **options)
    loaded = storage.load(model or storage.BUILT_IN) if segmenter.needs_model else None
    chosen = find_labels(loaded.labels, labels) if loaded and labels else []
    segmenting = Segmenting(segmenter, loaded, segments, chosen, unit, explain or bool(html))
    reader = Reader(inputs, column, encoding)
    settings = TagSettings(sentences, tokens, spacy_model)
    if html:
        reader.refuse_to_overwrite(html)
    with Cluster(workers, scheduler, dashboard) as cluster:
        prepare(cluster, reader, effort=4)
        judged = judge(cluster, reader, settings, segmenting, "Segmenting")
        results = Segmentations(collected(judged, on_result, keep=bool(html)))
    if html:
        write_file(html, results.to_html().encode())
    return results
