"""What is learnt from the scores of passages whose writers and prompts the evidence never saw."""

from typing import NamedTuple

import numpy as np

from l1seg.arrays import Array, bounds_of, ranges, row_of
from l1seg.errors import InputError
from l1seg.evaluation.composites import Recipe, different_writers, pools
from l1seg.evidence.base import Evidence
from l1seg.evidence.calibration import Calibration
from l1seg.evidence.identifier import Identifier, fit_usual_strength, text_scores
from l1seg.evidence.passages import Passages
from l1seg.model.parameters import TrainingParameters
from l1seg.segmenters.cohesion import LONGEST
from l1seg.segmenters.writers import WriterModel
from l1seg.text.texts import Texts

_SPAN_SENTENCES = 8  # the longest of the short spans that are calibrated on
_TRUSTED_LENGTH = 0.75  # a text earns no more trust for being longer than this share of passages
_LEAST_TRUST = 0.1  # of the most that stand-ins get
_TRIMMED_SHARE, _CROPPED_SHARE = 0.7, 0.1


class Scored(NamedTuple):
    """Raw scores of some stretches of text, with their lengths and true labels."""

    scores: Array  # (stretches, labels)
    tokens: Array
    classes: Array

    @classmethod
    def join(cls, parts: list["Scored"]) -> "Scored":
        """The parts, one after another."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class HeldOut(NamedTuple):
    """What one fold's evidence says of that fold's test passages."""

    passages: Passages
    texts: Scored  # the passages as texts
    spans: Scored  # the passages as spans, and short spans within them
    sentence_scores: Array  # (sentences, labels)


def score_fold(evidence: Evidence, passages: Passages, labels: int) -> HeldOut:
    """Score passages that `evidence` was not fitted to."""
    texts, rng = passages.texts, np.random.default_rng(0)
    whole = text_scores(evidence, texts)
    if whole.shape != (len(texts), labels) or not np.isfinite(whole).all():
        raise InputError(
            f"{type(evidence).__name__}.score must return finite numbers of shape (texts, labels), "
            f"here {(len(texts), labels)}; it gave shape {whole.shape}."
        )
    table = evidence.score_spans(texts, int(passages.lengths.max()))

    sentences = len(texts.sentence_lengths)
    cuts = np.cumsum(np.rint(_SPAN_SENTENCES ** rng.random(sentences)).astype(int))
    short = np.union1d(texts.text_bounds, cuts[cuts < sentences])
    starts = np.append(texts.text_bounds[:-1], short[:-1])
    ends = np.append(texts.text_bounds[1:], short[1:])
    spans = Scored(
        table[ends - 1, ends - starts - 1],
        texts.sentence_bounds[ends] - texts.sentence_bounds[starts],
        passages.classes[row_of(texts.text_bounds)[starts]],
    )
    as_texts = Scored(whole, np.diff(texts.token_bounds), passages.classes)
    return HeldOut(passages, as_texts, spans, table[:, 0].copy())


def calibrate(
    folds: list[HeldOut], left_out: list[HeldOut], authors: Array, parameters: TrainingParameters
) -> Identifier:
    """Return an identifier that lacks only its evidence and familiarity.

    Parameters
    ----------
    folds
        Scores of unseen writers or, in labels with too few, of unseen stretches of text.
    left_out
        For such labels, the scores of one unseen author each.
    authors
        How many authors each label has.
    """
    spans = Scored.join([fold.spans for fold in folds])
    for_texts = Calibration.fit(*Scored.join([fold.texts for fold in folds]), _TRUSTED_LENGTH)
    for_spans = Calibration.fit(*spans)
    if not all(fold.passages.by_writer for fold in folds):
        for_spans = for_spans.tempered(_trust(for_spans, left_out, parameters.trust_in_stand_ins))
    return Identifier(
        evidence=None,  # type: ignore[arg-type]
        text_calibration=for_texts,
        span_calibration=for_spans,
        usual_strength=fit_usual_strength(for_spans, spans.scores, spans.tokens),
        ceilings=_ceilings(for_texts, left_out, authors),
        masked=parameters.mask_content,
    )


def _trust(calibration: Calibration, left_out: list[HeldOut], most: float) -> float:
    """The factor on logits, up to `most`, under which the worst left-out author is likeliest."""

    def likelihood(trust: float, scored: Scored) -> float:
        logs = calibration.tempered(trust).log_probabilities(scored.scores, scored.tokens)
        return float(logs[np.arange(len(logs)), scored.classes].mean())

    def worst(trust: float) -> float:
        return min((likelihood(trust, author.spans) for author in left_out), default=trust)

    return float(max(most * np.geomspace(_LEAST_TRUST, 1, 12), key=worst))


def _ceilings(calibration: Calibration, left_out: list[HeldOut], authors: Array) -> Array:
    """The most confidence that each label may get, however much text there is.

    By the rule of succession, n authors support (n + 1) / (n + 2). And if a share f of some unseen
    author's passages were wrongly given a label, it would be right at best 1 in 1 + f times.
    """
    ceilings = (authors + 1) / (authors + 2)
    for author in left_out:
        scores, tokens, classes = author.texts
        given = calibration.log_probabilities(scores, tokens).argmax(axis=1)
        wrongly = np.bincount(given[given != classes], minlength=len(authors)) / (len(given) + 1)
        ceilings = np.minimum(ceilings, 1 / (1 + wrongly))
    return ceilings


def fit_cohesion(folds: list[HeldOut], identifier: Identifier, most_sentences: int) -> WriterModel:
    """Learn where writers change, on composites of one prompt, where the subject helps least."""
    texts, rng = Texts.join(fold.passages.texts for fold in folds), np.random.default_rng(0)
    prompts = np.concatenate([fold.passages.prompts for fold in folds])
    writers = np.concatenate([fold.passages.writers for fold in folds])
    recipes = _changing_writers(prompts, writers, rng)
    totals = np.cumsum([texts.sentence_counts[recipe].sum() for recipe in recipes])
    recipes = recipes[: np.searchsorted(totals, most_sentences) + 1]

    # Pasted text is seldom a whole essay: trim most composites, and crop some essays further.
    sizes, used = [len(recipe) for recipe in recipes], np.concatenate(recipes)
    counts = texts.sentence_counts[used]
    trimmed = np.repeat(rng.random(len(recipes)) < _TRIMMED_SHARE, sizes) & (counts > 4)
    room = counts - 2 * trimmed
    lengths = np.where(rng.random(len(used)) < _CROPPED_SHARE, rng.integers(room) + 1, room)
    firsts = texts.text_bounds[used] + trimmed + rng.integers(room - lengths + 1)
    sentences, writer_bounds = ranges(firsts, lengths), bounds_of(lengths)
    composites = texts.compose(sentences, writer_bounds[bounds_of(sizes)])

    scores = np.vstack([fold.sentence_scores for fold in folds])[sentences]
    logs = identifier.span_calibration.log_probabilities(scores, composites.sentence_lengths)
    return WriterModel.fit(composites, np.exp(logs), writer_bounds)


def _changing_writers(prompts: Array, writers: Array, rng: np.random.Generator) -> list[Recipe]:
    """Shuffled composites of two to seven writers, in which each passage serves three times."""
    everything, recipes = np.arange(len(prompts)), []
    for most in (3, 5, 7):
        by_prompt = pools(everything, prompts, rng).values()
        recipes += different_writers(by_prompt, writers, range(2, most + 1))
    if sum(map(len, recipes)) < len(everything):  # too few writers share a prompt
        recipes += different_writers([rng.permutation(everything).tolist()], writers, range(2, 6))
    return [recipes[i] for i in rng.permutation(len(recipes))]


class Unmixed(NamedTuple):
    """Held-out texts with one label, which the segmenter should leave whole."""

    texts: Texts
    raw_scores: Array  # (sentences, LONGEST, labels)
    is_single: Array  # (texts,) true for one passage, false for a composite of several writers'


def score_unmixed(evidence: Evidence, passages: Passages, composites: int) -> Unmixed:
    """Draw and score this many composites of three to five writers, and twice as many passages."""
    rows, rng = np.arange(len(passages)), np.random.default_rng(0)
    joined: list[Recipe] = []
    for size in (3, 4, 5):
        for pool in pools(rows, passages.classes, rng).values():
            pool.sort(key=passages.prompts.__getitem__)  # so that most composites have one prompt
            joined += different_writers([pool], passages.writers, range(size, size + 1))
    singles = [[row] for row in rng.permutation(rows)[: 2 * composites].tolist()]
    recipes = singles + [joined[i] for i in rng.permutation(len(joined))[:composites]]
    used, sizes = np.concatenate(recipes), [len(recipe) for recipe in recipes]
    # Joined passages lose their first and last sentences, as pasted text mostly has.
    trimmed = (np.arange(len(used)) >= len(singles)) & (passages.lengths[used] > 4)
    lengths = passages.lengths[used] - 2 * trimmed
    sentences = ranges(passages.texts.text_bounds[used] + trimmed, lengths)
    texts = passages.texts.compose(sentences, bounds_of(lengths)[bounds_of(sizes)])
    raw_scores = evidence.score_spans(texts, LONGEST).astype(np.float32)
    return Unmixed(texts, raw_scores, np.array([len(recipe) == 1 for recipe in recipes]))
