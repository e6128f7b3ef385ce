"""Each file in deploy/, through a real validator or run for real."""

import getpass
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
import yaml

from l1seg.io.store import Corpus
from tests.helpers import EXAMPLE, ROOT, cli, missing, program, wait_until, write_files
from tests.test_cluster import free_port, running

DEPLOY = ROOT / "deploy"
pytestmark = pytest.mark.skipif(os.name != "posix", reason="these files are for Unix servers")


def compose():
    command = [program("docker-compose"), "--profile", "client", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=DEPLOY / "compose"))["services"]


def test_compose_publishes_no_port():
    services = compose()
    assert services.keys() == {"scheduler", "worker", "client"}
    assert not any("ports" in service for service in services.values())


def test_composes_commands_work_with_the_tls_configuration(tmp_path):
    program("openssl")
    subprocess.run(["sh", DEPLOY / "make-tls.sh", tmp_path / "tls"], check=True)
    config = tmp_path / "dask.yaml"
    config.write_text((DEPLOY / "dask-tls.yaml").read_text().replace("/tls/", f"{tmp_path}/tls/"))
    services, port = compose(), free_port()
    address, environment = f"tls://127.0.0.1:{port}", os.environ | {"DASK_CONFIG": str(config)}

    def service(name, *extra):
        words = [
            word.replace("tls://scheduler:8786", address) for word in services[name]["command"]
        ]
        loopback = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")
        return running(sys.executable, "-m", *words, *loopback, *extra, env=environment)

    with service("scheduler", "--port", port), service("worker"):
        arguments = ("segment", EXAMPLE / "class", "--scheduler", address)
        assert "6 read" in cli(*arguments, env=environment, timeout=90).stderr
        assert "no TLS keys" in cli(*arguments, status=2).stderr


def test_kubernetes_objects_fit_their_schemas():
    def validate(resource):
        version = kubernetes_validate.utils.latest_version()
        assert kubernetes_validate.validate(resource, version, strict=True)

    validate(yaml.safe_load((DEPLOY / "kubernetes/scan-cronjob.yaml").read_text()))
    job = yaml.safe_load((DEPLOY / "kubernetes/daskjob.yaml").read_text())["spec"]
    cluster, named = job["cluster"]["spec"], {"apiVersion": "v1", "metadata": {"name": "l1seg"}}
    for part in (job["job"], cluster["worker"], cluster["scheduler"]):
        validate(named | {"kind": "Pod", "spec": part["spec"]})
    assert job["job"]["spec"]["restartPolicy"] == "Never"  # or a failed job keeps its workers
    validate(named | {"kind": "Service", "spec": cluster["scheduler"]["service"]})


def closed(schema):
    """Kubernetes would drop a misspelt field in silence."""
    if isinstance(schema, dict):
        schema = {key: closed(value) for key, value in schema.items()}
        if schema.get("type") == "object" and "properties" in schema:
            schema["additionalProperties"] = False
    return schema


def test_the_daskjob_fits_the_operators_own_schema():
    definitions = Path(sys.prefix, "share/dask-operator").glob("**/crds/daskjob.yaml")
    definition = next(definitions, None) or missing("Dask operator; `make test` installs it")
    (version,) = yaml.load(definition.read_text(), yaml.CSafeLoader)["spec"]["versions"]
    schema = version["schema"]["openAPIV3Schema"]["properties"]["spec"]
    job = yaml.safe_load((DEPLOY / "kubernetes/daskjob.yaml").read_text())
    assert job["apiVersion"] == f"kubernetes.dask.org/{version['name']}"
    validator = jsonschema.Draft7Validator(closed(schema))
    validator.validate(job["spec"])
    job["spec"]["cluster"]["spec"]["worker"]["replica"] = 2
    assert not validator.is_valid(job["spec"])


SLURM = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 State=IDLE
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def slurm(tmp_path_factory):
    """A one-node SLURM on loopback, as the environment that leads to it."""
    folder, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().split(".")[0]
    values = {"host": host, "user": getpass.getuser(), "ports": (free_port(), free_port())}
    write_files(
        folder, {"slurm.conf": SLURM.format(folder=folder, **values), "munge.key": os.urandom(64)}
    )
    munge = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
    with ExitStack() as daemons:
        daemons.enter_context(running(program("munged"), "-Ff", f"-S{folder}/munge.socket", *munge))
        wait_until((folder / "munge.socket").exists)
        for daemon in ("slurmctld", "slurmd"):
            daemons.enter_context(running(program(daemon), "-D", env=environment))
        yield environment


def on_loopback(slurm, home, *worker_arguments):
    return slurm | {
        "HOME": str(home),
        "DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS": str(["--host", "127.0.0.1", *worker_arguments]),
        "DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS": "{'host': '127.0.0.1'}",
    }


def test_a_job_runs_under_slurm(slurm, tmp_path):
    job = f'command = "tag"\ninputs = "{EXAMPLE}/class"\nout = "corpus"'
    command = [sys.executable, DEPLOY / "slurm/run_job.py", "job.toml", "1"]
    write_files(tmp_path, {"job.toml": job})
    subprocess.run(command, cwd=tmp_path, env=on_loopback(slurm, tmp_path), check=True, timeout=120)
    assert len(Corpus(tmp_path / "corpus")) == 6
    (log,) = tmp_path.glob("slurm-*.out")
    assert re.search(r"Registered to: +tls://127", log.read_text())


UNTIL_A_SECOND_JOB = """
import os, time
from run_job import slurm_client

with slurm_client(1) as client:
    jobs = set()
    while len(jobs) < 2:
        jobs.add(client.submit(os.getenv, "SLURM_JOB_ID", pure=False).result())
        time.sleep(0.2)
"""


def test_a_slurm_worker_whose_time_is_up_is_replaced(slurm, tmp_path):
    environment = on_loopback(slurm, tmp_path, "--lifetime", "3s", "--lifetime-stagger", "0s")
    environment["DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT"] = "1s"
    environment["PYTHONPATH"] = os.pathsep.join([str(DEPLOY / "slurm"), str(ROOT)])
    command = [sys.executable, "-c", UNTIL_A_SECOND_JOB]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)
    assert len(list(tmp_path.glob("slurm-*.out"))) >= 2


def test_the_systemd_units_and_the_cron_line(tmp_path):
    (tmp_path / "l1seg").mkdir()
    (tmp_path / "l1seg/.venv").symlink_to(sys.prefix)
    (tmp_path / "l1seg/l1seg").symlink_to(ROOT / "l1seg")
    shutil.copytree(ROOT / "jobs", tmp_path / "l1seg/jobs")
    home = os.environ | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    line = (DEPLOY / "crontab").read_text().splitlines()[-1]
    assert shlex.split(line)[:5] == ["0", "5", "*", "*", "*"]

    def mailed():
        return subprocess.check_output(line.split(maxsplit=5)[-1], shell=True, env=home, text=True)

    assert "index.html" in mailed()
    assert (tmp_path / "l1seg/out/scan/index.html").exists()
    (tmp_path / "l1seg/jobs/scan.toml").unlink()
    assert "failed" in mailed()

    verify = [program("systemd-analyze"), "--user", "verify", *DEPLOY.glob("systemd/*")]
    done = subprocess.run(verify, env=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "l1seg-scan" not in done.stderr
