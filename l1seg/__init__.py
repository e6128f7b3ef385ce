"""Find where, inside an English text, the writer's native language changes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from l1seg.errors import InputError, RunError

__version__ = "0.1.0"

if TYPE_CHECKING:
    from l1seg.api.demo import demo as demo
    from l1seg.api.experiment import experiment as experiment
    from l1seg.api.identify import identify as identify
    from l1seg.api.scan import scan as scan
    from l1seg.api.segment import segment as segment
    from l1seg.api.tag import tag as tag
    from l1seg.api.train import train as train
    from l1seg.jobs import run as run

_COMMANDS = ("demo", "experiment", "identify", "scan", "segment", "tag", "train")
__all__ = ["InputError", "RunError", "run", *_COMMANDS]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `--help` does not wait for spaCy and Dask.
    if name in _COMMANDS:
        return getattr(import_module(f"l1seg.api.{name}"), name)
    if name == "run":
        return import_module("l1seg.jobs").run
    raise AttributeError(f"module 'l1seg' has no attribute {name!r}")
