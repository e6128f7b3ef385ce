"""Every command, by each route and at each size, beside its peer."""

import shutil
import tempfile
from functools import partial
from statistics import median_low

import dask.config

import l1seg
from benchmarks import peers
from benchmarks.data import recombined, write_jsonl
from benchmarks.timing import duration, measure, measure_command, seconds_of, two_workers

SIZES = (1, 30, 600, 6000)  # essays of 350 words
REPEATS = {1: 15, 30: 5, 600: 1, 6000: 1}  # each on other essays
COLD_REPEATS = 3
NO_PEER = ("experiment", "evaluate", "markers")
PEER_SAMPLE = 300  # a peer is timed on at most this many, and its time scaled up
TABLE_3 = {"studies": "paper", "tables": "3", "protocol": "paper"}


def peer_seconds(command, classifier, records):
    sample = records[:PEER_SAMPLE]
    texts, growth = [record["text"] for record in sample], len(records) / len(sample)
    if command == "scan":
        comparing, reporting = peers.scan(texts)
        return comparing * growth**2 + reporting
    work = {
        "tag": lambda: peers.tag(texts),
        "train": lambda: peers.train(sample),
        "identify": lambda: classifier.predict(peers.tag(texts)),
        "segment": lambda: peers.segment(texts),
    }
    return seconds_of(work[command]) * growth


def row(command, options, inputs, folder, client, classifier):
    """Medians over `inputs`, a list of lists of records."""

    def timed(route, most=None):
        results = []
        for records in inputs[:most]:
            results.append(route(write_jsonl(folder / "input.jsonl", records)))
            shutil.rmtree(folder / "out", ignore_errors=True)
        return median_low(results)

    call = partial(getattr(l1seg, command), **options)
    cold = timed(lambda path: measure_command(command, path, **options), COLD_REPEATS)
    api = timed(lambda path: seconds_of(lambda: call(path)))
    with dask.config.set({"l1seg.shared-disk": True}):
        cluster = timed(lambda path: measure(lambda: call(path, scheduler=client)))
    cells = [cold, duration(api), cluster._replace(client=0), "", ""]
    if command not in NO_PEER:
        peer = median_low(peer_seconds(command, classifier, records) for records in inputs)
        cells[3:] = duration(peer), f"{peer / min(api, cluster.seconds):.1f}"
    return " | ".join(map(str, ["", command, f"{len(inputs[0]):,}", *cells, ""])).strip()


def warm_up(records, model):
    """Import, and load the kernels and the built-in models, as the peers do before their turn."""
    l1seg.segment(records[0], model)
    with tempfile.TemporaryDirectory() as scratch:
        l1seg.scan(records, f"{scratch}/report", encoder=False)


def main(data, folder):
    records = list(recombined(data, SIZES[-1] + PEER_SAMPLE, seed=1))
    records, known = records[:-PEER_SAMPLE], records[-PEER_SAMPLE:]
    classifier, out, model = peers.train(known), folder / "out", folder / "model"
    l1seg.train(known, model)
    warm_up(known[:2], model)
    every = {
        "tag": {"out": out},
        "train": {"out": out},
        "identify": {"model": model},
        "segment": {"model": model},
        "scan": {"out": out, "encoder": False},
        "experiment": {"out": out, **TABLE_3},
        "evaluate": {"model": model},
        "markers": {"out": out},
    }
    print("| Command | Essays | Cold command | API | Cluster of 2 | Peer | Peer / best |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for command, options in every.items():
        with two_workers() as client:
            client.run(warm_up, known[:2], model)
            for size in SIZES[2:] if command in ("train", *NO_PEER) else SIZES:
                inputs = [records[size * i : size * (i + 1)] for i in range(REPEATS[size])]
                print(row(command, options, inputs, folder, client, classifier), flush=True)
    print(f"\n--help: {measure_command('--help')}")
