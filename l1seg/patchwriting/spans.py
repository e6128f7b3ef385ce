"""Stretches of a text, each given by its start and end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

Span = tuple[int, int]
Stretch = TypeVar("Stretch", bound=Sequence[Any])
"""Any tuple that opens with a start and an end."""


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same stretches in order, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def overlapping(stretches: list[Stretch], start: int, end: int) -> list[Stretch]:
    """Those that reach into a span, of stretches that are in order and apart."""
    first = bisect_right(stretches, start, key=lambda each: each[1])
    return stretches[first : bisect_left(stretches, end, key=lambda each: each[0])]


def tiles(
    start: int, end: int, stretches: list[Stretch]
) -> Iterator[tuple[int, int, Stretch | None]]:
    """A span cut at the edges of the stretches in it, each piece with its stretch or None."""
    for each in overlapping(stretches, start, end):
        if each[0] > start:
            yield start, each[0], None
        yield max(start, each[0]), min(end, each[1]), each
        start = each[1]
    if start < end:
        yield start, end, None


def gaps(start: int, end: int, stretches: list[Stretch]) -> list[Span]:
    """The pieces of a span that lie outside all the stretches."""
    return [(first, last) for first, last, each in tiles(start, end, stretches) if each is None]
