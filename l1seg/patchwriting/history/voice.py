"""The detector of an essay that is unlike its author's earlier work."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, takewhile

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.detectors import Comparison, Detector, DetectorOptions
from l1seg.patchwriting.history.changes import is_kept
from l1seg.patchwriting.history.cohort import Cohort, Placed
from l1seg.patchwriting.history.habits import habits_of
from l1seg.patchwriting.history.likeness import (
    MARGIN,
    differences,
    expected_likeness,
    likeness,
)
from l1seg.patchwriting.parts import person_of
from l1seg.patchwriting.prepared import Prepared
from l1seg.patchwriting.results import Finding, Notice
from l1seg.patchwriting.spans import gaps

_FEWEST_WORDS = 300
_MOST_CHARACTERS = 20_000  # The rest of a long text adds time, and nothing about its writer.
_FEWEST_EARLIER, _MOST_EARLIER = 2, 6
_FEWEST_PEERS, _MOST_PEERS = 10, 150
_SAME_ESSAY = 0.3  # Two files that have this share of words in common are versions of one essay.
_LEAST_EXPECTED = 1.9  # Below this, two in three essays by another writer would pass.
_COHORTS_KEPT = 12


class NotChecked(Exception):
    """There is too little to go on. The message says what is lacking."""


class VoiceDetector(Detector):
    """Compares an essay's habits with its author's earlier essays, and with its class."""

    name = "voice"

    def __init__(self, options: DetectorOptions | None = None) -> None:
        """No option changes it."""

    def find(self, comparison: Comparison) -> Iterator[Finding | Notice]:
        essay = comparison.essay
        earlier = earlier_essays(essay, comparison.own_work())
        if not earlier:
            return
        try:
            earlier = _long_enough(essay, earlier)
            peers = [comparison.peers(each, _MOST_PEERS) for each in (essay, *earlier)]
            compared = [*earlier, *chain.from_iterable(peers)]
            shortfall, details = comparison.remember(
                compared, partial(judge, essay, earlier, peers)
            )
        except NotChecked as cause:
            yield Notice("voice", f"It was not compared with the student's earlier work: {cause}.")
            return
        if shortfall > MARGIN:
            span = int(essay.starts[0]), int(essay.ends[-1])
            yield Finding("voice", *span, round(shortfall, 2), details=details)


def judge(
    essay: Prepared, earlier: list[Prepared], peers: list[Sequence[Prepared]]
) -> tuple[float, list[str]]:
    """How far an essay's likeness falls short of an honest one's, and if too far, in what.

    `peers` are the essays on the same task as `essay`, and then as each of `earlier`.
    """
    now = _placed(essay, peers[0])
    if now is None:
        raise NotChecked(
            f"fewer than {_FEWEST_PEERS} classmates wrote {_FEWEST_WORDS} words on this task"
        )
    placed = {each: _placed(each, group) for each, group in zip(earlier, peers[1:], strict=True)}
    earlier = [each for each in earlier if placed[each]]
    before = [each for each in placed.values() if each]
    if len(earlier) < _FEWEST_EARLIER:
        raise NotChecked(
            f"the earlier assignments need essays by {_FEWEST_PEERS} other students too"
        )
    classmates = len(now.peers)
    expected = expected_likeness(_own_words(essay), list(map(_own_words, earlier)), classmates)
    if expected < _LEAST_EXPECTED:
        raise NotChecked("the essays are too short to tell writers apart")
    shortfall = expected - likeness(now, before)
    if shortfall <= MARGIN:
        return shortfall, []
    return shortfall, [*_summary(essay, earlier, classmates), *differences(now, before)]


def earlier_essays(essay: Prepared, own_work: Sequence[Prepared]) -> list[Prepared]:
    """The last version of each other piece of work that came before `essay`, the latest first.

    A draft of the essay itself is no witness, since whoever wrote the one wrote the other.
    """
    before = takewhile(lambda each: (each.role, each.id) != (essay.role, essay.id), own_work)
    distinct = [essay]
    for each in reversed(list(before)):
        if len(distinct) <= _MOST_EARLIER and not any(_is_version(each, new) for new in distinct):
            distinct.append(each)
    return distinct[1:]


def _is_version(one: Prepared, other: Prepared) -> bool:
    shorter, longer = sorted((one, other), key=lambda each: len(each.forms))
    return bool(is_kept(shorter, longer).mean() >= _SAME_ESSAY)


def _long_enough(essay: Prepared, earlier: list[Prepared]) -> list[Prepared]:
    if _own_words(essay) < _FEWEST_WORDS:
        raise NotChecked(f"it has fewer than {_FEWEST_WORDS} words outside quotations")
    kept = [each for each in earlier if _own_words(each) >= _FEWEST_WORDS]
    if len(kept) < _FEWEST_EARLIER:
        raise NotChecked(
            f"that takes {_FEWEST_EARLIER} earlier essays of {_FEWEST_WORDS} words or more"
        )
    return kept


def _own_words(essay: Prepared) -> int:
    return len(essay.starts) - int(np.count_nonzero(essay.is_marked()))


def _prose(essay: Prepared) -> str:
    """The text without its quotations and references."""
    spans = gaps(0, len(essay.text), essay.marked)
    return " ".join(essay.text[start:end] for start, end in spans)[:_MOST_CHARACTERS]


def _placed(essay: Prepared, peers: Sequence[Prepared]) -> Placed | None:
    """An essay among others on its task, or None if too few writers wrote enough."""
    persons, cohort = _class_of(tuple(peers))
    if cohort is None:
        return None
    placed = cohort.place(habits_of(_prose(essay)), persons != person_of(essay))
    return placed if len(set(persons[placed.peers])) >= _FEWEST_PEERS else None


@lru_cache(_COHORTS_KEPT)
def _class_of(peers: tuple[Prepared, ...]) -> tuple[Array, Cohort | None]:
    """The authors of those essays that are long enough, and their cohort."""
    kept = [each for each in peers if _own_words(each) >= _FEWEST_WORDS]
    persons = np.array(list(map(person_of, kept)), np.uint64)
    return persons, _cohort(tuple(map(_prose, kept))) if len(kept) >= _FEWEST_PEERS else None


@lru_cache(_COHORTS_KEPT)
def _cohort(texts: tuple[str, ...]) -> Cohort:
    """Kept by its texts too, since each task loads its own copies of the documents."""
    return Cohort(list(map(habits_of, texts)))


def _summary(essay: Prepared, earlier: list[Prepared], classmates: int) -> Iterator[str]:
    yield (
        f"It is hardly more like this student's {len(earlier)} earlier essays than {classmates} "
        "essays by classmates are. A student's own essay is usually much more like them."
    )
    names = ", ".join(each.id for each in reversed(earlier))
    doubt = "" if essay.document.author_id else " Only the name says that they are this student's."
    yield f"The earlier essays are {names}.{doubt}"
