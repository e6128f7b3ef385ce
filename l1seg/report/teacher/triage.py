"""How an essay's words divide, what was found in it, and how much that needs a talk."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from l1seg.patchwriting.accounting import use_of
from l1seg.patchwriting.results import Finding, Scanned, Use

BANDS = {
    "copied": "copied from a reading",
    "close": "close to a reading",
    "shared": "shared with classmates",
    "earlier": "handed in before",
    "reworded": "reworded",
    "cited": "quoted or cited",
    "assignment": "assignment’s wording",
    "own": "own",
    "unchecked": "not checked",
}
"""The parts of an essay's bar from left to right, and the words for each."""
FLAGGED_BANDS = ("copied", "close", "shared", "earlier", "reworded")
_BAND_OF_USE: dict[Use, str] = {"quoted": "cited", "references": "cited"}

_HINT_WEIGHT = 0.15  # of a matched word
_REWORDED_FACTOR = 0.6
_ACKNOWLEDGED_FACTOR = 0.5  # a citation or quotation marks show that nothing was passed off


class Band(NamedTuple):
    name: str
    share: float

    def __str__(self) -> str:
        return f"{percent(self.share)} {BANDS[self.name]}"


def percent(share: float) -> str:
    """Only all of an essay is 100%, and only none of it is 0%."""
    rounded = round(100 * share)
    return f"{min(max(rounded, 1), 99) if 0 < share < 1 - 1e-9 else rounded}%"


def bands_of(result: Scanned) -> list[Band]:
    shares = dict.fromkeys(BANDS, 0.0)
    for use, share in result.shares.items():
        shares[_BAND_OF_USE.get(use, use)] += share
    return [Band(name, share) for name, share in shares.items() if share]


def look_of(finding: Finding) -> str:
    """The class by which the pages draw a finding: its band's name, `hint` or `draft`."""
    if use := use_of(finding):
        return _BAND_OF_USE.get(use, use)
    return finding.excuse or "hint"


def need_for_a_talk(result: Scanned) -> float:
    """The share of the essay that its open findings cover, with weaker evidence counting less.

    Where findings overlap, only the strongest counts.
    """
    changes = sorted(
        (edge, _weight_per_character(finding), change)
        for finding in result.findings
        for edge, change in ((finding.start, 1), (finding.end, -1))
    )
    words, covering = 0.0, Counter[float]()
    for (start, weight, change), (end, _, _) in pairwise(changes):
        covering[weight] += change
        covering = +covering  # drops the findings that have ended
        words += (end - start) * max(covering, default=0)
    return words / max(result.words, 1)


def _weight_per_character(finding: Finding) -> float:
    weight = 1.0 if finding.is_match else _HINT_WEIGHT
    if finding.reworded:
        weight *= _REWORDED_FACTOR
    if finding.cited or finding.quoted:
        weight *= _ACKNOWLEDGED_FACTOR
    return weight * finding.words / max(finding.end - finding.start, 1)
