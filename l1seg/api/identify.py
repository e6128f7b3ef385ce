"""`l1seg identify`"""

from collections.abc import Callable
from typing import Any, Unpack

from pydantic import InstanceOf

from l1seg.api.common import (
    Common,
    Location,
    collected,
    command,
    reader_for,
    runner_for,
    settings_for,
)
from l1seg.io.reading import Inputs
from l1seg.model import storage
from l1seg.model.identifying import Identifying
from l1seg.model.model import Model
from l1seg.model.results import Identification
from l1seg.pipelines.documents import judge, prepare


@command
def identify(
    inputs: Inputs,
    model: Location | InstanceOf[Model],
    *,
    explain: bool = False,
    on_result: Callable[[Identification], Any] | None = None,
    **common: Unpack[Common],
) -> list[Identification]:
    """The writer's L1, for each text. `explain` adds the n-grams and each sentence's own odds.

    `on_result` is given each result in turn, and then none is kept.
    """
    identifying = Identifying(storage.load(model), explain)
    reader = reader_for(inputs, common)
    with runner_for(common) as runner:
        prepare(runner, reader, effort=2.5)
        results = judge(runner, reader, settings_for(common), identifying, "Identifying")
        return collected(results, on_result)
