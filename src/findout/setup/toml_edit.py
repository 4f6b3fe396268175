"""Editing TOML without moving anything else.

tomlkit counts the comment above a table as the end of the table before, so adding or removing a
table through it would part that comment from its subject. Tables are therefore added and removed
as whole lines, and tomlkit edits the rest.
"""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from findout.setup.jsonc import KeyPath

_MAY_END_A_VALUE = re.compile(r"""[\]}]|"{3}|'{3}""")


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, path: KeyPath, value: Any) -> str:
    if isinstance(value, dict):
        nested = value
        for key in reversed(path):
            nested = {key: nested}
        ended = text if text.endswith("\n") or not text else text + "\n"
        added = ended + ("\n" if text else "") + tomlkit.dumps(nested)
        with suppress(tomllib.TOMLDecodeError):  # an inline table cannot be added to from outside
            tomllib.loads(added)
            return added
    document = tomlkit.parse(text)
    _parent(document, path)[path[-1]] = value
    return document.as_string()


def remove(text: str, path: KeyPath) -> str:
    kept: list[str] = []
    for key, statement in _statements(text):
        if key[: len(path)] != path:
            kept.append(statement)
        elif statement.lstrip().startswith("[") and kept and not kept[-1].strip():
            kept.pop()
    if "".join(kept) != text:
        return "".join(kept)
    document = tomlkit.parse(text)  # it is inside an inline table
    del _parent(document, path)[path[-1]]
    return document.as_string()


def _parent(document: Any, path: KeyPath) -> Any:
    for key in path[:-1]:
        document = document[key]
    return document


def _statements(text: str) -> Iterator[tuple[KeyPath, str]]:
    """Each header, assignment, comment or empty line, with the full key that it sets."""
    table: KeyPath = ()
    statement = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        first = not statement
        statement += line
        if not first and not _MAY_END_A_VALUE.search(line):
            continue
        try:
            parsed = tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue
        key = _only_key(parsed)
        if statement.lstrip().startswith("["):
            table, key = key, ()
        yield (*table, *key) if parsed else (), statement
        statement = ""


def _only_key(parsed: Any) -> KeyPath:
    if not isinstance(parsed, dict) or len(parsed) != 1:
        return ()
    ((key, below),) = parsed.items()
    return (key, *_only_key(below))
