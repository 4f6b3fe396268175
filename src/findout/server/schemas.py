"""JSON schemas from a tool's annotations.

The SDK builds a pydantic model for every tool at start-up, which takes longer than all else that
findout adds to it, and writes a schema twice this size.
"""

import inspect
from collections.abc import Callable, Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from mcp.server.mcpserver import Context
from pydantic.fields import FieldInfo

Schema = dict[str, Any]

_TYPES = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    NoneType: "null",
}
_BOUNDS = {"ge": "minimum", "le": "maximum"}


def parameters_of(function: Callable[..., object]) -> Iterator[inspect.Parameter]:
    return (
        p for p in inspect.signature(function).parameters.values() if p.annotation is not Context
    )


def input_schema(function: Callable[..., object]) -> Schema:
    properties, required = {}, []
    for each in parameters_of(function):
        properties[each.name] = schema_of(each.annotation)
        if each.default is each.empty:
            required.append(each.name)
        elif each.default:
            properties[each.name]["default"] = each.default
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def schema_of(annotation: Any) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation in (Any, object):
        return {}
    if origin is Annotated:
        schema = schema_of(arguments[0])
        for field in (each for each in arguments[1:] if isinstance(each, FieldInfo)):
            schema |= {"description": field.description} if field.description else {}
            for bound in field.metadata:
                schema |= {
                    to: getattr(bound, name) for name, to in _BOUNDS.items() if hasattr(bound, name)
                }
        return schema
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (Union, UnionType):
        parts = [schema_of(each) for each in arguments]
        merged = {key: value for part in parts for key, value in part.items()}
        if "enum" in merged and NoneType in arguments:
            merged["enum"] = [*merged["enum"], None]
        return merged | {"type": [part["type"] for part in parts]}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0])}
    return {"type": _TYPES[origin or annotation]}
