"""Whether a new version of a test file still holds everything that the old one did."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from findout.lab.rig import is_code
from findout.project.checks.outline import Line, added_to, outline

_SKIPS_IN_PYTHON = re.compile(
    r"\b(?:skip|skipif|skipIf|skipUnless|skipTest|SkipTest|importorskip|xfail|expectedFailure"
    r"|pytestmark|load_tests|__test__|collect_ignore\w*|pytest_\w+|autouse)\b"
)
SKIPS_ELSEWHERE = re.compile(
    r"\.(?:skip|only|todo)\b|\b(?:xit|xdescribe|xtest|fit|fdescribe)\(|\bt\.Skip|#\[ignore"
    r"|@(?:Disabled|Ignore)|\bskip:|^exit(?: 0)?$|^return;?$|^/\*(?!.*\*/)|^set \+e|^\.IGNORE"
)
_EXITS = re.compile(r"(?:sys\.exit|os\._exit|exit|quit)\(0?\)|raise SystemExit")
_ASSERTION = re.compile(
    r"(?i)(?:await |t\.|self\.|\$this->)?(?:assert|expect|require\.|refute)[\w.!]* ?[( ](?! ?=)"
    r"|t\.\w+\(|\[\[? "
)
_LEAVES = re.compile(
    r"\b(?:return|continue|break)\b|\b(?:process\.exit|os\.Exit|exit)(?:\(0?\)| 0)"
)
_BRANCH = re.compile(r"(?:\} ?)?(?:if|else|unless|for|while|try|catch|switch|begin)\b|\{$")
_DANGLES = re.compile(r"(?:if|while|for) ?\(.*\)$|.*(?:&&|\|\||=>|\belse)$")
_REBINDS = re.compile(
    r"(?:global(?:This)?\.|(?:const|let|var) )?(?:assert|expect|test|it|describe)(?:\.\w+)* ?=[^=]"
    r"|function (?:assert|expect|test|it|describe)\(|process\.on\(.*(?:exit|uncaught)"
)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def weakened(path: str, old: bytes, new: bytes) -> str | None:
    """How it is weaker, in words that follow "it"."""
    if path.endswith(".py") and (before := parsed(old)):
        after = parsed(new)
        if after is None:
            return "leaves it unreadable as Python"
        if any(map(_asserts, before.body)):  # a script, which runs from the top
            return _in_order("the script", before.body, after.body)
        return _scope(before.body, after.body)
    if not is_code(Path(path)) and not path.endswith((".tsx", ".jsx", ".bats")):
        return None if old.splitlines() == new.splitlines() else "changes what it holds"
    return _by_line(outline(path, old), outline(path, new))


def steers_the_runner(content: bytes) -> bool:
    """Of a new conftest.py, which may hold fixtures and no more."""
    return bool(_SKIPS_IN_PYTHON.search(content.decode("utf-8", "replace")))


def _by_line(was: list[Line], now: list[Line]) -> str | None:
    added, lost = added_to(was, now)
    if lost:
        return f"changes, wraps or removes the line {lost.text[:60]!r}"
    if any(SKIPS_ELSEWHERE.search(line.code) for line in added):
        return "skips tests"
    new = {line.number for line in added}
    kept = [e for e in now if e.number not in new and not (e.is_import or e.only_closes)]
    following = dict(zip((line.number for line in now), now[1:], strict=False))
    for line in added:
        old_blocks = [each for each in line.within if each.number not in new]
        new_blocks = line.within[len(old_blocks) :]
        if not new_blocks and _REBINDS.match(line.text):
            return f"replaces what the tests use, with {line.text[:60]!r}"
        test = next((each for each in reversed(old_blocks) if each.opens_a_test), None)
        block = test or (old_blocks[-1] if old_blocks else None)
        if not any(e.number > line.number and (not block or e.is_in(block)) for e in kept):
            continue  # no old line comes after it, so it can undo none
        is_a_case = line.code.endswith(",") or line.opens_a_test
        is_foreign = test and not (new_blocks or is_a_case or _ASSERTION.match(line.code))
        runs_here = all(_BRANCH.match(each.code) for each in new_blocks)
        leaves = _LEAVES.search(re.split(r"=>|\bfunc|\bfn\b", line.code)[0])
        guards = _DANGLES.match(line.code) and following[line.number].number not in new
        if is_foreign or (runs_here and (leaves or guards)):
            return f"adds {line.text[:60]!r}, which could undo the assertions below it"
    return None


def _scope(old: Sequence[ast.stmt], new: Sequence[ast.stmt]) -> str | None:
    """A module or a class. Definitions may move, and new ones may go anywhere."""
    defined = {node.name: node for node in new if isinstance(node, _Definition)}  # the last counts
    known = {node.name: node for node in old if isinstance(node, _Definition)}
    for name, node in known.items():
        if name not in defined:
            return f"removes {name}"
        if how := _definition(node, defined[name]):
            return how
    added = [node for node in _plain(new) if not isinstance(node, _Definition)]
    for was in (node for node in _plain(old) if not isinstance(node, _Definition)):
        same = next((node for node in added if _extends(was, node)), None)
        if same is None:
            return f"changes or removes `{_shown(was)}`"
        added.remove(same)
    bound, imported = _bindings(old), _bindings(new)
    for name, source in bound.items():
        if imported.get(name, source) != source or name in _bindings(added):
            return f"gives {name} another meaning"
    added += [
        node
        for name, node in defined.items()
        if name not in known and not name.lower().startswith("test") and not _is_case(node)
    ]
    for extra in added:
        if _SKIPS_IN_PYTHON.search(text := ast.unparse(extra)) or _EXITS.match(text):
            return f"skips tests, with `{_shown(extra)}`"
        if _replaces(extra, bound):
            return f"replaces what the tests use, with `{_shown(extra)}`"
    return None


def _definition(old: _Definition, new: _Definition) -> str | None:
    if not _extends(old.decorator_list, new.decorator_list):
        return f"skips {old.name}, or changes its decorators"
    if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
        same = _extends(old.bases, new.bases)
        return _scope(old.body, new.body) if same else f"changes the bases of {old.name}"
    if type(old) is not type(new):
        return f"replaces {old.name}"
    return _in_order(old.name, old.body, new.body)


def _in_order(name: str, old: Sequence[ast.stmt], new: Sequence[ast.stmt]) -> str | None:
    waiting = _plain(old)
    for node in _plain(new):
        if waiting and ast.dump(node) == ast.dump(waiting[0]):
            waiting.pop(0)
        elif _SKIPS_IN_PYTHON.search(ast.unparse(node)):
            return f"skips {name}"
        elif waiting and not _asserts(node):  # it could undo the assertions below it
            break
    return f"changes {name}, at `{_shown(waiting[0])}`" if waiting else None


def _extends(old: object, new: object) -> bool:
    """The same, but that a list of cases may have grown."""
    if isinstance(old, ast.List | ast.Tuple) and type(new) is type(old):
        return {*map(ast.dump, old.elts)} <= {*map(ast.dump, new.elts)}
    if isinstance(old, ast.AST) and type(new) is type(old) and not isinstance(old, ast.Assert):
        return all(_extends(getattr(old, name), getattr(new, name)) for name in old._fields)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_extends, old, new))
    if isinstance(old, ast.AST) and isinstance(new, ast.AST):
        return ast.dump(old) == ast.dump(new)
    return old == new


def _plain(body: Iterable[ast.stmt]) -> list[ast.stmt]:
    """Less docstrings and imports."""
    return [
        node
        for node in body
        if not isinstance(node, ast.Import | ast.ImportFrom | ast.Pass)
        and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]


def _bindings(body: Iterable[ast.stmt]) -> dict[str, str]:
    """Each name, and what kind of thing it is. An import may follow code that has moved."""
    names: dict[str, str] = {}
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names |= {each.asname or each.name: f"import {each.name}" for each in node.names}
        elif isinstance(node, _Definition):
            names[node.name] = "definition"
        elif isinstance(node, ast.Assign):
            names |= {each.id: "value" for each in node.targets if isinstance(each, ast.Name)}
    return names


def _replaces(node: ast.stmt, names: Iterable[str]) -> bool:
    if isinstance(node, _Definition):
        return bool(re.match(r"assert[A-Z]|(?:fail|run)$", node.name))
    targets = node.targets if isinstance(node, ast.Assign | ast.Delete) else []
    return any(ast.unparse(target).partition(".")[0] in names for target in targets)


def _is_case(node: ast.stmt) -> bool:
    return isinstance(node, ast.ClassDef) and "Test" in ast.unparse(node).partition(":")[0]


def _asserts(node: ast.stmt) -> bool:
    return bool(re.match(r"assert\b|self\.assert\w+\(", ast.unparse(node)))


def parsed(content: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(content)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _shown(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0][:60]
