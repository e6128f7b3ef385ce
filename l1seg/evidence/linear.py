"""The default evidence: a linear model of which n-grams a stretch of text holds."""

from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from l1seg.arrays import Array, row_of
from l1seg.compiled import compiled
from l1seg.evidence.base import Evidence, Examples, Pattern
from l1seg.evidence.counting import NgramCounts
from l1seg.evidence.features import LETTERS, VIEWS, Features, Template
from l1seg.evidence.passages import passage_bounds
from l1seg.evidence.ridge import LANES, NgramParameters, Solution, View, Visit, sweep
from l1seg.evidence.vocabulary import Vocabulary
from l1seg.parallel import Task, at_once
from l1seg.text.texts import Texts

_FEWEST_WRITERS = 2  # so that a model holds nothing that only one person wrote
_CANDIDATES = 3  # times the n-grams to be kept are counted on, from one block to the next


class NgramEvidence(Evidence):
    """Ridge regression on hashed n-grams of words, letters and tags, in the ten `VIEWS`."""

    name = "ngrams"

    def __init__(self, parameters: NgramParameters | None = None) -> None:
        self.parameters = parameters or NgramParameters()
        self.views: dict[str, View] = {}
        self.intercept: Array = np.zeros(0)  # all zero, but for models of format version 1

    def fit(self, texts: Texts, classes: Array, writers: Array) -> None:
        rows = np.argsort(writers, kind="stable")
        block = Examples(texts.take(rows), classes[rows], writers[rows])
        fitted = self.fit_blocks(at_once, [block], classes.max() + 1)
        self.views, self.intercept = fitted.views, fitted.intercept

    def fit_blocks(self, task: Task, blocks: list[Any], labels: int) -> Any:
        """Count each view's n-grams through the blocks, and then sweep over them a few times.

        Every task holds one block and something of the model's size, whatever the corpus's.
        """
        parameters, views = self.parameters, []
        blocks = [task("cut-pieces", _pieces, block, parameters.piece_tokens) for block in blocks]
        sizes = [task("count-labels", _label_sizes, block, labels) for block in blocks]
        label_sizes = task("count-labels", sum, sizes)
        for name in VIEWS:
            counts = None
            for block in blocks[:-1]:
                counts = task("count-ngrams", _count, counts, name, block, labels, parameters)
            views.append(
                task("choose-ngrams", _choose, counts, name, blocks[-1], labels, parameters)
            )
        solution, total = task("start-ridge", _unsolved, views, labels), None
        # A lone block's n-grams need finding only once, so all its epochs are one visit.
        rounds, epochs = (parameters.epochs, 1) if len(blocks) > 1 else (1, parameters.epochs)
        rng = np.random.default_rng(0)  # a fixed order of blocks converges far more slowly
        for round_ in range(rounds):
            for number in rng.permutation(len(blocks)).tolist():
                arguments = blocks[number], Visit(number, round_, epochs), label_sizes, parameters
                solution = task("fit-ridge", sweep, solution, *arguments)
                # Each solution leans towards the block just seen; the last round's mean does not.
                if round_ == rounds - 1:
                    total = task("average-ridge", _add_weights, total, solution, labels)
        return task("finish-ridge", _fitted, total, len(blocks), parameters)

    def score(self, texts: Texts) -> Array:
        return self._scores(texts, texts.token_bounds, np.ones(len(texts), np.int64), 1)[:, 0]

    def score_spans(self, texts: Texts, longest: int) -> Array:
        """Score each span exactly as `score` would if it were a text of its own."""
        reach = np.minimum(texts.sentence_places + 1, longest)
        return self._scores(texts, texts.sentence_bounds, reach, longest)

    def _scores(self, texts: Texts, bounds: Array, reach: Array, longest: int) -> Array:
        features = Features(texts)
        scores = np.tile(self.intercept.astype(np.float32), (len(reach), longest, 1))
        for name, (vocabulary, scales, weights) in self.views.items():
            found = vocabulary.find(features.hashes(name))
            grams, rows = features.presence(name, found, len(vocabulary), bounds)
            _add_span_scores(grams, rows, reach, scales, weights, scores)
        return scores

    def explain(self, texts: Texts, classes: Array, most: int) -> list[list[Pattern]]:
        """The heaviest n-grams, of which no two are centred on one token."""
        features, wanted = Features(texts), classes[row_of(texts.token_bounds)]
        templates: list[tuple[str, Template, Array]] = []
        top, top_template = np.zeros(len(wanted), np.float32), np.zeros(len(wanted), int)
        for name, view in self.views.items():
            if name == LETTERS or not len(view.vocabulary):
                continue
            found = view.vocabulary.find(features.hashes(name)).reshape(len(wanted), -1)
            for template, grams in zip(VIEWS[name], found.T, strict=True):
                weights = np.where(grams >= 0, view.weights[grams, wanted], 0)
                top_template[weights > top] = len(templates)
                np.maximum(top, weights, out=top)
                templates.append((name, template, grams))

        explained = []
        for start, end in pairwise(texts.token_bounds):
            patterns: dict[str, Pattern] = {}
            for token in (start + np.argsort(-top[start:end], kind="stable")).tolist():
                if len(patterns) == most or top[token] <= 0:
                    break
                name, template, grams = templates[top_template[token]]
                parts = features.parts(template, token)
                if (ngram := " ".join(value for _, value in parts)) not in patterns:
                    tokens = start + np.flatnonzero(grams[start:end] == grams[token])
                    weight, spans = round(float(top[token]), 4), features.spans(template, tokens)
                    patterns[ngram] = Pattern(ngram, name, parts, weight, spans)
            explained.append(list(patterns.values()))
        return explained

    def save(self) -> dict[str, Any]:
        views = {
            name: {
                "hashes": view.vocabulary.hashes,
                "scales": view.scales.astype(np.float16),
                "weights": view.weights.astype(np.float16),
            }
            for name, view in self.views.items()
        }
        parameters = asdict(self.parameters)
        return {"parameters": parameters, "intercept": self.intercept.tolist(), "views": views}

    @classmethod
    def load(cls, state: dict[str, Any]) -> Self:
        evidence = cls(NgramParameters(**state["parameters"]))
        evidence.intercept = np.array(state["intercept"], float).ravel()
        for name, arrays in state["views"].items():
            hashes = np.asarray(arrays["hashes"], np.uint64).ravel()
            scales, weights = (np.asarray(arrays[key], np.float32) for key in ("scales", "weights"))
            # Compiled loops trust the shapes, so someone else's model must be checked first.
            expected = (len(hashes),), (len(hashes), len(evidence.intercept))
            if name not in VIEWS or (scales.shape, weights.shape) != expected:
                raise ValueError("its weights do not fit its labels")
            evidence.views[name] = View(Vocabulary(hashes), scales, weights)
        return evidence


def _pieces(block: Examples, tokens: int) -> Examples:
    bounds = passage_bounds(block.texts, tokens)
    owners = row_of(block.texts.text_bounds)[bounds[:-1]]
    # Every block is kept until the last sweep, and its offsets, which none needs, are most of it.
    texts = replace(block.texts.regrouped(bounds), starts=np.zeros(0), ends=np.zeros(0))
    return Examples(texts, block.classes[owners], block.writers[owners])


def _label_sizes(pieces: Examples, labels: int) -> Array:
    return np.bincount(pieces.classes, minlength=labels)


def _count(
    counts: NgramCounts | None,
    view: str,
    pieces: Examples,
    labels: int,
    parameters: NgramParameters,
) -> NgramCounts:
    counts = (counts or NgramCounts.empty(labels)).plus(view, pieces)
    return counts.commonest(_CANDIDATES * parameters.most_per_view, fewest_writers=1)


def _choose(
    counts: NgramCounts | None,
    view: str,
    pieces: Examples,
    labels: int,
    parameters: NgramParameters,
) -> tuple[Array, Array]:
    """Count the last block too, and return the chosen n-grams' hashes and scales."""
    counts = (counts or NgramCounts.empty(labels)).plus(view, pieces)
    counts = counts.commonest(parameters.most_per_view, _FEWEST_WRITERS)
    return counts.hashes, counts.scales(parameters.least_contrast)


def _unsolved(chosen: list[tuple[Array, Array]], labels: int) -> Solution:
    columns = labels + -labels % LANES
    views = {
        name: View(Vocabulary(hashes), scales, np.zeros((len(hashes), columns), np.float32))
        for name, (hashes, scales) in zip(VIEWS, chosen, strict=True)
    }
    return Solution(views, {})


def _add_weights(total: dict[str, View] | None, solution: Solution, labels: int) -> dict[str, View]:
    return {
        name: view._replace(
            weights=view.weights[:, :labels] + (total[name].weights if total else 0)
        )
        for name, view in solution.views.items()
    }


def _fitted(total: dict[str, View], count: int, parameters: NgramParameters) -> NgramEvidence:
    evidence = NgramEvidence(parameters)
    for name, view in total.items():
        evidence.views[name] = view._replace(weights=view.weights / count)
    evidence.intercept = np.zeros(total[LETTERS].weights.shape[1])
    # Weights are stored at half precision; rounding now keeps results the same after loading.
    return NgramEvidence.load(evidence.save())


@compiled
def _add_span_scores(
    grams: Array, rows: Array, reach: Array, scales: Array, weights: Array, out: Array
) -> None:
    """Score every span as if it were a text: each n-gram once, at unit length.

    An n-gram last seen `gap` stretches ago is new to just the spans shorter than that.
    """
    size, longest, classes = out.shape
    last_seen = np.full(len(scales), -longest, np.int32)
    by_gap, gain = np.empty((longest, classes + 1)), np.empty(classes + 1)
    sums = np.empty((longest, classes + 1))  # a ring, by start; the last column is the norm
    for last in range(size):
        by_gap[: reach[last]] = gain[:] = sums[last % longest] = 0
        for gram in grams[rows[last] : rows[last + 1]]:
            gap = min(last - last_seen[gram], reach[last]) - 1
            last_seen[gram] = last
            by_gap[gap, classes] += scales[gram] * scales[gram]
            for c in range(classes):
                by_gap[gap, c] += weights[gram, c]
        for back in range(reach[last] - 1, -1, -1):
            start = (last - back) % longest
            for c in range(classes + 1):
                gain[c] += by_gap[back, c]
                sums[start, c] += gain[c]
            if sums[start, classes] > 0:
                inverse_norm = 1 / np.sqrt(sums[start, classes])
                for c in range(classes):
                    out[last, back, c] += sums[start, c] * inverse_norm
