"""The options that steer a thread."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from findout.store.errors import FindoutError

if TYPE_CHECKING:
    from findout.store.workspace import Store

_PANEL = "Checkpoints"

Interactive = Annotated[
    bool | None,
    typer.Option(
        "--interactive/--no-interactive",
        help="Stop at checkpoints. Default: research_gates.interactive in the config.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]
Points = Annotated[
    str | None,
    typer.Option(
        "--checkpoints",
        metavar="LIST",
        help="Stop at just these, of seed,hypothesize,design,decide.",
        rich_help_panel=_PANEL,
    ),
]
Answers = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="JSON for the checkpoint that waits; - for standard input. It passes no gate.",
        rich_help_panel=_PANEL,
    ),
]


class Steerable(TyperCommand):
    """Takes GRD's `--interactive=seed,design`, though a flag has no value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        renamed = (
            f"--checkpoints={arg.partition('=')[2]}" if arg.startswith("--interactive=") else arg
            for arg in args[:end]
        )
        return super().parse_args(ctx, [*renamed, *args[end:]])


def chosen(interactive: bool | None, points: str | None) -> str | bool | None:
    if points is not None and interactive is False:
        raise FindoutError("usage", "--checkpoints cannot go with --no-interactive.", "Give one.")
    return interactive if points is None else points


def json_from(store: "Store", file: str) -> object:
    from findout.store import text

    if file == "-":
        limit = text.MAX_AUTHORED_BYTES
        written = text.decode_within(sys.stdin.buffer.read(limit + 1), "Standard input", limit)
    else:
        written = text.read_text(store.locate(file))
    name = "Standard input" if file == "-" else file
    if (content := text.parse_json(written, name)) is None:  # which would pass for no file at all
        raise FindoutError("invalid_answer", f"{name} holds only null.", "Give a JSON object.")
    return content
