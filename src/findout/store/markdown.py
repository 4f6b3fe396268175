"""Markdown: its tables, and putting someone's words into it so that they stay words."""

import re
from collections.abc import Iterable, Sequence

from findout.store.text import one_line, visible

# Only what would act: `cpu_seconds < 0.7` and `2 * 3` stay as they read.
_ACTIVE = re.compile(r"[\\`|\[\]]|<(?=\S)|&(?=#?\w+;)|\*(?=\S)|(?<=\S)\*|(?<!\w)_|_(?!\w)|~(?=~)")
# A pair of these is maths to many viewers. One before a digit is a price, and cannot end a pair.
_DOLLAR = re.compile(r"\$(?!\d)")
# A heading, a rule, a fence, a checklist's item, and the start of a labelled one.
_STRUCTURE = re.compile(
    r"(?m)^(?:(?:#{1,6}[ \xa0]|---|```|~~~).*"
    r"|[ \xa0]*+(?:[-*+]|\d++\.)[ \xa0]++(?:\[.?\].*|Evidence:.*|\*\*[^*\n]++\*\*:?)[ \xa0]*)"
)


def plainly_spaced(text: str) -> str:
    """What is pasted from a page has no-break spaces, which would hide its structure."""
    if "\xa0" not in text:
        return text
    return _STRUCTURE.sub(lambda match: match[0].replace("\xa0", " "), text)


def inline(text: str) -> str:
    """For use after the start of a line: in a heading, a bullet's value or a table cell."""
    text = _ACTIVE.sub(lambda match: "\\" + match[0], one_line(text))
    return _DOLLAR.sub(r"\\$", text) if text.count("$") > 1 else text


def unescape(text: str) -> str:
    return re.sub(r"\\([\\`|\[\]<&*_~$])", r"\1", text)


def blanked(text: str, pattern: re.Pattern[str]) -> str:
    """What matches becomes spaces, so every position and line stays."""
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def cells(line: str) -> list[str]:
    """Of a table's row, as they are written. As in a viewer, a bar after a backslash is text."""
    line = re.sub(r"(?<!\\)\|$", "", line.strip().removeprefix("|"))
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)]


def row(written: Iterable[str]) -> str:
    return f"| {' | '.join(written)} |"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(map(row, (header, ["---"] * len(header), *rows)))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{visible(text).rstrip()}\n{fence}"
