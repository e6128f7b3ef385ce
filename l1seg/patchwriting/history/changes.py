"""The detector that tells how an essay differs from its author's other drafts."""

from collections.abc import Iterator

import numpy as np

from l1seg.arrays import Array, ngram_hashes, runs
from l1seg.patchwriting.detectors import Comparison, Detector, DetectorOptions
from l1seg.patchwriting.drafts import Draft
from l1seg.patchwriting.prepared import Prepared

_KEPT_RUN = 4  # A word was kept if it lies in a run of this many that both texts have.
_LEAST_IN_COMMON = 0.1  # of either text's words; with less, two files are two pieces of work


def is_kept(essay: Prepared, other: Prepared) -> Array:
    """Whether each word of `essay` is in `other` too, wherever it moved, shape (words,)."""
    own, theirs = (ngram_hashes(each.forms, _KEPT_RUN) for each in (essay, other))
    starts = np.flatnonzero(np.isin(own, theirs))
    kept = np.zeros(len(essay.forms), bool)
    kept[starts[:, None] + np.arange(_KEPT_RUN)] = True
    return kept


class DraftDetector(Detector):
    """Compares an essay with each of its author's other files for the same assignment."""

    name = "drafts"

    def __init__(self, options: DetectorOptions | None = None) -> None:
        """No option changes it."""

    def find(self, comparison: Comparison) -> Iterator[Draft]:
        essay, is_earlier = comparison.essay, True
        for other in comparison.own_work():
            if other.id == essay.id and other.role == essay.role:
                is_earlier = False
            elif comparison.is_draft(other):
                here, there = is_kept(essay, other), is_kept(other, essay)
                is_new_attempt = other.document.submitted != essay.document.submitted
                if is_new_attempt or max(here.mean(), there.mean()) >= _LEAST_IN_COMMON:
                    yield Draft(
                        other.id,
                        other.document.submitted,
                        is_earlier,
                        words_only_here=int(np.count_nonzero(~here)),
                        words_only_there=int(np.count_nonzero(~there)),
                        only_here=[
                            (int(essay.starts[first]), int(essay.ends[last - 1]))
                            for first, last in runs(~here)
                        ],
                    )
