"""Job files: a command and its options, in TOML."""

import os
import tomllib
from pathlib import Path
from typing import Any

import l1seg
from l1seg.errors import InputError
from l1seg.io.formats.encodings import decode

_COMMANDS = "tag train identify segment scan experiment evaluate markers demo".split()
_PATHS = ("inputs", "folder", "out", "model", "html", "sources", "archive", "template", "general")


def read_job(job: str | os.PathLike[str], **overrides: Any) -> tuple[str, dict[str, Any]]:
    """Return a job's command and options. The file's paths are relative to the file."""
    path = Path(job)
    try:
        content = tomllib.loads(decode(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot open the job {path}: {error.strerror}; check the path.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}; mend that line.") from None
    options = {key.replace("-", "_"): value for key, value in content.items()}
    command = options.pop("command", None)
    if command not in _COMMANDS:
        found = "no `command`" if command is None else f"the unknown command {command!r}"
        raise InputError(f"{path} has {found}; set it to one of {', '.join(_COMMANDS)}.")
    for key in options.keys() & _PATHS:
        options[key] = _resolved(options[key], path.parent)
    if overrides.keys() & {"workers", "scheduler"}:
        options = {k: value for k, value in options.items() if k not in ("workers", "scheduler")}
    if command == "scan" and "inputs" in overrides:
        overrides["folder"] = overrides.pop("inputs")
    return command, options | overrides


def _resolved(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_resolved(each, folder) for each in value]
    if not isinstance(value, str) or "://" in value or value == "-":
        return value
    return Path(os.path.abspath(folder / os.path.expanduser(value)))


def run(job: str | os.PathLike[str], **overrides: Any) -> Any:
    """Run a job file, and return the result of the command that it names.

    Parameters
    ----------
    job
        A TOML file with a `command` and that command's options.
    overrides
        Options of that command, in place of the file's.

    Examples
    --------
    >>> l1seg.run("jobs/paper.toml", inputs="my-corpus", workers=8)
    """
    command, options = read_job(job, **overrides)
    return getattr(l1seg, command)(**options)
