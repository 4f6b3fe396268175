"""A plan's patch files: read as people save them, and applied to a tree."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from findout.research.change.search import Patch
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.repository import Repository
from findout.store.text import MAX_AUTHORED_BYTES, encoding_of

_HOW = "Make it with `git diff > FILE`."


def read_patch(folder: Path, name: str) -> Patch:
    path = folder / name
    if not path.is_file():
        raise FindoutError("not_found", f"{name} is not in the plan's folder.", "Check the path.")
    if path.stat().st_size > MAX_AUTHORED_BYTES:
        limit = MAX_AUTHORED_BYTES // 10**6
        raise FindoutError("too_large", f"{name} is over the limit of {limit} MB.", "Split it.")
    content = _as_git_wrote_it(path.read_bytes())
    try:
        git.run(folder, "apply", "--numstat", given=content)
    except FindoutError as error:
        cause = _said(error) if content.strip() else "it is empty"
        raise FindoutError("bad_patch", f"{name} is not a patch: {cause}.", _HOW) from None
    return Patch(name=name, text=content.decode("latin-1"))


def apply_patch(repository: Repository, tree: str, patch: Patch, folder: str) -> str:
    """Returns the new tree. Earlier wins may have moved or changed the lines around it."""
    failures = []
    for content, options in _ways(patch.content, folder):
        try:
            return repository.with_patch(tree, content, *options)
        except FindoutError as error:
            failures.append(_said(error))
    raise FindoutError("does_not_apply", f"{patch.name} does not apply ({failures[0]}).", _HOW)


def _as_git_wrote_it(content: bytes) -> bytes:
    encoding = encoding_of(content) or ""
    if encoding.startswith(("utf-16", "utf-32")):  # as PowerShell redirects
        content = content.decode(encoding).encode()
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    content = re.sub(rb"\x1b\[[0-9;]*m", b"", content) if content[:1] == b"\x1b" else content
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    # With CR after a header, an editor put it there. With CR only in hunks, it is the file's.
    if re.search(rb"^(\+\+\+ |diff --git ).*\r$", content, re.MULTILINE):
        content = content.replace(b"\r\n", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


def _ways(content: bytes, folder: str) -> Iterator[tuple[bytes, list[str]]]:
    """git names paths from the repository's top, and `diff` from where it ran."""
    prefixed = re.search(rb'^(--- "?a/|\+\+\+ "?b/|diff --git "?a/)', content, re.MULTILINE)
    roots = [[]] if folder == "." else [[], [f"--directory={folder}"]]
    for slack in ([], ["--3way"], ["-C1"]):
        for strip in ("-p1",) if prefixed else ("-p0", "-p1"):
            yield from ((content, [strip, *root, *slack]) for root in roots)
    if b"\r" not in content:  # for files that have CRLF
        yield re.sub(rb"(?m)^((?!--- |\+\+\+ )[-+ ].*)$", rb"\1\r", content), []


def _said(error: FindoutError) -> str:
    return error.message.partition("failed: ")[2].removeprefix("error: ").removesuffix(".")
