"""Large inputs: TOEFL11's size and ten times that, a novel, and one worker against two."""

import shutil
import time

import psutil

import l1seg
from benchmarks import peers
from benchmarks.data import recombined, records, write_jsonl
from benchmarks.timing import measure, measure_command
from l1seg.pipelines.cluster import local_client

TOEFL11 = 12_100


def tagging_beside_spacy(data, out):
    texts = records(data, "ellipse")
    sample = [record["text"] for record in texts[:150]]
    tokens = sum(map(len, peers.tag(sample)))
    theirs = max(tokens / measure(lambda n=n: peers.tag(sample, n)).seconds for n in (4, 16, 64))
    l1seg.tag("Load the tagger.", out)
    seconds = measure(lambda: l1seg.tag(texts, out)).seconds
    ours = sum(len(row["tokens"]) for row in l1seg.tag(texts, out)) / seconds
    print(f"ELLIPSE, one core: {ours:,.0f} tokens/s, spaCy {theirs:,.0f}: {ours / theirs:.0f}x")


def on_cluster(workers, out, warm_up, jobs):
    with local_client(workers, dashboard=False) as client:
        processes = [
            psutil.Process(pid) for pid in client.run(lambda: psutil.Process().pid).values()
        ]
        scheduler = client.cluster.scheduler
        l1seg.tag(warm_up, out, scheduler=client)
        for name, job in jobs.items():
            shutil.rmtree(out)
            busy, tasks = time.process_time(), scheduler.n_tasks
            measured = measure(lambda job=job: job(scheduler=client), lambda: processes)
            written = sum(path.stat().st_size for path in out.rglob("*.parquet")) / 1e6
            print(
                f"{name}, {workers} workers: {measured}; {scheduler.n_tasks - tasks} "
                f"Dask tasks, {written:.0f} MB written, client and scheduler busy for "
                f"{time.process_time() - busy:.1f} s",
                flush=True,
            )
    shutil.rmtree(out)


def main(data, folder):
    out = folder / "scaled"
    tagging_beside_spacy(data, out)
    essays = list(recombined(data, 10 * TOEFL11, seed=2))
    sizes = (2_500, TOEFL11, 25_000, 10 * TOEFL11)
    files = {size: write_jsonl(folder / f"{size}.jsonl", essays[:size]) for size in sizes}
    del essays
    print(f"Input at TOEFL11's size: {files[TOEFL11].stat().st_size / 1e6:.0f} MB")

    study = {"studies": "paper", "tables": 3, "protocol": "paper"}
    jobs = {
        "tag, TOEFL11's size": lambda **on: l1seg.tag(files[TOEFL11], out, **on),
        "tag, ten times": lambda **on: l1seg.tag(files[10 * TOEFL11], out, **on),
        "Table 3, 2,500 essays": lambda **on: l1seg.experiment(files[2_500], out, **study, **on),
    }
    for workers in (1, 2):
        on_cluster(workers, out, files[2_500], jobs)

    flags = [word for name, value in study.items() for word in (f"--{name}", value)]
    novel = data / "novels/Conrad_Nostromo_1904.txt"
    runs = {
        "Table 3, TOEFL11's size": (
            "experiment",
            files[TOEFL11],
            *flags,
            "--out",
            folder / "study",
        ),
        "train, TOEFL11's size": ("train", files[TOEFL11], "--out", folder / "large"),
        "segment Nostromo, 11 labels": ("segment", novel, "--model", folder / "large"),
        "scan 2,500": ("scan", files[2_500], "--out", folder / "class"),
        "scan 25,000": ("scan", files[25_000], "--out", folder / "school"),
        "scan 25,000 again": ("scan", files[25_000], "--out", folder / "school"),
    }
    for name, arguments in runs.items():
        print(f"{name}: {measure_command(*arguments)}", flush=True)
