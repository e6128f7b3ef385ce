"""The whole corpus as one shared value, for the commands that do not take partitions yet."""

from typing import NamedTuple

import numpy as np

from l1seg.io.reading import Reader
from l1seg.model.catalogue import Catalogue
from l1seg.model.results import Outcome
from l1seg.parallel import Later
from l1seg.pipelines import partitions
from l1seg.pipelines.runner import Runner
from l1seg.text.settings import TagSettings
from l1seg.text.texts import Texts


class Loaded(NamedTuple):
    catalogue: Catalogue
    texts: Later[Texts]
    fingerprint: str
    unread: list[Outcome]


def load(
    runner: Runner, reader: Reader, settings: TagSettings, with_offsets: bool = True
) -> Loaded:
    corpus = partitions.load(runner, reader, settings)
    texts = runner.compute(corpus.take(np.arange(len(corpus.catalogue))), "Loading")
    return Loaded(corpus.catalogue, Later(Texts.join, [texts]), corpus.fingerprint, corpus.unread)
