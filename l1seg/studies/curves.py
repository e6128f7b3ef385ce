"""Learning curves: how the default model's results grow with the number of training writers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.evaluation.exhibits import Exhibit, LinePlot, ResultTable
from l1seg.evaluation.intervals import estimate, resampled_means
from l1seg.evidence.crossfit import Fold
from l1seg.studies import auto, identify
from l1seg.studies.context import Context
from l1seg.studies.fold_models import Treatment, training_rows
from l1seg.studies.setup import Setup, trim_name

_TREATMENTS = [Treatment(writer_share=share) for share in (0.125, 0.25, 0.5, 1.0)]
_FEWEST_POINTS = 3  # for a trend
_SMALLEST_ERROR = 1e-3  # a perfect score has no logarithm


class Curve(NamedTuple):
    """One measure, taken on the same observations at each size of training set."""

    measure: str
    writers: Array  # (sizes,) the mean number in a fold's training set
    values: Array  # (sizes, observations)
    clusters: Array  # (observations,)
    weights: Array | None = None
    is_error: bool = False  # whether lower is better

    def as_error(self, values: Array) -> Array:
        """Turn values of the measure into error rates, or back."""
        return values if self.is_error else 1 - values


def plan(context: Context) -> list[Any]:
    """Plan models of an eighth, a quarter, a half and all of each L1's training writers."""
    identified = [identify.predictions(context, treatment) for treatment in _TREATMENTS]
    segmented = [auto.scored_documents(context, treatment) for treatment in _TREATMENTS]
    return [context.exhibits("curves-tables", _exhibits, identified, segmented)]


def _curves(
    setup: Setup, identified: list[list[pd.DataFrame]], segmented: list[list[pd.DataFrame]]
) -> Iterator[Curve]:
    corpus, tested = setup.corpus, setup.identified
    predicted = np.array([pd.concat(pieces)["predicted"] for pieces in identified])
    writers = _mean_writers(setup, dict(enumerate(setup.identification_folds)))
    right = (predicted == corpus.classes[tested]).astype(float)
    yield Curve("Accuracy", writers, right, corpus.authors[tested])

    kind = trim_name(setup.trims[0])
    scored = [
        frame[(frame["kind"] == kind) & (frame["method"] == auto.TOLD_NOTHING)]
        for frame in map(auto.over_folds, segmented)
    ]
    if len(scored[0]):
        writers = _mean_writers(setup, {fold: setup.folds[fold] for fold in setup.test_folds})
        right, pk = (np.array([frame[name] for frame in scored]) for name in ("right", "pk"))
        clusters, sentences = scored[0]["cluster"].to_numpy(), scored[0]["sentences"].to_numpy()
        yield Curve("Sentences right", writers, right, clusters, sentences)
        yield Curve("Pk", writers, pk, clusters, is_error=True)


def _mean_writers(setup: Setup, folds: dict[int, Fold]) -> Array:
    def count(fold: int, treatment: Treatment) -> int:
        rows = training_rows(setup, fold, folds[fold].train, treatment)
        return len(np.unique(setup.corpus.authors[rows]))

    return np.array([np.mean([count(fold, each) for fold in folds]) for each in _TREATMENTS])


def _exhibits(
    setup: Setup, identified: list[list[pd.DataFrame]], segmented: list[list[pd.DataFrame]]
) -> Iterator[Exhibit]:
    curves = list(_curves(setup, identified, segmented))
    rows = []
    for size, treatment in enumerate(_TREATMENTS):
        row = {"Writers": round(curves[0].writers[size]), "Share": treatment.writer_share}
        for curve in curves:
            row |= estimate(curve.measure, curve.values[size], curve.clusters, curve.weights)
        rows.append(row)
    frame = pd.DataFrame(rows)
    caption = (
        "Each fold is trained on a share of each L1's writers, and tested on the same texts. "
        "Writers are the mean in a training set for identification. The other measures are auto's, "
        f"told nothing, on {trim_name(setup.trims[0])} composites."
    )
    yield ResultTable("curves", "Learning curves", caption, frame)
    measures, caption = [curve.measure for curve in curves], "Bands are 95% intervals."
    title = "Results by number of training writers"
    yield LinePlot("curves_plot", title, caption, frame, "Writers", measures, log_x=True)
    if trends := [trend(c) for c in curves if len(np.unique(c.writers)) >= _FEWEST_POINTS]:
        caption = (
            "An extrapolation, not a measurement. It takes each doubling of writers to leave the "
            "same share of the error, down to no error at all. Real curves flatten sooner, and the "
            "intervals allow only for the choice of test texts, so take it as the best case."
        )
        yield ResultTable("curves_trend", "If the curves went on", caption, pd.DataFrame(trends))


def trend(curve: Curve) -> dict[str, Any]:
    """Fit a power law to a curve's errors, and carry it on from the last point."""
    # Row 0 is the estimate. The others resample the same clusters at every size.
    means = np.column_stack(
        [resampled_means(values, curve.clusters, curve.weights) for values in curve.values]
    )
    errors = np.maximum(curve.as_error(means), _SMALLEST_ERROR)
    left = 2 ** np.polyfit(np.log2(curve.writers), np.log2(errors).T, 1)[0]
    columns = {"Error left by a doubling": left}
    for times in (2, 4):
        error = np.minimum(errors[:, -1] * left ** np.log2(times), 1)
        columns[f"With {times} times the writers"] = curve.as_error(error)
    row = {"Measure": curve.measure, "Writers": round(curve.writers[-1]), "Now": means[0, -1]}
    for name, values in columns.items():
        low, high = np.quantile(values[1:], [0.025, 0.975])
        row |= {name: values[0], f"{name} low": low, f"{name} high": high}
    return row
