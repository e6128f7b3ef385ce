"""The command line: options in, the public function called, results out."""

import atexit
import gc
import inspect
import logging
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import l1seg
from l1seg import options as choices
from l1seg.errors import InputError, RunError, is_storage_error
from l1seg.printing import STREAMED, harmless, print_each, print_json, print_result

app = typer.Typer(
    help=l1seg.__doc__, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
_INPUT, _CLUSTER, _PAPER, _POSTER = "Input", "Cluster", "The paper's methods", "The poster's system"


def _option(text: str, *names: str, panel: str | None = None, metavar: str | None = None) -> Any:
    return Option(*names, help=text, rich_help_panel=panel, metavar=metavar)


Inputs = Annotated[
    list[str], Argument(help="Files, folders, globs, zips, URLs, tagged corpora, or - for stdin.")
]
Out = Annotated[str, _option("The folder to write.", metavar="DIR")]
Explain = Annotated[bool, _option("Add the n-grams behind each decision.", "--explain")]


def _common(
    as_json: Annotated[bool, _option("Print one JSON line for each document.", "--json")] = False,
    column: Annotated[
        list[str] | None,
        _option("Name a column, as in text=essay.", panel=_INPUT, metavar="FIELD=NAME"),
    ] = None,
    sentences: Annotated[
        choices.SentenceMode, _option("lines: each line is one sentence.", panel=_INPUT)
    ] = "auto",
    tokens: Annotated[
        choices.TokenMode, _option("raw: split on white space and change nothing.", panel=_INPUT)
    ] = "auto",
    spacy_model: Annotated[
        str | None, _option("Tag with this spaCy pipeline.", panel=_INPUT, metavar="NAME")
    ] = None,
    workers: Annotated[
        int | None, _option("Start a LocalCluster of this size.", panel=_CLUSTER, metavar="N")
    ] = None,
    scheduler: Annotated[
        str | None, _option("Join this Dask scheduler.", panel=_CLUSTER, metavar="ADDRESS")
    ] = None,
    dashboard: Annotated[
        bool, _option("Serve Dask's dashboard on loopback.", "--dashboard", panel=_CLUSTER)
    ] = False,
) -> None:
    """The options of every command."""


def _command(declared: Callable[..., None]) -> Callable[..., None]:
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
    if command in STREAMED:
        options["on_result"] = partial(print_each, command, as_json)
    try:
        result = getattr(l1seg, command)(**options)
    except InputError as error:
        print_json(outcome.to_json() for outcome in error.outcomes if as_json)
        raise
    print_result(command, options, result, as_json)


@_command
def demo(out: Out = "l1seg-demo") -> None:
    """Run the whole pipeline on the bundled, generated example."""


@_command
def tag(inputs: Inputs, out: Out) -> None:
    """Tag texts into a Parquet corpus."""


@_command
def train(
    inputs: Inputs,
    out: Out,
    mask_content: Annotated[
        bool, _option("Learn from grammar and function words alone.", "--mask-content")
    ] = False,
    classifier: Annotated[
        choices.Classifier, _option("What identify uses; cross-entropy is the poster's.")
    ] = "ngrams",
    families: Annotated[
        str | None, _option("Any of C, T, P and S2 to S6.", panel=_POSTER, metavar="C,T,S4,P")
    ] = None,
    order: Annotated[int | None, _option("For every language model.", panel=_POSTER)] = None,
    smoothing: Annotated[choices.SmoothingMethod, _option("", panel=_POSTER)] = "kneser-ney",
    interpolate: Annotated[
        bool | None, _option("On, except with good-turing.", panel=_POSTER)
    ] = None,
    lowercase: Annotated[bool, _option("Ignore case.", "--lowercase", panel=_POSTER)] = False,
    context: Annotated[
        bool, _option("Use prompt and proficiency.", "--context", panel=_POSTER)
    ] = False,
) -> None:
    """Train a model on texts labelled with their writers' L1s."""


@_command
def identify(
    inputs: Inputs,
    model: Annotated[str, _option("A folder made by train.", metavar="DIR")],
    explain: Explain = False,
) -> None:
    """Say which L1 each text's writer most likely has."""


@_command
def segment(
    inputs: Inputs,
    model: Annotated[
        str | None, _option("A folder made by train. Default: learner or published.", metavar="DIR")
    ] = None,
    segments: Annotated[int | None, _option("Fix the number of segments.", metavar="K")] = None,
    labels: Annotated[str | None, _option("Choose among these only.", metavar="A,B")] = None,
    html: Annotated[str | None, _option("Write the coloured text here.", metavar="FILE")] = None,
    method: Annotated[choices.Method, _option("All but auto are the paper's.")] = "auto",
    unit: Annotated[choices.Unit, _option("clause: also cut inside sentences.")] = "sentence",
    explain: Explain = False,
    prior: Annotated[
        str | None, _option("The Dirichlet prior; two for asymp.", panel=_PAPER, metavar="X[,Y]")
    ] = None,
    tagset: Annotated[choices.Tagset, _option("claws2 is CLAWS2-like.", panel=_PAPER)] = "claws2",
    ngram: Annotated[int, _option("The length of tag n-grams, 1 to 3.", panel=_PAPER)] = 3,
    overlap: Annotated[
        choices.Overlap,
        _option("resolve: the heavier of two overlapping n-grams wins.", panel=_PAPER),
    ] = "keep",
    either_first: Annotated[
        bool, _option("Let asymp try each label first.", "--either-first", panel=_PAPER)
    ] = False,
) -> None:
    """Cut each text where its L1 changes."""


@_command
def scan(
    folder: Annotated[str, Argument(help="The submissions: a folder, a zip, a table or a URL.")],
    out: Out,
    sources: Annotated[list[str] | None, _option("The course readings.", metavar="PATH")] = None,
    archive: Annotated[
        list[str] | None, _option("Past terms: compared with, not reported on.", metavar="PATH")
    ] = None,
    template: Annotated[
        list[str] | None, _option("Wording that students were given.", metavar="PATH")
    ] = None,
    classmates: Annotated[bool, _option("Compare submissions with each other.")] = True,
    model: Annotated[
        str | None, _option("Your own learner/published model for style hints.", metavar="DIR")
    ] = None,
    dismiss: Annotated[
        list[str] | None, _option("Hide this finding from now on.", metavar="ID")
    ] = None,
) -> None:
    """Find passages worth talking about with a student."""


@_command
def experiment(
    inputs: Inputs,
    out: Out,
    studies: Annotated[
        str, _option("Any of paper, auto, identify and poster.", metavar="A,B")
    ] = "paper,auto,identify",
    protocol: Annotated[
        choices.Protocol, _option("strict: no test writer or prompt in training.")
    ] = "strict",
    segments: Annotated[int, _option("The most essays in a composite.", metavar="K")] = 5,
    composites: Annotated[
        str | None, _option("trimmed, whole, or both.", metavar="trimmed,whole")
    ] = None,
    tables: Annotated[str, _option("Which of the paper's to make.", metavar="1,2,3")] = "1,2,3",
    pair: Annotated[str | None, _option("The two L1s of Tables 1 and 2.", metavar="A,B")] = None,
    native: Annotated[
        str | None, _option("Study this L1 against all others together.", metavar="L1")
    ] = None,
    max_order: Annotated[int | None, _option("For the poster's study of orders.")] = None,
    seed: Annotated[int, _option("For drawing composites.")] = 0,
) -> None:
    """Run the segmentation and identification studies on a labelled corpus."""


@_command
def run(
    job: Annotated[str, Argument(help="A TOML file that names a command and its options.")],
    inputs: Annotated[list[str] | None, Argument(help="In place of the job's own.")] = None,
    out: Annotated[str | None, _option("In place of the job's own.", metavar="DIR")] = None,
) -> None:
    """Run a job file."""


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, _option("Print the version.", "--version")] = False) -> None:
    if version:
        print(l1seg.__version__)
        raise typer.Exit


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return harmless(record.getMessage())


def main() -> None:
    log, handler = logging.getLogger("l1seg"), logging.StreamHandler()
    handler.setFormatter(_OneLine())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the cluster is closed
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    for pool in ("OMP", "OPENBLAS", "MKL"):  # unused, and slow to start on a large machine
        os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
    # Importing makes many objects and no garbage; collecting would add a third to a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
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
