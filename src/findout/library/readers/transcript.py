"""Session files of Claude Code and Codex: what was said and done, without the secrets."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from findout.library.readers.metadata import date_in
from findout.library.readers.plain import text_of
from findout.library.readers.reading import Raw, Reading, unreadable
from findout.library.readers.secrets import redact
from findout.store.text import count, one_line, shorten

_TOOL_CHARACTERS = 600
_ROLES = ("user", "assistant", "tool")
_INJECTED = re.compile(
    r"<(environment_context|system-reminder|user_instructions)>.*?</\1>"
    r"|\A# AGENTS\.md instructions.*",
    re.S,
)


def read_transcript(raw: Raw) -> Reading:
    turns: list[tuple[str, str]] = []
    date, broken = None, 0
    strangers: Counter[str] = Counter()
    for line in filter(str.strip, text_of(raw)[0].split("\n")):
        try:
            entry = json.loads(line)
            turn = _turn(entry) if isinstance(entry, dict) else None
        except (ValueError, RecursionError):
            broken += 1
            continue
        if turn and turn[0] not in _ROLES:
            strangers[turn[0]] += 1
        elif turn and turn[1]:
            turns.append(turn)
            date = date or date_in(str(entry.get("timestamp", "")))
    if not turns:
        raise unreadable(
            "no_turns",
            "It holds no turns of a Claude Code or Codex transcript",
            "To read other JSON lines as plain text, end its name in .txt.",
        )
    opening = next((text for role, text in turns if role == "user"), turns[0][1])
    notes = [f"Left out, as not JSON: {count(broken, 'line')}."] if broken else []
    if strangers:
        named = shorten(one_line(redact(", ".join(strangers))), 100)
        turns_lost = count(strangers.total(), "turn")
        notes.append(
            f"Left out, as neither the user's nor the assistant's: {turns_lost} ({named})."
        )
    return Reading(
        "\n\n".join(f"## {role}\n\n{text}" for role, text in turns),
        "transcript",
        title=f"Session: {shorten(one_line(opening), 80)}",
        date=date,
        notes=notes,
    )


def _turn(entry: dict[str, Any]) -> tuple[str, str] | None:
    """Who spoke, and what. None for the agent's own bookkeeping and standing instructions.

    A turn that is not understood has the field at fault in place of its role.
    """
    kind, body = entry.get("type"), entry.get("payload") or entry.get("message") or entry
    if entry.get("isMeta") or not isinstance(body, dict):
        return None
    role, content = str(body.get("role") or "").strip().lower(), body.get("content", "")
    if role in ("system", "developer"):
        return None
    if kind not in (None, "user", "assistant", "message", "response_item"):
        return (f"type {kind}", "") if role else None
    if str(body.get("type", "")).endswith(("_call", "_call_output")):
        role, content = "assistant" if body["type"].endswith("_call") else "tool", [body]
    elif role not in ("user", "assistant"):
        return (f"role {role}", "") if role else None
    parts = list(filter(None, _parts(content)))
    only_results = all(part.startswith("[result]") for part in parts)
    return "tool" if only_results else role, "\n\n".join(parts)


def _parts(content: object) -> Iterator[str]:
    for block in content if isinstance(content, list) else [content]:
        if not isinstance(block, dict):
            block = {"text": block}
        kind = str(block.get("type", ""))
        # Redacted before it is cut, since half a secret is no longer recognised.
        if kind == "tool_use" or kind.endswith("_call"):
            given = block.get("input") or block.get("arguments") or block.get("action") or ""
            yield f"[{block.get('name', kind)}] {shorten(redact(_flat(given)), _TOOL_CHARACTERS)}"
        elif kind == "tool_result" or kind.endswith("_call_output"):
            result = "\n".join(_parts(block.get("content") or block.get("output")))
            yield f"[result] {shorten(result, _TOOL_CHARACTERS)}"
        elif isinstance(block.get("text"), str):
            yield redact(_INJECTED.sub("", block["text"])).strip()


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{key}: {_flat(item)}" for key, item in value.items())
    return " ".join(map(_flat, value)) if isinstance(value, list) else str(value)
