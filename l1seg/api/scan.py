"""`l1seg scan`"""

import re
from collections.abc import Sequence
from typing import Annotated, Unpack

from pydantic import InstanceOf

from l1seg.api.common import (
    Commas,
    Common,
    Location,
    command,
    output_folder,
    runner_for,
    settings_for,
)
from l1seg.errors import InputError
from l1seg.io.lock import locked
from l1seg.io.reading import Inputs, Reader
from l1seg.model import storage
from l1seg.model.model import Model
from l1seg.patchwriting.findings import FINDING_ID, Scanned
from l1seg.patchwriting.preparing import Preparing, Role
from l1seg.patchwriting.style import StyleHints
from l1seg.pipelines.scan_state import ScanState
from l1seg.pipelines.scanning import Scan
from l1seg.report.scan import INDEX


class ScanResults(list[Scanned]):
    """One result for each submission."""

    report: str


@command
def scan(
    folder: Inputs,
    out: Location,
    *,
    sources: Inputs = None,
    archive: Inputs = None,
    template: Inputs = None,
    classmates: bool = True,
    model: Location | InstanceOf[Model] | None = None,
    dismiss: Annotated[Sequence[str], Commas] = (),
    **common: Unpack[Common],
) -> ScanResults:
    """Find passages worth talking about, and write a report. Only what is new is tagged again."""
    for finding in dismiss:
        if not re.fullmatch(FINDING_ID, finding):
            raise InputError(f"{finding!r} is not a finding's id; copy one from an essay's page.")
    style = StyleHints(storage.load(model or storage.BUILT_IN))
    given: dict[Role, Inputs] = {"source": sources, "template": template, "archive": archive}
    with runner_for(common) as runner:
        readers: dict[Role, Reader] = {
            role: Reader(inputs, common.get("column"), may_be_empty=role == "archive")
            for role, inputs in given.items()
            if inputs is not None
        }
        output = output_folder(out, *readers.values())
        # An emptied folder must still empty the report that was made from it.
        readers["submission"] = Reader(
            folder, common.get("column"), may_be_empty=output.exists(INDEX)
        )
        output_folder(out, readers["submission"])
        Reader.keep_apart(readers.values())
        # Looking at shared state joins the cluster, which is when these are checked.
        runner.storage.update(url for reader in readers.values() for url in reader.shared_urls)
        with locked(output):
            state = ScanState(output, runner)
            work = Scan(runner, state, readers, classmates, state.dismissed(dismiss))
            results = ScanResults(
                work.run(settings_for(common), Preparing(style), style.fingerprint())
            )
    results.report = output.url_of(INDEX)
    return results
