"""`findout state`."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, default_command, invocation

app = typer.Typer(cls=default_command("show", "show"), help="A project's decisions and blockers.")


@app.command()
def show(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show what STATE.md says."""
    from findout.cli import present
    from findout.project.monitoring import notes

    given = invocation(context, folder, as_json)
    found = notes.show(given.store())
    present.result(found, found.lines, given)


@app.command()
def add_decision(
    context: typer.Context,
    summary: Annotated[str, typer.Option(metavar="TEXT", help="What was decided.")],
    rationale: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    phase: Annotated[str, typer.Option(metavar="N", help="Default: the active one.")] = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Record a decision."""
    from findout.cli import present
    from findout.project.monitoring import notes

    given = invocation(context, folder, as_json)
    found = notes.add_decision(given.store(), summary, rationale, phase)
    present.result(found, found.lines, given)


@app.command()
def add_blocker(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What is in the way.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Record a blocker, which `progress` shows until it is resolved."""
    from findout.cli import present
    from findout.project.monitoring import notes

    given = invocation(context, folder, as_json)
    found = notes.add_blocker(given.store(), text)
    present.result(found, found.lines, given)


@app.command()
def resolve_blocker(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Some of its words.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Remove a blocker."""
    from findout.cli import present
    from findout.project.monitoring import notes

    given = invocation(context, folder, as_json)
    found = notes.resolve_blocker(given.store(), text)
    present.result(found, found.lines, given)
