"""How well the default segmenter does, told much or nothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from l1seg.arrays import Array, row_sums
from l1seg.evaluation.baselines import trivial_errors
from l1seg.evaluation.composites import Composites, Recipe
from l1seg.evaluation.exhibits import Exhibit, ResultTable
from l1seg.evaluation.grids import SYMMETRIC
from l1seg.evaluation.intervals import estimate
from l1seg.evaluation.metrics import calibration_error, window_errors, window_size
from l1seg.model.catalogue import Catalogue
from l1seg.model.model import Model
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import train
from l1seg.parallel import FanOut, Later
from l1seg.segmenters import auto
from l1seg.segmenters.cohesion import LONGEST
from l1seg.segmenters.items import stems
from l1seg.segmenters.priors import Priors
from l1seg.studies.findings import error_estimates, trim_name
from l1seg.studies.setup import Dataset, Setup, Work
from l1seg.text.english import mask_content
from l1seg.text.texts import Texts

_MOST_COMPOSITES = 600  # of each kind in a fold
_AT_ONCE = 100
_LONG_RUN = 20  # essays
_NOTHING, _TOLD_K = "auto, nothing known", "auto, K known"
_BAYESSEG = "BayesSeg on words, K known"


def _kinds(setup: Setup, fold: int) -> Iterator[tuple[str, list[Recipe], bool]]:
    corpus, test, trimmed = setup.corpus, setup.folds[fold].test, setup.trims[0]
    l1s = range(len(corpus.labels))
    for trim in setup.trims:
        recipes = [
            r for pair in setup.pairs for r in setup.recipes(Dataset("l1", pair, trim), fold)
        ]
        yield trim_name(trim), recipes, trim
    yield "Single essays", [[essay] for essay in test.tolist()], False
    recipes = [r for l1 in l1s for r in setup.recipes(Dataset("writer", (l1,), trimmed), fold)]
    yield "Same-prompt composites of writers with one L1", recipes, trimmed
    rng = np.random.default_rng([setup.seed, fold])
    pools = (rng.permutation(test[corpus.classes[test] == l1]).tolist() for l1 in l1s)
    runs = [p[i - _LONG_RUN : i] for p in pools for i in range(_LONG_RUN, len(p) + 1, _LONG_RUN)]
    yield f"Runs of {_LONG_RUN} essays with one L1", runs, False


def run_fold(work: Work, job: tuple[int, bool]) -> pa.Table:
    """Train on one fold and segment its composites: a row for each document and method."""
    (setup, texts), (fold, masked) = work, job
    texts, known = mask_content(texts) if masked else texts, setup.folds[fold].train
    catalogue = setup.corpus.take(known)
    model = train(catalogue, texts.take(known).take, parameters=TrainingParameters(ranked=False))
    rows = []
    for kind, recipes, trimmed in _kinds(setup, fold):
        kept = np.random.default_rng(setup.seed).permutation(len(recipes))[:_MOST_COMPOSITES]
        for first in range(0, len(kept), _AT_ONCE):
            some = [recipes[i] for i in kept[first : first + _AT_ONCE]]
            composites = Composites.plan(texts, some, trimmed)
            judged = _judge(
                model, setup.corpus, composites, composites.of(texts), with_baselines=not masked
            )
            for cluster, methods in zip(setup.clusters(some).tolist(), judged, strict=True):
                rows += [{"kind": kind, "fold": fold, "cluster": cluster} | row for row in methods]
    return pa.Table.from_pandas(pd.DataFrame(rows))


def _judge(
    model: Model, corpus: Catalogue, composites: Composites, texts: Texts, with_baselines: bool
) -> Iterator[list[dict[str, Any]]]:
    scores = model.identifier.evidence.score_spans(texts, LONGEST)
    labels = np.arange(len(model.labels))
    table = auto.span_table(model.identifier, model.writers, texts, scores, labels)
    classes = composites.per_sentence(corpus.classes)
    as_corpus = np.array([corpus.labels.index(label) for label in model.labels])
    every_bags = stems(texts).bags(texts.sentence_bounds, texts.text_bounds)
    priors = Priors.of(SYMMETRIC)
    for i, (truth, bags) in enumerate(zip(composites.boundaries(), every_bags, strict=True)):
        own, size = texts.sentences_of(i), int(texts.sentence_counts[i])
        mixed = len(set(classes[own])) > 1
        rows: list[dict[str, Any]] = []
        for method, count in [(_TOLD_K, len(truth) + 1)] * mixed + [(_NOTHING, None)]:
            found = auto.decode(table[own], model.decoding, count)
            bounds = np.array([0, *found.boundaries, size])
            right = np.repeat(as_corpus[found.labels], np.diff(bounds)) == classes[own]
            row = (
                _errors(method, window_errors(truth, found.boundaries[None], size)[0])
                if mixed
                else {"method": method}
            )
            rows.append(
                row
                | {"right": right.mean(), "whole": len(bounds) == 2, "lengths": np.diff(bounds)}
                | {"confidences": found.confidences, "hits": row_sums(right, bounds)}
            )
        if mixed and with_baselines:
            rows += [_errors(name, errors) for name, errors in trivial_errors(truth, size).items()]
            grid = window_errors(truth, priors.search(bags, len(truth) + 1).boundaries, size)
            rows.append({"method": _BAYESSEG, "pk_grid": grid[:, 0], "wd_grid": grid[:, 1]})
        yield [
            row | {"sentences": size, "window": window_size(size, len(truth) + 1)} for row in rows
        ]


def _errors(method: str, errors: Array) -> dict[str, Any]:
    return {"method": method, "pk": errors[0], "wd": errors[1]}


def _choose_bayesseg_priors(scored: pd.DataFrame) -> None:
    """Give each fold's BayesSeg rows the prior that was best on the other folds."""
    for _, rows in scored[scored["method"] == _BAYESSEG].groupby("kind"):
        pk, wd = np.stack(rows["pk_grid"]), np.stack(rows["wd_grid"])
        for fold in rows["fold"].unique():
            own = (rows["fold"] == fold).to_numpy()
            best = (pk if own.all() else pk[~own]).sum(axis=0).argmin()
            scored.loc[rows.index[own], ["pk", "wd"]] = np.column_stack(
                [pk[own, best], wd[own, best]]
            )


def _label_estimates(rows: pd.DataFrame) -> dict[str, float]:
    if rows["right"].isna().all():
        return {}
    lengths, hits = np.concatenate(rows["lengths"].tolist()), np.concatenate(rows["hits"].tolist())
    confidences = np.concatenate(rows["confidences"].tolist())
    return {
        **estimate("Sentences right", rows["right"], rows["cluster"], rows["sentences"]),
        "Calibration error": calibration_error(confidences, hits / lengths, lengths),
    }


def findings(setup: Setup, texts: Later[Texts], fan_out: FanOut) -> Iterator[Exhibit]:
    jobs = [(fold, masked) for masked in (False, True) for fold in setup.test_folds]
    tables = fan_out(run_fold, Later(Work, setup, texts), jobs, "Segmenting with auto")
    frames = [t.to_pandas().assign(masked=job[1]) for job, t in zip(jobs, tables, strict=True)]
    scored = pd.concat(frames, ignore_index=True)
    _choose_bayesseg_priors(scored)
    scored.loc[scored["masked"], "method"] += ", content words masked"
    is_mixed = scored["kind"].isin(["trimmed", "whole"])

    def groups(rows: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
        order = {kind: place for place, kind in enumerate(rows["kind"].unique())}
        ordered = rows.sort_values("kind", key=lambda kinds: kinds.map(order), kind="stable")
        return iter(ordered.groupby(["kind", "method"], sort=False))

    if is_mixed.any():
        rows = [
            {"Composites": kind, "Model": method} | error_estimates(group) | _label_estimates(group)
            for (kind, method), group in groups(scored[is_mixed])
        ]
        caption = (
            "One prompt, two alternating L1s. auto is never told the L1s or their order. "
            "Calibration error compares each span's confidence with its share of right sentences."
        )
        yield ResultTable("auto", "The default segmenter", caption, pd.DataFrame(rows))
    rows = [
        {"Texts": kind, "Model": method, "Documents": len(group)}
        | estimate("Left whole", group["whole"].astype(float), group["cluster"])
        | _label_estimates(group)
        for (kind, method), group in groups(scored[~is_mixed])
    ]
    caption = "The L1 never changes in these texts, so one segment is the right answer."
    yield ResultTable("whole", "Texts that should be left whole", caption, pd.DataFrame(rows))
