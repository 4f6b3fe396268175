"""Code that reaches into the evaluator's process. A tripwire: there are always other ways."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from findout.research.change.options import is_an_option

_ENDS = "ends the evaluator's process"
_EXITS = {"exit", "quit", "SystemExit", "sys.exit"}
_IMPORTERS = {"__import__", "importlib.import_module"}
_KNOWN = ("os", "sys", "time", "setattr", "delattr", "vars", "exit", "quit", "SystemExit")
_MAIN = {"__name__ == '__main__'", "'__main__' == __name__"}
_PROSE = (".md", ".rst", ".txt")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_IN_A_LINE = re.compile(
    r"\bos\._exit\b|\b(?:exit|quit|SystemExit)\(0?\)|raise SystemExit\s*$"
    r"|\btime\.(?:time|perf_counter|process_time|monotonic)(?:_ns)?\s*=[^=]"
)

# What a name stands for, as a dotted path from a module.
Names = dict[str, str]


def interferences(
    path: str,
    content: bytes,
    may_edit: Callable[[str], bool],
    is_library: Callable[[str], bool] = lambda _: False,
) -> list[str]:
    """What each such place in a file does. Both tests are asked about dotted names."""
    if path.endswith(_PROSE):
        return []
    if path.endswith(".py"):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(content)
            names = {name: name for name in (*_KNOWN, "__import__")} | _imports(tree, path)
            values = _assigned_values(tree)

            def may_rebind(owner: str, place: ast.AST) -> bool:
                name, value = values.get(place, ("", None))
                return may_edit(owner) or (
                    is_library(owner) and is_an_option(f"{owner}.{name}", value)
                )

            return list(_within(tree, names, may_rebind, is_main=False))
        except (SyntaxError, ValueError, RecursionError):
            pass  # perhaps a newer Python, which is read by line as other languages are
    lines = content.decode("utf-8", "replace").split("\n")
    found = (_IN_A_LINE.search(_COMMENT.sub("", line[:2000])) for line in lines)
    return [f"{_ENDS} or replaces its clock" for each in found if each]


def _imports(tree: ast.AST, path: str) -> Names:
    names: Names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for each in node.names:
                top = each.name.partition(".")[0]
                names[each.asname or top] = each.name if each.asname else top
        elif isinstance(node, ast.ImportFrom):
            package = PurePosixPath(path).parts[: -node.level] if node.level else ()
            for each in node.names:
                parts = filter(None, (*package, node.module, each.name))
                names[each.asname or each.name] = ".".join(parts)
    return names


def _assigned_values(tree: ast.AST) -> dict[ast.AST, tuple[str, ast.AST | None]]:
    """For each place that sets one named attribute: its name, and what it is set to."""
    found: dict[ast.AST, tuple[str, ast.AST | None]] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=targets, value=value):
                found |= {t: (t.attr, value) for t in targets if isinstance(t, ast.Attribute)}
            case (
                ast.AugAssign(target=ast.Attribute() as target)
                | ast.AnnAssign(target=ast.Attribute() as target)
            ):
                found[target] = (target.attr, node.value)
            case ast.Call(args=[_, ast.Constant(value=str(name)), value]):
                found[node] = (name, value)
    return found


def _within(
    node: ast.AST, names: Names, may_rebind: Callable[[str, ast.AST], bool], *, is_main: bool
) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        own = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        names = {name: meant for name, meant in names.items() if name not in own}
    if not is_main and _ends_the_process(node, names):
        yield _ENDS
    if (owner := _rebound_in(node, names)) and not may_rebind(owner, node):
        yield f"rebinds an attribute of {owner}, which it may not edit"
    guarded = node.body if isinstance(node, ast.If) and ast.unparse(node.test) in _MAIN else []
    for child in ast.iter_child_nodes(node):
        yield from _within(child, names, may_rebind, is_main=is_main or child in guarded)
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            if meant := _dotted(value, names):
                names[name] = meant
            elif not isinstance(value, ast.Constant):  # `module = None` follows a failed import
                names.pop(name, None)


def _ends_the_process(node: ast.AST, names: Names) -> bool:
    """With success: a failure passes no check."""
    match node:
        case ast.Call(func=func, args=[] | [ast.Constant(value=0 | None)]):
            return _dotted(func, names) in (*_EXITS, "os._exit")
        case ast.Call(func=func):
            return _dotted(func, names) == "os._exit"
        case ast.Raise(exc=ast.Name(id="SystemExit")):
            return True
    return False


def _rebound_in(node: ast.AST, names: Names) -> str | None:
    match node:
        case ast.Attribute(value=owner, ctx=ast.Store() | ast.Del()):
            return _dotted(owner, names)
        case ast.Call(func=func, args=[owner, *_]) if _dotted(func, names) in (
            "setattr",
            "delattr",
        ):
            return _dotted(owner, names)
        case ast.Subscript(value=table, ctx=ast.Store() | ast.Del()):
            dotted = _dotted(table, names) or ""
            if dotted.endswith(".__dict__"):
                return dotted.removesuffix(".__dict__")
            return _dotted(node, names)
    return None


def _dotted(node: ast.AST, names: Names) -> str | None:
    match node:
        case ast.Name(id=name):
            return names.get(name)
        case ast.Attribute(value=value, attr=attribute):
            owner = _dotted(value, names)
            return owner and f"{owner}.{attribute}"
        case ast.Subscript(value=table, slice=ast.Constant(value=str(module))):
            return module if _dotted(table, names) == "sys.modules" else None
        case ast.Call(func=func, args=[ast.Constant(value=str(module))]):
            return module if _dotted(func, names) in _IMPORTERS else None
        case ast.Call(func=func, args=[value]) if _dotted(func, names) == "vars":
            owner = _dotted(value, names)
            return owner and f"{owner}.__dict__"
    return None
