"""The teacher's `scan` command."""

from typing import Annotated

from typer import Argument

from l1seg.cli.declaring import Out, command, option
from l1seg.options import Authors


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
    authors: Annotated[
        Authors, option("Whether each subfolder, or each file, is a student.")
    ] = "auto",
    encoder: Annotated[bool, option("Find rewording too, which takes longer.")] = True,
    model: Annotated[
        str | None, option("Your own learner/published model for style hints.", metavar="DIR")
    ] = None,
    dismiss: Annotated[
        list[str] | None, option("Hide this finding from now on.", metavar="ID")
    ] = None,
    allow_empty: Annotated[
        bool, option("Replace the last report even if nothing can be read.", "--allow-empty")
    ] = False,
) -> None:
    """Find passages worth talking about with a student."""
