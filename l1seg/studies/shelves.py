"""A corpus arranged for the segmentation paper's studies, in shelves of bounded size.

The corpus is dealt into tranches, and a composite is drawn from within one. A shelf is one L1's
essays in one tranche, so a task on a pair of L1s needs just two shelves however large the corpus.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from l1seg.arrays import Array, bounds_of, numbered
from l1seg.model.catalogue import Catalogue
from l1seg.options import Tagset
from l1seg.segmenters.items import stem_words
from l1seg.text.tagsets import tags_in
from l1seg.text.texts import Texts

View = Tagset | Literal["stems"]
_SHELF_ESSAYS = 1500  # about; TOEFL11 has 1,100 of each L1, and so is one tranche
_FEWEST_IN_A_RUN = 200


def tranches_of(corpus: Catalogue) -> Array:
    """Return each essay's tranche.

    A small prompt stays whole, as a composite needs several essays on one prompt. A large one is
    cut into runs that each have an equal share of every L1's essays.
    """
    count = int(np.ceil(np.bincount(corpus.classes).max() / _SHELF_ESSAYS))
    runs = np.clip(np.bincount(corpus.prompts) // _FEWEST_IN_A_RUN, 1, count)[corpus.prompts]
    alike = pd.Series(corpus.classes).groupby([corpus.prompts, corpus.classes])
    run = (alike.cumcount() * runs // alike.transform("size")).to_numpy()
    return (run * count + corpus.prompts % count) // runs


class Coded(NamedTuple):
    """What each token is in one view."""

    names: list[str]
    ids: Array  # (tokens,) into `names`


@dataclass(frozen=True)
class Shelf:
    """Essays reduced to what the paper's models count, in about four bytes a token."""

    rows: Array  # (essays,) in the catalogue
    sentence_counts: Array  # (essays,)
    sentence_lengths: Array  # (sentences,)
    views: dict[View, Coded]  # a word that does not count has the stem ""

    @classmethod
    def of(cls, texts: Texts, rows: Array) -> "Shelf":
        """Reduce `texts`, which are those at `rows`."""
        stems: dict[str, int] = {"": 0}
        ids = numbered(stems, stem_words(texts.lowered)).astype(np.min_scalar_type(len(stems)))
        views: dict[View, Coded] = {
            "stems": Coded(list(stems), ids[texts.tokens]),
            "penn": Coded(*tags_in(texts, "penn")),
            "claws2": Coded(*tags_in(texts, "claws2")),
        }
        return cls(rows, texts.sentence_counts, texts.sentence_lengths.astype(np.int32), views)

    @classmethod
    def join(cls, shelves: list["Shelf"], views: list[View]) -> "Shelf":
        """Return the shelves one after another, with only these views."""

        def joined(view: View) -> Coded:
            names: dict[str, int] = {}
            parts = (shelf.views[view] for shelf in shelves)
            ids = np.concatenate([numbered(names, part.names)[part.ids] for part in parts])
            return Coded(list(names), ids)

        return cls(
            np.concatenate([shelf.rows for shelf in shelves]),
            np.concatenate([shelf.sentence_counts for shelf in shelves]),
            np.concatenate([shelf.sentence_lengths for shelf in shelves]),
            {view: joined(view) for view in views},
        )

    @cached_property
    def text_bounds(self) -> Array:
        """(essays + 1,) into sentences."""
        return bounds_of(self.sentence_counts)

    @cached_property
    def sentence_bounds(self) -> Array:
        """(sentences + 1,) into tokens."""
        return bounds_of(self.sentence_lengths)

    def places(self, rows: Array) -> Array:
        """Return where on the shelf these rows of the catalogue are."""
        return pd.Index(self.rows).get_indexer(rows)
