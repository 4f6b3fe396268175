"""`findout demo` and `findout mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, invocation


def register(app: typer.Typer) -> None:
    for command in (demo, mcp):
        app.command()(command)


def demo(
    context: typer.Context,
    into: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path(
        "findout-demo"
    ),
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write an example into DIR and run it, with no model, key or network."""
    from findout.cli import present, terminal
    from findout.research import operations
    from findout.research.brief import Request
    from findout.research.demo import write_example
    from findout.store.workspace import Store

    given = invocation(context, folder, as_json)
    plan = write_example((given.folder or Path()) / into).resolve()
    with terminal.Terminal() as attendant:
        request = Request(plan=plan, gates=False)
        thread = operations.start(
            Store.open(plan.parent), request, operations.attended_by(attendant)
        )
    present.outcome(thread, given)


def mcp(
    context: typer.Context,
    toolsets: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Comma-separated: decide, web, runs, threads, library, project, more, or all. "
            "Default: all but project and more.",
        ),
    ] = None,
    folder: Folder = None,
) -> None:
    """Serve findout's tools to a coding agent, over standard input and output."""
    from findout.server.app import build

    build(invocation(context, folder, False).folder, toolsets).run()
