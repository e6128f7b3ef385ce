"""Groups of cells that many tables of results share, each computed from scored texts."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from l1seg.arrays import Array
from l1seg.evaluation.intervals import estimate
from l1seg.evaluation.metrics import calibration_error
from l1seg.evidence.calibration import balancing_weights


def accuracy_cells(
    truth: Array, predicted: Array, writers: Array, confidence: Array | None = None
) -> dict[str, float]:
    """Return the accuracy, plain and with every class weighing alike, and calibration errors.

    The arguments have shape (texts,), and the first two hold classes. Intervals resample writers.
    """
    right, weights = (predicted == truth).astype(float), balancing_weights(truth)
    cells = estimate("Accuracy", right, writers)
    cells |= estimate("Balanced accuracy", right, writers, weights)
    if confidence is not None:
        cells["Calibration error"] = calibration_error(confidence, right)
        cells["Calibration error, balanced"] = calibration_error(confidence, right, weights)
    return cells


def confusion_matrix(truth: Array, predicted: Array, labels: list[str]) -> pd.DataFrame:
    """Count the texts of each true and predicted class, as a frame for a `Heatmap`."""
    counts = np.zeros((len(labels), len(labels)), np.int64)
    np.add.at(counts, (truth, predicted), 1)
    return pd.DataFrame(counts, labels, labels).rename_axis(index="True L1", columns="Predicted L1")


def error_cells(scored: pd.DataFrame, weights: ArrayLike | None = None) -> dict[str, float]:
    """Return Pk and WindowDiff with their intervals, and the mean window k.

    `scored` has the columns `pk`, `wd`, `window` and `cluster`. A row is one document or, if there
    is a column `documents`, the mean of that many. `weights` are those of a row's documents.
    """
    documents = scored["documents"].to_numpy() if "documents" in scored else np.ones(len(scored))
    row_weights = documents if weights is None else documents * np.asarray(weights)
    return {
        "Documents": int(documents.sum()),
        "Mean k": round(np.average(scored["window"], weights=documents), 1),
        **estimate("Pk", scored["pk"], scored["cluster"], row_weights),
        **estimate("WindowDiff", scored["wd"], scored["cluster"], row_weights),
    }
