"""The interface of a scan's detectors, and the registry of the built-in ones.

The scan matches words itself. Detectors run after that, in order, and add what it cannot see.
"""

import inspect
import marshal
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Protocol

from l1seg.arrays import Array
from l1seg.patchwriting.drafts import Draft
from l1seg.patchwriting.prepared import Prepared, Stored
from l1seg.patchwriting.results import Finding, Notice
from l1seg.text.texts import Texts

DETECTORS: dict[str, str] = {
    "rewording": "l1seg.patchwriting.rewording.detector:make",
    "style": "l1seg.patchwriting.style:make",
    "drafts": "l1seg.patchwriting.history.changes:DraftDetector",
    "voice": "l1seg.patchwriting.history.voice:VoiceDetector",
}
"""By name, the "module:function" that makes a detector from `DetectorOptions`.

The function returns None if the options turn its detector off, or raises `Unavailable`.
"""


class Comparison(Protocol):
    """One submission, and what it may be compared with. Documents are loaded when asked for."""

    essay: Prepared
    found: list[Finding]  # so far, the excused too

    def sources(self) -> Sequence[Prepared]:
        """The readings. Each is the same object for all the essays of a batch."""

    def neighbours(self, most: int) -> Sequence[Prepared]:
        """The other students' essays, present or past, that share most rare wording with it."""

    def own_work(self) -> Sequence[Prepared]:
        """The author's files, present or past, in the order handed in. The essay is among them."""

    def is_draft(self, other: Prepared) -> bool:
        """Whether another file is the same author's, for the same assignment this term."""

    def peers(self, document: Prepared, most: int) -> Sequence[Prepared]:
        """A sample of the essays on `document`'s assignment. It is the same for all of them."""

    def is_given(self) -> Array:
        """Whether each word is the template's or the assignment's, as an array (words,)."""

    def is_explained(self) -> Array:
        """Whether each word is given, or in a match found so far, as a new array (words,)."""

    def match(
        self, other: Prepared, own: tuple[int, int], theirs: tuple[int, int], score: float
    ) -> Finding:
        """A finding for these offsets in each text, with its kind and source filled in."""

    def remember(self, others: Prepared | Sequence[Prepared], compute: Callable[[], Any]) -> Any:
        """What `compute` says of this essay and those documents, stored for later scans.

        It must be what JSON can hold, and comes back with lists in place of tuples.
        """


class Detector(ABC):
    """Finds passages worth talking about.

    Examples
    --------
    >>> class Placeholders(Detector):
    ...     name = "placeholders"
    ...
    ...     def find(self, comparison):
    ...         for match in re.finditer(r"\\[insert [^]]*\\]", comparison.essay.text):
    ...             yield Finding("placeholder", *match.span(), score=1.0)
    >>> results = l1seg.scan("essays", "report", detectors=[Placeholders()])
    """

    name: str
    effort: float = 0.0
    """Its time as a multiple of tagging's, which decides when a cluster is worth starting."""

    def fingerprint(self) -> str:
        """Changes with anything that could change a result, so that stored work is done again.

        By default it covers the detector's attributes and the code of its methods.
        """
        methods = (each for each in vars(type(self)).values() if inspect.isfunction(each))
        return repr((vars(self), [marshal.dumps(each.__code__, 2) for each in methods]))

    def prepare(self, documents: Sequence[Prepared], texts: Texts) -> Sequence[Stored] | None:
        """What to keep of each document, which `find` then has as `document.stored[name]`.

        It is called once for each new document, in batches of one role. `texts` are the same
        documents with their tokens, sentences and tags. None keeps nothing.
        """
        return None

    @abstractmethod
    def find(self, comparison: Comparison) -> Iterable[Finding | Notice | Draft]:
        """What there is to say of `comparison.essay`."""


@dataclass(frozen=True)
class DetectorOptions:
    """Those of the scan's options that concern the built-in detectors."""

    model: Any = None  # a style model, or where one is stored
    encoder: bool = True
    classmates: bool = True


class Unavailable(Exception):
    """A detector cannot run. The message goes to the top of the report, and the scan goes on."""


def built_in_detectors(options: DetectorOptions) -> tuple[list[Detector], list[Notice]]:
    """The detectors that can run, and a notice for each that cannot."""
    detectors, notices = [], []
    for maker in DETECTORS.values():
        try:
            if detector := resolve_name(maker)(options):
                detectors.append(detector)
        except Unavailable as error:
            notices.append(Notice("not checked", str(error)))
    return detectors, notices
