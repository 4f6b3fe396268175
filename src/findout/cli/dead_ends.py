"""`findout dead-end`."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from findout.cli.options import AsJson, Folder, Invocation, default_command, invocation

if TYPE_CHECKING:
    from findout.memory.operations import Changed

dead_end = typer.Typer(
    cls=default_command("list", "list"), help="What was refuted, and is not to be tried again."
)

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="An entry's slug, or the start of it.")]


def register(app: typer.Typer) -> None:
    app.add_typer(dead_end, name="dead-end")


@dead_end.command("list")
def list_dead_ends(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """List the dead ends, with what refuted each."""
    from findout.cli import present
    from findout.memory import operations

    given = invocation(context, folder, as_json)
    found = operations.list_dead_ends(given.store())
    present.result(found, operations.entry_lines(found.dead_ends) or ["No dead ends."], given)


@dead_end.command()
def check(
    context: typer.Context,
    statement: Annotated[list[str], typer.Argument(metavar="STATEMENT", help="A hypothesis.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a hypothesis repeats a dead end. Exit 1 if it does."""
    from findout.cli import present
    from findout.memory import operations

    given = invocation(context, folder, as_json)
    checked = operations.check(given.store(), " ".join(statement))
    present.result(checked, operations.checked_lines(checked), given, ok=checked.ok)


@dead_end.command()
def add(
    context: typer.Context,
    approach: Annotated[str, typer.Option(metavar="TEXT", help="What was tried.")],
    phase: Annotated[str, typer.Option(metavar="NAME", help="Where it was tried.")],
    evidence: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What refuted it. May be repeated.")
    ] = None,
    verdict: Annotated[
        str, typer.Option(metavar="WORD", help="Only falsified or refuted is taken.")
    ] = "falsified",
    notes: Annotated[str | None, typer.Option(metavar="TEXT", help="Anything else.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Record an approach that was refuted outside a thread."""
    from findout.memory import operations

    given = invocation(context, folder, as_json)
    _changed(operations.add(given.store(), approach, phase, evidence or (), verdict, notes), given)


@dead_end.command()
def retire(
    context: typer.Context,
    slug: Slug,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it no longer holds.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Let a dead end be tried again. This is a person's to do."""
    from findout.memory import operations

    given = invocation(context, folder, as_json)
    _changed(operations.retire(given.store(), slug, reason), given)


@dead_end.command()
def reopen(
    context: typer.Context, slug: Slug, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Make a retired dead end hold again. This is a person's to do."""
    from findout.memory import operations

    given = invocation(context, folder, as_json)
    _changed(operations.reopen(given.store(), slug), given)


@dead_end.command()
def promote_from_phase(
    context: typer.Context,
    phase: Annotated[str, typer.Option(metavar="N", help="A phase that has been verified.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the entries.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Make dead ends of a phase's falsified hypotheses.

    It only prints them, unless research_gates.auto_promote_falsified is set.
    """
    from findout.cli import present
    from findout.project.monitoring import reflections

    given = invocation(context, folder, as_json)
    found = reflections.promote_from_phase(given.store(), phase, dry_run=dry_run)
    present.result(found, found.lines or [reflections.NOTHING_FALSIFIED], given)


def _changed(entry: "Changed", given: Invocation) -> NoReturn:
    from findout.cli import present

    present.result(entry, [entry.in_words], given)
