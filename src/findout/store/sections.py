"""The `## Heading` sections of a Markdown file."""

import re
from functools import lru_cache

_BLANK_LINES = re.compile(r"(?:[ \t]*\n)+")
_NEXT = re.compile(r"## (?<=^## )", re.MULTILINE)


def section(body: str, heading: str) -> str:
    """Its text as it was given to `with_section`, which is empty if there is none."""
    found = _find(body, heading)
    text = _trimmed(body[found[1] : found[2]]) if found else ""
    return re.sub(r"(?m)^([ \t]*)\\(\\*## )", r"\1\2", text) if "\\" in text else text


def with_section(body: str, heading: str, text: str | None, *, before: str = "") -> str:
    """None removes it. A new one goes before the section `before`, or else last."""
    found, anchor = _find(body, heading), _find(body, before) if before else None
    at = anchor[0] if anchor else len(body)
    start, end = (found[0], found[2]) if found else (at, at)
    if text is None and not found:
        return body
    written = "" if text is None else f"## {heading}\n\n{within_section(text)}"
    parts = (part.rstrip("\n") for part in (body[:start], written, body[end:]))
    return "\n" * (not body[:start].strip()) + "\n\n".join(filter(str.strip, parts)) + "\n"


def span_of(body: str, heading: str) -> range:
    found = _find(body, heading)
    return range(found[1], found[2]) if found else range(0)


def as_prose(text: str) -> str:
    """For a file that is only ever shown: there, a fenced block needs no backslash."""
    parts = re.split(r"(?ms)(^```[^`\n]*\n(?:(?!^ {0,3}```).)*^```$)", _trimmed(text))
    return "".join(part if at % 2 else _escaped(part) for at, part in enumerate(parts))


def within_section(text: str) -> str:
    """A line of someone's text that would start a section gets a backslash, and nothing else."""
    return _escaped(_trimmed(text))


def _escaped(text: str) -> str:
    return re.sub(r"(?m)^([ \t]*)(\\*## )", r"\1\\\2", text)


def _trimmed(text: str) -> str:
    blank = _BLANK_LINES.match(text)
    return text[blank.end() if blank else 0 :].rstrip()


@lru_cache(maxsize=64)
def _heading(heading: str) -> re.Pattern[str]:
    """It starts with a literal, which is looked for many times sooner than the start of a line."""
    return re.compile(rf"(?m)## (?<=^## ) *(?i:{re.escape(heading)}):?[ \t]*$")


def _find(body: str, heading: str) -> tuple[int, int, int] | None:
    """Where its heading starts and ends, and where the section ends."""
    match = _heading(heading).search(body)
    if not match:
        return None
    following = _NEXT.search(body, match.end())
    return match.start(), match.end(), following.start() if following else len(body)
