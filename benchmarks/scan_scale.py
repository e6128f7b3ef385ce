"""How the scan's memory and time grow: python -m benchmarks.scan_scale DATA [memory] [archive] ...

The measures are memory, archive, workers and million; all but the last run by default. Sizes may
follow a measure, as in `archive=5000,50000`. Every scan is a cold command that matches words only.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.data import records, write_jsonl
from benchmarks.timing import finish, measure, start_command

CLASS, WORDS, BLOCK = 30, 350, 10_000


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


class Bench:
    def __init__(self, data, folder):
        self.data, self.folder = data, Path(folder)

    def essays(self, count, seed=0):
        path = self.folder / f"{seed}-{count}.jsonl"
        return path if path.exists() else write_jsonl(path, walks(self.data, count, seed))

    def scan(self, essays, out, **options):
        process = start_command("scan", essays, "--no-encoder", out=self.folder / out, **options)
        return measure(lambda: finish(process), process)

    def new_classes(self, out, **options):
        """The median of three scans, each of 30 essays that the report has not seen."""
        return sorted(self.scan(self.essays(CLASS, seed), out, **options) for seed in (2, 3, 4))[1]

    def memory(self, sizes=(5_000, 50_000)):
        for size in sizes:
            scanned = self.scan(self.essays(size), f"memory-{size}", workers=2)
            again = self.scan(self.essays(size), f"memory-{size}")
            print(f"{size:,} essays: {_described(scanned)}; unchanged, again: {again}")

    def archive(self, sizes=(50_000,)):
        alone = self.new_classes("alone")
        print(f"{CLASS} essays alone: {alone}")
        for size in sizes:
            out, past = f"archive-{size}", self.essays(size)
            first = self.scan(self.essays(CLASS, 1), out, archive=past, workers=2)
            stored = sum(path.stat().st_size for path in (self.folder / out).glob("state/*"))
            print(f"Beside {size:,}, at first: {_described(first)}; {stored / 1e9:.2f} GB stored")
            later = self.new_classes(out, archive=past)
            print(f"Beside {size:,}, later: {later}; {later.seconds / alone.seconds:.2f}x alone")

    def workers(self, sizes=(6_000,)):
        for size in sizes:
            one, two = (self.scan(self.essays(size), f"on-{size}-{n}", workers=n) for n in (1, 2))
            print(f"{size:,} essays: {one} on one worker, {two} on two")
            print(f"Two workers are {one.seconds / two.seconds:.2f}x as fast")

    def million(self, sizes=(1_000_000,)):
        self.archive(sizes)


def _described(measured):
    return f"{measured} (client {measured.client:,.0f} MB, worker {measured.worker:,.0f} MB)"


def main(data, *measures):
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(data, folder)
        bench.scan(bench.essays(CLASS, 1), "warm-up", archive=bench.essays(CLASS, 5))  # compiles
        for each in measures or ("memory", "archive", "workers"):
            name, _, sizes = each.partition("=")
            getattr(bench, name)(*([[int(size) for size in sizes.split(",")]] if sizes else []))


if __name__ == "__main__":
    main(*sys.argv[1:])
