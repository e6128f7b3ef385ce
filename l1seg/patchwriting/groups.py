"""Groups: the students who share some wording, however many they are.

Each essay is matched with a few of the others that have a passage. A group is a connected component
of those links, so its cost is linear in its members.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, ngram_hashes
from l1seg.io.hashing import digest
from l1seg.patchwriting.results import Essay, Finding, Group

_ANCHORS, _ANCHOR_WORDS = 4, 6


class Place(NamedTuple):
    """A passage of an essay."""

    archived: bool
    essay: str
    set_aside: bool
    start: int
    end: int

    @classmethod
    def of(cls, essay: str, finding: Finding) -> "Place":
        return cls(False, essay, finding.excuse == "assignment", finding.start, finding.end)

    def is_same_wording(self, other: "Place") -> bool:
        """Whether two passages of one essay count as one.

        A paragraph is not the essay that holds it, but each piece of the assignment is all of it.
        """
        overlap = min(self.end, other.end) - max(self.start, other.start)
        lengths = self.end - self.start, other.end - other.start
        return 2 * overlap >= (min(lengths) if self.set_aside else max(lengths))


class Link(NamedTuple):
    """A finding's passage, and one of the passages that it matches, or one of its `anchors`."""

    own: Place
    other: Place | int


def anchors(stems: Array) -> list[int]:
    """The least hashes of a passage's runs of words, some of which its variants are likely to have.

    The assignment's wording is aligned with one other essay only, and these join up the rest.
    """
    return list(np.sort(ngram_hashes(stems, _ANCHOR_WORDS))[:_ANCHORS].tolist())


class Sharing(NamedTuple):
    """A group whose text is not known yet, since the client holds no essay."""

    id: str
    places: list[Place]  # of its findings; the group takes its text from the first
    members: list[str]
    archived: list[str]

    def with_text(self, text: str) -> Group:
        words, set_aside = len(text.split()), self.places[0].set_aside
        return Group(self.id, self.members, self.archived, text, words, set_aside)


def sharings(links: Iterable[Link]) -> list[Sharing]:
    """The groups that these links make, the largest first."""
    parents: dict[Place, Place] = {}

    def root(place: Place) -> Place:
        while (parent := parents.setdefault(place, place)) != place:
            parents[place] = parents[parent]  # which halves the path for next time
            place = parents[place]
        return place

    def unite(one: Place, other: Place) -> None:
        first, second = sorted((root(one), root(other)))
        parents[second] = first

    with_findings, anchored = set(), dict[int, Place]()
    for own, other in links:
        with_findings.add(own)
        unite(own, anchored.setdefault(other, own) if isinstance(other, int) else other)
    distinct: dict[tuple[bool, str, bool], list[Place]] = defaultdict(list)
    for place in sorted(parents):
        # In this order, only the latest passages of an essay can reach the next.
        earlier = distinct[place[:3]] = [p for p in distinct[place[:3]] if p.end > place.start]
        if same := next(filter(place.is_same_wording, earlier), None):
            unite(place, same)
        else:
            earlier.append(place)

    components = defaultdict(list)
    for place in sorted(parents):
        components[root(place)].append(place)
    found = []
    for places in components.values():
        own_places = [place for place in places if place in with_findings]
        essays = dict.fromkeys(place[:2] for place in places)
        members = [essay for archived, essay in essays if not archived]
        past = [essay for archived, essay in essays if archived]
        found.append(Sharing(digest(own_places[0])[:12], own_places, members, past))
    return sorted(found, key=lambda each: -len(each.members))


def with_groups(essay: Essay, groups: Mapping[Place, str]) -> Essay:
    """The essay with the id of its group in each match with a classmate."""

    def labelled(findings: list[Finding]) -> list[Finding]:
        return [
            replace(each, group=groups.get(Place.of(essay.result.id, each)))
            if each.kind == "classmate"
            else each
            for each in findings
        ]

    findings, excused = labelled(essay.result.findings), labelled(essay.result.excused)
    return replace(essay, result=replace(essay.result, findings=findings, excused=excused))
