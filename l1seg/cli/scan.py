"""The teacher's `scan` command."""

from typing import Annotated

from typer import Argument

from l1seg.cli.declaring import Out, command, option


@command
def scan(
    folder: Annotated[str, Argument(help="The submissions: a folder, a zip, a table or a URL.")],
    out: Out,
    sources: Annotated[list[str] | None, option("The course readings.", metavar="PATH")] = None,
    archive: Annotated[
        list[str] | None, option("Past terms: compared with, not reported on.", metavar="PATH")
    ] = None,
    template: Annotated[
        list[str] | None, option("Wording that students were given.", metavar="PATH")
    ] = None,
    classmates: Annotated[bool, option("Compare submissions with each other.")] = True,
    model: Annotated[
        str | None, option("Your own learner/published model for style hints.", metavar="DIR")
    ] = None,
    dismiss: Annotated[
        list[str] | None, option("Hide this finding from now on.", metavar="ID")
    ] = None,
) -> None:
    """Find passages worth talking about with a student."""
