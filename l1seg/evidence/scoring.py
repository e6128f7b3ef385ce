"""Scoring sentences with KenLM, which is imported only when it is needed."""

import re
import tempfile
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError

if TYPE_CHECKING:
    import kenlm

_ABSURD_ORDER = 99


def require_kenlm() -> ModuleType:
    """Return the `kenlm` module, or say how to get it. Not every platform installs it."""
    try:
        import kenlm
    except ImportError as error:
        raise InputError(
            "The cross-entropy system needs KenLM, which is not installed. With a C++ compiler, "
            "run `pip install kenlm` or, from Python 3.13, `python deploy/build_kenlm.py 8` in "
            'l1seg\'s repository (see "KenLM" in docs/install.md). '
            "The default classifier and every study but poster work without it."
        ) from error
    return kenlm


def load(arpa: bytes) -> "kenlm.Model":
    """Load a language model from the contents of an ARPA file."""
    module = require_kenlm()
    config = module.Config()
    config.show_progress = False
    config.arpa_complain = module.ARPALoadComplain.NONE
    # KenLM reads only from a path, and on Windows only once the file is closed.
    with tempfile.TemporaryDirectory(prefix="l1seg-") as folder:
        path = Path(folder, "model.arpa")
        path.write_bytes(arpa)
        return module.Model(str(path), config)


def log10_probabilities(model: "kenlm.Model", sentences: list[bytes]) -> Array:
    """Return that of each sentence, with its start and end."""
    return np.fromiter(map(model.score, sentences), np.float64, len(sentences))


@cache
def highest_order() -> int:
    """Return the highest order that KenLM was built for. It tells only when a model exceeds it."""
    counts = "".join(f"ngram {order}=1\n" for order in range(1, _ABSURD_ORDER + 1))
    try:
        load(f"\\data\\\n{counts}\n".encode())
    except OSError as error:
        if match := re.search(r"compiled to support up to (\d+)", str(error)):
            return int(match[1])
    return _ABSURD_ORDER


def check_order(order: int) -> None:
    """Refuse an order that KenLM cannot load, and any order if KenLM is missing."""
    if order < 2:
        raise InputError(f"KenLM needs an order of at least 2, not {order}; raise it.")
    if order > highest_order():
        raise InputError(
            f"Order {order} is above the {highest_order()} that KenLM was built for; lower it, "
            f'or build KenLM with MAX_ORDER={order} (see "KenLM" in docs/install.md).'
        )
