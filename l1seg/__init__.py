"""Find where, inside an English text, the writer's native language changes.

Each command is a function here, with the same name and options:

    scan, review                    find passages to talk about with students, and decide on them
    train, identify, segment        learn L1s, name a text's L1, and cut a text where it changes
    experiment, evaluate, markers   measure how well that works, and what marks each L1
    tag, run, demo                  store a tagged corpus, run a job file, and see an example

To add your own evidence, segmenter or scan detector, subclass `Evidence`, `Segmenter` or
`Detector`. Bad input raises `InputError`, and a run that cannot finish raises `RunError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from l1seg.errors import InputError, RunError

__version__ = "0.2.0"

if TYPE_CHECKING:
    from l1seg.api.demo import demo as demo
    from l1seg.api.evaluate import evaluate as evaluate
    from l1seg.api.experiment import experiment as experiment
    from l1seg.api.identify import identify as identify
    from l1seg.api.markers import markers as markers
    from l1seg.api.review import review as review
    from l1seg.api.scan import scan as scan
    from l1seg.api.segment import segment as segment
    from l1seg.api.tag import tag as tag
    from l1seg.api.train import train as train
    from l1seg.evidence.base import Evidence as Evidence
    from l1seg.jobs import run as run
    from l1seg.patchwriting.detectors import Detector as Detector
    from l1seg.patchwriting.results import Finding as Finding
    from l1seg.segmenters.base import Segmentation as Segmentation
    from l1seg.segmenters.base import Segmenter as Segmenter

_COMMANDS = "demo evaluate experiment identify markers review scan segment tag train".split()
_MODULES = {name: f"api.{name}" for name in _COMMANDS} | {
    "run": "jobs",
    "Evidence": "evidence.base",
    "Segmenter": "segmenters.base",
    "Segmentation": "segmenters.base",
    "Detector": "patchwriting.detectors",
    "Finding": "patchwriting.results",
}
__all__ = ["InputError", "RunError", *_MODULES]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `--help` does not wait for NumPy and the rest.
    if name in _MODULES:
        return getattr(import_module(f"l1seg.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'l1seg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
