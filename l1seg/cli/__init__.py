"""The command line: options in, the public function called, results out."""

import logging
import os
import signal
import sys
from typing import Annotated

import typer

import l1seg
from l1seg.cli import experiment, general, measures, models, review, scan  # noqa: F401  # each declares commands
from l1seg.cli.declaring import app, option
from l1seg.cli.starting import trim_start
from l1seg.errors import InputError, RunError, is_storage_error
from l1seg.printing import harmless


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, option("Print the version.", "--version")] = False) -> None:
    if version:
        print(l1seg.__version__)
        raise typer.Exit


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return harmless(record.getMessage())


def main() -> None:
    """Run the command line, and turn an expected error into one line and an exit status."""
    log, handler = logging.getLogger("l1seg"), logging.StreamHandler()
    handler.setFormatter(_OneLine())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the cluster is closed
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    trim_start()
    # A cluster failure gets one line of ours, not Dask's tracebacks.
    os.environ.setdefault("DASK_LOGGING__DISTRIBUTED", "critical")
    logging.getLogger("distributed.client").disabled = True
    try:
        app()
    except (InputError, RunError) as error:
        log.error("Error: %s", error)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except Exception as error:
        if not (isinstance(error, OSError) or is_storage_error(error)):
            raise
        log.error("Error: storage failed (%s); mend that and run the same command again.", error)
        sys.exit(1)
