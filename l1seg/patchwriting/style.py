"""Style hints: passages much closer to published English than the rest of their own text.

An n-gram model scores every sentence. The encoder then reads only the texts in which the n-grams
find some passage likely, and the two scores together decide.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, row_sums, runs
from l1seg.errors import InputError
from l1seg.evidence.encoder import SHIPPED, ShippedEncoder, is_available
from l1seg.io.labels import label_key
from l1seg.model import storage
from l1seg.model.model import Model
from l1seg.patchwriting.detectors import Comparison, Detector, DetectorOptions
from l1seg.patchwriting.prepared import Prepared, Stored
from l1seg.patchwriting.results import Finding
from l1seg.patchwriting.standing_out import Rule, Spans
from l1seg.text.texts import Texts
from l1seg.text.typography import OTHER_ALPHABET

PROBE_FILE = SHIPPED / "probe.json"
_PUBLISHED = ("published", "native", "english")

NGRAMS_ALONE = Rule(threshold=1.0, ceiling=0.6, floor=-0.5, fluent=0.0, caution=0.3)
WITH_ENCODER = Rule(threshold=1.0, ceiling=1.2, floor=-0.8, fluent=0.0, caution=0.7)
_WORTH_ENCODING = -0.65  # a span's margin by n-grams alone
_WORTH_A_BASELINE = -0.2  # its margin once its own sentences are encoded
_ENCODER_SHARE = 0.5  # of a sentence's leaning


class Probe(NamedTuple):
    """Scores a style vector: about -1 for a learner's sentence, and 1 for a published one."""

    weights: list[float]
    bias: float

    def scores(self, sentences: Sequence[str]) -> Array:
        """Encode each sentence, and score it."""
        vectors = (ShippedEncoder().style_vector(sentence.split()) for sentence in sentences)
        return np.array([vector @ self.weights + self.bias for vector in vectors])


@dataclass(frozen=True, eq=False)
class StyleHints(Detector):
    """Finds passages that read more like published English than the rest of their essay.

    Parameters
    ----------
    model
        It needs a label named published, native or English, and at least one other.
    probe
        Reads the encoder's style vectors. Without it, the model decides alone.
    """

    name = "style"
    model: Model
    probe: Probe | None = None

    def __post_init__(self) -> None:
        if not self._is_published().any() or self._is_published().all():
            raise InputError(
                f"Style hints need a model with a label named published, native or English, and "
                f"one other; this one has {', '.join(self.model.labels)}."
            )

    @property
    def effort(self) -> float:  # type: ignore[override]
        return 8.0 if self.probe else 1.0

    def fingerprint(self) -> str:
        encoding = self.probe and (self.probe, ShippedEncoder(), WITH_ENCODER)
        return repr((self.model.fingerprint, NGRAMS_ALONE, encoding))

    def prepare(self, documents: Sequence[Prepared], texts: Texts) -> list[Stored] | None:
        if documents[0].role != "submission":
            return None
        if not len(texts.tokens):
            return [{"hints": []} for _ in documents]
        leanings, words = self.leanings(texts), prose_words(documents, texts)
        offsets, hints = sentence_offsets(texts), []
        for number, document in enumerate(documents):
            own = texts.sentences_of(number)
            hints.append(self._hints(document.text, offsets[own], leanings[own], words[own]))
        return [{"hints": each} for each in hints]

    def find(self, comparison: Comparison) -> Iterator[Finding]:
        for start, end, score in comparison.essay.stored[self.name]["hints"]:
            yield Finding("style", start, end, score)

    def leanings(self, texts: Texts) -> Array:
        """Each sentence's score for published English, less its best for anything else."""
        scores, published = self.model.identifier.sentence_scores(texts), self._is_published()
        return scores[:, published].max(axis=1) - scores[:, ~published].max(axis=1)

    def _is_published(self) -> Array:
        return np.array([label_key(label) in _PUBLISHED for label in self.model.labels])

    def _hints(
        self, text: str, offsets: Array, leanings: Array, words: Array
    ) -> list[tuple[int, int, float]]:
        """The start, the end and the strength of each hint in one text."""
        spans = Spans(words)
        margins = spans.margins(leanings, NGRAMS_ALONE)
        if self.probe:
            leanings, is_likely = leanings.copy(), margins > _WORTH_ENCODING
            is_in_a_likely_span = spans.covered(is_likely)
            # The rest of the text is encoded only if some span may yet stand out against it.
            for wanted in (is_in_a_likely_span, ~is_in_a_likely_span & (words > 0)):
                probed = self.probe.scores([text[start:end] for start, end in offsets[wanted]])
                leanings[wanted] += _ENCODER_SHARE * (probed - leanings[wanted])
                margins = np.where(is_likely, spans.margins(leanings, WITH_ENCODER), -np.inf)
                if not np.any(margins > _WORTH_A_BASELINE):
                    return []
        borrowed = spans.probabilities(margins)
        return [
            (int(offsets[a, 0]), int(offsets[b - 1, 1]), round(float(borrowed[a:b].mean()), 3))
            for a, b in runs(borrowed > 0.5)
        ]


def make(options: DetectorOptions) -> StyleHints:
    """The detector for a scan's options. A model of the user's own decides alone."""
    if options.model or not (options.encoder and is_available()):
        return StyleHints(storage.load(options.model or storage.BUILT_IN))
    probe = Probe(**json.loads(PROBE_FILE.read_text(encoding="utf-8")))
    return StyleHints(storage.load(storage.BUILT_IN), probe)


def sentence_offsets(texts: Texts) -> Array:
    """Where each sentence starts and ends in its text, shape (sentences, 2)."""
    bounds = texts.sentence_bounds
    return np.column_stack([texts.starts[bounds[:-1]], texts.ends[bounds[1:] - 1]])


def prose_words(documents: Sequence[Prepared], texts: Texts) -> Array:
    """The words in each sentence, or 0 if it has no verb or over a third is quoted or foreign."""
    is_marked = np.zeros(len(texts.tokens), bool)
    is_marked[texts.is_word] = np.concatenate([each.is_marked() for each in documents])
    is_marked |= texts.per_token(lambda word: bool(OTHER_ALPHABET.search(word)), bool)
    is_verb = texts.has_tag(lambda tag: tag[:1] in ("V", "M"))
    words, marked, verbs = (
        row_sums(each, texts.sentence_bounds) for each in (texts.is_word, is_marked, is_verb)
    )
    return words * ((3 * marked <= words) & (verbs > 0))
