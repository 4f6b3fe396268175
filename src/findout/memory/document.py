"""A shared Markdown file that people also edit: findout keeps all that it does not change."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from findout.store.authored import rewrite
from findout.store.markdown import plainly_spaced
from findout.store.text import read_text, with_plain_line_ends

_MOST_BYTES = 20_000_000


def sections(path: Path, level: int) -> list[tuple[str, str]]:
    """Each heading of that level, with the text under it."""
    lines = plainly_spaced(read_text(path, _MOST_BYTES) if path.exists() else "").split("\n")
    return [(name, "\n".join(lines[start:end])) for name, start, end in _spans(lines, level)]


def bullets(body: str) -> dict[str, str]:
    """The lines of the form `- **key:** value`."""
    found = re.findall(r"(?m)^[^\S\n]*+[-*]\s++\*\*(\w+):?\*\*:?(.*)", body)
    return {key: value.strip() for key, value in found}


def append(path: Path, title: str, entries: list[str]) -> None:
    def extended(text: str, line_end: str) -> str:
        opening = "" if text.strip() else f"# {title}\n"
        gap = "\n" if text.strip() and not text.endswith("\n") else ""
        added = opening + gap + "".join(f"\n{entry}\n" for entry in entries)
        return text + added.replace("\n", line_end)

    if entries:
        rewrite(path, extended)


def edit(path: Path, level: int, heading: str, change: Callable[[str], str]) -> None:
    """Change the text under each such heading."""

    def edited(text: str, line_end: str) -> str:
        lines = re.findall(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", text)
        for name, start, end in reversed(list(_spans(lines, level))):
            if name == heading:
                body = plainly_spaced(with_plain_line_ends("".join(lines[start:end])))
                gap = "" if lines[start - 1].endswith(("\n", "\r")) else "\n"
                lines[start:end] = [(gap + change(body)).replace("\n", line_end)]
        return "".join(lines)

    rewrite(path, edited)


def _spans(lines: list[str], level: int) -> Iterator[tuple[str, int, int]]:
    headings, fence = [], ""
    for at, line in enumerate(lines):
        if mark := re.match(r"\s*(`{3,}|~{3,})", line):
            fence = mark[1] if not fence else "" if mark[1].startswith(fence) else fence
        if not fence and (heading := re.match(rf"#{{{level}}}\s+(.*\S)", line)):
            headings.append((heading[1].replace("\xa0", " "), at))
    for (name, at), (_, end) in pairwise([*headings, ("", len(lines))]):
        yield name, at + 1, end
