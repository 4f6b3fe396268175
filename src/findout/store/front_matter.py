"""Markdown files with YAML front matter, which people edit too.

Values are read as typed: `0010` is not the number 8, and `no` is not false. A rewrite replaces
only the keys that change, so other keys and comments stay as they are.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml

from findout.store import yaml_text
from findout.store.errors import FindoutError
from findout.store.markdown import plainly_spaced
from findout.store.text import one_line, read_text

_FRONT = re.compile(r"\s*---[ \t]*\n((?:(?!---[ \t]*$).*+\n)*+)---[ \t]*$\n?", re.MULTILINE)
_PLAIN: dict[str, Any] = {"true": True, "false": False} | dict.fromkeys(
    ("", "~", "null", "Null", "NULL")
)
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")


@dataclass(frozen=True)
class Page:
    front: str
    fields: dict[str, Any]
    body: str

    @classmethod
    def new(cls, body: str, **fields: object) -> Self:
        return cls("", {}, body).with_fields(**fields)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_text(path), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        text = plainly_spaced(text)
        match = _FRONT.match(text)
        if not match:
            return cls("", {}, text)
        # research.md indents some items of a list and not others, if their shapes differ.
        cause = None
        for front in (match[1], re.sub(r"(?m)^  - ", "- ", match[1])):
            try:
                return cls(front, _fields(front), text[match.end() :])
            except yaml.MarkedYAMLError as error:
                above = text.count("\n", 0, match.start(1)) + 1
                line = error.problem_mark.line + above if error.problem_mark else above
                cause = cause or f"line {line}: {error.problem}"
            except (yaml.YAMLError, ValueError) as error:
                cause = cause or one_line(str(error))
        raise FindoutError(
            "damaged_file",
            f"The front matter of {path} cannot be read ({cause}).",
            "Mend it by hand. Put a value that holds a colon in quotes.",
        )

    @property
    def text(self) -> str:
        body = self.body if self.body.endswith("\n") else f"{self.body}\n"
        return f"---\n{self.front}---\n{body}" if self.front else body

    def get(self, key: str) -> str:
        """A single value as text, which is empty if there is none."""
        return as_text(self.fields.get(key))

    def with_body(self, body: str) -> Self:
        return replace(self, body=body)

    def with_fields(self, **changes: object) -> Self:
        """None removes a key."""
        fields, front = dict(self.fields), self.front
        for key, value in changes.items():
            if value == fields.get(key):
                continue
            start, end = _span(front, key)
            written = "" if value is None else _dump({key: value})
            front = front[:start] + written + front[end:]
            fields[key] = value
            if value is None:
                del fields[key]
        try:
            intact = _fields(front).keys() == fields.keys()
        except (yaml.YAMLError, ValueError):
            intact = False
        return replace(self, fields=fields, front=front if intact else _dump(fields))


def as_text(value: object) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def _fields(front: str) -> dict[str, Any]:
    """From the parser's events, which is several times faster than `yaml.load`."""
    stack: list[list[Any]] = [[]]
    for event in yaml_text.events(front):
        if isinstance(event, yaml.ScalarEvent):
            stack[-1].append(event.value if event.style else _plain(event.value))
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append([])
        elif isinstance(event, yaml.CollectionEndEvent):
            items = stack.pop()
            stack[-1].append(_mapping(items) if isinstance(event, yaml.MappingEndEvent) else items)
        elif isinstance(event, yaml.AliasEvent):
            raise ValueError(f"a value starts with *{event.anchor}, which YAML takes for an alias")
    found = stack[0][0] if stack[0] else {}
    if not isinstance(found, dict):
        raise ValueError("it should hold keys and values")
    return found


def _plain(value: str) -> object:
    is_number = value.isdigit() and _WHOLE_NUMBER.fullmatch(value)
    return int(value) if is_number else _PLAIN.get(value, value)


def _mapping(items: list[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in zip(map(as_text, items[::2]), items[1::2], strict=True):
        if found.setdefault(key, value) != value:
            raise ValueError(f"it gives {key} twice")
    return found


def _span(front: str, key: str) -> tuple[int, int]:
    """A key's line, and the indented lines and list items below it. Else the end."""
    match = re.search(rf"(?m)^{re.escape(key)}[ \t]*:.*\n(?:(?:(?:#.*)?\n)*[ \t-].*\n)*", front)
    return match.span() if match else (len(front), len(front))


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = '"' if not data.isprintable() else "'" if data[:1].isdigit() else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def _dump(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)
