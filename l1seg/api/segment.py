"""`l1seg segment`"""

from collections.abc import Callable
from typing import Annotated, Any, Unpack

from pydantic import Field, InstanceOf, PositiveInt

from l1seg.api.common import (
    Commas,
    Common,
    Location,
    collected,
    command,
    reader_for,
    runner_for,
    settings_for,
)
from l1seg.io.folder import write_file
from l1seg.io.reading import Inputs
from l1seg.model import storage
from l1seg.model.catalogue import find_labels
from l1seg.model.model import Model
from l1seg.model.results import Segmented
from l1seg.model.segmenting import Segmenting
from l1seg.options import Method, Overlap, Tagset, Unit
from l1seg.pipelines.documents import judge, prepare
from l1seg.report.segments import Segmentations


@command
def segment(
    inputs: Inputs,
    model: Location | InstanceOf[Model] | None = None,
    *,
    segments: PositiveInt | None = None,
    labels: Annotated[list[str] | None, Commas] = None,
    html: Location | None = None,
    method: Method = "auto",
    unit: Unit = "sentence",
    explain: bool = False,
    prior: Annotated[list[float] | None, Commas] = None,
    tagset: Tagset = "claws2",
    ngram: Annotated[int, Field(ge=1, le=3)] = 3,
    overlap: Overlap = "keep",
    either_first: bool = False,
    on_result: Callable[[Segmented], Any] | None = None,
    **common: Unpack[Common],
) -> Segmentations:
    """Cut each text where its L1 changes.

    With no `model`, the labels are "learner" and "published". The options from `prior` to
    `either_first` are for the paper's methods. `on_result` is given each result in turn, and then
    none is kept unless `html` needs it.
    """
    loaded = None if method in ("topicseg", "l1seg") else storage.load(model or storage.BUILT_IN)
    chosen = find_labels(loaded.labels, labels or loaded.labels) if loaded else []
    segmenting = Segmenting(
        model=loaded,
        method=method,
        segments=segments,
        labels=chosen,
        prior=prior or (),
        unit=unit,
        tagset=tagset,
        ngram=ngram,
        overlap=overlap,
        either_first=either_first,
        explain=explain or bool(html),
    )
    reader = reader_for(inputs, common)
    if html:
        reader.refuse_to_overwrite(html)
    with runner_for(common) as runner:
        prepare(runner, reader, effort=4)
        judged = judge(runner, reader, settings_for(common), segmenting, "Segmenting")
        results = Segmentations(collected(judged, on_result, keep=bool(html)))
    if html:
        write_file(html, results.to_html().encode())
    return results
