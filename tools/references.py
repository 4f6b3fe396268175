"""The references of the CLI and the server, read off the programs."""

from collections.abc import Iterable, Iterator
from inspect import cleandoc
from pathlib import Path
from typing import Any

from typer.main import get_command

from findout.cli.overview import TOPICS, below
from findout.cli.program import whole_program
from findout.server.app import TOOLSETS
from findout.server.tools import Server
from findout.store.workspace import Store

_EVERYWHERE = {"folder", "as_json"}


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = list(head)
    lines = ["| " + " | ".join(_cell(cell) for cell in row) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]]) if lines[1:] else ""


def cli_reference() -> str:
    root = get_command(whole_program())
    parts = [
        "# Commands",
        "Every command takes `-C DIR`, `--json` and `--help`. The exit status is 0 done, 1 refused "
        "or failed,\n2 usage, 3 paused. `make generated` writes this page from the program.",
    ]
    for topic, names in TOPICS.items():
        parts.append(f"## {topic}")
        for name in filter(root.commands.__contains__, names.split()):
            for path, command in below(root.commands[name], name):
                if not hasattr(command, "commands") and not command.hidden:
                    parts += _command(path, command)
    return "\n\n".join(filter(None, parts)) + "\n"


def mcp_reference() -> str:
    parts = [
        "# Tools",
        "Every tool of the [MCP server](../mcp.md), by toolset. Required parameters are in bold.\n"
        "`make generated` writes this page from the program.",
    ]
    for name, register in TOOLSETS.items():
        server = Server(name)
        register(server, Store(Path("workspace")))
        parts.append(f"## {name}")
        for tool in server.offered.values():
            schema = tool.listed.input_schema
            rows = (
                (
                    f"**`{key}`**" if key in schema.get("required", ()) else f"`{key}`",
                    _kind(each),
                    each.get("description", ""),
                )
                for key, each in schema["properties"].items()
            )
            same = ", ".join(f"`findout {command}`" for command in tool.commands)
            parts += [
                f"### {tool.listed.name}",
                _text(tool.listed.description or "") + (f" At the CLI: {same}." if same else ""),
                table(("Parameter", "Takes", ""), rows),
            ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _command(path: tuple[str, ...], command: Any) -> Iterator[str]:
    shown = [each for each in command.params if each.name not in _EVERYWHERE and not each.hidden]
    yield f"### findout {' '.join(path)}"
    yield _text(cleandoc(command.help or ""))
    yield table(("Takes", ""), ((f"`{_spelt(each)}`", each.help or "") for each in shown))


def _spelt(parameter: Any) -> str:
    # Sorted, since typing's cache gives equal Literals the order of whichever was imported first.
    value = parameter.metavar or "|".join(sorted(parameter.type_descriptor.choices or ()))
    value = value or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {value}"


def _kind(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{each}`" for each in sorted(schema["enum"], key=str))
    if "anyOf" in schema:
        return " or ".join(_kind(each) for each in schema["anyOf"] if each != {"type": "null"})
    kind = schema.get("type", "any")
    return kind if isinstance(kind, str) else " or ".join(each for each in kind if each != "null")


def _text(text: str) -> str:
    return text.replace("<", "&lt;")


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")
