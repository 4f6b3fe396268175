"""The commands that install and examine findout."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from findout.cli import setup_settings
from findout.cli.options import AsJson, Folder, invocation, is_called_as_grd

if TYPE_CHECKING:
    from findout.setup.doctor import Diagnosis
    from findout.setup.install import Changes, Registrations


class Scope(StrEnum):
    user = "user"
    project = "project"


Harnesses = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="HARNESS...",
        help="claude, codex, gemini, opencode, kiro, cursor, vscode or claude-desktop.",
    ),
]
InScope = Annotated[
    Scope, typer.Option(help="Your own config, or the one in the workspace's folder.")
]
Every = Annotated[bool, typer.Option("--all", help="Each harness that is on this machine.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change, and write nothing.")]


def register(app: typer.Typer) -> None:
    for command in (install, uninstall, doctor):
        app.command()(command)
    app.add_typer(setup_settings.app, name="settings")


def install(
    context: typer.Context,
    harnesses: Harnesses = None,
    scope: InScope = Scope.user,
    every: Every = False,
    dry_run: DryRun = False,
    listing: Annotated[
        bool, typer.Option("--list", help="Show each harness's config, and change nothing.")
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Add findout's MCP server to a coding agent. The rest of its config stays as it is."""
    from findout.cli import present
    from findout.setup import install as operations

    given = invocation(context, folder, as_json)
    if listing:
        found = operations.registrations(given.store())
        present.result(found, _registration_lines(found), given)
    names = [*(harnesses or ()), *([operations.ALL] if every else ())]
    done = operations.install(
        given.store(),
        names,
        scope=scope.value,
        dry_run=dry_run,
        every_tool=is_called_as_grd(context),
    )
    present.result(done, _change_lines(done), given)


def uninstall(
    context: typer.Context,
    harnesses: Harnesses = None,
    scope: InScope = Scope.user,
    every: Every = False,
    dry_run: DryRun = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Take findout's MCP server out of a coding agent. Your research stays."""
    from findout.cli import present
    from findout.setup import install as operations

    given = invocation(context, folder, as_json)
    names = [*(harnesses or ()), *([operations.ALL] if every else ())]
    done = operations.uninstall(given.store(), names, scope=scope.value, dry_run=dry_run)
    present.result(done, _change_lines(done), given)


def doctor(
    context: typer.Context,
    clear_cooldowns: Annotated[
        bool,
        typer.Option("--clear-cooldowns", help="Forget saved rate limits; waiting runs try again."),
    ] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show the config, back ends, sandbox and search providers, each with its fix.

    It contacts nothing remote. Exits 1 if something that you set up cannot work.
    """
    from findout.agents.ledger import Ledger
    from findout.agents.watcher import Watcher
    from findout.cli import present
    from findout.setup.doctor import diagnose
    from findout.store.scheduler_config import Prediction
    from findout.store.text import count

    given = invocation(context, folder, as_json)
    if clear_cooldowns:
        cleared = Ledger(Prediction(), Watcher()).clear_cooldowns()
        typer.echo(f"Cleared {count(cleared, 'cooldown')}.", err=True)
    found = diagnose(given.store())
    present.result(found, _diagnosis_lines(found), given, ok=found.ok)


def _change_lines(done: "Changes") -> Iterator[str]:
    import json

    for change in done.changes:
        did = {
            "added": "would add findout to" if done.dry_run else "added findout to",
            "updated": "would update findout in" if done.dry_run else "updated findout in",
            "removed": "would remove findout from" if done.dry_run else "removed findout from",
            "unchanged": "findout is already in" if change.entry else "findout is not in",
        }[change.action]
        yield f"{change.harness}: {did} {change.path}"
        if done.dry_run and change.entry:
            yield f"  {json.dumps(change.entry, ensure_ascii=False)}"
        yield from (f"  {note}" for note in change.notes)
    if done.dry_run:
        yield "This was a dry run: nothing was written."


def _registration_lines(found: "Registrations") -> Iterator[str]:
    for each in found.harnesses:
        state = "installed" if each.installed else "-"
        yield f"{each.harness:14}  {each.scope:7}  {state:9}  {each.path}"
        if each.problem:
            yield f"  {each.problem} {each.fix}"


def _diagnosis_lines(found: "Diagnosis") -> Iterator[str]:
    from itertools import groupby

    from findout.store.text import count

    yield f"findout {found.version}, in the workspace {found.workspace}"
    for area, group in groupby(found.checks, lambda check: check.area):
        checks = list(group)
        width = max(len(check.name) for check in checks)
        yield f"\n{area.capitalize()}"
        for check in checks:
            yield f"  {check.state:7}  {check.name:{width}}  {check.detail}"
            if check.fix:
                yield f"{'':{width + 13}}Fix: {check.fix}"
    broken = sum(check.state == "broken" for check in found.checks)
    yield f"\n{count(broken, 'thing')} to mend." if broken else "\nNothing is broken."
