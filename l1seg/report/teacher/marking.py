"""A text cut into stretches by its marks, since marks overlap and HTML elements cannot."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup, escape


class Mark(NamedTuple):
    """A span of a text, and how to draw it.

    A mark with a `rank` highlights its span, unless one of a higher rank covers it. A mark with
    none is a detail, such as a changed word, and shows wherever its card's highlight does.
    """

    start: int
    end: int
    look: str  # a class of the style sheet
    rank: int = 0
    card: int | None = None  # the number of the card that it belongs to
    label: str = ""  # a highlight's tag, a page's number, or the name of a pair of linked words


class Stretch(NamedTuple):
    """Text that is drawn in one way throughout."""

    text: str
    highlight: Mark | None
    details: str  # the looks of its details
    link: str  # shared with the corresponding words in the other text
    opening: list[Mark]  # the labelled highlights and the pages that start here


def marked(text: str, marks: Iterable[Mark], offset: int = 0) -> Markup:
    """`text` as HTML with its marks. It is not left to a template, which takes far longer."""
    return Markup("".join(map(_html, stretches(text, marks, offset))))


def stretches(text: str, marks: Iterable[Mark], offset: int = 0) -> list[Stretch]:
    """Cut `text`, which starts at `offset` in the document that the marks refer to."""
    first, last = offset, offset + len(text)
    waiting = [mark for mark in marks if mark.start < last and mark.end >= first]
    waiting.sort(key=lambda mark: mark.start, reverse=True)
    edges = {edge for mark in waiting for edge in (mark.start, mark.end) if first < edge < last}
    found, active = [], list[Mark]()
    for start, end in pairwise(sorted({first, *edges, last})):
        starting = []
        while waiting and waiting[-1].start <= start:
            starting.append(waiting.pop())
        active = [mark for mark in active + starting if mark.end > start]
        highlight = max((mark for mark in active if mark.rank), key=_prominence, default=None)
        shown = (None, highlight.card if highlight else None)
        details = [mark for mark in active if not mark.rank and mark.card in shown]
        found.append(
            Stretch(
                text[start - offset : end - offset],
                highlight,
                " ".join(sorted({mark.look for mark in details})),
                next((mark.label for mark in details if mark.look == "linked"), ""),
                [mark for mark in starting if mark.label and mark.look != "linked"],
            )
        )
    return found


def _prominence(mark: Mark) -> tuple[int, int]:
    """Of two marks of one rank the shorter wins, or it would not be seen at all."""
    return mark.rank, mark.start - mark.end


def _html(stretch: Stretch) -> str:
    """Tags and page numbers are drawn by the style sheet, so copying the text leaves them out."""
    openers = "".join(map(_opener, stretch.opening))
    text, highlight = escape(stretch.text), stretch.highlight
    if highlight:
        card = f' data-card="{highlight.card}"' if highlight.card else ""
        link = f' data-link="{stretch.link}"' if stretch.link else ""
        return (
            f'{openers}<mark class="{highlight.look} {stretch.details}"{card}{link}>{text}</mark>'
        )
    if stretch.details:
        return f'{openers}<span class="{stretch.details}">{text}</span>'
    return f"{openers}{text}"


def _opener(mark: Mark) -> str:
    label = escape(mark.label)
    if mark.card is None:
        return f'<span class="before-{mark.look}" data-label="{label}"></span>'
    addresses = f'id="passage-{mark.card}" href="#card-{mark.card}"'
    return f'<a class="tag {mark.look}" {addresses} aria-label="{label}"></a>'
