"""How `--help` lays out the commands."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperGroup, TyperOption

from findout.cli.completion import complete_at_the_first_tab

TOPICS = {
    "Start": "demo tutorial doctor install uninstall settings mcp",
    "Run experiments": "research answer dead-end bench",
    "Read sources": "ingest retrieve quote source graph synthesize scan",
    "Find out what is known": "survey search session check rate",
    "Decide": "decision finding candidate criteria review",
    "Check and share": "audit why report export",
    "Plan a project": "init feasibility product-plan roadmap research-phase plan-phase iterate",
    "Build and verify it": "execute-phase quick autopilot run verify-phase verify-work "
    "eval refine integrate verify-product",
    "Watch it": "progress drift state genome harness singularity",
}


class Overview(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        topics = {name: topic for topic, names in TOPICS.items() for name in names.split()}
        in_order = {name: self.commands[name] for name in topics if name in self.commands}
        self.commands = {**in_order, **self.commands}
        for name, command in self.commands.items():
            command.rich_help_panel = topics.get(name)  # type: ignore[attr-defined]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = (
            each for word in args if word in self.commands for each in below(self.commands[word])
        )
        for command in (self, *(command for _, command in named)):
            own = command.context_class(command, parent=ctx, **command.context_settings)
            for option in command.get_params(own):
                if isinstance(option, TyperOption) and option.is_flag:
                    option.metavar = ""  # or it seems to take a <bool>
        installing = "--install-completion" in args  # parsing empties the list
        try:
            return super().parse_args(ctx, args)
        except SystemExit:  # which is how typer ends an installation
            if installing:
                complete_at_the_first_tab(ctx.info_name)
            raise

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`findout status` is a part of several commands, and no misspelling of `state`."""
        if args[0] not in self.commands and not ctx.resilient_parsing:
            meant = [f"`{' '.join(path)}`" for path, _ in below(self) if path[1:] == (args[0],)]
            if args[0] in ("help", "version"):
                meant = ["`" + " ".join([*args[1:], f"--{args[0]}"]) + "`"]
            if meant:
                ctx.fail(f"No such command {args[0]!r}. Did you mean {' or '.join(meant)}?")
        return super().resolve_command(ctx, args)


def below(command: Any, *path: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The command and all that are under it, each with the words that lead to it."""
    yield path, command
    for name, each in getattr(command, "commands", {}).items():
        yield from below(each, *path, name)
