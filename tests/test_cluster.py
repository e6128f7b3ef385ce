"""Separate scheduler and worker processes, and a real S3 server, all on loopback."""

import json
import os
import random
import shutil
import socket
import ssl
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from zipfile import ZipFile

import dask
import pandas as pd
import psutil
import pyarrow as pa
import pytest
import s3fs
from dask.utils import key_split
from distributed import Client, LocalCluster, get_task_stream

import l1seg
from l1seg.io.store import Corpus
from l1seg.pipelines.cluster import Cluster
from l1seg.pipelines.connecting import local_client
from l1seg.pipelines.tasks import task
from l1seg.pipelines.tls import TidySecurity
from recipes.example import essays
from tests.helpers import (
    COMMAND,
    EXAMPLE,
    cli,
    contents,
    json_lines,
    program,
    wait_until,
    write_jsonl,
)

pytestmark = pytest.mark.xdist_group("cluster")  # they share one scheduler and one S3 server
KEY, SECRET = "test-key", "test-secret"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(*command, log=subprocess.DEVNULL, **options):
    process = subprocess.Popen([*map(str, command)], stdout=log, stderr=log, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            for each in (*psutil.Process(process.pid).children(recursive=True), process):
                each.kill()
        process.wait()


def scheduler_process(port):
    loopback = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    return running(sys.executable, "-m", "dask", "scheduler", "--port", port, *loopback)


def worker_process(address, folder, **options):
    loopback = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    command = (sys.executable, "-m", "dask", "worker", address, "--nthreads", 1, *loopback)
    return running(*command, cwd=folder, **options)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """The file system, and the environment that gives a process its address and keys."""
    folder = tmp_path_factory.mktemp("s3")
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
    actions = {"actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity | actions]}))
    ports = {
        f"{part}.port{grpc}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for grpc in ("", ".grpc")
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    flags = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.config=s3.json", "-dir=."]
    flags += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64"]
    with running(
        program("weed"), "server", *flags, *(f"-{k}={v}" for k, v in ports.items()), cwd=folder
    ):
        fs = s3fs.S3FileSystem(
            key=KEY, secret=SECRET, endpoint_url=endpoint, use_listings_cache=False
        )

        def is_up():
            try:
                fs.makedirs("bucket", exist_ok=True)
                fs.pipe("bucket/ready", b"yes")
            except Exception:
                return False
            return True

        wait_until(is_up)
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
        yield fs, os.environ | keys | {"AWS_ENDPOINT_URL": endpoint, "AWS_MAX_ATTEMPTS": "1"}


@pytest.fixture(scope="module")
def cluster(s3, tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("worker")
    address = f"tcp://127.0.0.1:{port}"
    with (
        open(folder / "log", "w") as log,
        scheduler_process(port),
        worker_process(address, folder, env=s3[1], log=log),
        Client(address, set_as_default=False) as client,
    ):
        client.wait_for_workers(1)
        yield client
    assert "I like" not in (folder / "log").read_text()


def tasks_on(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def test_every_job_runs_from_and_to_s3(s3, cluster, corpus_file, model_folder, tmp_path):
    fs, environment = s3
    fs.put(str(corpus_file), "bucket/essays.jsonl")
    fs.put(str(EXAMPLE / "class"), "bucket/class", recursive=True)

    def remotely(*arguments):
        return json_lines(
            cli(
                *arguments, "--json", "--scheduler", cluster.scheduler.address, env=environment
            ).stdout
        )

    remotely("tag", "s3://bucket/essays.jsonl", "--out", "s3://bucket/corpus")
    remotely("train", "s3://bucket/corpus", "--out", "s3://bucket/model")
    assert fs.cat("bucket/model/_manifest.json") == (model_folder / "_manifest.json").read_bytes()
    identified = remotely("identify", "s3://bucket/corpus", "--model", "s3://bucket/model")
    assert identified == [each.to_json() for each in l1seg.identify(corpus_file, model_folder)]
    remotely(
        "experiment",
        "s3://bucket/corpus",
        "--out",
        "s3://bucket/study",
        "--studies",
        "paper",
        "--tables",
        "3",
    )
    assert b"L1SEG-ASYMP" in fs.cat("bucket/study/table3.csv")
    scanned = remotely("scan", "s3://bucket/class", "--out", "s3://bucket/scan")
    assert scanned == json.loads(
        json.dumps([r.to_json() for r in l1seg.scan(EXAMPLE / "class", tmp_path)])
    )


# Counts the bytes that this process gets from S3 and puts there.
METERED = """
import atexit, sys
from s3fs import S3FileSystem
from l1seg.cli import main

moved, call = [], S3FileSystem._call_s3
async def metered(self, method, *arguments, **options):
    reply = await call(self, method, *arguments, **options)
    moved.append(reply["ContentLength"] if method == "get_object" else len(options.get("Body", "")))
    return reply
S3FileSystem._call_s3 = metered
atexit.register(lambda: print(sum(moved), file=sys.stderr))
main()
"""


@pytest.mark.parametrize("name", ["essays.jsonl", "essays.parquet", "essays.zip"])
def test_workers_read_and_write_large_shared_files_themselves(s3, cluster, name, tmp_path):
    rng, path = random.Random(0), tmp_path / name
    rows = [
        {"text": f"Essay {number}.", "notes": rng.randbytes(50_000).hex()} for number in range(300)
    ]
    if name.endswith("zip"):
        with ZipFile(path, "w") as archive:
            for number, row in enumerate(rows):
                archive.writestr(f"{number}.json", json.dumps(row))
    elif name.endswith("parquet"):
        pd.DataFrame(rows).to_parquet(path, row_group_size=40)
    else:
        write_jsonl(path, rows)
    s3[0].put(str(path), f"bucket/large/{name}")
    arguments = ("tag", f"s3://bucket/large/{name}", "--out", f"s3://bucket/tagged/{name}")
    command = (sys.executable, "-c", METERED, *arguments, "--scheduler", cluster.scheduler.address)
    for _ in ("first", "resumed"):
        done = subprocess.run(command, env=s3[1], capture_output=True, text=True, check=True)
        assert 0 < int(done.stderr.split()[-1]) < path.stat().st_size / 5
    s3[0].get(f"bucket/tagged/{name}", str(tmp_path / "remote"), recursive=True)
    assert list(Corpus(tmp_path / "remote")) == list(l1seg.tag(path, tmp_path / "local"))


def test_workers_never_touch_the_clients_disk(cluster, corpus_file, model_folder, tmp_path):
    def watch():
        sys.opened = []
        sys.addaudithook(
            lambda event, arguments: event == "open" and sys.opened.append(str(arguments[0]))
        )

    cluster.run(watch)
    corpus = l1seg.tag(corpus_file, tmp_path / "corpus", scheduler=cluster)
    frame = pd.DataFrame(essays(1, seed=5))
    for inputs in (corpus, frame):
        assert l1seg.segment(inputs, model_folder, scheduler=cluster) == l1seg.segment(
            inputs, model_folder
        )
    l1seg.scan(EXAMPLE / "class", tmp_path / "scan", scheduler=cluster)
    l1seg.train(corpus, tmp_path / "model", scheduler=cluster)
    assert contents(tmp_path / "model") == contents(model_folder)
    (opened,) = cluster.run(lambda: sys.opened).values()
    private = tuple(map(str, (tmp_path, corpus_file, model_folder, EXAMPLE)))
    assert [path for path in opened if path.startswith(private)] == []
    assert cluster.status == "running"
    wait_until(lambda: not tasks_on(cluster))


def test_a_worker_that_joins_late_gets_the_shared_value_and_one_thread(tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"

    def report(_, shared):
        import threadpoolctl

        return shared, {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}

    with scheduler_process(port), Cluster(scheduler=address) as cluster, ExitStack() as first:
        first.enter_context(worker_process(address, tmp_path))
        shared = cluster.share("a model")
        assert cluster.compute(task("report", report, 0, shared), "") == ("a model", {1})
        first.close()
        with worker_process(address, tmp_path):
            assert cluster.compute(task("report", report, 0, shared), "") == ("a model", {1})

        with dask.config.set({"l1seg.worker-seconds": 1}):
            with pytest.raises(l1seg.RunError, match="All workers were lost"):
                list(cluster.map(report, [0], "a model", title=""))
            with pytest.raises(l1seg.RunError, match="All workers were lost"):
                cluster.compute(task("report", report, 0, shared), "")


def test_an_adaptive_cluster_that_starts_with_no_workers(corpus_file, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=0, **options) as pool, Client(pool, set_as_default=False) as client:
        pool.adapt(minimum=0, maximum=1, interval="100ms")
        corpus = l1seg.tag(corpus_file, tmp_path / "remote", scheduler=client)
    assert list(corpus) == list(l1seg.tag(corpus_file, tmp_path / "local"))


def test_tasks_have_names_and_depend_on_each_other(cluster, corpus_file, tmp_path):
    with get_task_stream(cluster) as stream:
        l1seg.markers(corpus_file, tmp_path, scheduler=cluster)
    names = list(dict.fromkeys(key_split(record["key"]) for record in stream.data))
    assert names.index("tagging") < names.index("count-patterns") < names.index("test-patterns")


def test_a_failed_task_fails_in_dask_and_its_error_stays_out_of_the_logs(cluster):
    """The `cluster` fixture ends by looking for these words in the worker's log."""
    with Cluster(scheduler=cluster) as remote, get_task_stream(cluster) as stream:
        with pytest.raises(ValueError, match="I like"):
            remote.compute(task("a", int, "I like trains."), "")
        with pytest.raises(ValueError, match="I like"):
            list(remote.map(int, ["I like trains."], title="b"))
    assert [key_split(each["key"]) for each in stream.data if each["status"] != "OK"] == ["a", "b"]
    logs = repr([cluster.get_worker_logs(), cluster.get_scheduler_logs(), cluster.get_events()])
    assert "TaskFailed(ValueError)" in logs
    assert "I like" not in logs


def test_a_killed_client_leaves_nothing_on_the_cluster(cluster, corpus_file, tmp_path):
    arguments = ("train", corpus_file, "--out", tmp_path, "--scheduler", cluster.scheduler.address)
    wait_until(lambda: not tasks_on(cluster))
    with running(*COMMAND, *arguments):
        wait_until(lambda: tasks_on(cluster))
    wait_until(lambda: not tasks_on(cluster))
    wait_until(lambda: not any(cluster.run(lambda dask_worker: len(dask_worker.data)).values()))


@pytest.mark.parametrize("command", ["identify", "train", "scan"])
def test_texts_do_not_pile_up_on_the_client(cluster, command, model_folder, tmp_path):
    """Ten times the text, in as many essays, costs the client almost nothing more."""
    options = {"model": model_folder} if command == "identify" else {"out": tmp_path / "out"}
    peaks, sizes = [], []
    for spaces in (0, 20_000, 200_000):  # the first warms up
        padded = [record | {"text": record["text"] + " " * spaces} for record in essays(24)]
        path = write_jsonl(tmp_path / "essays.jsonl", padded)
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        tracemalloc.start()
        getattr(l1seg, command)(path, scheduler=cluster, **options)
        peaks.append(tracemalloc.get_traced_memory()[1] + pa.total_allocated_bytes())
        tracemalloc.stop()
        sizes.append(path.stat().st_size)
    assert peaks[2] - peaks[1] < (sizes[2] - sizes[1]) / 2, peaks


def test_another_version_is_reported_before_any_work(cluster, corpus_file, tmp_path):
    def set_version(version):
        __import__("l1seg").__version__ = version

    for host, run in (("Worker", cluster.run), ("scheduler", cluster.run_on_scheduler)):
        run(set_version, "0.0.0")
        try:
            with pytest.raises(l1seg.RunError, match=rf"{host} .*version 0\.0\.0"):
                l1seg.tag(corpus_file, tmp_path, scheduler=cluster)
        finally:
            run(set_version, l1seg.__version__)


def test_storage_that_workers_cannot_reach_and_a_lost_scheduler(s3, corpus_file, tmp_path):
    port, environment = free_port(), s3[1]
    address = f"tcp://127.0.0.1:{port}"
    wrong_keys = environment | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    with scheduler_process(port) as scheduler, worker_process(address, tmp_path, env=wrong_keys):
        arguments = ("tag", corpus_file, "--out", "s3://bucket/never", "--scheduler", address)
        assert "cannot reach s3://bucket/never" in cli(*arguments, status=1, env=environment).stderr

        large, out = write_jsonl(tmp_path / "large.jsonl", essays(per_cell=1500)), tmp_path / "out"
        impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
        command = [*COMMAND, "tag", large, "--out", out, "--scheduler", address]
        run = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=impatient)
        wait_until(lambda: list(out.glob("part-*")))
        scheduler.kill()
        message = run.communicate(timeout=60)[1]
    assert (run.returncode, "Traceback" in message) == (1, False), message
    assert "scheduler was lost" in message
    l1seg.tag(large, out)
    l1seg.tag(large, tmp_path / "undisturbed")
    assert contents(out) == contents(tmp_path / "undisturbed")


def test_a_local_cluster_is_on_loopback_with_tls_and_no_dashboard(tmp_path):
    with local_client(1, False, str(tmp_path)) as client:
        processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
        listening = [
            c.laddr for p in processes for c in p.net_connections() if c.status == "LISTEN"
        ]
        assert {address.ip for address in listening} == {"127.0.0.1"}
        assert all(
            each.startswith("tls://") for each in (client.scheduler.address, *client.nthreads())
        )
        with pytest.raises(OSError):
            Client(client.scheduler.address.replace("tls", "tcp"), timeout=1, set_as_default=False)
        with socket.create_connection(
            ("127.0.0.1", client.cluster.scheduler.http_server.port)
        ) as web:
            web.sendall(b"GET /info/main/workers.html HTTP/1.0\r\n\r\n")
            assert b" 404 " in web.recv(100)
        assert ssl.create_default_context().sslsocket_class is ssl.SSLSocket


def test_a_worker_that_is_slow_to_restart_is_not_given_up(tmp_path):
    """Left to itself, a LocalCluster closes the nanny of a worker that is away for this long."""
    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1ms"}),
        local_client(1, False, str(tmp_path)) as client,
    ):
        (pid,) = client.run(os.getpid).values()
        psutil.Process(pid).kill()
        assert client.submit(os.getpid).result(timeout=60) != pid


def test_no_more_workers_are_started_than_fit_in_memory(monkeypatch):
    monkeypatch.setattr("dask.system.CPU_COUNT", 16)
    for memory, workers in ((64e9, 16), (6e9, 4), (1e9, 1)):
        monkeypatch.setattr("distributed.system.MEMORY_LIMIT", memory)
        cluster = Cluster()
        cluster.expect(1000)
        assert cluster.workers == workers


def test_a_broken_tls_connection_leaves_the_others_working():
    """Only Pythons with a recent OpenSSL need `l1seg.pipelines.tls` for this."""
    security = TidySecurity.temporary()

    def connected():
        near, far = socket.socketpair()
        server = security.get_listen_args("scheduler")["ssl_context"]
        client = security.get_connection_args("client")["ssl_context"]
        with ThreadPoolExecutor() as pool:
            accepted = pool.submit(server.wrap_socket, far, server_side=True)
            return client.wrap_socket(near), accepted.result()

    (broken, gone), (sound, _) = connected(), connected()
    sound.setblocking(False)
    with pytest.raises(ssl.SSLWantReadError):
        sound.recv(1)  # ends the handshake, which would hide the fault
    gone.close()
    with pytest.raises(OSError):
        broken.send(b"anyone there?")
    with pytest.raises(ssl.SSLWantReadError):
        sound.recv(1)
