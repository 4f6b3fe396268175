"""`findout roadmap`."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from findout.cli.options import (
    AsJson,
    Backend,
    Budget,
    Folder,
    Invocation,
    default_command,
    invocation,
)
from findout.cli.project.running import run_step

if TYPE_CHECKING:
    from findout.project.planning.roadmap import Shown

app = typer.Typer(
    cls=default_command("plan", "plan"),
    help="Divide the requirements into phases; also show, add and insert, with no model.",
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A few words.")]
Goal = Annotated[
    str | None, typer.Option(metavar="TEXT", help="What is true once it is done. Default: NAME.")
]
DependsOn = Annotated[
    list[str] | None,
    typer.Option(metavar="N", help="A phase that comes first, or none. Default: the one before."),
]
Covers = Annotated[
    list[str] | None, typer.Option("--requirement", metavar="ID", help="One that it covers.")
]
Criteria = Annotated[
    list[str] | None, typer.Option("--criterion", metavar="TEXT", help="A sign of its success.")
]


@app.command(epilog="The word `plan` may be left out. See also: roadmap show, add and insert.")
def plan(
    context: typer.Context,
    backend: Backend = None,
    budget: Budget = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Have a model add phases for the requirements that none covers. The others stay."""
    from findout.project.planning import roadmap

    given = invocation(context, folder, as_json)
    if not roadmap.needs_phases(given.store()):
        _present(roadmap.show(given.store()), given, "Every requirement has a phase already.")
    run_step(given, "roadmap", {}, backend=backend, budget=budget)


@app.command()
def show(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show the phases, and any requirement that none covers."""
    from findout.project.planning import roadmap

    given = invocation(context, folder, as_json)
    _present(roadmap.show(given.store()), given)


@app.command()
def add(
    context: typer.Context,
    name: Name,
    goal: Goal = None,
    depends_on: DependsOn = None,
    covers: Covers = None,
    criteria: Criteria = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Add a last phase."""
    from findout.project.planning import roadmap

    given = invocation(context, folder, as_json)
    _present(roadmap.add(given.store(), name, goal, None, depends_on, covers, criteria), given)


@app.command()
def insert(
    context: typer.Context,
    after: Annotated[str, typer.Argument(metavar="AFTER", help="A phase's number.")],
    name: Name,
    goal: Goal = None,
    depends_on: DependsOn = None,
    covers: Covers = None,
    criteria: Criteria = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Put a phase after another, with a number such as 2.1, so that none is renumbered."""
    from findout.project.planning import roadmap

    given = invocation(context, folder, as_json)
    _present(roadmap.add(given.store(), name, goal, after, depends_on, covers, criteria), given)


def _present(shown: "Shown", given: Invocation, *first: str) -> NoReturn:
    from findout.cli import present

    present.result(shown, [*first, *shown.lines(), f"Next: {shown.next}"], given)
