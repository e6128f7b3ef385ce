"""How well `scan` finds what it should, and leaves the rest: python -m benchmarks.patchwriting DATA

With `development` after DATA, only the texts that thresholds may be set on are used.
"""

import csv
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import l1seg
from benchmarks.data import records, sentences
from l1seg.io.lexicon import word_ranks

CLASS_SIZE = 40  # at most


def scan(essays, **options):
    with tempfile.TemporaryDirectory() as out:
        return l1seg.scan(essays, out, **options)


def of_kind(result, kind):
    return [finding for finding in result.findings if finding.kind == kind]


def edited(text, share, rng):
    """Change `share` of the words: swap for another as common, inflect, add, drop or reorder."""
    ranks, words = word_ranks(), text.split()
    listed = list(ranks)
    for at in sorted(rng.sample(range(len(words)), round(share * len(words))), reverse=True):
        other = listed[
            min(len(listed) - 1, int(ranks.get(words[at].lower(), 5000) * rng.uniform(0.5, 2)))
        ]
        edit = rng.choice(["swap", "swap", "inflect", "add", "drop", "reorder"])
        words[at : at + 1 + (edit == "reorder")] = {
            "swap": [other],
            "inflect": [words[at][:-1] if words[at].endswith("s") else words[at] + "s"],
            "add": [words[at], other],
            "drop": [],
            "reorder": words[at : at + 2][::-1],
        }[edit]
    return " ".join(words)


def with_insertions(hosts, donors, rng, share=0.0):
    """Each host with 2 to 4 sentences from its donor, and where they stand."""
    essays, spans = [], []
    for number, (host, donor) in enumerate(zip(hosts, donors, strict=True)):
        own = sentences(host["text"])
        pool = sentences(donor["text"].translate(str.maketrans("", "", '"“”‘')))
        count, at = min(len(pool), rng.randint(2, 4)), rng.randint(1, len(own))
        first = rng.randint(0, len(pool) - count)
        passage = edited(" ".join(pool[first : first + count]), share, rng)
        before = " ".join(own[:at]) + " "
        essays.append({"id": str(number), "text": f"{before}{passage} {' '.join(own[at:])}"})
        spans.append(range(len(before), len(before) + len(passage)))
    return essays, spans


def characters(findings):
    return {at for finding in findings for at in range(finding.start, finding.end)}


def source_insertions(hosts, sources, rng):
    for share in (0, 0.1, 0.2, 0.3):
        essays, spans = with_insertions(hosts, rng.choices(sources, k=len(hosts)), rng, share)
        found = [
            characters(of_kind(r, "source"))
            for r in scan(essays, sources=sources, classmates=False)
        ]
        both = sum(len(each & set(span)) for each, span in zip(found, spans, strict=True))
        f1 = 2 * both / (sum(map(len, found)) + sum(map(len, spans)))
        print(f"source, {share:.0%} of words changed: character F1 {f1:.3f} on {len(hosts)} essays")


def short_answers(data):
    from copydetect import CodeFingerprint, compare_files

    folder = data / "short-answers"
    with open(folder / "labels.csv") as file:
        labels = {row["file"]: row for row in csv.DictReader(file)}
    counts = defaultdict(lambda: np.zeros(3, int))
    for result in scan(folder / "answers", sources=folder / "sources"):
        row = labels[result.id]
        paths = folder / "answers" / result.id, folder / f"sources/orig_task{row['task']}.txt"
        prints = [
            CodeFingerprint(str(path), 25, 1, filter=False, encoding="latin-1") for path in paths
        ]
        peer = compare_files(*prints)[1][0] > 0.33  # its default noise and display thresholds
        counts[row["category"]] += [1, bool(of_kind(result, "source")), peer]
    for category, (total, ours, peer) in sorted(counts.items()):
        print(f"short answers, {category}: l1seg flags {ours} of {total}, copydetect {peer}")


def classmates(name, essays):
    """Scan each prompt's untouched essays as a class, and print a passage of each flagged one."""
    by_prompt = defaultdict(list)
    for essay in essays:
        by_prompt[essay["prompt"]].append(essay)
    classes, flagged = [each[:CLASS_SIZE] for each in by_prompt.values()], 0
    for group in classes:
        for essay, result in zip(group, scan(group), strict=True):
            flagged += bool(found := of_kind(result, "classmate"))
            for finding in found[:1]:
                passage = essay["text"][finding.start : finding.end]
                print(f"  {result.id} ~ {finding.source}: {passage[:200]!r}")
    print(f"classmate, untouched {name}: {flagged} of {sum(map(len, classes))}", flush=True)


def classmate_insertions(essays, rng):
    for share in (0, 0.3):
        hits = []
        for prompt in sorted({essay["prompt"] for essay in essays}):
            group = [essay for essay in essays if essay["prompt"] == prompt]
            count = len(group) // 5
            copies, spans = with_insertions(group[:count], group[count : 2 * count], rng, share)
            for result, span in zip(scan(copies + group[count:]), spans, strict=False):
                hits.append(bool(characters(of_kind(result, "classmate")) & set(span)))
        print(f"classmate, {share:.0%} of words changed: {np.mean(hits):.1%} of {len(hits)} found")


def main(data, development=False):
    rng = random.Random(int(development))

    def half(rows):
        return rows[int(development) :: 2]

    pelic = [row for row in records(data, "pelic") if (row["fold"] < 4) == development]
    ellipse = records(data, "ellipse")
    prompts = half(sorted({row["prompt"] for row in ellipse}))
    source_insertions(pelic[:400], half(records(data, "onestop")), rng)
    classes = [row for row in ellipse if row["prompt"] in prompts]
    classmates("ellipse", classes)
    for corpus in ("use", "micusp"):
        classmates(corpus, records(data, corpus))
    classmate_insertions(classes, rng)
    if not development:
        short_answers(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "development" in sys.argv[2:])
