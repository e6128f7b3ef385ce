"""How much of each n-gram count is given up for unseen events."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError
from l1seg.options import SmoothingMethod

_KNESER_NEY_FALLBACK = np.array([0.5, 1.0, 1.5])  # lmplz's own
_KATZ_LIMIT = 5


@dataclass(frozen=True)
class Smoothing:
    """A way of discounting, and whether lower orders are always mixed in or only backed off to."""

    method: SmoothingMethod = "kneser-ney"
    interpolate: bool = True

    def __post_init__(self) -> None:
        if self.method not in get_args(SmoothingMethod):
            raise InputError(
                f"There is no smoothing {self.method!r}; "
                "use kneser-ney, witten-bell, absolute or good-turing."
            )
        if self.method == "good-turing" and self.interpolate:
            raise InputError("Good-Turing is defined for back-off only; set interpolate to false.")

    def shares(self, counts: Array, contexts: Array, size: int) -> tuple[Array, Array]:
        """Return the n-grams' discounted probabilities, and the mass left in each context.

        `counts` and `contexts` have a value for each seen n-gram, and contexts are below `size`.
        """
        totals = np.bincount(contexts, counts, size)
        if self.method == "witten-bell":
            kept, totals = counts, totals + np.bincount(contexts, minlength=size)
        else:
            kept = counts - self._discounts(counts)
        kept_totals = np.bincount(contexts, kept, size)
        totals += totals - kept_totals < 1e-9  # Katz may take nothing; unseen words need some
        return kept / totals[contexts], 1 - kept_totals / totals

    def _discounts(self, counts: Array) -> Array:
        """Return what is taken from each count.

        As in Chen and Goodman's formulas, `n[r]` is the number of n-grams seen r times. Tiny
        corpora and small alphabets leave the formulas undefined, and constants stand in.
        """
        n = np.bincount(np.minimum(counts, _KATZ_LIMIT + 2), minlength=_KATZ_LIMIT + 3)
        with np.errstate(divide="ignore", invalid="ignore"):
            y = n[1] / (n[1] + 2 * n[2])
            if self.method == "absolute":
                return np.full(len(counts), y if 0 < y < 1 else 0.5)
            r = np.arange(1, (3 if self.method == "kneser-ney" else _KATZ_LIMIT) + 1)
            if self.method == "kneser-ney":
                discounts = r - (r + 1) * y * n[r + 1] / n[r]
                # Giving up a whole count is safe only when the lower order is mixed back in.
                within = discounts <= r if self.interpolate else discounts < r
                valid = np.all((discounts > 0) & within)
                return (discounts if valid else _KNESER_NEY_FALLBACK)[np.minimum(counts, 3) - 1]
            beyond = (_KATZ_LIMIT + 1) * n[_KATZ_LIMIT + 1] / n[1]
            discounts = r - ((r + 1) * n[r + 1] / n[r] - r * beyond) / (1 - beyond)
            discounts = np.where((discounts > 0) & (discounts < r), discounts, 0.5)
        return np.append(discounts, 0)[np.minimum(counts, _KATZ_LIMIT + 1) - 1]
