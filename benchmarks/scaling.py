"""How time and memory grow: with the corpus, with an archive, and from one worker to two.

Every run is a cold command, and every scan matches words only.
"""

import shutil
from statistics import median_low

import numpy as np

from benchmarks.commands import TABLE_3
from benchmarks.data import recombined, records, write_jsonl
from benchmarks.timing import finish, measure_command, seconds_of, start_command

CLASS, WORDS, BLOCK = 30, 350, 10_000
JOBS = {"train": {}, "scan": {"encoder": False}, "experiment": TABLE_3}


def run(command, path, out, **options):
    shutil.rmtree(out, ignore_errors=True)
    return measure_command(command, path, out=out, **JOBS[command], **options)


def memory(data, folder):
    paths = [
        write_jsonl(folder / f"{size}.jsonl", recombined(data, size, seed=2))
        for size in (5_000, 50_000)
    ]
    for command in JOBS:
        small, large = (run(command, path, folder / "out", workers=2) for path in paths)
        print(f"{command}: {small.in_full()}, and at ten times the size {large.in_full()}")
        print(f"  the largest process grows {large.largest / small.largest:.2f}x", flush=True)


def workers(data, folder):
    path = write_jsonl(folder / "essays.jsonl", recombined(data, 6_000, seed=2))
    one, two = (run("scan", path, folder / "out", workers=count) for count in (1, 2))
    print(f"scan: {one} on one worker, {two} on two: {one.seconds / two.seconds:.2f}x")
    options = {"workers": 1, **JOBS["scan"]}
    both = [start_command("scan", path, out=folder / name, **options) for name in "ab"]
    limit = 2 * one.seconds / seconds_of(lambda: list(map(finish, both)))
    print(f"Two scans that share only the machine do {limit:.2f}x the work of one")


def archive(data, folder, sizes=(50_000,)):
    """Time new classes beside past essays that a scan has already read."""

    def essays(count, seed):
        return write_jsonl(folder / f"{seed}-{count}.jsonl", walks(data, count, seed))

    def later(out, **options):
        scans = (measure_command("scan", each, out=out, **options) for each in classes[1:])
        return median_low(scans)

    classes = [essays(CLASS, seed) for seed in range(1, 5)]
    alone = later(folder / "alone", **JOBS["scan"])
    print(f"{CLASS} essays alone: {alone}")
    for size in sizes:
        out, past = folder / "out", essays(size, 0)
        first = run("scan", classes[0], out, archive=past, workers=2)
        stored = sum(path.stat().st_size for path in out.glob("state/*"))
        print(f"Beside {size:,}, at first: {first.in_full()}; {stored / 1e9:.2f} GB stored")
        again = later(out, archive=past, **JOBS["scan"])
        print(f"  later: {again}; {again.seconds / alone.seconds:.2f}x alone", flush=True)


def million(data, folder):
    archive(data, folder, sizes=(1_000_000,))


def walks(data, count, seed):
    """Texts that walk the corpora's word pairs: real vocabulary, and nothing copied.

    A block of walks takes each step together, so that a million take a minute or two.
    """
    texts = (
        row["text"] for name in ("ellipse", "pelic", "europarl") for row in records(data, name)
    )
    numbers = {}
    tokens = np.array([numbers.setdefault(w, len(numbers)) for text in texts for w in text.split()])
    vocabulary, rng = np.array(list(numbers), object), np.random.default_rng(seed)
    following = np.roll(tokens, -1)[np.argsort(tokens, kind="stable")]
    choices = np.bincount(tokens)
    firsts = np.cumsum(choices) - choices
    for start in range(0, count, BLOCK):
        steps = [np.full(min(BLOCK, count - start), numbers["The"])]
        while len(steps) < WORDS:
            steps.append(following[firsts[steps[-1]] + rng.integers(choices[steps[-1]])])
        for number, words in enumerate(vocabulary[np.transpose(steps)], start):
            yield {"id": f"{seed}-{number}", "text": " ".join(words)}
