"""Editing JSON that may hold comments and trailing commas, without moving anything else.

Comments and trailing commas are blanked, not cut, so the standard parser's positions are the
file's own.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

KeyPath = tuple[str, ...]

# Unclosed strings and comments match too, so that a broken file is scanned only once.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(?P<blank>//[^\r\n]*+|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*+,|(?P<blank>,)(?=\s*+[\]}}])")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value: int
    end: int


@dataclass(frozen=True)
class _Object:
    opening: int
    members: list[_Member]
    closing: int


def parse(text: str) -> Any:
    """Raises ValueError. A file with no value in it is an empty object."""
    with suppress(ValueError):
        return json.loads(text)
    plain = _plain(text)
    return json.loads(plain) if plain.strip() else {}


def extras_in(text: str) -> list[str]:
    """What it holds that plain JSON does not allow."""
    with_commas, plain = _blank(text)
    holds = {
        "comments": with_commas != text,
        "trailing commas": plain != with_commas,
    }
    return [extra for extra in holds if holds[extra]]


def put(text: str, path: KeyPath, value: Any) -> str:
    plain = _plain(text)
    if not plain.strip():
        return put((text.rstrip() + "\n{\n}\n").lstrip("\n"), path, value)
    parent, member, rest = _walk(plain, path)
    for key in reversed(rest[1:]):
        value = {key: value}
    if member is None:
        return _append(text, plain, parent, rest[0], value)
    indent = _indent_at(plain, member.start) if _starts_line(plain, member.start) else None
    return text[: member.value] + _render(value, indent, _step(plain)) + text[member.end :]


def remove(text: str, path: KeyPath) -> str:
    commas, plain = _blank(text)
    parent, member, rest = _walk(plain, path)
    if member is None or len(rest) > 1:
        return text
    cuts = [(member.start, member.end)]
    after = _skip(commas, member.end)
    if commas[after] == ",":
        cuts = [(member.start, after + 1)] if after == member.end else [*cuts, (after, after + 1)]
    elif len(parent.members) > 1:
        before = _skip(commas, parent.members[-2].end)
        cuts.insert(0, (before, before + 1))
    for start, end in reversed(cuts):
        if start == member.start:
            start, end = _with_its_space(text, start, end)
        text = text[:start] + text[end:]
    inside = _skip(text, parent.opening + 1)
    return text[: parent.opening + 1] + text[inside:] if text[inside] == "}" else text


def _plain(text: str) -> str:
    return _blank(text)[1]


def _blank(text: str) -> tuple[str, str]:
    """Without its comments, and without its trailing commas too."""
    with suppress(ValueError):  # far faster, and the large configs are plain
        json.loads(text)
        return text, text
    with_commas = _blanked(_COMMENT, text)
    return with_commas, _blanked(_TRAILING_COMMA, with_commas)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(
        lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match["blank"] else match[0], text
    )


def _skip(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    assert match
    return match.end()


def _walk(plain: str, path: KeyPath) -> tuple[_Object, _Member | None, KeyPath]:
    """The deepest object on `path`, its member there, and the path from that member on."""
    at = _skip(plain, 0)
    while True:
        parent = _object_at(plain, at)
        named = [member for member in parent.members if member.key == path[0]]
        if len(named) > 1:
            raise json.JSONDecodeError(f'"{path[0]}" is given twice', plain, named[1].start)
        if not named or len(path) == 1 or plain[named[0].value] != "{":
            return parent, named[0] if named else None, path
        at, path = named[0].value, path[1:]


def _object_at(plain: str, opening: int) -> _Object:
    members = []
    at = _skip(plain, opening + 1)
    while plain[at] != "}":
        key, after_key = _DECODER.raw_decode(plain, at)
        value = _skip(plain, _skip(plain, after_key) + 1)
        end = _DECODER.raw_decode(plain, value)[1]
        members.append(_Member(key, at, value, end))
        at = _skip(plain, end)
        at = _skip(plain, at + 1) if plain[at] == "," else at
    return _Object(opening, members, at)


def _append(text: str, plain: str, parent: _Object, key: str, value: Any) -> str:
    last = parent.members[-1] if parent.members else None
    step, outer = _step(plain), _indent_at(plain, parent.opening)
    name = json.dumps(key, ensure_ascii=False)
    if last and not _starts_line(plain, last.start):
        return f"{text[: last.end]}, {name}: {_render(value, None, step)}{text[last.end :]}"
    indent = _indent_at(plain, last.start) if last else outer + step
    added = f"\n{indent}{name}: {_render(value, indent, step)}"
    # After the comments that end the object, so that each stays beside what it is about.
    at = len(text[: parent.closing].rstrip())
    tail = text[at:]
    if last is None:
        closed = tail if _starts_line(text, parent.closing) else f"\n{outer}{tail.lstrip()}"
        return text[:at] + added + closed
    if "," in _blanked(_COMMENT, text[last.end : parent.closing]):
        return f"{text[:at]}{added},{tail}"
    return f"{text[: last.end]},{text[last.end : at]}{added}{tail}"


def _with_its_space(text: str, start: int, end: int) -> tuple[int, int]:
    """A member's whole lines if it is alone on them, else it and the spaces on one side."""
    line_start = text.rfind("\n", 0, start) + 1
    spaces_end = end + len(text[end:]) - len(text[end:].lstrip(" \t"))
    if not _starts_line(text, start):
        return len(text[:start].rstrip(" \t")), end
    if text.startswith(("\n", "\r\n"), spaces_end):
        return line_start, text.index("\n", spaces_end) + 1
    return start, spaces_end


def _starts_line(text: str, at: int) -> bool:
    return not text[text.rfind("\n", 0, at) + 1 : at].strip()


def _indent_at(plain: str, at: int) -> str:
    line = plain[plain.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(plain: str) -> str:
    first = re.search(r'\n([ \t]+)"', plain)
    return first[1] if first else "  "


def _render(value: Any, indent: str | None, step: str) -> str:
    """On one line without an `indent`; a list of plain values always is."""
    if indent is None or not value or not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner = indent + step
    members = (
        f"{inner}{json.dumps(key, ensure_ascii=False)}: {_render(each, inner, step)}"
        for key, each in value.items()
    )
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"
