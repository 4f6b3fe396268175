"""The `findout` command."""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from findout.cli import (
    answer,
    audit,
    bench,
    candidates,
    citations,
    decide,
    export,
    findings,
    library,
    project,
    records,
    report,
    research,
    setup,
    survey,
)
from findout.cli.options import AsJson, Folder, Invocation, invocation
from findout.cli.overview import Overview
from findout.cli.utf8 import restart_in_utf8
from findout.store.errors import FindoutError, plain_os_errors

app = typer.Typer(cls=Overview, context_settings={"help_option_names": ["-h", "--help"]})
app.add_typer(research.app, name="research")
app.command()(answer.answer)
app.command()(library.ingest)
app.add_typer(library.source_app, name="source")
for takes_any_text in (library.retrieve, library.quote):  # such as one that starts with a dash
    app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(
        takes_any_text
    )
for command in (library.graph, library.synthesize, library.scan, export.export):
    app.command()(command)
for name, group in (
    ("decision", decide.decision),
    ("finding", findings.app),
    ("candidate", candidates.app),
    ("criteria", decide.criteria),
    ("review", decide.review),
    ("bench", bench.app),
):
    app.add_typer(group, name=name)
for commands in (survey, citations, records, audit, report, project, setup):
    commands.register(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"findout {version('findout')}")
        raise typer.Exit


@app.callback()
def findout(
    context: typer.Context,
    folder: Folder = None,
    as_json: AsJson = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Take a question to an answer that holds up: the model proposes, code checks.

    Exit status: 0 done, 1 refused or failed, 2 usage, 3 paused.
    """
    invocation(context, folder, as_json)


@app.command()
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


@app.command()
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


def main(arguments: list[str] | None = None, program: str = "findout") -> NoReturn:
    if arguments is None:
        restart_in_utf8()
    gc.set_threshold(50_000)  # the default spends much of start-up looking through fresh imports
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    # Seen here too, so that a usage error is JSON even though parsing never reached the flag.
    given = Invocation(as_json="--json" in arguments)
    try:
        with plain_os_errors():
            status = app(
                arguments or ["--help"], prog_name=program, standalone_mode=False, obj=given
            )
    except Exception as error:
        if os.environ.get("FINDOUT_DEBUG"):
            raise
        from findout.cli import present

        status = present.error(_explained(error), given)
    if status == 130:
        from findout.cli import present

        advice = "`findout research status` and `findout survey status` show what can be resumed."
        present.error(FindoutError("interrupted", "Interrupted.", advice), given)
    gc.freeze()  # or exiting takes a tenth of a second, to collect what is about to go anyway
    sys.exit(status)


def _explained(error: Exception) -> FindoutError:
    if isinstance(error, FindoutError):
        return error
    if isinstance(error, typer.TyperException):
        command = getattr(getattr(error, "ctx", None), "command_path", "findout")
        return FindoutError(
            "usage", error.format_message(), f"See `{command.removesuffix(' start')} --help`."
        )
    return FindoutError(
        "internal",
        f"findout has a bug: {type(error).__name__}: {error}",
        "Set FINDOUT_DEBUG=1 to see the traceback, and please report it.",
    )
