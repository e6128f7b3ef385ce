"""Scoring sentences with KenLM."""

import re
import tempfile
from functools import cache

import kenlm
import numpy as np

from l1seg.arrays import Array
from l1seg.errors import InputError


def load(arpa: bytes) -> kenlm.Model:
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    with tempfile.NamedTemporaryFile(suffix=".arpa") as file:  # KenLM reads only from a path
        file.write(arpa)
        file.flush()
        return kenlm.Model(file.name, config)


def log10_probabilities(model: kenlm.Model, sentences: list[bytes]) -> Array:
    """For each sentence, with its start and end."""
    return np.fromiter(map(model.score, sentences), np.float64, len(sentences))


@cache
def highest_order() -> int:
    """KenLM fixes this when it is built, and says so only when a model exceeds it."""
    counts = "".join(f"ngram {order}=1\n" for order in range(1, 100))
    try:
        load(f"\\data\\\n{counts}\n".encode())
    except OSError as error:
        if match := re.search(r"compiled to support up to (\d+)", str(error)):
            return int(match[1])
    return 99


def check_order(order: int) -> None:
    if order < 2:
        raise InputError(f"KenLM needs an order of at least 2, not {order}; raise it.")
    if order > highest_order():
        raise InputError(
            f"Order {order} is above the {highest_order()} that KenLM was built for; lower it, "
            f"or run `MAX_ORDER={order} pip install --force-reinstall --no-cache-dir kenlm`."
        )
