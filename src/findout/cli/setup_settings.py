"""`findout settings`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from findout.cli.options import AsJson, Folder, Invocation, invocation

if TYPE_CHECKING:
    from findout.setup.results import Setting, Settings

app = typer.Typer(
    help="List, read and set the workspace's settings. Bare, at a terminal, it interviews you.",
)
Name = Annotated[str, typer.Argument(metavar="KEY", help="Such as research_gates.kg_write.")]


@app.callback(invoke_without_command=True)
def bare(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    given = invocation(context, folder, as_json)
    if context.invoked_subcommand:
        return
    if given.as_json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        listing(context)
    else:
        _interview(given)


@app.command("list")
def listing(
    context: typer.Context,
    block: Annotated[
        str | None, typer.Argument(metavar="[BLOCK]", help="Only these keys, with what they do.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Show every key and its value, and name the keys that findout does not use."""
    from findout.cli import present
    from findout.setup.settings import list_settings

    given = invocation(context, folder, as_json)
    found = list_settings(given.store(), block)
    present.result(found, _lines(found, explained=bool(block)), given, ok=not found.problems)


@app.command()
def get(context: typer.Context, key: Name, folder: Folder = None, as_json: AsJson = False) -> None:
    """Print one value."""
    from findout.cli import present
    from findout.setup.settings import get_setting
    from findout.setup.values import shown
    from findout.store.text import one_line

    given = invocation(context, folder, as_json)
    found = get_setting(given.store(), key)
    if found.problem and not given.as_json:
        print(one_line(f"Error: {found.key}: {found.problem}."), file=sys.stderr)
    present.result(found, [shown(found.value)], given, ok=not found.problem)


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_(
    context: typer.Context,
    key: Name,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="A list is a,b or JSON.")],
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Check a value, and save it."""
    from findout.cli import present
    from findout.setup.settings import set_setting

    given = invocation(context, folder, as_json)
    saved = set_setting(given.store(), key, value, by_person=True)
    present.result(saved, _setting_lines(saved), given)


@app.command()
def unset(
    context: typer.Context, key: Name, folder: Folder = None, as_json: AsJson = False
) -> None:
    """Go back to a key's default, or remove a block or an unknown key."""
    from findout.cli import present
    from findout.setup.settings import unset_setting

    given = invocation(context, folder, as_json)
    left = unset_setting(given.store(), key, by_person=True)
    lines = [line for each in left.settings for line in _setting_lines(each)]
    present.result(left, lines or [f"Removed {key}."], given)


def _interview(given: Invocation) -> None:
    from findout.setup.interview import Interview
    from findout.store.errors import FindoutError
    from findout.store.text import count, visible

    interview = Interview(
        given.store(), lambda prompt: input(visible(prompt)), lambda text: print(visible(text))
    )
    try:
        saved = interview.run()
    except (EOFError, KeyboardInterrupt):
        print()
        raise FindoutError(
            "interrupted", "Nothing was saved.", "Run `findout settings` to start again."
        ) from None
    print(f"Saved {count(len(saved), 'setting')}." if saved else "Nothing was changed.")
    for note in filter(None, (each.note for each in saved)):
        print(note)


def _setting_lines(setting: "Setting", width: int = 0) -> Iterator[str]:
    from findout.setup.values import shown

    default = "" if setting.is_set else "  (default)"
    yield f"{setting.key:{width}} = {shown(setting.value)}{default}"
    if setting.note:
        yield f"  {setting.note}"


def _lines(found: "Settings", *, explained: bool) -> Iterator[str]:
    width = 0 if explained else max(len(each.key) for each in found.settings)
    for setting in found.settings:
        yield from _setting_lines(setting, width)
        if explained:
            yield f"  {setting.description} It takes {setting.accepts}."
    if found.unknown:
        yield f"\nfindout does not use these keys in {found.path}, and leaves them alone:"
        for each in found.unknown:
            yield f"  {each.key}" + (f": {each.advice}" if each.advice else "")
    if found.problems:
        yield "\nThese are wrong. Set or unset each:"
        yield from (f"  {problem}" for problem in found.problems)
