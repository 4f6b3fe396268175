"""The tree of commands. Loading all of it takes longer than many of them do."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, after_options, invocation
from findout.cli.overview import Overview

# Each module's `register` adds these commands, whole: no other module adds to its groups.
MODULES = {
    "start": "demo mcp",
    "setup": "install uninstall doctor settings",
    "research": "research",
    "answer": "answer",
    "dead_ends": "dead-end",
    "bench": "bench",
    "library": "ingest retrieve quote source graph synthesize scan",
    "survey": "survey search session",
    "citations": "check rate",
    "decide": "decision criteria",
    "reviews": "review",
    "findings": "finding",
    "candidates": "candidate",
    "audit": "audit why",
    "report": "report",
    "export": "export",
    "project.planning": "tutorial init feasibility product-plan roadmap research-phase "
    "plan-phase iterate",
    "project.execution": "execute-phase quick autopilot run",
    "project.verification": "verify-phase verify-work eval eval-report refine integrate "
    "verify-product",
    "project.monitoring": "progress drift state genome",
    "project.harness": "harness singularity evolve",
}


def whole_program() -> typer.Typer:
    return _program_of(*MODULES)


def program_for(arguments: Sequence[str]) -> typer.Typer:
    """With only the module of the command that they name, if they name one."""
    word = next(iter(arguments[after_options(arguments) :]), None)
    home = next((name for name, commands in MODULES.items() if word in commands.split()), None)
    return _program_of(home) if home else whole_program()


@cache
def _program_of(*modules: str) -> typer.Typer:
    app = typer.Typer(cls=Overview, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback()(_findout)
    for name in modules:
        import_module(f"findout.cli.{name}").register(app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"findout {version('findout')}")
        raise typer.Exit


def _findout(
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
