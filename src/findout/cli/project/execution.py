"""Commands for executing plans, and the runs that do it."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Backend, Budget, Folder, invocation
from findout.cli.project import runs
from findout.cli.project.running import NoGates, Sandbox, run_step


def register(app: typer.Typer) -> None:
    for command in (execute_phase, quick):
        app.command()(command)
    app.add_typer(runs.app, name="run")


def execute_phase(
    context: typer.Context,
    phase: Annotated[str, typer.Argument(metavar="N", help="The phase's number.")],
    claimed: Annotated[
        bool,
        typer.Option("--claimed", help="Also execute plans whose SUMMARY findout never checked."),
    ] = False,
    backend: Backend = None,
    budget: Budget = None,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Have agents carry out a phase's plans, and merge only the work that passes its checks."""
    from findout.project.files.layout import phase_number

    given = invocation(context, folder, as_json)
    arguments = {"phase": phase_number(phase), "claimed": claimed}
    run_step(
        given,
        "execute-phase",
        arguments,
        backend=backend,
        budget=budget,
        no_gates=no_gates,
        sandbox=sandbox,
    )


def quick(
    context: typer.Context,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do, in your own words.")],
    check: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CMD",
            help="A command that fails now, and must pass. Default: the model proposes some.",
        ),
    ] = None,
    may_change: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="An existing test that the agent may change."),
    ] = None,
    backend: Backend = None,
    budget: Budget = None,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Have an agent do one task, and merge its work only if that passes its checks."""
    given = invocation(context, folder, as_json)
    arguments = {"task": task, "checks": check or [], "may_change": may_change or []}
    run_step(
        given,
        "quick",
        arguments,
        backend=backend,
        budget=budget,
        no_gates=no_gates,
        sandbox=sandbox,
    )
