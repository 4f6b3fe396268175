"""Telling a library's option from code that is swapped in."""

import ast
import sys

# A plain value can do harm here too, so nothing in them is an option.
_RUNNERS = {"__main__", "pytest", "_pytest", "pytest_benchmark", "pyperf", "hypothesis", "findout"}
_STANDARD_WITH_OPTIONS = {"logging", "re", "tempfile", "gc", "decimal", "warnings"}
_STANDARD_OPTIONS = {"sys.dont_write_bytecode", "sys.tracebacklimit"}
_HOLD_OPTIONS = {"backends", "config", "options", "settings", "flags"}
_CONVERSIONS = {"bool", "int", "float", "str"}


def is_an_option(dotted: str, value: ast.AST | None) -> bool:
    """Whether `dotted = value` only sets an option, if `dotted` is no part of the project."""
    top, *between, _ = dotted.split(".")
    if top in _RUNNERS or value is None:
        return False
    if top in sys.stdlib_module_names:
        return (top in _STANDARD_WITH_OPTIONS or dotted in _STANDARD_OPTIONS) and _is_plain(value)
    if _HOLD_OPTIONS.intersection(between):
        return not isinstance(value, ast.Lambda)
    return _is_plain(value)


def _is_plain(value: ast.AST) -> bool:
    """It cannot be a function or a class."""
    match value:
        case ast.Constant() | ast.JoinedStr() | ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.UnaryOp(operand=only):
            return _is_plain(only)
        case ast.BinOp(left=one, right=other) | ast.IfExp(body=one, orelse=other):
            return _is_plain(one) and _is_plain(other)
        case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.BoolOp(values=parts):
            return all(map(_is_plain, parts))
        case ast.Call(func=ast.Name(id=name)):
            return name in _CONVERSIONS
    return False
