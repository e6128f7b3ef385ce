"""How well the default identifier does, beside a plain TF-IDF SVM."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from l1seg.arrays import Array
from l1seg.evaluation.exhibits import Exhibit, Heatmap, ResultTable
from l1seg.evaluation.intervals import estimate
from l1seg.evaluation.metrics import calibration_error
from l1seg.evidence.calibration import balancing_weights
from l1seg.model.catalogue import Catalogue
from l1seg.model.training import train_identifier
from l1seg.parallel import FanOut, Later
from l1seg.studies.setup import Setup, Work
from l1seg.text.english import mask_content
from l1seg.text.texts import Texts

_DEFAULT, _MASKED = "Default", "Default, content words masked"
_PEER, _PEER_WITH_TAGS = "TF-IDF SVM, words and characters", "TF-IDF SVM, with tag n-grams"


def predictions(rows: Array, predicted: Array, confidence: Array | None = None) -> pa.Table:
    unknown = np.full(len(rows), np.nan)
    return pa.table(
        {
            "row": rows,
            "predicted": predicted,
            "confidence": unknown if confidence is None else confidence,
        }
    )


def run_default(work: Work, job: tuple[int, bool]) -> pa.Table:
    (train, test), corpus = work.setup.nli_folds[job[0]], work.setup.corpus
    texts, training = mask_content(work.texts) if job[1] else work.texts, corpus.take(train)
    identifier = train_identifier(training, texts.take(train).take)
    probabilities = identifier.identify(texts.take(test)).probabilities
    predicted = np.unique(corpus.classes[train])[probabilities.argmax(axis=1)]
    return predictions(test, predicted, probabilities.max(axis=1))


def _spelt(texts: Texts) -> list[tuple[str, str]]:
    words = np.array(texts.words, object)[texts.tokens]
    tags = np.array(texts.tag_names, object)[texts.tags]
    return [(" ".join(words[a:b]), " ".join(tags[a:b])) for a, b in pairwise(texts.token_bounds)]


def run_peer(work: Work, fold: int) -> pa.Table:
    """scikit-learn's usual recipe, without and then with tags."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    setup = work.setup
    train, test = setup.nli_folds[fold]
    spelt, blocks = np.array(_spelt(work.texts), object), []
    for column, analyzer, sizes in (
        (0, "word", (1, 2)),
        (0, "char_wb", (2, 5)),
        (1, "word", (1, 3)),
    ):
        vectorizer = TfidfVectorizer(
            analyzer=analyzer, ngram_range=sizes, sublinear_tf=True, min_df=2
        )
        vectorizer.set_params(token_pattern=r"\S+" if analyzer == "word" else None)
        blocks.append(
            (
                vectorizer.fit_transform(spelt[train, column]),
                vectorizer.transform(spelt[test, column]),
            )
        )
    tables = []
    for count in (2, 3):
        known, unknown = (hstack(side, "csr") for side in zip(*blocks[:count], strict=True))
        svm = LinearSVC(class_weight="balanced", random_state=0).fit(
            known, setup.corpus.classes[train]
        )
        tables.append(
            predictions(test, svm.predict(unknown)).append_column(
                "tags", [[count == 3] * len(test)]
            )
        )
    return pa.concat_tables(tables)


def accuracies(corpus: Catalogue, predicted: pd.DataFrame) -> dict[str, Any]:
    """Intervals resample writers."""
    truth, writers = corpus.classes[predicted["row"]], corpus.authors[predicted["row"]]
    right = (predicted["predicted"].to_numpy() == truth).astype(float)
    weights, confidence = balancing_weights(truth), predicted["confidence"].to_numpy()
    row = estimate("Accuracy", right, writers) | estimate(
        "Balanced accuracy", right, writers, weights
    )
    if not np.isnan(confidence).any():
        row["Calibration error"] = calibration_error(confidence, right)
        row["Calibration error, balanced"] = calibration_error(confidence, right, weights)
    return row


def confusion(name: str, system: str, corpus: Catalogue, predicted: pd.DataFrame) -> Heatmap:
    counts = np.zeros((len(corpus.labels),) * 2, int)
    np.add.at(counts, (corpus.classes[predicted["row"]], predicted["predicted"]), 1)
    frame = pd.DataFrame(counts, corpus.labels, corpus.labels)
    frame = frame.rename_axis(index="True L1", columns="Predicted L1")
    return Heatmap(name, f"Confusion matrix: {system}", "Texts, over all folds.", frame, "Texts")


def findings(setup: Setup, texts: Later[Texts], fan_out: FanOut) -> Iterator[Exhibit]:
    work, folds = Later(Work, setup, texts), range(len(setup.nli_folds))
    jobs = [(fold, masked) for masked in (False, True) for fold in folds]
    ours = list(fan_out(run_default, work, jobs, "Identifying"))
    peer = pa.concat_tables(fan_out(run_peer, work, list(folds), "Baseline SVM")).to_pandas()
    systems = {
        _PEER: peer[~peer["tags"]],
        _PEER_WITH_TAGS: peer[peer["tags"]],
        _DEFAULT: pa.concat_tables(ours[: len(folds)]).to_pandas(),
        _MASKED: pa.concat_tables(ours[len(folds) :]).to_pandas(),
    }
    rows = [{"System": name} | accuracies(setup.corpus, found) for name, found in systems.items()]
    caption = (
        f"{len(folds)} folds. Probabilities assume equally likely L1s, so the balanced calibration "
        "error, which weighs each L1 alike, is the one they aim at."
    )
    yield ResultTable("identify", "Native language identification", caption, pd.DataFrame(rows))
    yield confusion("confusion", "default model", setup.corpus, systems[_DEFAULT])
