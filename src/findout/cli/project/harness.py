"""Commands for the harness, and the share that findout wrote."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Backend, Budget, Folder, default_command, invocation
from findout.cli.project.running import NoGates, Sandbox, run_step
from findout.store.errors import FindoutError

harness = typer.Typer(
    cls=default_command("status", "status"),
    help="Learn from past runs, by checked patches to the project's overrides.",
)


def register(app: typer.Typer) -> None:
    app.add_typer(harness, name="harness")
    app.command()(singularity)
    takes_anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    app.command(hidden=True, context_settings=takes_anything)(evolve)


@harness.command("round")
def one_round(
    context: typer.Context,
    auto: Annotated[
        bool, typer.Option("--auto", help="Merge a patch that passes, without review.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only gather the lessons. No model is asked.")
    ] = False,
    full_eval: Annotated[
        bool, typer.Option("--full-eval", help="Also run harness.full_checks.")
    ] = False,
    backend: Backend = None,
    budget: Budget = None,
    no_gates: NoGates = False,
    sandbox: Sandbox = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Mine past runs for lessons, and have one patch proposed, checked and committed."""
    from findout.cli import present
    from findout.project.harness import steps

    given, arguments = invocation(context, folder, as_json), {"auto": auto, "full_eval": full_eval}
    if ended := steps.without_a_model(given.store(), arguments, dry_run=dry_run):
        present.result(ended, ended.lines(), given)
    run_step(
        given,
        steps.ROUND,
        arguments,
        backend=backend,
        budget=budget,
        no_gates=no_gates,
        sandbox=sandbox,
    )


@harness.command()
def status(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """List the rounds, and the overrides that are in effect."""
    from findout.cli import present
    from findout.project.harness.status import status

    given = invocation(context, folder, as_json)
    found = status(given.store())
    present.result(found, found.lines(), given)


@harness.command()
def revert(
    context: typer.Context,
    round_id: Annotated[str, typer.Argument(metavar="ID", help="The round's id.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Undo a merged round with one commit."""
    from findout.project.harness import steps

    run_step(invocation(context, folder, as_json), steps.REVERT, {"round_id": round_id})


@harness.command()
def conversion(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Measure whether recorded lessons changed the overrides, and then later runs."""
    from findout.cli import present
    from findout.project.harness.conversion import conversion

    given = invocation(context, folder, as_json)
    found = conversion(given.store())
    present.result(found, found.lines(), given)


def evolve(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """GRD's retired command. Use `harness round`."""
    invocation(context, folder, as_json)
    raise FindoutError(
        "retired",
        "evolve is retired: the harness improves a project from the evidence of its runs.",
        "Run `findout harness round`, or add --dry-run to see its lessons first.",
    )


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
