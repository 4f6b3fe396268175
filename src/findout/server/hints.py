"""What to do next, which is written for a shell, as calls of the tools that the server offers."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any, Protocol

from mcp.types import CallToolResult, TextContent

from findout.server.schemas import Schema

# What a group's name does by itself.
_USUAL = {"progress": "show", "review": "phase", "roadmap": "plan", "state": "show"}
# These may pass a gate or change a guarded setting, which the tool of the same name cannot.
_A_PERSONS = {"resume", "set", "unset"}
_MOVES_ON = re.compile(r"findout (?:answer|\w+ resume) (\S+)")
_QUOTED = re.compile(r"(\b[Rr]un )?`(findout [^`]+)`")


class Offered(Protocol):
    commands: tuple[str, ...]

    @property
    def schema(self) -> Schema: ...


def naming_tools(reply: CallToolResult, tools: Mapping[str, Offered]) -> CallToolResult:
    """Only `next` and the error's `next` change, so a command in a user's text stays as it is."""
    content = reply.structured_content or {}
    for part in (content, content.get("error")):
        if isinstance(part, dict) and isinstance(old := part.get("next"), str):
            part["next"] = new = (reply.is_error and _look(old, tools)) or _hint(old, tools)
            if isinstance(block := reply.content[0], TextContent) and new != old:
                block.text = f"Next: {new}".join(block.text.rsplit(f"Next: {old}", 1))
    return reply


def _look(hint: str, tools: Mapping[str, Offered]) -> str | None:
    """A refusal may give the command that moves a run on, which at a gate would approve it."""
    if not (found := _MOVES_ON.match(hint)):
        return None
    looks = (_as_call(f"findout {kind} status {found[1]}", tools) for kind in ("research", "run"))
    return next((f"Call {call}, which says how to go on." for call in looks if call), None)


def _hint(hint: str, tools: Mapping[str, Offered]) -> str:
    def named(found: re.Match[str]) -> str:
        call = _as_call(found[2], tools)
        return {"Run ": "Call ", "run ": "call "}.get(found[1], "") + call if call else found[0]

    call = _as_call(hint, tools) if hint.startswith("findout ") else None
    return f"Call {call}." if call else _QUOTED.sub(named, hint)


def _as_call(command: str, tools: Mapping[str, Offered]) -> str | None:
    """None unless one tool does just the same."""
    try:
        words = shlex.split(command)[1:]
    except ValueError:  # a sentence that starts with our name
        return None
    words = words[:-2] if words[-2:-1] == ["-C"] else words
    if not words or _A_PERSONS.intersection(words[1:2]):
        return None
    named = {each: name for name, tool in reversed([*tools.items()]) for each in tool.commands}
    if " ".join(words[:2]) not in named and words[0] in _USUAL:
        words.insert(1, _USUAL[words[0]])
    for length in (2, 1):
        if name := named.get(" ".join(words[:length])):
            given = _arguments(tools[name].schema["properties"], words[:length], words[length:])
            said = ", ".join(f"{key}={json.dumps(value)}" for key, value in (given or {}).items())
            return None if given is None else name + f" with {said}" * bool(said)
    return None


def _arguments(known: Schema, command: list[str], rest: list[str]) -> dict[str, Any] | None:
    """A subcommand may be a value of a parameter. One argument goes first, and flags by name."""
    action = command[-1].replace("-", "_")
    given: dict[str, Any] = {
        key: action for key, schema in known.items() if action in schema.get("enum", ())
    }
    first = next(iter(known), "")
    for word in rest:
        flag = word.removeprefix("--").replace("-", "_")
        if word.startswith("--") and known.get(flag, {}).get("type") == "boolean":
            given[flag] = True
        elif word.startswith("-") or given or not _is_text(known.get(first, {})):
            return None
        else:
            given[first] = word
    return given


def _is_text(schema: Schema) -> bool:
    return "string" in schema.get("type", "") and "enum" not in schema
