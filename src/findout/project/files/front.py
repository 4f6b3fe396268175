"""Front matter as models write it: values that needed quotes, tabs, a fence round it all."""

import json
import re
from pathlib import Path

from findout.project.files.pages import read_whole
from findout.store.errors import FindoutError
from findout.store.front_matter import Page, as_text
from findout.store.markdown import plainly_spaced
from findout.store.yaml_text import fields_in

_FENCED = re.compile(r"\A\s*```\w*\n(---\n.*?\n---\n)(?:```\n(.*)|(.*)```\s*)\Z", re.S)
_FRONT = re.compile(r"(\s*---[ \t]*\n)(.*?)(^---[ \t]*$)", re.S | re.M)
_LINE = re.compile(r"( *(?:- +)?[\w-]+: +| *- +)(\S(?:.*\S)?)\s*")
# Valid YAML that would lose its meaning: `! grep x` is a tag, and `[ -f x ]` a list.
_SHELL = re.compile(r"! .*|\[\[? +[-!\"$].* \]")


def read_page(path: Path) -> Page:
    return parse_page(read_whole(path), path)


def parse_page(text: str, path: Path) -> Page:
    text = _FENCED.sub(lambda found: found[1] + (found[2] or found[3] or ""), plainly_spaced(text))
    if not (found := _FRONT.match(text)):
        if re.match(r"\s*---[ \t]*\n\s*[\w-]+:", text):
            raise FindoutError(
                "damaged_file",
                f"The front matter that starts at {path}:1 never ends.",
                "Put a line of --- after its last key.",
            )
        return Page("", {}, text)
    if not re.search(r"[-:] (?:! |\[\[? )|\xa0", found[2]):
        try:
            return Page.parse(text, path)
        except FindoutError:
            pass  # an error that mending does not cure is raised below, with the same line
    return Page.parse(found[1] + _mended(found[2]) + text[found.start(3) :], path)


def texts(value: object) -> tuple[str, ...]:
    """One value or a list. An item with a colon, which YAML takes for a map, is text again."""
    found = (
        ", ".join(f"{key}: {' '.join(texts(part))}".strip() for key, part in item.items())
        if isinstance(item, dict)
        else ", ".join(texts(item))
        if isinstance(item, list)
        else as_text(item)
        for item in (value if isinstance(value, list) else [value])
    )
    return tuple(text.strip() for text in found if text.strip())


def _mended(front: str) -> str:
    lines, block_indent = [], None
    plain = re.sub(r"(?m)^[ \t]+", lambda m: m[0].expandtabs(2), front.replace("\xa0", " "))
    for line in plain.split("\n"):
        indent = len(line) - len(line.lstrip())
        if block_indent is not None and (indent > block_indent or not line.strip()):
            lines.append(line)
            continue
        block_indent, found = None, _LINE.fullmatch(line)
        if found and re.fullmatch(r"[|>][+-]?", found[2]):
            block_indent = indent
        elif found and (_SHELL.fullmatch(found[2]) or not _stands_alone(found[2])):
            lines.append(found[1] + _quoted(found[2]))
            continue
        lines.append(line)
    return "\n".join(lines)


def _stands_alone(value: str) -> bool:
    """Or opens a list, a map or a quotation that a later line closes."""
    if value[0] in "[{" and not re.search(r"[\]}]", value):
        return True
    if value[0] == '"' and value.count('"') == 1:
        return True
    return fields_in(f"key: {value}") is not None


def _quoted(value: str) -> str:
    if value[0] == "[" and value[-1] == "]" and not _SHELL.fullmatch(value):
        parts = [part.strip().strip("\"'") for part in value[1:-1].split(",")]
        return json.dumps(parts, ensure_ascii=False)
    wrapped = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return json.dumps(value[1:-1] if wrapped else value, ensure_ascii=False)
