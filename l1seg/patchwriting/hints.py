"""The detector of style hints."""

from collections.abc import Iterator, Sequence

import numpy as np

from l1seg.model import storage
from l1seg.patchwriting.detectors import Comparison, Detector, DetectorOptions
from l1seg.patchwriting.prepared import Prepared, Stored
from l1seg.patchwriting.results import Finding
from l1seg.patchwriting.style import StyleHints
from l1seg.text.texts import Texts


class StyleDetector(Detector):
    """Passages that read more like published English than the rest of their essay."""

    name = "style"

    def __init__(self, options: DetectorOptions) -> None:
        self._hints = StyleHints(storage.load(options.model or storage.BUILT_IN))

    def fingerprint(self) -> str:
        return self._hints.fingerprint()

    def prepare(self, documents: Sequence[Prepared], texts: Texts) -> list[Stored] | None:
        if documents[0].role != "submission":
            return None
        is_marked = np.zeros(len(texts.tokens), bool)
        is_marked[texts.is_word] = np.concatenate([each.is_marked() for each in documents])
        return [{"hints": hints} for hints in self._hints.find(texts, is_marked)]

    def find(self, comparison: Comparison) -> Iterator[Finding]:
        for start, end, score in comparison.essay.stored[self.name]["hints"]:
            yield Finding("style", start, end, score)
