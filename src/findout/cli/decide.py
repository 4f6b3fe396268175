"""`findout decision` and `criteria`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from findout.cli.calls import as_command
from findout.cli.options import AsJson, Folder, Invocation, invocation
from findout.store.errors import FindoutError

if TYPE_CHECKING:
    from findout.decision.desk import Desk
    from findout.decision.results import Done

decision = typer.Typer(
    no_args_is_help=True, help="Choose among candidates, through gates: init, status, decide..."
)
criteria = typer.Typer(no_args_is_help=True, help="Set, lock or unlock a decision's criteria.")


def register(app: typer.Typer) -> None:
    app.add_typer(decision, name="decision")
    app.add_typer(criteria, name="criteria")


def desk_of(given: Invocation) -> "Desk":
    from findout.decision.desk import Desk

    return Desk(given.store(), partial(as_command, given.folder))


def show(done: "Done", given: Invocation) -> NoReturn:
    from findout.cli import present
    from findout.decision import text

    present.result(done, text.done_lines(done), given)


def pairs(words: list[str], form: str) -> list[tuple[str, str]]:
    """A name may hold an equals sign, so the last one counts."""
    if bad := [word for word in words if "=" not in word]:
        raise FindoutError("usage", f"{bad[0]!r} is not of the form {form}.", "Correct it.")
    return [(name, value) for name, _, value in (word.rpartition("=") for word in words)]


@decision.command()
def init(
    context: typer.Context,
    path: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: here.")] = None,
    question: Annotated[str, typer.Option(help="What is to be decided.")] = "",
    background: Annotated[str, typer.Option("--context", help="What a reader must know.")] = "",
    name: Annotated[str, typer.Option(help="Default: the folder's.")] = "",
    root: Annotated[bool, typer.Option("--root", help="Make a root of several decisions.")] = False,
    subproject: Annotated[str, typer.Option(metavar="NAME", help="Make it inside the root.")] = "",
    policy: Annotated[
        Literal["strict", "compatible"], typer.Option(help="compatible counts asserted sources.")
    ] = "strict",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Start a decision."""
    from findout.cli import present
    from findout.decision import project, text
    from findout.store.workspace import Store

    given = invocation(context, folder, as_json)
    if path and path.name.endswith(("?", "\uff1f")) and not question:
        raise FindoutError(
            "usage",
            f"{str(path)!r} looks like a question, and would be taken as a folder to make.",
            "Put --question before it.",
        )
    made = project.initialise(
        Store.open((given.folder or Path()) / (path or Path())).root,
        policy,
        name=name,
        root=root,
        subproject=subproject,
        question=question,
        context=background,
    )
    elsewhere = None if Path(made.path) == Path.cwd().resolve() else Path(made.path)
    next_step = [f"Next: {as_command(elsewhere, 'status')}"] * (made.kind == "project")
    present.result(made, [*text.initialised_lines(made), *next_step], given)


@decision.command()
def status(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Show where it stands, what is wrong, and what to do next."""
    from findout.cli import present
    from findout.decision import operations, text

    given = invocation(context, folder, as_json)
    found = operations.status(desk_of(given))
    present.result(found, text.status_lines(found), given)


@decision.command()
def matrix(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Rank the candidates, with the margin and what would change the winner."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.write_matrix(desk_of(given)), given)


@decision.command()
def decide(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="DECISION")],
    rationale: Annotated[str, typer.Option(help="Why.")],
    candidate: Annotated[str, typer.Option(metavar="SLUG", help="The one that is chosen.")] = "",
    adr: Annotated[str, typer.Option(help="The ADR that records it.")] = "",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Record the decision, and seal its evidence. It can never be overwritten."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.decide(desk_of(given), text, rationale, adr, candidate), given)


@decision.command()
def supersede(
    context: typer.Context,
    by: Annotated[str, typer.Argument(metavar="SUCCESSOR", help="The later decision.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Mark the decision as superseded."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.supersede(desk_of(given), by), given)


@decision.command()
def brief(
    context: typer.Context,
    audience: Annotated[str, typer.Option(help="Named in its heading.")] = "general",
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write BRIEF.md."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.write_brief(desk_of(given), audience), given)


@decision.command()
def report(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Write REPORT.md."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.write_report(desk_of(given)), given)


@decision.command()
def upgrade(
    context: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Fetch, but change nothing.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the asserted sources, turn to the strict policy, and list the grades that fall."""
    from findout.cli import present
    from findout.decision import text
    from findout.decision.upgrade import upgrade

    given = invocation(context, folder, as_json)
    done = upgrade(
        given.store().root, partial(as_command, given.folder), dry_run=dry_run, by_person=True
    )
    present.result(done, text.upgrade_lines(done), given)


@criteria.command("set")
def set_criteria(
    context: typer.Context,
    weights: Annotated[list[str], typer.Argument(metavar="NAME=WEIGHT...")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write the table of criteria."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    wanted = [{"name": name, "weight": weight} for name, weight in pairs(weights, "NAME=WEIGHT")]
    show(operations.set_criteria(desk_of(given), wanted), given)


@criteria.command()
def lock(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """Seal the names and weights."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.lock_criteria(desk_of(given)), given)


@criteria.command()
def unlock(
    context: typer.Context,
    reason: Annotated[str, typer.Option(help="Why. It stays in the record.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Unlock them, which voids every score."""
    from findout.decision import operations

    given = invocation(context, folder, as_json)
    show(operations.unlock_criteria(desk_of(given), reason), given)
