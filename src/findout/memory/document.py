"""A shared Markdown file that people also edit: findout only ever adds to its end."""

import re
from pathlib import Path

from findout.store.files import write_atomic
from findout.store.text import encoding_of, read_text

_MOST_BYTES = 20_000_000


def sections(path: Path, level: int) -> list[tuple[str, str]]:
    """Each heading of that level, with the text under it."""
    text = read_text(path, _MOST_BYTES) if path.exists() else ""
    found: list[tuple[str, list[str]]] = []
    fence = ""
    for line in text.split("\n"):
        if mark := re.match(r"\s*(`{3,}|~{3,})", line):
            fence = mark[1] if not fence else "" if mark[1].startswith(fence) else fence
        if not fence and (heading := re.match(rf"#{{{level}}}\s+(.*\S)", line)):
            found.append((heading[1], []))
        elif found:
            found[-1][1].append(line)
    return [(heading, "\n".join(lines)) for heading, lines in found]


def append(path: Path, title: str, entries: list[str]) -> None:
    """Keeps the file's text and line ends, and its encoding if that can hold the new text."""
    if not entries:
        return
    content = path.read_bytes() if path.exists() else b""
    encoding = encoding_of(content) or "utf-8"
    text = content.decode(encoding)
    line_end = "\r\n" if "\r\n" in text else "\n"
    opening = "" if text.strip() else f"# {title}\n"
    gap = "\n" if text.strip() and not text.endswith("\n") else ""
    text += (opening + gap + "".join(f"\n{entry}\n" for entry in entries)).replace("\n", line_end)
    try:
        write_atomic(path, text.encode(encoding))
    except UnicodeEncodeError:
        write_atomic(path, text)
