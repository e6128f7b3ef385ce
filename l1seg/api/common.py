"""The options that every command has, and how all options are checked."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, ParamSpec, TypeVar

from pydantic import BeforeValidator, ConfigDict, ValidationError, validate_call

from l1seg.errors import InputError
from l1seg.io.folder import Folder
from l1seg.io.reading import Reader

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int | float) else value


Location = Annotated[
    str | os.PathLike, BeforeValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v)
]
"""A local path or an fsspec URL."""
Commas = BeforeValidator(_listed)
"""Lets a list be given as "a,b" or as one number."""


ColumnNames = Mapping[str, str]
Scheduler = Any
"""A Dask scheduler's address, or a `distributed.Client`."""

_SHARED_PARAMETERS = """column
        The input's own name for a field, as in `{"text": "essay"}`.
    encoding
        The code page of plain text that is not Unicode, such as "gbk".
    sentences
        With "lines", each line is one sentence.
    tokens
        With "raw", text is split on white space and nothing in it is changed.
    spacy_model
        An installed spaCy pipeline to take the tags from, in place of the shipped tagger.
    workers
        Start a LocalCluster of this size. By default only a large input starts one.
    scheduler
        Join this Dask scheduler, given as an address or as a `Client`, which is left open.
    dashboard
        Serve the LocalCluster's dashboard on loopback."""


def output_folder(out: Location, *readers: Reader) -> Folder:
    """Return the folder to write, unless it is one of the inputs."""
    folder = Folder(out)
    if any(folder.root in reader.roots for reader in readers):
        raise InputError(
            f"{folder.url} is an input; give another folder, or one inside it, as --out."
        )
    return folder


def write_report(
    folder: Folder, files: Mapping[str, bytes | str], kind: str, version: int, **manifest: Any
) -> None:
    """Write a claimed folder's files and its manifest, then delete those of an earlier run."""
    for name, data in files.items():
        folder.write(name, data)
    folder.write_manifest(kind, version, files=sorted(files), **manifest)
    folder.keep_only(files)


def collected(
    results: Iterable[Result], on_result: Callable[[Result], Any] | None, keep: bool = False
) -> list[Result]:
    """Hand each result to `on_result`, and keep them only without one, or with `keep`."""
    kept = []
    for result in results:
        if on_result:
            on_result(result)
        if keep or not on_result:
            kept.append(result)
    return kept


def command(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a public function check its options, for the command line, jobs and Python alike.

    In its docstring, `{shared}` becomes the parameters that every command has.
    """
    function.__doc__ = (function.__doc__ or "").replace("{shared}", _shared_parameters(function))
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    names = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def wrapper(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        try:
            return checked(*args, **kwargs)
        except ValidationError as error:
            raise InputError(_explain(function.__name__, names, error)) from None

    return wrapper


def _shared_parameters(function: Callable[..., Any]) -> str:
    """Indent as the docstring does; from 3.13 on, Python strips a docstring's indent."""
    is_indented = "    {shared}" in (function.__doc__ or "")
    return _SHARED_PARAMETERS if is_indented else _SHARED_PARAMETERS.replace("\n    ", "\n")


def _explain(command_name: str, names: list[str], error: ValidationError) -> str:
    problem = min(error.errors(), key=lambda each: "missing" in each["type"])
    place = problem["loc"][0]
    name = names[place] if isinstance(place, int) and place < len(names) else str(place)
    if name not in names:
        close = difflib.get_close_matches(name, names, n=1)
        fix = f"did you mean {close[0]!r}?" if close else f"use {', '.join(names)}."
        return f"{command_name} has no option {name!r}; {fix}"
    if "missing" in problem["type"] and len(problem["loc"]) == 1:
        return f"{command_name} needs {name!r}; add it."
    return f"{name} cannot be {str(problem['input'])[:60]!r}: {problem['msg']}."
