"""What a patch may not do, decided from git's record of it before anything runs."""

import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from findout.lab.output import Failure
from findout.lab.printed import MARKER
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
# Each lets a patch pass a silent check, or win a timing, without doing the work.
_INTERFERES = re.compile(
    r"\bos\._exit\b|\b(?:exit|quit|SystemExit)\(0?\)|raise SystemExit\s*$"
    r"|\btime\.(?:time|perf_counter|process_time|monotonic)(?:_ns)?\s*=[^=]"
)
_TEST = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*$|[^/]*[._](?:test|spec)\.\w+$)")


def refusal(search: Search, changes: list[Changed], diff: bytes) -> Failure | None:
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
    if _adds(_INTERFERES, diff):
        why = "it adds code that ends the evaluator's process or replaces its clock"
        return Failure(cause="interferes", why=why)
    if _adds(_report_pattern(search), diff):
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
        changes, diff = repository.changes(search.base, tree), repository.diff(search.base, tree)
        if refused := refusal(search, changes, diff):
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


def _report_pattern(search: Search) -> re.Pattern[str]:
    contract = search.frame.contract
    keys = "|".join(map(re.escape, [*contract.same, contract.metric]))
    return re.compile(rf"""{MARKER}|{_PRINTS}.*(?:["']|echo )(?:\\n)?(?:{keys})\s*[:=]""")


def _adds(pattern: re.Pattern[str], diff: bytes) -> bool:
    """Moving or rewording such a line adds none."""
    lines = diff.decode("utf-8", "replace").split("\n")
    signs = [line[:1] for line in lines if pattern.search(line[:2000])]
    return signs.count("+") > signs.count("-")
