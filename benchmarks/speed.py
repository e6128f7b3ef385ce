"""Every command, by each route and at each size, beside its peer: python -m benchmarks.speed DATA

Name parts after DATA to run only those: kernel, commands, scale.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import psutil

import l1seg
from benchmarks import kernel, peers, scale
from benchmarks.data import recombined, write_jsonl
from benchmarks.timing import measure, measure_command
from l1seg.pipelines.cluster import local_client

SIZES = (1, 30, 600, 6000)  # essays of 350 words
PEER_SAMPLE = 300  # a peer is timed on at most this many, and its time scaled up
STUDY = {"studies": "paper", "tables": "3", "protocol": "paper"}


def peer_seconds(command, records, classifier):
    sample = records[:PEER_SAMPLE]
    work = {
        "tag": lambda: peers.tag([record["text"] for record in sample]),
        "train": lambda: peers.train(sample),
        "identify": lambda: classifier.predict(peers.tag([record["text"] for record in sample])),
        "segment": lambda: peers.segment(sample),
        "scan": lambda: peers.scan(sample),
    }
    growth = (len(records) / len(sample)) ** (2 if command == "scan" else 1)
    return measure(work[command]).seconds * growth if command in work else None


def commands(data, folder):
    records = list(recombined(data, SIZES[-1], seed=1))
    classifier, out, model = peers.train(records[:PEER_SAMPLE]), folder / "out", folder / "model"
    l1seg.train(records[:PEER_SAMPLE], model)
    options = {
        "tag": {"out": out},
        "train": {"out": out},
        "identify": {"model": model},
        "segment": {"model": model},
        "scan": {"out": out},
        "experiment": {"out": out, **STUDY},
    }
    print("| Command | Essays | Cold command | API | Cluster of 2 | Peer | Peer / best |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with local_client(2, dashboard=False) as client:
        workers = [psutil.Process(pid) for pid in client.run(lambda: psutil.Process().pid).values()]
        for command, given in options.items():
            flags = [word for name, value in given.items() for word in (f"--{name}", value)]

            def call(path, command=command, given=given, **route):
                getattr(l1seg, command)(path, **given, **route)

            for size in SIZES[2:] if command in ("train", "experiment") else SIZES:
                path = write_jsonl(folder / "input.jsonl", records[:size])
                routes = [
                    lambda: measure_command(command, path, *flags),  # noqa: B023
                    lambda: measure(lambda: call(path)),  # noqa: B023
                    lambda: measure(lambda: call(path, scheduler=client), lambda: workers),  # noqa: B023
                ]
                times = []  # the first size also warms each route up
                for route in routes if size > 1 else [*routes[1:], *routes]:
                    times.append(route())
                    shutil.rmtree(out, ignore_errors=True)
                cold, api, cluster = times[-3:]
                peer = peer_seconds(command, records[:size], classifier)
                best = min(api.seconds, cluster.seconds)
                beside = f"{peer:.2f} s | {peer / best:.1f}" if peer else " | "
                cells = f"{cold} | {api.seconds:.2f} s | {cluster} | {beside}"
                print(f"| {command} | {size:,} | {cells} |", flush=True)
    print(f"\n--help: {measure_command('--help')}")


def main(data, parts):
    with tempfile.TemporaryDirectory() as folder:
        if "kernel" in parts:
            kernel.main()
        if "commands" in parts:
            commands(data, Path(folder))
        if "scale" in parts:
            scale.main(data, Path(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ("kernel", "commands", "scale"))
