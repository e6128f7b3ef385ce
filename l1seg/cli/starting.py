"""What makes a short command start sooner. A program that calls the API is left as it is."""

import atexit
import gc
import os
import sys
from typing import Any


def trim_start() -> None:
    """Turn off what a command does not need, before anything heavy is imported."""
    for pool in ("OMP", "OPENBLAS", "MKL"):  # unused, and slow to start on a large machine
        os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
    # Importing makes many objects and no garbage; collecting would add a third to a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def keep_arrow_from_pandas() -> None:
    """Spare a command that uses no DataFrame a fifth of its time.

    Arrow imports pandas when it makes its first array, only to recognise pandas' types. If that
    fails, it does not try again until it is asked for a DataFrame.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)


class _NoPandas:
    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "pandas":
            raise ImportError(name)
