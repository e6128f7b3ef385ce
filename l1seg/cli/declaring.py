"""What all commands share: their common options, and the call of the public function."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

import l1seg
from l1seg import options as choices
from l1seg.cli.starting import keep_arrow_from_pandas
from l1seg.errors import InputError
from l1seg.printing import STREAMED, print_each, print_json, print_result, routine_lines_held

_ORDER = "demo scan review train identify segment experiment evaluate markers tag run".split()
_WITHOUT_DATAFRAMES = ("tag", "identify", "segment", "scan")


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=_ORDER.index)


app = typer.Typer(
    cls=_Commands,
    help=l1seg.__doc__.partition("\n")[0],
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_INPUT, _CLUSTER = "Input", "Cluster"


def option(text: str, *names: str, panel: str | None = None, metavar: str | None = None) -> Any:
    """Declare an option with its help text, for use in `Annotated`."""
    return Option(*names, help=text, rich_help_panel=panel, metavar=metavar)


Inputs = Annotated[
    list[str], Argument(help="Files, folders, globs, zips, URLs, tagged corpora, or - for stdin.")
]
Out = Annotated[str, option("The folder to write.", metavar="DIR")]
Explain = Annotated[bool, option("Add the patterns behind each decision.", "--explain")]


def _common(
    as_json: Annotated[bool, option("Print one JSON line for each document.", "--json")] = False,
    column: Annotated[
        list[str] | None,
        option("Name a column, as in text=essay.", panel=_INPUT, metavar="FIELD=NAME"),
    ] = None,
    encoding: Annotated[
        str | None,
        option("The code page of text that is not Unicode, such as gbk.", panel=_INPUT),
    ] = None,
    sentences: Annotated[
        choices.SentenceMode, option("lines: each line is one sentence.", panel=_INPUT)
    ] = "auto",
    tokens: Annotated[
        choices.TokenMode, option("raw: split on white space and change nothing.", panel=_INPUT)
    ] = "auto",
    spacy_model: Annotated[
        str | None, option("Tag with this spaCy pipeline.", panel=_INPUT, metavar="NAME")
    ] = None,
    workers: Annotated[
        int | None, option("Start a LocalCluster of this size.", panel=_CLUSTER, metavar="N")
    ] = None,
    scheduler: Annotated[
        str | None, option("Join this Dask scheduler.", panel=_CLUSTER, metavar="ADDRESS")
    ] = None,
    dashboard: Annotated[
        bool, option("Serve Dask's dashboard on loopback.", "--dashboard", panel=_CLUSTER)
    ] = False,
) -> None:
    """The options of every command."""


def command(declared: Callable[..., None]) -> Callable[..., None]:
    """Make a command of a signature. It passes on the options that differ from their defaults."""
    parameters = {**inspect.signature(declared).parameters, **inspect.signature(_common).parameters}

    def callback(as_json: bool, **values: Any) -> None:
        given = {
            name: _converted(name, value)
            for name, value in values.items()
            if value != parameters[name].default and value != []
        }
        call(declared.__name__, given, as_json)

    callback.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    callback.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    app.command(declared.__name__, help=declared.__doc__)(callback)
    return declared


def _converted(name: str, value: Any) -> Any:
    """Turn an option as it was typed into what the public function takes."""
    if name == "column":
        if not all("=" in pair for pair in value):
            raise InputError("--column takes FIELD=NAME, as in --column text=essay.")
        return dict(pair.split("=", 1) for pair in value)
    if name in ("inputs", "folder", "sources", "archive", "template"):
        # As a Path, a mistyped name is never taken for a text.
        paths = [value] if isinstance(value, str) else value
        return [path if path == "-" or "://" in path else Path(path) for path in paths]
    return value


def call(command: str, options: dict[str, Any], as_json: bool) -> None:
    """Call a public function and print its result."""
    if command == "run":
        from l1seg.jobs import read_job

        command, options = read_job(**options)
    if command in _WITHOUT_DATAFRAMES:
        keep_arrow_from_pandas()
    if command in STREAMED:
        options["on_result"] = partial(print_each, command, as_json)
    is_scheduled = command == "scan" and not as_json and not sys.stderr.isatty()
    try:
        with routine_lines_held(is_scheduled) as held:
            result = getattr(l1seg, command)(**options)
            if is_scheduled and not result.digest:  # cron mails any output
                held.clear()
    except InputError as error:
        print_json(outcome.to_json() for outcome in error.outcomes if as_json)
        raise
    print_result(command, options, result, as_json)
