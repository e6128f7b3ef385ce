"""What the workers do for the poster's studies: one family's variants on a fold, and mixtures."""

import numpy as np
import pandas as pd

from l1seg.arrays import Array
from l1seg.evidence import poster
from l1seg.evidence.cross_entropy import Counts
from l1seg.evidence.crossfit import inner_folds
from l1seg.evidence.families import Family
from l1seg.studies.setup import Setup
from l1seg.text.texts import Texts

_INNER_FOLDS = 4


def run_family(
    setup: Setup, texts: Texts, general: Texts | None, variants: list[Family], fold: int
) -> pd.DataFrame:
    """Return a row for each of some variants that count the same symbols.

    Its `predicted` are for the fold's test texts. Its `features` are flat, and cover the training
    texts and then the test texts.
    """
    corpus, (train, test) = setup.corpus, setup.identification_folds[fold]
    counts = Counts(texts, corpus.classes, max(variants, key=lambda each: each.order), general)
    # The SVM must learn from scores like those that it will meet. Under `paper`, the language
    # models will have seen a test text's prompt.
    prompts = corpus.prompts[train] if setup.protocol == "strict" else np.zeros(len(train), int)
    inner = inner_folds(corpus.classes[train], corpus.authors[train], prompts, _INNER_FOLDS)
    parts = poster.cross_fit(counts, variants, train, inner), counts.held_out(variants, train, test)
    features = np.concatenate(parts, axis=1).astype(np.float32)
    predicted = [_predict(setup, fold, each) for each in features]
    return pd.DataFrame({"predicted": predicted, "features": [each.ravel() for each in features]})


def run_combinations(
    setup: Setup,
    statistics: Array,
    families: dict[str, tuple[pd.DataFrame, int]],
    combinations: list[str],
    fold: int,
) -> pd.DataFrame:
    """Return a column of predictions for each combination, such as "C T PR".

    `families` gives each one's frame from `run_family`, and the row of the variant to use.
    """
    corpus, rows = setup.corpus, np.concatenate(setup.identification_folds[fold])
    blocks = {
        name: frame["features"][row].reshape(len(rows), -1)
        for name, (frame, row) in families.items()
    }
    values = poster.context_values(corpus.described)
    blocks["PR"] = poster.context_features(corpus.described, values, len(corpus))[rows]
    blocks["ST"] = statistics[rows]
    joined = (
        (names, np.hstack([blocks[name] for name in names.split()])) for names in combinations
    )
    return pd.DataFrame({names: _predict(setup, fold, features) for names, features in joined})


def _predict(setup: Setup, fold: int, features: Array) -> Array:
    corpus, train = setup.corpus, setup.identification_folds[fold].train
    svm = poster.Svm.fit(features[: len(train)], corpus.classes[train], len(corpus.labels))
    return svm.scores(features[len(train) :]).argmax(axis=1)
