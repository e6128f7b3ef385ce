"""One worker against two, and TOEFL11's size against ten times that."""

import shutil
import time

import l1seg
from benchmarks.commands import TABLE_3
from benchmarks.data import TOEFL11, recombined, write_jsonl
from benchmarks.timing import finish, measure_command, seconds_of, start_command
from l1seg.pipelines.cluster import local_client


def run(out, command, path, **options):
    shutil.rmtree(out, ignore_errors=True)
    return measure_command(command, path, out=out, **options)


def machine_limit(path, folder):
    """The speed-up of two runs that share nothing but the machine."""

    def together(count):
        outs = [folder / f"{count}-{number}" for number in range(count)]
        runs = [start_command("tag", path, out=out, workers=1) for out in outs]
        return seconds_of(lambda: list(map(finish, runs)))

    return 2 * together(1) / together(2)


def overhead(name, job, out):
    """What the estimate for a large cluster is made from."""
    shutil.rmtree(out, ignore_errors=True)
    with local_client(2, dashboard=False) as client:
        busy = time.process_time()
        seconds = seconds_of(lambda: job(scheduler=client))
        written = sum(path.stat().st_size for path in out.rglob("*.parquet")) / 1e6
        print(
            f"{name}, all through the client: {seconds:.0f} s, {client.cluster.scheduler.n_tasks} "
            f"tasks, {written:.0f} MB written, client and scheduler busy for "
            f"{time.process_time() - busy:.1f} s",
            flush=True,
        )


def main(data, folder):
    out = folder / "out"
    small, large = (
        write_jsonl(folder / f"{size}.jsonl", recombined(data, size, seed=2))
        for size in (TOEFL11, 10 * TOEFL11)
    )
    print(f"Input at ten times TOEFL11's size: {large.stat().st_size / 1e6:.0f} MB")
    print(f"Two separate runs against one: {machine_limit(large, folder):.2f}x", flush=True)
    overhead("tag, ten times", lambda **on: l1seg.tag(large, out, **on), out)
    overhead("Table 3", lambda **on: l1seg.experiment(small, out, **TABLE_3, **on), out)
    for name, command, options, alone in (
        ("tag", "tag", {}, large),
        ("Table 3", "experiment", TABLE_3, small),
    ):
        one = run(out, command, alone, workers=1, **options)
        two = {path: run(out, command, path, workers=2, **options) for path in (small, large)}
        print(f"{name}: two workers against one {one.seconds / two[alone].seconds:.2f}x")
        for path, (seconds, client, worker) in two.items():
            memory = f"client {client:.0f} MB, worker {worker:.0f} MB"
            print(f"  {path.stem} essays: {seconds:.1f} s, {memory}", flush=True)
