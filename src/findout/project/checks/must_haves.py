"""A plan's artifacts and key links, read from a commit without running anything."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from findout.project.checks.model import Check, Expected
from findout.project.checks.outcome import Result
from findout.project.files.plan import Plan
from findout.research.change.paths import within
from findout.store.records import KeyProblem
from findout.store.repository import Repository
from findout.store.text import count


def declared(plan: Plan) -> Iterator[Check]:
    """Its truths are prose, and so no check."""
    for each in plan.artifacts:
        expected = Expected(
            path=_inside(each.path),
            min_lines=each.min_lines,
            contains=each.contains,
            exports=each.exports,
        )
        yield Check(kind="artifact", name=each.path, expected=expected)
    for link in plan.key_links:
        expected = Expected(path=_inside(link.source), target=link.target, pattern=link.pattern)
        yield Check(kind="link", name=f"{link.source} uses {link.target}", expected=expected)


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
    if expected.contains not in text:
        return f"it does not contain {expected.contains!r}"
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


def _inside(path: str) -> str:
    if posixpath.normpath(path).split("/")[0] in ("", ".."):
        raise KeyProblem(f"{path} is outside the project", "must_haves")
    return path
