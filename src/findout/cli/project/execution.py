"""Commands for executing plans, and the runs that do it."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Backend, Budget, Folder, invocation
from findout.cli.project import runs
from findout.cli.project.running import NoGates, Phase, Sandbox, run_step


def register(app: typer.Typer) -> None:
    for command in (execute_phase, quick, autopilot):
        app.command()(command)
    app.add_typer(runs.app, name="run")


def execute_phase(
    context: typer.Context,
    phase: Phase,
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
    given = invocation(context, folder, as_json)
    arguments = {"phase": phase, "claimed": claimed}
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


def autopilot(
    context: typer.Context,
    first: Annotated[
        str | None,
        typer.Option("--phase-from", "--from", metavar="N", help="Default: the first phase."),
    ] = None,
    last: Annotated[
        str | None, typer.Option("--phase-to", "--to", metavar="N", help="Default: the last.")
    ] = None,
    milestone: Annotated[
        bool, typer.Option("--milestone", help="End with integrate and verify-product.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show the phases and their steps.")
    ] = False,
    skip_plan: Annotated[
        bool, typer.Option("--skip-plan", help="Write no plans, even after a miss.")
    ] = False,
    skip_execute: Annotated[bool, typer.Option("--skip-execute", help="Only plan.")] = False,
    skip_review: Annotated[
        bool, typer.Option("--skip-review", "--skip-post-pipeline", help="Ask for no review.")
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", hidden=True)] = False,  # GRD's: it always does
    backend: Backend = None,
    budget: Budget = None,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Plan, execute, review and verify each phase that is not done, and stop at one that fails.

    Questions take their recommended answers. After a pause or a crash, give it again.
    """
    from findout.cli import present
    from findout.project.course import Choices, Course

    given = invocation(context, folder, as_json)
    choices = Choices(
        first=first,
        last=last,
        milestone=milestone,
        skip_plan=skip_plan,
        skip_execute=skip_execute,
        skip_review=skip_review,
    ).to_json()
    if dry_run:
        course = Course.of(given.store(), **choices)
        present.result(course, course.lines(), given)
    run_step(
        given,
        "autopilot",
        choices,
        backend=backend,
        budget=budget,
        no_gates=no_gates,
        sandbox=sandbox,
        unattended=True,
    )
