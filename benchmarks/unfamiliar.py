"""The figures for "none of these": python -m benchmarks.unfamiliar DATA [pelic] [novels] [blocks]

pelic: a model for each of PELIC's eight folds meets its test fold and an eighth of each outside
group. novels: the two models of the Nostromo example. blocks: accuracy when training is forced into
small blocks.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import l1seg
from benchmarks.data import records
from l1seg.evaluation.metrics import calibration_error
from l1seg.io.reading import Reader
from l1seg.model.parameters import TrainingParameters
from l1seg.model.training import train_identifier
from l1seg.pipelines import partitions
from l1seg.pipelines.cluster import Cluster
from l1seg.text.settings import TagSettings

OUTSIDE = ("pelic-other-l1s", "cefr-asag", "realec", "use", "ellipse", "micusp", "onestop")
MOST_TEXTS = 400  # of a group, drawn at random
CHAPTER_CHARACTERS = 10_000
SURE = 0.9


def outside_groups(data):
    groups = {}
    for name in OUTSIDE:
        rows = records(data, name)
        # The constants were chosen with the start of this order in view, so its end is reported.
        drawn = np.random.default_rng(1).permutation(len(rows))[::-1][:MOST_TEXTS]
        groups[name] = [{"text": rows[row]["text"]} for row in drawn]
    groups["micusp"] = groups["micusp"][: MOST_TEXTS // 2]  # the papers are long
    groups["novels"] = [
        {"text": text[start : start + CHAPTER_CHARACTERS]}
        for text in (path.read_text("utf-8") for path in sorted(data.glob("novels/*.txt")))
        for start in range(0, len(text) - CHAPTER_CHARACTERS, 3 * CHAPTER_CHARACTERS)
    ]
    return groups


def pelic_folds(data):
    """Yield each fold's training and test records, with no writer or prompt in both."""
    rows = records(data, "pelic")
    for fold in sorted({row["fold"] for row in rows}):
        test = [row for row in rows if row["fold"] == fold]
        authors = {row["author"] for row in test}
        yield [row for row in rows if row["fold"] != fold and row["author"] not in authors], test


def judged(texts, model):
    """Yield, for each text that both commands judge, what the table averages."""
    pairs = zip(texts, l1seg.identify(texts, model), l1seg.segment(texts, model), strict=True)
    for record, identified, segmented in pairs:
        if identified.status == segmented.status == "ok":
            confidence = max(identified.probabilities.values())
            yield {
                "answered": identified.label is not None,
                "sure": identified.label is not None and confidence >= SURE,
                "segment sure": any((each.confidence or 0) >= SURE for each in segmented.segments),
                "cut": len(segmented.segments) > 1,
                "confidence": confidence,
                "right": identified.label is not None and identified.label == record.get("l1"),
            }


def pelic(data, folder):
    outside, found = outside_groups(data), defaultdict(list)
    for fold, (known, test) in enumerate(pelic_folds(data)):
        model = l1seg.train(known, folder)
        found[f"pelic, folds {'0-3' if fold < 4 else '4-7'}"] += judged(test, model)
        for name, texts in outside.items():
            found[name] += judged(texts[fold::8], model)
    columns = ("answered", "sure", "segment sure", "cut")
    print("| Group | Texts |", " | ".join(columns), "|")
    for name, rows in found.items():
        shares = (f"{np.mean([row[column] for row in rows]):.1%}" for column in columns)
        print(f"| {name} | {len(rows)} |", " | ".join(shares), "|")
    familiar = [row for name in found if name.startswith("pelic,") for row in found[name]]
    confidence, right = np.array(
        [(r["confidence"], r["right"]) for r in familiar if r["answered"]]
    ).T
    print(
        f"Answered PELIC texts: {right.mean():.1%} right, mean confidence {confidence.mean():.1%},"
    )
    print(f"calibration error {calibration_error(confidence, right):.3f}")


def novels(data, folder):
    books = {path.name.split("_")[1]: path for path in data.glob("novels/*.txt")}
    for known, test in (
        (("Almayer", "Soldier", "Kim", "Treasure"), "Nostromo"),
        (("Almayer", "Soldier", "Kim"), "Treasure"),
    ):
        inputs = [*(books[name] for name in known), data / "novels/labels.csv"]
        model = l1seg.train(inputs, folder, mask_content=True)
        spans = l1seg.segment(books[test], model).to_frame().fillna({"label": "none of these"})
        print(f"{test}: {len(spans)} segments; ceilings {model.identifier.ceilings.round(2)}")
        for label, own in spans.groupby("label"):
            share = (own["end"] - own["start"]).sum() / spans["end"].max()
            print(f"  {label}: {share:.1%}, at up to {own['confidence'].max():.2f}")


def blocks(data, _):
    with Cluster() as cluster:
        corpus = partitions.load(cluster, Reader(data / "pelic.jsonl.gz"), TagSettings())
        catalogue = corpus.catalogue
        texts = cluster.compute(corpus.take(np.arange(len(catalogue))), "Reading")
    for tokens in (TrainingParameters.block_tokens, 30_000):
        right = []
        for fold in np.unique(catalogue.described["fold"]):
            is_test = catalogue.described["fold"] == fold
            known = np.flatnonzero(~np.isin(catalogue.authors, catalogue.authors[is_test]))
            parameters = TrainingParameters(block_tokens=tokens)
            identifier = train_identifier(
                catalogue.take(known), texts.take(known).take, parameters=parameters
            )
            found = identifier.identify(texts.take(np.flatnonzero(is_test))).probabilities
            right += list(found.argmax(axis=1) == catalogue.classes[is_test])
        print(f"Blocks of {tokens:,} tokens: {np.mean(right):.1%} right")


PARTS = {"pelic": pelic, "novels": novels, "blocks": blocks}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[2:] or PARTS:
            PARTS[part](Path(sys.argv[1]), scratch)
