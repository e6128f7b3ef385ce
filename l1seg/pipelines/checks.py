"""What is checked on someone else's cluster before any work is sent to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from distributed import Client

from l1seg import __version__
from l1seg.errors import RunError
from l1seg.io.folder import locate


def check_cluster(client: Client, storage: Sequence[str]) -> None:
    """Fail if it has another Python or l1seg, or cannot see the shared storage."""

    def installed() -> str:  # nested, so that it travels by value to a worker with no l1seg
        try:
            return str(__import__("l1seg").__version__)
        except ImportError:
            return "none"

    hosts: Any = client.get_versions()
    pythons = {name: _python_of(each) for name, each in hosts["workers"].items()}
    _require_same("Python", _python_of(hosts["client"]), _python_of(hosts["scheduler"]), pythons)
    _require_same("l1seg", __version__, client.run_on_scheduler(installed), client.run(installed))
    for worker, url in (client.run(_unreachable, list(storage)) if storage else {}).items():
        if url:
            raise RunError(
                f"Worker {worker} cannot reach {url}; give the workers its credentials and address."
            )


def _python_of(versions: Mapping[str, Any]) -> str:
    return ".".join(versions["host"]["python"].split(".")[:2])


def _require_same(what: str, own: str, scheduler: str, workers: Mapping[str, str]) -> None:
    named = {f"Worker {name}": version for name, version in workers.items()}
    for host, version in (named | {"The scheduler": scheduler}).items():
        if version != own:
            raise RunError(
                f"{host} has {what} version {version}, and this client {own}; "
                "install the same on both."
            )


def _unreachable(urls: list[str]) -> str | None:
    for url in urls:
        try:
            fs, path = locate(url)
            fs.info(path)
        except Exception:  # each storage library has errors of its own
            return url
    return None
