"""New tests that show nothing: those that are skipped, are empty or assert nothing."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from findout.project.checks.outline import ASSERTS, Line, added_to, outline
from findout.project.checks.weakening import SKIPS_ELSEWHERE, parsed

_ASSERTING = re.compile(r"(?i)_*(?:assert|expect|check|verify|fail)|raises$|warns$|\w+_call$")
_SKIPS = re.compile(r"\b(?:skip|skipTest|SkipTest|xfail|expectedFailure)\b|\bskip[iI]f\((?:True|1)")
_MAY_SKIP = re.compile(r"\b(?:skip\w*|SkipTest|importorskip|xfail)\b")
_HELPERS = re.compile(r"(?i)help|util|support|common|fixture|testing|shared")
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Scope = ast.Module | ast.ClassDef


def asserting_in(modules: Iterable[bytes]) -> dict[str, bool]:
    """For each function in these modules, whether it asserts, itself or through another."""
    trees = filter(None, map(parsed, modules))
    functions = [node for tree in trees for node in ast.walk(tree) if isinstance(node, _Function)]
    known = {each.name: False for each in functions}
    while found := [f.name for f in functions if not known[f.name] and _asserts(f.body, known)]:
        known |= dict.fromkeys(found, True)
    return known


def solid_python(old: bytes, new: bytes, helpers: dict[str, bool], *, skipped: bool) -> bytes:
    """The file less its hollow new tests, and less the new imports that nothing else uses.

    If a run `skipped` more tests than before, a test that may be skipped is taken to have been.
    """
    before, tree = parsed(old) or ast.Module([], []), parsed(new)
    if tree is None:
        return new
    whole, had = ast.dump(tree), {name for name, _, _ in _tests(before)}
    tests = list(_tests(tree))
    if not tests and not old and not _asserts(tree.body, helpers):  # a script
        return old
    for name, test, scopes in tests:
        marks = [*test.decorator_list, *(mark for scope in scopes for mark in _marks(scope))]
        said = "\n".join(map(ast.unparse, marks))
        said = re.sub(r"'[^']*'", "", said)
        may_skip = skipped and _MAY_SKIP.search(f"{said}\n{ast.unparse(test)}")
        if name not in had and (
            may_skip or _SKIPS.search(said) or not _asserts(test.body, helpers)
        ):
            scopes[-1].body[scopes[-1].body.index(test)] = ast.Pass()
    _drop_unused_imports(tree, before, helpers)
    return new if ast.dump(tree) == whole else ast.unparse(tree).encode()


def is_hollow_elsewhere(path: str, old: bytes, new: bytes) -> bool:
    """Whether all that was added is imports, or tests of which none runs and asserts."""
    lines = outline(path, new)
    added, lost = added_to(outline(path, old), lines)
    tests = [line for line in added if line.opens_a_test]
    if lost or not tests:
        return not lost and not added
    numbers = {line.number for line in added}
    old_tests = [line for line in lines if line.opens_a_test and line.number not in numbers]
    if any(line.is_in(test) for line in added for test in old_tests):
        return False
    return not any(_is_solid(test, lines) for test in tests)


def _is_solid(test: Line, lines: list[Line]) -> bool:
    body = [test, *(line for line in lines if line.is_in(test))]
    above = [line for line in lines if 0 < test.number - line.number < 3 and line.code[0] in "#@"]
    if any(SKIPS_ELSEWHERE.search(line.code) for line in (*test.within, *above, *body[:2])):
        return False
    code = re.split(r"\{|=>|\bdo\b", test.code, maxsplit=1)[-1]
    code += "".join(f"\n{line.code}" for line in body[1:])
    if ASSERTS.search(code) or any(ASSERTS.search(line.code) for line in above):
        return True
    helping = [
        each.code
        for line in lines
        if (_HELPERS.search(line.text) if line.is_import else ASSERTS.search(line.code))
        and not any(each.opens_a_test for each in (*line.within, line))
        for each in (*line.within, line)
    ]
    called = set(re.findall(r"(\w+)(?:\.\w+)?\(", code)) - {"function", "async"}
    hands_on = test.code.startswith("func") and re.search(r"\w\(t[,)]", code)  # Go's helpers
    return bool(hands_on or called & set(re.findall(r"\w+", " ".join(helping))))


def _tests(*scopes: _Scope) -> Iterator[tuple[str, _Function, Sequence[_Scope]]]:
    for node in scopes[-1].body:
        if isinstance(node, ast.ClassDef):
            yield from _tests(*scopes, node)
        elif isinstance(node, _Function) and node.name.startswith("test"):
            names = (getattr(each, "name", "") for each in (*scopes, node))
            yield ".".join(names), node, scopes


def _marks(scope: _Scope) -> Iterator[ast.AST]:
    yield from getattr(scope, "decorator_list", ())
    yield from (node for node in scope.body if ast.unparse(node).startswith("pytestmark"))


def _asserts(body: Iterable[ast.AST], helpers: dict[str, bool]) -> bool:
    """Whether an assertion that could fail is reached."""
    for node in body:
        inner = list(ast.iter_child_nodes(node))
        match node:
            case ast.Expr(ast.Call(func)) | ast.Raise(ast.Call(func)) if _SKIPS.search(
                ast.unparse(func)
            ):
                return False
            case ast.Return():
                return _asserts(inner, helpers)
            case ast.Assert(test) if not _is_fixed(test) or ast.unparse(test) in ("False", "0"):
                return True
            case ast.Raise():
                return True
            case ast.Call() if _is_an_assertion(node, helpers):
                return True
            case ast.If(ast.Constant(value)) if not value:
                inner = [*node.orelse]
            case ast.Try(handlers=handlers) if any(map(_swallows, handlers)):
                inner = [*handlers, *node.orelse, *node.finalbody]
        if _asserts(inner, helpers):
            return True
    return False


def _is_an_assertion(call: ast.Call, helpers: dict[str, bool]) -> bool:
    name = ast.unparse(call.func).rpartition(".")[2]
    if any(each.arg == "check" and ast.unparse(each.value) != "False" for each in call.keywords):
        return True
    if name in helpers:
        return helpers[name]
    is_fixed = all(map(_is_fixed, call.args)) and not call.keywords
    if name in ("exit", "_exit"):
        return not is_fixed or any(ast.unparse(each) not in ("0", "None") for each in call.args)
    is_idle = is_fixed and re.match(r"assert[A-Z]", name)
    return bool(_ASSERTING.match(name) or name in ("testmod", "testfile")) and not is_idle


def _is_fixed(node: ast.AST) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


def _swallows(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else "Exception"
    return bool(re.search(r"\b(?:AssertionError|(?:Base)?Exception)\b", caught))


def _drop_unused_imports(tree: ast.Module, before: ast.Module, helpers: dict[str, bool]) -> None:
    imports = ast.Import | ast.ImportFrom
    had = {each.name for node in before.body if isinstance(node, imports) for each in node.names}
    rest = "\n".join(ast.unparse(node) for node in tree.body if not isinstance(node, imports))
    used = {*re.findall(r"\w+", rest), *had, *helpers, "*", "annotations", "pytest", "unittest"}
    for at, node in enumerate(tree.body):
        if isinstance(node, imports):
            node.names = [
                each
                for each in node.names
                if each.name in had or (each.asname or each.name).partition(".")[0] in used
            ]
            tree.body[at] = node if node.names else ast.Pass()
