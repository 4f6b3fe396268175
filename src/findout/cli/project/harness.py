"""Commands for the harness, and the share that findout wrote."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, invocation


def register(app: typer.Typer) -> None:
    app.command()(singularity)


def singularity(
    context: typer.Context,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Count from here. Default: the last tag.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Count the whole history.")] = False,
    by_iteration: Annotated[
        bool, typer.Option("--by-iteration", help="Also list each run and change search.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Compute from git the share of added lines that findout wrote."""
    from findout.cli import present
    from findout.project.singularity import singularity

    given = invocation(context, folder, as_json)
    found = singularity(given.store(), since, everything=everything, by_iteration=by_iteration)
    present.result(found, found.lines(), given)
