"""The tagging network as a spaCy component, so that the shipped pipeline loads in spaCy too.

Only spaCy imports this module. l1seg itself runs the network without it.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from l1seg.arrays import encode
from l1seg.text.typography import fold
from l1seg.text.window_tagger import WindowTagger


class TaggerComponent:
    """Sets each token's `tag_`, and is saved and loaded with its pipeline."""

    def __init__(self) -> None:
        self.network = WindowTagger([], {})

    def __call__(self, doc: Doc) -> Doc:
        tokens = [token for token in doc if not token.is_space]
        words, ids = encode(fold(token.text) for token in tokens)
        tags, _ = self.network.predict(words, ids, np.array([0, len(ids)]))
        for token, tag in zip(tokens, tags, strict=True):
            token.tag_ = self.network.labels[tag]
        return doc

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        self.network.save(path)

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> "TaggerComponent":
        self.network = WindowTagger.load(path)
        return self


@Language.factory("l1seg_tagger", assigns=["token.tag"])
def make_tagger(nlp: Language, name: str) -> TaggerComponent:
    return TaggerComponent()
