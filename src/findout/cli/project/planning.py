"""Commands for planning a project and its phases."""

import re
from typing import Annotated, Any

import typer

from findout.cli.options import AsJson, Backend, Budget, Folder, invocation
from findout.cli.project import roadmap, starting
from findout.cli.project.running import NoGates, Phase, run_step
from findout.store.errors import FindoutError

_PERSONS = "A person's alone"


def register(app: typer.Typer) -> None:
    for command in (starting.init, starting.tutorial):
        app.command()(command)
    for step in (feasibility, product_plan, research_phase, plan_phase, iterate):
        app.command()(step)
    app.add_typer(roadmap.app, name="roadmap")


def feasibility(
    context: typer.Context,
    method: Annotated[list[str], typer.Argument(metavar="METHOD", help="What might be used.")],
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Judge a method's dependencies, scale, licence and infrastructure, against this code."""
    given = invocation(context, folder, as_json)
    run_step(given, "feasibility", {"method": " ".join(method)}, backend=backend, budget=budget)


def product_plan(
    context: typer.Context,
    goal: Annotated[
        list[str] | None, typer.Argument(metavar="[GOAL]", help="Default: PROJECT.md's.")
    ] = None,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Turn the goal, and what is known, into requirements and targets that can be checked."""
    given = invocation(context, folder, as_json)
    run_step(given, "product-plan", {"goal": " ".join(goal or [])}, backend=backend, budget=budget)


def research_phase(
    context: typer.Context,
    phase: Phase,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write a phase's RESEARCH.md from the library, with located quotes."""
    given, arguments = invocation(context, folder, as_json), {"phase": phase}
    run_step(given, "research-phase", arguments, backend=backend, budget=budget)


def plan_phase(
    context: typer.Context,
    phase: Phase,
    research_only: Annotated[
        bool, typer.Option("--research-only", help="Stop after RESEARCH.md.")
    ] = False,
    eval_only: Annotated[
        bool, typer.Option("--eval-only", help="Only check its plans, and write EVAL.md.")
    ] = False,
    answers: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="JSON for the questions that wait; - for standard input."
        ),
    ] = None,
    no_gates: NoGates = False,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Plan a phase: each plan has a hypothesis, a predicted outcome and checks that can be run."""
    from findout.cli.project import running
    from findout.cli.steering import json_from
    from findout.cli.terminal import Terminal
    from findout.project.planning.phase import step_for, waiting_run
    from findout.project.runs import operations

    given = invocation(context, folder, as_json)
    store = given.store()
    if answers is not None:
        run_id, content = waiting_run(store, phase), json_from(store, answers)
        options = operations.Options(backend, budget, not no_gates)
        with Terminal() as attendant:
            drive = operations.attended_by(attendant)
            run = operations.resume(store, run_id, drive, options, how=None, answers=content)
        running.outcome(run, given)
    name = step_for(store, phase, research_only=research_only, eval_only=eval_only)
    run_step(given, name, {"phase": phase}, backend=backend, budget=budget, no_gates=no_gates)


def iterate(
    context: typer.Context,
    phase: Phase,
    survey: Annotated[
        bool, typer.Option("--survey", help="Research the phase again first, given the miss.")
    ] = False,
    lower: Annotated[
        str | None,
        typer.Option(
            metavar="NAME=NUMBER",
            help="Lower the target of this plan's contract, or this target of the product.",
            rich_help_panel=_PERSONS,
        ),
    ] = None,
    accept: Annotated[
        bool,
        typer.Option(
            "--accept",
            help="Close the phase as it is. It merges nothing.",
            rich_help_panel=_PERSONS,
        ),
    ] = False,
    reason: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Why. Both of those need it.", rich_help_panel=_PERSONS),
    ] = None,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """After a miss, plan another approach; or lower a target, or accept the miss."""
    given = invocation(context, folder, as_json)
    arguments: dict[str, Any] = {"phase": phase}
    concedes = accept or lower is not None
    if survey + accept + (lower is not None) > 1 or concedes != (reason is not None):
        raise FindoutError(
            "usage",
            "Give at most one of --survey, --lower and --accept, and --reason with the last two.",
            "See `findout iterate --help`.",
        )
    if not concedes:
        run_step(given, "iterate", arguments | {"survey": survey}, backend=backend, budget=budget)
    if lower is not None:
        if not (found := re.fullmatch(r"(.+)= *(-?\d*\.?\d{1,30}(?:e-?\d\d?)?) *", lower[:300])):
            said = "--lower takes a name and a number."
            raise FindoutError("usage", said, "Write it as in --lower 02-01=0.9.")
        arguments |= {"name": found[1].strip(), "target": float(found[2])}
    run_step(given, "accept-miss" if accept else "lower-target", arguments | {"reason": reason})
