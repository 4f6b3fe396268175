"""What commands share: the options before or after their names, and default subcommands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

if TYPE_CHECKING:
    from findout.store.workspace import Store


@dataclass
class Invocation:
    folder: Path | None = None
    as_json: bool = False

    def store(self) -> "Store":
        from findout.store.workspace import Store

        store = Store.open(self.folder)
        if self.folder and not store.root.exists():
            typer.echo(f"Note: {self.folder} does not exist, so this is a new workspace.", err=True)
        return store


def invocation(context: typer.Context, folder: Path | None, as_json: bool) -> Invocation:
    given: Invocation = context.obj
    given.folder = folder or given.folder
    given.as_json |= as_json
    return given


def is_called_as_grd(context: typer.Context) -> bool:
    return context.find_root().info_name in ("gd", "grd-tools")


Folder = Annotated[
    Path | None,
    typer.Option("-C", metavar="DIR", help="The workspace. Default: the nearest one upward."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Backend = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="claude, codex, gemini or opencode, each with an optional :MODEL; openai:MODEL, "
        "anthropic:MODEL, ollama:MODEL, host, command:CMD; or auto, to let the scheduler pick.",
    ),
]
Budget = Annotated[
    str | None,
    typer.Option(
        metavar="LIMITS",
        help="Stop, resumably, when the whole run has used any of these: 40calls, 500k-tokens, "
        "2usd, 1h30m. Join them with commas; none lifts them. Default: the config's.",
    ),
]


def after_options(words: Sequence[str]) -> int:
    """Where a command's name would stand."""
    at = 0
    while at < len(words) and words[at] in ("--json", "-C"):
        at += 1 if words[at] == "--json" else 2
    return at


def default_command(usual: str, when_bare: str) -> type[TyperGroup]:
    """A group whose subcommand may be left out."""

    class Group(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            at = after_options(args)
            if at >= len(args) and ctx.resilient_parsing:  # a shell wants the subcommands' names
                return super().parse_args(ctx, [])
            if at < len(args) and args[at] in self.commands:
                return super().parse_args(ctx, [args[at], *args[:at], *args[at + 1 :]])
            return super().parse_args(ctx, [usual if at < len(args) else when_bare, *args])

        def shell_complete(self, ctx: Any, incomplete: str) -> list[Any]:
            if incomplete.startswith("-"):
                return self.commands[usual].shell_complete(ctx, incomplete)
            return super().shell_complete(ctx, incomplete)

    return Group
