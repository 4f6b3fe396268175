"""A plan's artifacts and key links, read from a commit without running anything."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from findout.project.checks.model import Check, Expected
from findout.project.checks.outcome import Result
from findout.research.change.paths import within
from findout.store.front_matter import as_text
from findout.store.records import KeyProblem
from findout.store.repository import Repository
from findout.store.text import count


def declared(must_haves: object) -> Iterator[Check]:
    """Truths are prose, as is an entry that names no file."""
    lists = must_haves if isinstance(must_haves, dict) else {}
    for entry in _listed(lists.get("artifacts")):
        if isinstance(entry, str) and len(entry.split()) == 1:
            entry = {"path": entry}
        if isinstance(entry, dict):
            expected = Expected(
                path=_path(entry.get("path"), "artifacts", "path"),
                min_lines=_lines(entry.get("min_lines")),
                contains=_texts(entry.get("contains")),
                exports=_texts(entry.get("exports")),
            )
            yield Check(kind="artifact", name=expected.path, expected=expected)
    for entry in _listed(lists.get("key_links")):
        if isinstance(entry, dict):
            expected = Expected(
                path=_path(entry.get("from"), "key_links", "from"),
                target=as_text(entry.get("to")),
                pattern=as_text(entry.get("pattern")),
            )
            if not (expected.target or expected.pattern):
                raise KeyProblem("needs to, or a pattern", "must_haves", "key_links")
            name = f"{expected.path} uses {expected.target or expected.pattern}"
            yield Check(kind="link", name=name, expected=expected)


def look(repository: Repository, folder: str, tree: str, check: Check) -> Result:
    assert check.expected
    path = posixpath.normpath(f"{folder}/{check.expected.path}")
    names = [name for name in repository.files(tree) if within(name, [path])]
    text = "\n".join(repository.content(tree, name).decode("utf-8", "replace") for name in names)
    why = _lacks(check.expected, text) if names else "it is not in the commit"
    return Result(check=check, status="failed" if why else "passed", why=why or "")


def _lacks(expected: Expected, text: str) -> str | None:
    if (lines := len(text.splitlines())) < expected.min_lines:
        return f"it has {count(lines, 'line')}, not {expected.min_lines}"
    for wanted in expected.contains:
        if wanted not in text:
            return f"it does not contain {wanted!r}"
    target = PurePosixPath(expected.target).stem if not expected.pattern else ""
    for name in filter(None, (*expected.exports, target)):
        if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
            return f"it does not name {name}"
    if expected.pattern and not _matches(expected.pattern, text):
        return f"nothing in it matches {expected.pattern!r}"
    return None


def _matches(pattern: str, text: str) -> bool:
    """People write both regular expressions and plain text, such as `pack(`."""
    try:
        return pattern in text or bool(re.search(pattern, text, re.MULTILINE))
    except re.error:
        return False


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def _texts(value: object) -> tuple[str, ...]:
    return tuple(filter(None, map(as_text, _listed(value))))


def _path(value: object, *key: str) -> str:
    path = as_text(value).strip()
    if not path or path.startswith("/") or posixpath.normpath(path).split("/")[0] == "..":
        raise KeyProblem(f"should be a path inside the project, not {path!r}", "must_haves", *key)
    return path


def _lines(value: object) -> int:
    text = as_text(value) or "0"
    if not text.isdecimal():
        raise KeyProblem(f"should be a number, not {text!r}", "must_haves", "min_lines")
    return int(text)
