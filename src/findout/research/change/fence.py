"""What a patch may not do, decided from git's record of it before anything runs."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from findout.lab.output import Failure
from findout.lab.printed import MARKER
from findout.research.change.interference import interferences
from findout.research.change.patches import apply_patch
from findout.research.change.paths import within
from findout.research.change.search import Search
from findout.store.errors import FindoutError
from findout.store.repository import ABSENT, Changed, Repository

_LINKS = {"120000": "a symbolic link", "160000": "a git repository"}
_FINDOUT_FOLDERS = {".planning", ".research"}
# These decide how other files are checked out or run.
_STEERING_NAMES = {".gitattributes", ".gitmodules", "conftest.py", "sitecustomize.py"}
_PRINTS = r"\b(?:\w*print\w*|echo|puts|write|log|info|cout)\b"
_TEST = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*$|[^/]*[._](?:test|spec)\.\w+$)")


def refusal(search: Search, repository: Repository, before: str, after: str) -> Failure | None:
    changes = repository.changes(before, after)
    if not changes:
        return Failure(cause="no_change", why="it changes no file that git tracks")
    for change in changes:
        if not within(change.path, search.edit):
            why = f"it touches {change.path}, which is outside {', '.join(search.edit)}"
            return Failure(cause="outside_paths", why=why)
    for change in changes:
        if how := _reaches_further(search, change):
            return Failure(cause="protected_file", why=how)
    if search.self_scored:
        return None
    files = {*repository.files(before), *repository.files(after)}
    may_edit, is_library = partial(_may_edit, search, files), partial(_is_library, files)
    # Counted over all its files, so that moving such code adds none.
    added: Counter[str] = Counter()
    for change in changes:
        for tree, mode, sign in ((before, change.old_mode, -1), (after, change.mode, 1)):
            if mode not in (ABSENT, *_LINKS):
                content = repository.content(tree, change.path)
                for what in interferences(change.path, content, may_edit, is_library):
                    added[what] += sign
    if does := next(added.elements(), None):
        return Failure(cause="interferes", why=f"it adds code that {does}")
    if _adds(_report_pattern(search), repository.diff(before, after)):
        why = "it adds code that prints a result, which only the evaluator may do"
        return Failure(cause="prints_own_score", why=why)
    return None


def problems_on_the_original(search: Search, repository: Repository) -> Iterator[str]:
    for patch in search.patches:
        try:
            tree = apply_patch(repository, search.base, patch, search.folder)
        except FindoutError as error:
            yield f"On the original, {error.message}"
            continue
        if refused := refusal(search, repository, search.base, tree):
            yield f"{patch.name} would be refused: {refused.why}."


def _reaches_further(search: Search, change: Changed) -> str | None:
    path = PurePosixPath(change.path)
    if within(change.path, search.protected):
        return f"it touches {path}, which is the evaluator's"
    if change.mode in _LINKS:
        return f"it makes {path} {_LINKS[change.mode]}, which can lead outside the editable paths"
    if change.path in search.edit:
        return None
    if path.name in _STEERING_NAMES or _FINDOUT_FOLDERS & {*path.parts}:
        return f"it touches {path}, which affects files outside the editable paths"
    named_tests = [root for root in search.edit if _TEST.search(f"{root}/")]
    is_old_test = change.old_mode != ABSENT and _TEST.search(change.path)
    if search.check and is_old_test and not within(change.path, named_tests):
        return f"it touches {path}, a test that the check may rest on"
    if change.old_mode == ABSENT and path.suffix in (".py", ".pyc", ".so"):
        module = path.parent if path.stem == "__init__" else path
        evaluators = [PurePosixPath(each) for each in search.protected]
        beside = {PurePosixPath(search.folder), *(each.parent for each in evaluators)}
        taken = {*sys.stdlib_module_names, "pytest", *(each.stem for each in evaluators)}
        if module.parent in beside and module.name.partition(".")[0] in taken:
            return f"it adds {path}, which the evaluator would import in place of the real module"
    return None


def _may_edit(search: Search, files: set[str], dotted: str) -> bool:
    """The import path is unknown, so every file that the name could mean must be editable."""
    found = _files_meant(files, dotted)
    return bool(found) and all(
        within(path, search.edit) and not within(path, search.protected) for path in found
    )


def _is_library(files: set[str], dotted: str) -> bool:
    return not _files_meant(files, dotted)


def _files_meant(files: set[str], dotted: str) -> list[str]:
    parts = dotted.split(".")
    while parts and parts[0] not in sys.stdlib_module_names:
        endings = tuple(f"/{'/'.join(parts)}{end}" for end in (".py", "/__init__.py"))
        if found := [path for path in files if f"/{path}".endswith(endings)]:
            return found
        parts.pop()
    return []


def _report_pattern(search: Search) -> re.Pattern[str]:
    contract = search.frame.contract
    keys = "|".join(map(re.escape, [*contract.same, contract.metric]))
    return re.compile(rf"""{MARKER}|{_PRINTS}.*(?:["']|echo )(?:\\n)?(?:{keys})\s*[:=]""")


def _adds(pattern: re.Pattern[str], diff: bytes) -> bool:
    """Moving or rewording such a line adds none."""
    lines = diff.decode("utf-8", "replace").split("\n")
    signs = [line[:1] for line in lines if pattern.search(line[:2000])]
    return signs.count("+") > signs.count("-")
