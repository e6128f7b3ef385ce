"""The graph that scores a segmenter on composites of a labelled corpus."""

from itertools import chain, combinations

import numpy as np
import pandas as pd

from l1seg.arrays import Array, bounds_of
from l1seg.evaluation.composites import Recipe, long_enough, two_l1s
from l1seg.evaluation.intervals import MANY_PROMPTS
from l1seg.io.labels import label_key
from l1seg.model.catalogue import Catalogue
from l1seg.model.evaluating import Evaluating
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.partitions import PartitionedCorpus
from l1seg.pipelines.tasks import task

_ESSAYS = range(3, 6)  # in one composite
_MOST_COMPOSITES, _AT_ONCE = 2000, 100


def composite_scores(
    cluster: Cluster, corpus: PartitionedCorpus, ids: set[str], evaluating: Evaluating, seed: int
) -> pd.DataFrame:
    """Return a row for each method and each composite of the texts with these ids.

    Where there are many prompts, composites on one share a `cluster`, which intervals resample.
    """
    catalogue, l1s = corpus.catalogue, _as_the_models(corpus.catalogue, evaluating)
    l1s[[id_ not in ids for id_ in corpus.ids.to_pylist()]] = -1
    recipes = _recipes(catalogue, l1s, np.random.default_rng(seed))
    shared, steps = cluster.share(evaluating, "model"), []
    for first in range(0, len(recipes), _AT_ONCE):
        some = recipes[first : first + _AT_ONCE]
        rows, bounds = np.concatenate(some), bounds_of([len(recipe) for recipe in some])
        renumbered = [each.tolist() for each in np.split(np.arange(len(rows)), bounds[1:-1])]
        arguments = shared, corpus.take(rows), renumbered, l1s[rows]
        steps.append(task("score-composites", Evaluating.score_composites, *arguments))
    scored = chain.from_iterable(cluster.compute(steps, "Segmenting composites"))
    prompts = [catalogue.prompts[recipe[0]] for recipe in recipes]
    clusters = prompts if len(set(prompts)) > MANY_PROMPTS else range(len(recipes))
    return pd.DataFrame(
        score | {"cluster": own}
        for own, scores in zip(clusters, scored, strict=True)
        for score in scores
    )


def _as_the_models(catalogue: Catalogue, evaluating: Evaluating) -> Array:
    """Each text's index among the labels that the segmenter chooses from, or -1."""
    model, chosen = evaluating.segmenting.model, evaluating.segmenting.labels
    if not model:
        return catalogue.classes.copy()
    known = {label_key(model.labels[label]): label for label in chosen or range(len(model.labels))}
    return np.array([known.get(label_key(l1), -1) for l1 in catalogue.labels])[catalogue.classes]


def _recipes(catalogue: Catalogue, l1s: Array, rng: np.random.Generator) -> list[Recipe]:
    usable = np.flatnonzero(long_enough(catalogue.sentence_counts, trimmed=True) & (l1s >= 0))
    recipes = [
        recipe
        for pair in combinations(np.unique(l1s[usable]).tolist(), 2)
        for recipe in two_l1s(usable, l1s, catalogue.prompts, pair, _ESSAYS, rng)
    ]
    return [recipes[index] for index in rng.permutation(len(recipes))[:_MOST_COMPOSITES]]
