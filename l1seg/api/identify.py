"""`l1seg identify`"""

from collections.abc import Callable
from typing import Any

from pydantic import InstanceOf, PositiveInt

from l1seg.api.common import ColumnNames, Location, Scheduler, collected, command
from l1seg.io.folder import write_file
from l1seg.io.reading import Inputs, Reader
from l1seg.model import storage
from l1seg.model.identifying import Identifying
from l1seg.model.model import Model
from l1seg.model.results import Identification
from l1seg.options import SentenceMode, TokenMode
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.documents import judge, prepare
from l1seg.text.settings import TagSettings


@command
def identify(
    inputs: Inputs,
    model: Location | InstanceOf[Model],
    *,
    explain: bool = False,
    html: Location | None = None,
    on_result: Callable[[Identification], Any] | None = None,
    column: ColumnNames | None = None,
    encoding: str | None = None,
    sentences: SentenceMode = "auto",
    tokens: TokenMode = "auto",
    spacy_model: str | None = None,
    workers: PositiveInt | None = None,
    scheduler: Scheduler = None,
    dashboard: bool = False,
) -> list[Identification]:
    """Say which L1 each text's writer most likely has.

    Parameters
    ----------
    inputs
        Paths, URLs, texts, records or a DataFrame.
    model
        A folder made by `train`, or the model that it returned.
    explain
        Add the patterns that spoke for the label, and each sentence's own probabilities.
    html
        Write the texts to this file, with those patterns marked.
    on_result
        It is given each result in turn, and then none is kept unless `html` needs it.
    {shared}

    Returns
    -------
    list of Identification
        One for each text, in order. Where `label` is None, `reason` says why: the text was not
        judged, or is unlike those that the model was trained on.

    Examples
    --------
    >>> for result in l1seg.identify("new-essays/", "model"):
    ...     print(result.id, result.label or result.reason)
    """
    identifying = Identifying(storage.load(model), explain or bool(html))
    reader = Reader(inputs, column, encoding)
    settings = TagSettings(sentences, tokens, spacy_model)
    if html:
        reader.refuse_to_overwrite(html)
    with Cluster(workers, scheduler, dashboard) as cluster:
        prepare(cluster, reader, effort=2.5)
        judged = judge(cluster, reader, settings, identifying, "Identifying")
        results = collected(judged, on_result, keep=bool(html))
    if html:
        from l1seg.report.segments import identified_page  # most runs need no templates

        write_file(html, identified_page(results).encode())
    return results
