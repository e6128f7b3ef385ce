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
FEWEST_USERS, SMALLEST_SHARE = 5, 0.3
"""A pattern is tested if its users are this many, and this share of the smallest L1's writers."""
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


class _Uses(NamedTuple):
    """Sums over the writers on one side of a test. See `patterns.count_patterns`."""

    users: Array
    total: Array
    c: Array
    cc: Array
    cn: Array
    writers: float
    words: float
    n: float
    nn: float

    @property
    def squared_residuals(self) -> Array:
        """The sum over writers of the squared gap between their count and that expected."""
        rate = self.c / self.n
        squares = np.maximum(self.cc - 2 * rate * self.cn + rate**2 * self.nn, 0)
        return squares * self.writers / max(self.writers - 1, 1)

    @property
    def log_rate(self) -> tuple[Array, Array]:
        """The binary logarithm of the rate, and its variance. Half a use stands in for none."""
        total = np.maximum(self.total, 0.5)
        over_writers = self.squared_residuals / np.maximum(self.c, 1e-9) ** 2
        return np.log2(total / self.words), np.maximum(over_writers, 1 / total) / np.log(2) ** 2


def _compare_rates(own: _Uses, rest: _Uses) -> dict[str, Array]:
    """Compare two groups' rates of each pattern, by a weighted t-test over writers.

    The variance is the larger of Welch's, which a few heavy users cannot fool, and the pooled one,
    which a small group that happens never to use a rare pattern cannot.
    """
    separate = own.squared_residuals / own.n**2 + rest.squared_residuals / rest.n**2
    pooled = (own.squared_residuals + rest.squared_residuals) / (own.n * rest.n)
    t = (own.c / own.n - rest.c / rest.n) / np.sqrt(np.maximum(separate, pooled).clip(1e-18))
    fewer = min(own.writers, rest.writers)
    freedom = fewer - 1 if fewer >= _FEWEST_WRITERS else np.nan
    (own_log, own_variance), (rest_log, rest_variance) = own.log_rate, rest.log_rate
    log_ratio = own_log - rest_log
    margin = stats.t.ppf(0.975, freedom) * np.sqrt(own_variance + rest_variance)
    return {
        "use": np.where(log_ratio > 0, "over", "under"),
        "count": own.total.astype(int),
        "rate": 1000 * own.total / own.words,
        "others_rate": 1000 * rest.total / rest.words,
        "writers": own.users.astype(int),
        "others_writers": rest.users.astype(int),
        "log_ratio": log_ratio,
        "log_ratio_low": log_ratio - margin,
        "log_ratio_high": log_ratio + margin,
        # If prolific writers turn the plain rates round, neither direction has been shown.
        "p": 2 * stats.t.sf(np.maximum(t * np.sign(log_ratio), 0), freedom),
    }


def _test_all(sums: tuple[pd.DataFrame, ...], labels: list[str], top: int) -> MarkerTables:
    uses, sizes = sums
    real = np.arange(len(labels))
    in_real_groups = uses[uses.index.get_level_values("group") < len(labels)]
    users = in_real_groups["users"].groupby(level=KEYS).sum()
    fewest_users = max(FEWEST_USERS, SMALLEST_SHARE * sizes["writers"].min())
    is_common = uses.index.droplevel("group").isin(users.index[users >= fewest_users])
    columns = pd.MultiIndex.from_product([uses.columns, range(2 * len(labels))])
    uses = uses[is_common].unstack("group").reindex(columns=columns).fillna(0)
    tested, control = (_test(uses, sizes, groups, labels) for groups in (real, real + len(labels)))
    tested.insert(3, "gloss", list(map(patterns.glossed, tested["kind"], tested["pattern"])))

    passed = tested[tested["significant"]]

    def per_l1(rows: pd.DataFrame) -> Array:
        return rows["l1"].value_counts().reindex(labels, fill_value=0).to_numpy()

    summary = pd.DataFrame(
        {
            "L1": labels,
            "Writers": sizes["writers"][real].astype(int),
            "Words": sizes["words"][real].astype(int),
            "Patterns tested": per_l1(tested[tested["p"].notna()]),
            "Over-used": per_l1(passed[passed["use"] == "over"]),
            "Under-used": per_l1(passed[passed["use"] == "under"]),
            "Either, with L1s shuffled": per_l1(control[control["significant"]]),
        }
    )
    # Patterns that always go together, such as "of" and its own tag, are shown once.
    distinct = passed.drop_duplicates(["l1", "count", "others_rate", "writers", "others_writers"])
    return MarkerTables(tested, distinct.groupby(["l1", "use"]).head(top), summary, pd.DataFrame())


def _test(
    uses: pd.DataFrame, sizes: pd.DataFrame, groups: Array, labels: list[str]
) -> pd.DataFrame:
    """Test each of `groups` against the rest of them, and correct for all the tests together."""

    def sums_of(chosen: Array) -> _Uses:
        counts = {
            name: uses[name][chosen].sum(axis=1).to_numpy() for name in uses.columns.levels[0]
        }
        return _Uses(**counts, **sizes.loc[chosen].sum())

    frames = [
        uses.index.to_frame(index=False).assign(
            l1=label, **_compare_rates(sums_of(groups[[place]]), sums_of(np.delete(groups, place)))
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
    lengths = tested["pattern"].map(lambda pattern: pattern.count(" "))
    order = np.lexsort(
        [lengths, -surest.round(9), tested["use"] != "over", ~tested["significant"], tested["l1"]]
    )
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
