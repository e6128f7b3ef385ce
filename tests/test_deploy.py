"""Each file in deploy/, through a real validator or run for real."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys

import kubernetes_validate
import yaml

from tests.helpers import EXAMPLE, ROOT, cli, program, wait_until
from tests.test_cluster import free_port, running

DEPLOY = ROOT / "deploy"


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
    validate(named | {"kind": "Service", "spec": cluster["scheduler"]["service"]})


def test_the_slurm_script_starts_a_working_tls_worker(tmp_path, monkeypatch):
    """Runs the batch script that SLURM would be handed."""
    monkeypatch.setenv("HOME", str(tmp_path))
    make_cluster = runpy.run_path(str(DEPLOY / "slurm/run_job.py"))["make_cluster"]
    with make_cluster(host="127.0.0.1") as cluster:
        job = cluster._dummy_job  # its key files last as long as it does
        script = job.job_script()
        assert "#SBATCH --cpus-per-task=1" in script
        loopback = " --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
        with running("bash", "-c", script.rstrip() + loopback, cwd=tmp_path):
            wait_until(lambda: cluster.scheduler.workers)
            assert next(iter(cluster.scheduler.workers)).startswith("tls://")


def test_the_systemd_units_and_the_cron_line(tmp_path):
    (tmp_path / "l1seg").mkdir()
    (tmp_path / "l1seg/.venv").symlink_to(sys.prefix)
    (tmp_path / "l1seg/l1seg").symlink_to(ROOT / "l1seg")
    shutil.copytree(ROOT / "jobs", tmp_path / "l1seg/jobs")
    home = os.environ | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    line = (DEPLOY / "crontab").read_text().splitlines()[-1]
    assert shlex.split(line)[:5] == ["0", "5", "*", "*", "*"]
    subprocess.run(line.split(maxsplit=5)[-1], shell=True, env=home, check=True)
    assert (tmp_path / "l1seg/out/scan/index.html").exists()

    verify = [program("systemd-analyze"), "--user", "verify", *DEPLOY.glob("systemd/*")]
    done = subprocess.run(verify, env=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "l1seg-scan" not in done.stderr
