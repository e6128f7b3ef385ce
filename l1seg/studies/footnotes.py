"""Two comparisons that Malmasi et al. (2017) mention in footnotes, without figures.

Footnote 4 says that a grid search almost always found better priors than BayesSeg's EM. Footnote 5
says that L1SEG always did worse when it counted words as well as tags.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from l1seg.evaluation.exhibits import Exhibit
from l1seg.evaluation.intervals import estimate, paired_test
from l1seg.studies import paper_graph
from l1seg.studies.comparisons import comparison_table
from l1seg.studies.context import Context
from l1seg.studies.paper import reported_folds
from l1seg.studies.paper_rows import COMP, WORDS, Variant
from l1seg.studies.setup import Setup, trim_name

_L1SEG = [Variant("L1SEG", "penn", order) for order in (1, 2, 3)]
_BY_EM = {variant: variant._replace(priors="em") for variant in (WORDS, *_L1SEG, COMP)}
_WITH_WORDS = {variant: variant._replace(with_words=True) for variant in _L1SEG}


def plan(context: Context) -> list[Any]:
    """Plan both comparisons, on the composites of Table 1 in which the L1 varies."""
    datasets = context.setup.focus_datasets("l1", context.setup.trims[0])
    variants = [*_BY_EM, *_BY_EM.values(), *_WITH_WORDS.values()]
    trials = paper_graph.trials_of(context, variants, datasets)
    scored = [paper_graph.scored(context, trial) for trial in trials]
    return [context.exhibits("footnotes-tables", _tables, variants, scored)] if trials else []


def _tables(setup: Setup, variants: list[Variant], scored: list[pd.DataFrame]) -> Iterator[Exhibit]:
    reported = {
        variant: frame[frame["fold"].isin(reported_folds(setup))]
        for variant, frame in zip(variants, scored, strict=True)
    }

    def rows(changes: dict[Variant, Variant], before: str, after: str) -> list[dict[str, Any]]:
        made = []
        for variant, changed in changes.items():
            clusters, documents = reported[variant]["cluster"], reported[variant]["documents"]
            old, new = (reported[each]["pk"].to_numpy() for each in (variant, changed))
            made.append(
                {"Model": variant.model, "Counts": variant.counts, "Documents": documents.sum()}
                | estimate(before, old, clusters, documents)
                | estimate(after, new, clusters, documents)
                | paired_test(new - old, clusters, documents)
            )
        return made if len(clusters) else []

    where = f"On Table 1's {trim_name(setup.trims[0])} composites, with K known."
    yield from comparison_table(
        "footnote4",
        "Footnote 4: priors from a grid or by EM",
        rows(_BY_EM, "Pk, grid", "Pk, EM"),
        f"{where} EM fits each document's own prior. A difference above 0 favours the grid.",
    )
    yield from comparison_table(
        "footnote5",
        "Footnote 5: words beside the tags",
        rows(_WITH_WORDS, "Pk, tags", "Pk, tags and words"),
        f"{where} The words are BayesSeg's stems. A difference above 0 favours tags alone.",
    )
