"""The commands that every user has: `demo`, `tag` and `run`."""

from typing import Annotated

from typer import Argument

from l1seg.cli.declaring import Inputs, Out, command, option


@command
def demo(out: Out = "l1seg-demo") -> None:
    """Run the whole pipeline on the bundled, generated example."""


@command
def tag(inputs: Inputs, out: Out) -> None:
    """Tag texts into a Parquet corpus."""


@command
def run(
    job: Annotated[str, Argument(help="A TOML file that names a command and its options.")],
    inputs: Annotated[list[str] | None, Argument(help="In place of the job's own.")] = None,
    out: Annotated[str | None, option("In place of the job's own.", metavar="DIR")] = None,
) -> None:
    """Run a job file."""
