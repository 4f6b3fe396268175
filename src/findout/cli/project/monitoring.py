"""Commands for where a project stands: progress, drift, the genome."""

from typing import Annotated

import typer

from findout.cli.options import AsJson, Folder, default_command, invocation
from findout.cli.project import state

progress = typer.Typer(
    cls=default_command("show", "show"), help="Show where a project stands, and the next command."
)
genome = typer.Typer(
    cls=default_command("show", "show"), help="The heuristics that the planner reads."
)

PhaseNumber = Annotated[str, typer.Argument(metavar="N", help="A phase's number.")]


def register(app: typer.Typer) -> None:
    app.add_typer(progress, name="progress")
    app.command()(drift)
    app.add_typer(genome, name="genome")
    app.add_typer(state.app, name="state")


@progress.command("show")
def show_progress(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show the phases, what is open, and the next command."""
    from findout.cli import present
    from findout.project.monitoring import progress, text

    given = invocation(context, folder, as_json)
    found = progress.progress(given.store())
    present.result(found, text.progress_lines(found), given)


@progress.command()
def dashboard(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show every phase, with the requirements, the reflections and the drift."""
    from findout.cli import present
    from findout.project.monitoring import details, text

    given = invocation(context, folder, as_json)
    found = details.dashboard(given.store())
    present.result(found, text.dashboard_lines(found), given)


@progress.command()
def health(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Read every file of the project, and list what is wrong. Exit 1 on a problem."""
    from findout.cli import present
    from findout.project.monitoring import details, text

    given = invocation(context, folder, as_json)
    found = details.health(given.store())
    present.result(found, text.health_lines(found), given, ok=found.ok)


@progress.command()
def phase(
    context: typer.Context, number: PhaseNumber, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Show one phase: its plans, and its reflections with their evidence."""
    from findout.cli import present
    from findout.project.monitoring import details, text

    given = invocation(context, folder, as_json)
    found = details.phase_detail(given.store(), number)
    present.result(found, text.phase_lines(found), given)


def drift(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 over the threshold.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Score how far recent work is from its goal, and show the causes."""
    from findout.cli import present
    from findout.project.monitoring import drift, text

    given = invocation(context, folder, as_json)
    found = drift.drift(given.store())
    present.result(found, text.drift_lines(found), given, ok=not (check and found.exceeded))


@genome.command("show")
def show_genome(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show the heuristics, and the last snapshot."""
    from findout.cli import present
    from findout.project.monitoring import genome

    given = invocation(context, folder, as_json)
    found = genome.show(given.store())
    present.result(found, found.lines, given)


@genome.command()
def init(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Start GENOME.md. One that exists is left as it is."""
    from findout.cli import present
    from findout.project.monitoring import genome

    given = invocation(context, folder, as_json)
    found = genome.init(given.store())
    present.result(found, [f"{'Wrote' if found.changed else 'Kept'} {found.path}."], given)


@genome.command()
def add(
    context: typer.Context,
    heuristic: Annotated[list[str], typer.Argument(metavar="TEXT", help="A rule of thumb.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Add a heuristic, which the planner will read before each plan."""
    from findout.cli import present
    from findout.project.monitoring import genome

    given = invocation(context, folder, as_json)
    found = genome.add_heuristic(given.store(), " ".join(heuristic))
    present.result(found, ["Added." if found.changed else "The genome has it already."], given)


@genome.command()
def snapshot(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Append today's figures: phases, drift, dead ends and verdicts."""
    from findout.cli import present
    from findout.project.monitoring import genome

    given = invocation(context, folder, as_json)
    found = genome.snapshot(given.store())
    same = [] if found.changed else ["Nothing has changed since today's last snapshot."]
    present.result(found, [*same, *found.latest_lines], given)
