"""`findout report`."""

from pathlib import Path
from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, invocation


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    context: typer.Context,
    html: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")],
    subject: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]",
            help="A thread, a survey, a session, or `decision`. Default: the whole workspace.",
        ),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page in which a reader can click from the answer to quotes and trials."""
    from findout.cli import present
    from findout.report.operations import write_page, written_lines

    given = invocation(context, folder, as_json)
    done = write_page(given.store(), html, subject)
    present.result(done, written_lines(done), given)
