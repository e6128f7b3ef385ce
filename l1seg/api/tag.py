"""`l1seg tag`"""

from typing import Unpack

from l1seg.api.common import (
    Common,
    Location,
    command,
    output_folder,
    reader_for,
    runner_for,
    settings_for,
)
from l1seg.io.reading import Inputs
from l1seg.io.store import Corpus
from l1seg.pipelines.documents import prepare
from l1seg.pipelines.tagging import write_corpus


@command
def tag(inputs: Inputs, out: Location, **common: Unpack[Common]) -> Corpus:
    """Tokenise, split and tag texts into a Parquet corpus. A second run resumes the first."""
    reader = reader_for(inputs, common)
    with runner_for(common) as runner:
        prepare(runner, reader, effort=1)
        return write_corpus(runner, reader, settings_for(common), output_folder(out, reader))
