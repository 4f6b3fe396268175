"""Reading and editing a project's Markdown, as people and models really write it."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from pathlib import Path

from findout.store import markdown
from findout.store.authored import replace_text
from findout.store.errors import FindoutError
from findout.store.markdown import cells, inline, row, unescape
from findout.store.text import read_text

_STUB = "<!-- GRD-INDEX -->"
_HIDDEN = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?^[ \t]*\1|<!--(?:(?!<!--).)*?-->", re.S | re.M
)
_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*")
BULLET = r"[ \t]*(?:[-*+\u2022]|\d+[.)])[ \t]+"


def read_whole(path: Path) -> str:
    """With the parts of a file that GRD has split."""
    text = read_text(path)
    return "".join(_parts(path, text).values()) if _STUB in text else text


def read_if_there(path: Path) -> str:
    return read_whole(path) if path.exists() else ""


def where(path: Path, line: int) -> str:
    """The file and line that a person has to open."""
    text = read_text(path) if path.exists() else ""
    for part, content in (_parts(path, text) if _STUB in text else {}).items():
        if line <= content.count("\n"):
            return f"{part}:{line}"
        line -= content.count("\n")
    return f"{path}:{line}"


def edit(path: Path, change: Callable[[str], str]) -> None:
    """Keeps the file's encoding and line ends, and a split file's parts."""
    old = read_text(path) if path.exists() else ""
    parts = _parts(path, old) if _STUB in old else {path: old}
    new = change("".join(parts.values()))
    for (part, before), after in zip(parts.items(), _split_like(parts, new), strict=True):
        if after != before:
            replace_text(part, after)


def _parts(path: Path, text: str) -> dict[Path, str]:
    names = re.findall(rf"\]\((?:\./)?({re.escape(path.stem)}-part\d+\.md)\)", text)
    if not names:
        return {path: text}
    parts = [path.with_name(name) for name in dict.fromkeys(names)]
    if missing := [part.name for part in parts if not part.is_file()]:
        raise FindoutError(
            "damaged_file",
            f"{path} is an index of parts, and {missing[0]} is missing.",
            "Restore that part from version control.",
        )
    return {part: read_text(part).removesuffix("\n") + "\n" for part in parts}


def _split_like(parts: dict[Path, str], new: str) -> list[str]:
    if len(parts) == 1:
        return [new]
    lines = re.findall(r".*\n|.+", new)
    matcher = SequenceMatcher(None, re.findall(r".*\n", "".join(parts.values())), lines, False)
    cuts = [0]
    for end in list(accumulate(text.count("\n") for text in parts.values()))[:-1]:
        moved = (
            min(new_start + end - start, new_stop)
            for _, start, stop, new_start, new_stop in matcher.get_opcodes()
            if start <= end < stop
        )
        cuts.append(next(moved, len(lines)))
    return ["".join(lines[start:stop]) for start, stop in pairwise([*cuts, len(lines)])]


def blanked(text: str, pattern: re.Pattern[str] = _HIDDEN) -> str:
    """Comments, fenced code and pasted spaces become spaces, so every position stays."""
    return markdown.blanked(text.replace("\xa0", " "), pattern)


def span_under(text: str, heading: str) -> tuple[int, int] | None:
    """What stands under the first heading, of any level, that starts with this pattern."""
    shown = blanked(text)
    found = re.search(rf"(?im)^(#{{2,6}})[ \t]+[^\w\n]*(?:{heading})(?!\w).*$", shown)
    if not found:
        return None
    following = re.compile(rf"^#{{1,{len(found[1])}}}[ \t]", re.M).search(shown, found.end())
    return found.end(), following.start() if following else len(text)


def under(text: str, heading: str) -> str:
    span = span_under(text, heading)
    return text[span[0] : span[1]].strip() if span else ""


def label_pattern(label: str) -> re.Pattern[str]:
    """A line such as `**Goal**: value`, `- **Goal:** value` or `Goal: value`."""
    marks = r"(?:\*\*|__)"
    return re.compile(
        rf"^(?:{BULLET}|[ \t]*){marks}?(?:{label}){marks}?(?: ?\([^)\n]*\))?[ \t]*:{marks}?"
        r"[ \t]*(?P<value>.*)$",
        re.I | re.M,
    )


def labelled(text: str, label: str) -> str:
    found = label_pattern(label).search(text)
    return unescape(found["value"].strip()) if found else ""


def items(text: str) -> tuple[str, ...]:
    """A list's items, each with the indented lines that continue it."""
    found = re.findall(
        rf"(?m)^{BULLET}(?:\[[ xX]\][ \t]+)?(.*\S.*(?:\n(?!{BULLET})[ \t]+\S.*)*)", blanked(text)
    )
    return tuple(unescape(" ".join(item.split())) for item in found)


def bulleted(texts: Iterable[str]) -> str:
    return "\n".join(f"- {inline(text)}" for text in texts)


def tables(lines: Sequence[str]) -> list[tuple[list[str], range]]:
    """Each table's columns, in lower case, and the numbers of its rows' lines."""
    found = []
    for at in range(1, len(lines)):
        if "|" in lines[at] and "|" in lines[at - 1] and _RULE.fullmatch(lines[at]):
            end = next((n for n in range(at + 1, len(lines)) if "|" not in lines[n]), len(lines))
            header = [cell.strip("*` ").lower() for cell in cells(lines[at - 1])]
            found.append((header, range(at + 1, end)))
    return found


def table_rows(text: str) -> list[dict[str, str]]:
    """By column, in lower case. A bar that was not escaped stays in the last cell."""
    lines, rows = blanked(text).split("\n"), []
    for header, numbers in tables(lines):
        for at in numbers:
            found, last = cells(lines[at]), len(header) - 1
            values = [*found[:last], *[""] * (last - len(found)), " | ".join(found[last:])]
            rows.append(dict(zip(header, map(unescape, values), strict=False)))
    return rows


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return markdown.table(header, ([inline(str(value)) for value in values] for values in rows))


def with_cells(text: str, change: Callable[[dict[str, str]], dict[str, str]]) -> str:
    """`change` is given each row of each table, and returns the cells to replace."""
    lines, shown = text.split("\n"), blanked(text).split("\n")
    for header, numbers in tables(shown):
        for at in numbers:
            old = cells(lines[at])
            old += [""] * (len(header) - len(old))
            new = list(old)
            for column, value in change(dict(zip(header, old, strict=False))).items():
                if column in header:
                    new[header.index(column)] = inline(value)
            if new != old:
                lines[at] = row(new)
    return "\n".join(lines)


def with_added(text: str, heading: str, addition: str, *, title: str) -> str:
    """At the end of the section that `heading` matches, or of a new one called `title`."""
    if not (span := span_under(text, heading)):
        return f"{text.rstrip()}\n\n## {title}\n\n{addition}\n".lstrip()
    before = text[: span[1]].rstrip()
    joins = re.match(BULLET, addition) and re.match(BULLET, before.rpartition("\n")[2])
    gap, after = "\n" if joins else "\n\n", text[span[1] :]
    return f"{before}{gap}{addition}\n" + (f"\n{after}" if after else "")


def with_row(text: str, heading: str, values: dict[str, str], *, title: str) -> str:
    """In the section's own table if that has these columns, and only once."""
    start, end = span_under(text, heading) or (0, 0)
    lines = text[start:end].split("\n")
    given = {column.lower(): inline(value) for column, value in values.items()}
    for header, numbers in tables(blanked(text[start:end]).split("\n")):
        if given.keys() <= set(header):
            new = [given.get(column, "") for column in header]
            if not any(cells(lines[at]) == new for at in numbers):
                lines.insert(numbers.stop, row(new))
            return text[:start] + "\n".join(lines) + text[end:]
    return with_added(text, heading, table(list(values), [list(values.values())]), title=title)
