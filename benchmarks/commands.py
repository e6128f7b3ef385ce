"""Every command, by each route and at each size, beside its peer."""

import shutil
from functools import partial
from statistics import median_low

import l1seg
from benchmarks import peers
from benchmarks.data import recombined, write_jsonl
from benchmarks.timing import duration, measure, measure_command, seconds_of
from l1seg.pipelines.cluster import local_client

SIZES = (1, 30, 600, 6000)  # essays of 350 words
REPEATS = {1: 15, 30: 5, 600: 3, 6000: 1}  # each on other essays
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

    def timed(route):
        results = []
        for records in inputs:
            results.append(route(write_jsonl(folder / "input.jsonl", records)))
            shutil.rmtree(folder / "out", ignore_errors=True)
        return median_low(results)

    call = partial(getattr(l1seg, command), **options)
    cold = timed(lambda path: measure_command(command, path, **options))
    api = timed(lambda path: seconds_of(lambda: call(path)))
    cluster = timed(lambda path: measure(lambda: call(path, scheduler=client)))
    cells = [cold, duration(api), cluster._replace(client=0), "", ""]
    if command != "experiment":
        peer = median_low(peer_seconds(command, classifier, records) for records in inputs)
        cells[3:] = duration(peer), f"{peer / min(api, cluster.seconds):.1f}"
    return " | ".join(map(str, ["", command, f"{len(inputs[0]):,}", *cells, ""])).strip()


def main(data, folder):
    records = list(recombined(data, SIZES[-1] + PEER_SAMPLE, seed=1))
    records, known = records[:-PEER_SAMPLE], records[-PEER_SAMPLE:]
    classifier, out, model = peers.train(known), folder / "out", folder / "model"
    l1seg.train(known, model)
    every = {
        "tag": {"out": out},
        "train": {"out": out},
        "identify": {"model": model},
        "segment": {"model": model},
        "scan": {"out": out},
        "experiment": {"out": out, **TABLE_3},
    }
    print("| Command | Essays | Cold command | API | Cluster of 2 | Peer | Peer / best |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for command, options in every.items():
        with local_client(2, dashboard=False) as client:
            client.run(l1seg.segment, known[0])  # imports and loads the kernels
            for size in SIZES[2:] if command in ("train", "experiment") else SIZES:
                shutil.rmtree(out, ignore_errors=True)
                inputs = [records[size * i : size * (i + 1)] for i in range(REPEATS[size])]
                print(row(command, options, inputs, folder, client, classifier), flush=True)
    print(f"\n--help: {measure_command('--help')}")
