"""`scan` beside sentence-transformers' semantic search: python -m benchmarks.semantic_search DATA

Both run on one thread and start from all-MiniLM-L6-v2. The peer calls a sentence reworded if its
nearest source sentence has a high enough cosine. That threshold is set so that it flags as many
independent essays as the scan does, when other essays on their prompt stand in for readings.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer, util

from benchmarks import rewording
from benchmarks.data import sentences
from benchmarks.patchwriting import scan
from recipes.encoder import BASE

_FEWEST_WORDS = 10  # short sentences are often alike, which would make the peer look worse
_READINGS, _CLASSES = 3, 12


def nearest(model, essays, readings):
    """For each essay, its sentences, each with the nearest source sentence and their cosine."""
    paragraphs = [each for reading in readings for each in reading["text"].split("\n\n")]
    sources = [each for paragraph in paragraphs for each in sentences(paragraph)]
    own = [
        [each for each in sentences(essay["text"]) if len(each.split()) >= _FEWEST_WORDS]
        for essay in essays
    ]
    queries = model.encode([each for essay in own for each in essay], convert_to_tensor=True)
    hits = util.semantic_search(queries, model.encode(sources, convert_to_tensor=True), top_k=1)
    best = iter([(sources[hit["corpus_id"]], hit["score"]) for [hit] in hits])
    return [[(each, *next(best)) for each in essay] for essay in own]


def equal_false_alarms(model, data):
    """The share of independent essays that the scan flags, and the cosine that flags as many."""
    flagged, cosines = [], []
    for corpus in ("ellipse", "pelic"):
        essays = rewording.essays_of(data, corpus, development=False)
        for each in rewording.classes_of(essays, 12)[:_CLASSES]:
            readings, others = each[:_READINGS], each[_READINGS:]
            results = scan(others, sources=readings, classmates=False)
            flagged += [bool(rewording.matches(result)) for result in results]
            found = nearest(model, others, readings)
            cosines += [max((cosine for *_, cosine in essay), default=0) for essay in found]
    print(
        f"independent essays matched with another on their prompt: {sum(flagged)} of {len(flagged)}"
    )
    return np.sort(cosines)[::-1][sum(flagged)]


def best_cosine(pair, essay, span, hits):
    """The highest cosine of a sentence that overlaps the rewrite and is nearest to its source."""
    source_text, cosines = " ".join(pair["source_text"].split()), [0.0]
    for own, source, cosine in hits:
        start = essay["text"].find(own)
        if source in source_text and start < span[1] and span[0] < start + len(own):
            cosines.append(cosine)
    return max(cosines)


def cpu_seconds(function):
    start = time.process_time()
    return function(), time.process_time() - start


def main(data):
    torch.set_num_threads(1)
    model = SentenceTransformer(BASE, device="cpu")
    threshold = equal_false_alarms(model, data)  # this also warms both up
    hosts = rewording.essays_of(data, "pelic", development=False)
    pairs = rewording.pairs_of(data, development=False)[: rewording.IN_A_READING]
    essays, spans, reading = rewording.with_rewrites(pairs, hosts)

    ours, our_seconds = cpu_seconds(lambda: rewording.found_rewrites(pairs, hosts))
    hits, peer_seconds = cpu_seconds(lambda: nearest(model, essays, [reading]))
    cases = zip(pairs, essays, spans, hits, strict=True)
    theirs = np.array([best_cosine(*case) > threshold for case in cases])
    heavy = np.array(list(map(rewording.is_heavy, pairs)))
    for name, found, seconds in (
        ("l1seg scan, with style hints and its report", ours, our_seconds),
        (f"semantic search at a cosine of {threshold:.2f}", theirs, peer_seconds),
    ):
        print(
            f"{name}: {found.mean():.1%} of {len(found)} rewrites, "
            f"{found[heavy].mean():.1%} of {heavy.sum()} heavy ones, {seconds:.1f} s of CPU"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
