"""`findout export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from findout.cli.options import AsJson, Folder, invocation


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    context: typer.Context,
    subject: Annotated[
        Literal["trials", "findings", "references"],
        typer.Argument(metavar="WHAT", help="trials, findings or references."),
    ],
    thread: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="For trials: one thread. Default: all.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: standard output."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="csv or json; for references bibtex, csl-json, apa, mla or chicago. Default: by "
            "FILE's ending, else the first.",
        ),
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write trials or findings as CSV or JSON, or references as BibTeX."""
    from findout.cli import present
    from findout.report.exports import operations
    from findout.store.text import visible

    given = invocation(context, folder, as_json)
    if given.as_json and not (output or format):
        format = "json"
    done = operations.export(given.store(), subject, thread=thread, format=format, path=output)
    if done.text is None or (given.as_json and done.format != "json"):
        present.result(done, done.lines(), given, ok=not done.unreadable)
    sys.stdout.buffer.write(done.text.encode("utf-8", "backslashreplace"))
    for line in done.lines():
        print(visible(line), file=sys.stderr)
    raise typer.Exit(present.FAILED if done.unreadable else present.DONE)
