"""How well `scan` finds rewording, beside words alone: python -m benchmarks.rewording DATA

With `development` after DATA, only the texts that the thresholds were set on are used.
"""

import csv
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.data import records, sentences
from benchmarks.patchwriting import scan
from recipes.style_corpora import is_held_out

IN_A_READING = 300
HEAVY = 0.15  # a rewrite that keeps less than this share of its word triples


def triples(text):
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def is_heavy(pair):
    own = triples(pair["text"])
    return len(own & triples(pair["source_text"])) < HEAVY * len(own)


def pairs_of(data, development, is_rewrite=True):
    """Pairs of sentences, of which one is a person's rewrite of the other, or merely related."""
    rows = [row for row in records(data, "paraphrases") if int(row["paraphrase"]) == is_rewrite]
    return [row for row in rows if len(row["text"].split()) >= 25][int(not development) :: 2]


def essays_of(data, corpus, development):
    rows = records(data, corpus)
    if corpus == "pelic":
        return [row for row in rows if (int(row["fold"]) < 4) == development]
    return [row for row in rows if is_held_out(corpus, row) != development]


def classes_of(essays, most):
    """Up to `most` essays on each prompt that has several, with one for each writer."""
    by_prompt = defaultdict(dict)
    for essay in essays:
        by_prompt[essay["prompt"]][essay.get("author") or essay["id"]] = essay
    return [list(each.values())[:most] for each in by_prompt.values() if len(each) >= 6]


def with_rewrites(pairs, hosts):
    """Essays with a rewrite in each, the rewrites' offsets, and one reading with their sources."""
    rng, essays, spans = random.Random(0), [], []
    for pair, host in zip(pairs, rng.sample(hosts, len(pairs)), strict=True):
        own = sentences(host["text"])
        at = rng.randint(1, len(own))
        before = " ".join(own[:at]) + " "
        rewrite = " ".join(re.sub(r'["“”]', "", pair["text"]).split())
        essays.append({"id": pair["id"], "text": f"{before}{rewrite} {' '.join(own[at:])}"})
        spans.append((len(before), len(before) + len(rewrite)))
    reading = {"id": "reading", "text": "\n\n".join(pair["source_text"] for pair in pairs)}
    return essays, spans, reading


def matches(result):
    """Those that are flagged or shown as source use; an inserted name may read as a citation."""
    every = result.findings + result.excused
    return [each for each in every if each.kind == "source" and each.source]


def found_rewrites(pairs, hosts, **options):
    """Whether each rewrite is matched with its own source sentence."""
    found = []
    for first in range(0, len(pairs), IN_A_READING):
        some = pairs[first : first + IN_A_READING]
        essays, spans, reading = with_rewrites(some, hosts)
        results = scan(essays, sources=[reading], classmates=False, **options)
        for pair, (start, end), result in zip(some, spans, results, strict=True):
            source_start = reading["text"].index(pair["source_text"])
            source_end = source_start + len(pair["source_text"])
            here = [each for each in matches(result) if each.start < end and start < each.end]
            found.append(
                any(f.source_start < source_end and source_start < f.source_end for f in here)
            )
    return np.array(found)


def rewrites(data, development):
    hosts, pairs = essays_of(data, "pelic", development), pairs_of(data, development)
    heavy = np.array(list(map(is_heavy, pairs)))
    for name, encoder in (("words alone", False), ("with the encoder", True)):
        found = found_rewrites(pairs, hosts, encoder=encoder)
        print(
            f"rewrites, {name}: {found.mean():.1%} of {len(found)}; "
            f"heavy {found[heavy].mean():.1%} of {heavy.sum()}"
        )
    related = found_rewrites(pairs_of(data, development, False)[:IN_A_READING], hosts)
    print(f"related sentences that are no rewrite: {related.mean():.1%} of {len(related)}")


def short_answers(data):
    folder = data / "short-answers"
    with open(folder / "labels.csv", encoding="utf-8") as file:
        categories = {row["file"]: row["category"] for row in csv.DictReader(file)}
    for encoder in (False, True):
        flags = defaultdict(list)
        for result in scan(folder / "answers", sources=folder / "sources", encoder=encoder):
            is_flagged = any(each.kind == "source" for each in result.findings)
            flags[categories[result.id]].append(is_flagged)
        counts = [f"{name} {sum(each)} of {len(each)}" for name, each in sorted(flags.items())]
        print(f"short answers, {encoder=}: {', '.join(counts)}")


def classmates(data, development):
    for corpus in ("ellipse", "use", "pelic"):
        classes = classes_of(essays_of(data, corpus, development), 30)
        results = scan([essay for each in classes for essay in each])
        flagged = sum(any(each.reworded for each in result.findings) for result in results)
        print(f"untouched {corpus}, reworded classmate: {flagged} of {len(results)}")


def summaries(data, count=400, shown=6):
    """Raters gave each summary a score for using its own wording. Read the sample as well."""
    rows = random.Random(0).sample(records(data, "summaries"), count)
    sources = {row["id"]: row for row in records(data, "summary-sources")}
    results = scan(rows, sources=list(sources.values()), classmates=False)
    by_words = np.array([any(not f.reworded for f in matches(each)) for each in results])
    by_meaning = np.array([any(f.reworded for f in matches(each)) for each in results])
    flagged = np.array([any(f.kind == "source" for f in each.findings) for each in results])
    order = np.argsort([float(row["wording"]) for row in rows], kind="stable")
    for name, third in zip(("lowest", "middle", "highest"), np.array_split(order, 3), strict=True):
        print(
            f"summaries, {name} third for own wording: words {by_words[third].mean():.0%}, "
            f"only meaning {(by_meaning & ~by_words)[third].mean():.0%}, "
            f"flagged {flagged[third].mean():.0%} of {len(third)}"
        )
    for number in np.flatnonzero(by_meaning & ~by_words)[:shown]:
        finding = matches(results[number])[0]
        print(f"  reworded: {rows[number]['text'][finding.start : finding.end]!r}")
        print(f"    {sources[finding.source]['text'][finding.source_start : finding.source_end]!r}")
    for number in np.flatnonzero(~by_meaning & ~by_words)[:shown]:
        print(f"  unmatched: {rows[number]['text']!r}")


def main(data, development=False):
    rewrites(data, development)
    classmates(data, development)
    if not development:
        short_answers(data)
        summaries(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "development" in sys.argv[2:])
