"""Markers: patterns that one L1's writers use more or less often than all the others do.

Tokens by one writer are not independent, so every variance here is taken over writers. The usual
tests over tokens would make one writer's habit a marker of their L1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from l1seg.arrays import Array
from l1seg.evaluation import patterns
from l1seg.evaluation.patterns import KEYS, PatternKind
from l1seg.parallel import Task, reduced

FALSE_DISCOVERY_RATE = 0.05
FEWEST_USERS = 5
"""A pattern that fewer writers use is not tested."""
_FEWEST_WRITERS = 3  # on each side of a test
_BLOCK_SENTENCES = 40_000


@dataclass(frozen=True)
class Writers:
    """A corpus's writers. One name under two L1s counts as two writers."""

    labels: list[str]
    of_text: Array  # (texts,)
    classes: Array  # (writers,) into `labels`
    blocks: Array  # (texts,) whole writers, in blocks that one task can hold

    @classmethod
    def of(cls, labels: list[str], classes: Array, authors: Array, sentences: Array) -> "Writers":
        """From each text's class, author and number of sentences."""
        pairs, of_text = np.unique(authors * len(labels) + classes, return_inverse=True)
        blocks = np.cumsum(np.bincount(of_text, sentences)) // _BLOCK_SENTENCES
        return cls(labels, of_text, pairs % len(labels), blocks[of_text].astype(int))


class MarkerTables(NamedTuple):
    """What `find_markers` finds."""

    tested: pd.DataFrame  # a row for each L1 and pattern, the surest markers first
    shown: pd.DataFrame  # the first of those that pass the test
    summary: pd.DataFrame  # a row for each L1
    concordance: pd.DataFrame


def find_markers(
    writers: Writers,
    ids: Array,
    take: Callable[[Array], Any],
    task: Task,
    kinds: Sequence[PatternKind],
    top: int,
    examples: int,
    seed: int,
) -> Any:
    """Describe the steps that give `MarkerTables`.

    Parameters
    ----------
    ids
        Each text's id.
    take
        Gives the step that loads the `Texts` of some rows.
    top, examples
        How many over-used and under-used markers to show for each L1, and lines for each marker.
    seed
        For choosing the lines, and for the control, in which L1s are shuffled among writers.
    """
    rng = np.random.default_rng(seed)
    groups = np.column_stack(
        [writers.classes, len(writers.labels) + rng.permutation(writers.classes)]
    )
    blocks = [np.flatnonzero(writers.blocks == block) for block in np.unique(writers.blocks)]
    counts = []
    for rows in blocks:
        present, numbered = np.unique(writers.of_text[rows], return_inverse=True)
        arguments = take(rows), numbered, groups[present], kinds
        counts.append(task("count-patterns", patterns.count_patterns, *arguments))
    sums = reduced(task, "add-counts", patterns.add_counts, counts)
    tables = task("test-patterns", _test_all, sums, writers.labels, top)

    wanted, lines = task("choose-markers", _wanted, tables), []
    label_of_text = np.array(writers.labels, object)[writers.classes[writers.of_text]]
    about = pd.DataFrame({"id": ids, "writer": writers.of_text, "label": label_of_text})
    about["rank"] = rng.permutation(len(ids))
    for rows in blocks:
        lines.append(
            task("find-examples", _examples, take(rows), about.iloc[rows], wanted, examples)
        )
    return task("gather-examples", _with_concordance, tables, lines, examples)


class _Sums(NamedTuple):
    """Sums over the writers on one side of a test. See `patterns.count_patterns`."""

    users: Array
    c: Array
    cc: Array
    cn: Array
    writers: Array
    n: Array
    nn: Array

    def squared_residuals(self, rate: Array) -> Array:
        """The sum over writers of (c - rate * n) squared."""
        return np.maximum(self.cc - 2 * rate * self.cn + rate**2 * self.nn, 0)


def compare_rates(own: _Sums, rest: _Sums) -> dict[str, Array]:
    """Compare two groups' rates of each pattern, by a score test with writers as clusters.

    The variance is the larger of the sandwich estimate, which a few heavy users cannot fool, and
    the pooled one, which a small group that happens never to use a rare pattern cannot.
    """
    words = own.n + rest.n
    common_rate, own_share = (own.c + rest.c) / words, own.n / words
    own_squares, rest_squares = (side.squared_residuals(common_rate) for side in (own, rest))
    sandwich = (1 - own_share) ** 2 * own_squares + own_share**2 * rest_squares
    pooled = own_share * (1 - own_share) * (own_squares + rest_squares)
    score = (own.c - common_rate * own.n) / np.sqrt(np.maximum(sandwich, pooled).clip(1e-9))
    freedom = np.minimum(own.writers, rest.writers) - 1

    def log_rate(side: _Sums) -> tuple[Array, Array]:
        count = np.maximum(side.c, 0.5)  # half a use stands in for none
        variance = side.squared_residuals(side.c / side.n) / count**2
        return np.log2(count / side.n), np.maximum(variance, 1 / count) / np.log(2) ** 2

    (own_log, own_variance), (rest_log, rest_variance) = log_rate(own), log_rate(rest)
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(own_variance + rest_variance)
    return {
        "use": np.where(score > 0, "over", "under"),
        "count": own.c.astype(int),
        "rate": 1000 * own.c / own.n,
        "others_rate": 1000 * rest.c / rest.n,
        "writers": own.users.astype(int),
        "others_writers": rest.users.astype(int),
        "log_ratio": own_log - rest_log,
        "log_ratio_low": own_log - rest_log - margin,
        "log_ratio_high": own_log - rest_log + margin,
        "p": np.where(freedom >= _FEWEST_WRITERS - 1, 2 * stats.t.sf(abs(score), freedom), np.nan),
    }


def _test_all(sums: tuple[pd.DataFrame, ...], labels: list[str], top: int) -> MarkerTables:
    uses, sizes = sums
    real = np.arange(len(labels))
    in_real_groups = uses[uses.index.get_level_values("group") < len(labels)]
    users = in_real_groups["users"].groupby(level=KEYS).sum()
    is_common = uses.index.droplevel("group").isin(users.index[users >= FEWEST_USERS])
    columns = pd.MultiIndex.from_product([uses.columns, range(2 * len(labels))])
    uses = uses[is_common].unstack("group").reindex(columns=columns).fillna(0)
    # A tag that only one word has, such as IO for "of", would be tested twice.
    uses = uses.sort_index(ascending=[False, True]).drop_duplicates()
    tested, control = (_test(uses, sizes, groups, labels) for groups in (real, real + len(labels)))
    tested.insert(3, "gloss", list(map(patterns.glossed, tested["kind"], tested["pattern"])))

    passed = tested[tested["significant"]]

    def per_l1(rows: pd.DataFrame) -> Array:
        return rows["l1"].value_counts().reindex(labels, fill_value=0).to_numpy()

    summary = pd.DataFrame(
        {
            "L1": labels,
            "Writers": sizes["writers"][real].astype(int),
            "Words": sizes["n"][real].astype(int),
            "Patterns tested": per_l1(tested[tested["p"].notna()]),
            "Over-used": per_l1(passed[passed["use"] == "over"]),
            "Under-used": per_l1(passed[passed["use"] == "under"]),
            "Either, with L1s shuffled": per_l1(control[control["significant"]]),
        }
    )
    return MarkerTables(tested, passed.groupby(["l1", "use"]).head(top), summary, pd.DataFrame())


def _test(
    uses: pd.DataFrame, sizes: pd.DataFrame, groups: Array, labels: list[str]
) -> pd.DataFrame:
    """Test each of `groups` against the rest of them, and correct for all the tests together."""

    def sums_of(chosen: Array) -> _Sums:
        counts = {name: uses[name][chosen].sum(axis=1).to_numpy() for name in _Sums._fields[:4]}
        return _Sums(**counts, **sizes.loc[chosen].sum())

    frames = [
        uses.index.to_frame(index=False).assign(
            l1=label, **compare_rates(sums_of(groups[[place]]), sums_of(np.delete(groups, place)))
        )
        for place, label in enumerate(labels)
    ]
    tested = pd.concat(frames, ignore_index=True)
    tested.insert(0, "l1", tested.pop("l1"))
    p_values = tested["p"].dropna()
    tested["corrected_p"] = pd.Series(stats.false_discovery_control(p_values), p_values.index)
    tested["significant"] = tested["corrected_p"] <= FALSE_DISCOVERY_RATE
    # Ranked by the end of the interval nearer to no effect: large, and surely so.
    surest = tested["log_ratio_low"].where(tested["use"] == "over", -tested["log_ratio_high"])
    order = np.lexsort([-surest, tested["use"] != "over", ~tested["significant"], tested["l1"]])
    return tested.iloc[order].reset_index(drop=True)


def _wanted(tables: MarkerTables) -> pd.DataFrame:
    return tables.shown[[*KEYS, "l1", "use"]]


def _examples(texts: Any, about: pd.DataFrame, wanted: pd.DataFrame, most: int) -> Any:
    return patterns.find_examples(texts, about, wanted, most) if len(wanted) else None


def _with_concordance(tables: MarkerTables, lines: list[Any], most: int) -> MarkerTables:
    columns = ["l1", *KEYS, "use", "id", "label", "start", "end", "left", "match", "right"]
    found = (
        patterns.best_examples(lines, most) if len(tables.shown) else pd.DataFrame(columns=columns)
    )
    in_order = tables.shown[["l1", *KEYS]].merge(found[columns])
    return tables._replace(concordance=in_order.rename(columns={"label": "writers_l1"}))
