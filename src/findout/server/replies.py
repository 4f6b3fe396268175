"""Tool replies: text for the agent to read, and the CLI's JSON as structured content."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import anyio
from mcp.types import CallToolResult, TextContent

from findout.server.pages import first_that_fit, page_of, size_of
from findout.store.errors import FindoutError, plain_os_errors
from findout.store.text import shorten

Result = TypeVar("Result")

_CONTENT_BYTES = 13_000


def reply(text: str, content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(type="text", text=sendable(text))],
        structured_content=sendable(content),
        is_error=is_error,
    )


def sendable(value: Any) -> Any:
    """A file name that is not UTF-8 holds lone surrogates, on which the SDK ends the server."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
    if isinstance(value, dict):
        return {sendable(key): sendable(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [sendable(part) for part in value]
    return value


def error_reply(error: FindoutError) -> CallToolResult:
    return reply(f"{error.code}: {error}", {"error": error.to_json()}, is_error=True)


def paged(text: str, content: dict[str, Any], more: int | None) -> CallToolResult:
    rest = f"\n\n[There is more: call again with offset={more}.]" if more else ""
    return reply(text + rest, content | {"next_offset": more})


def fitted(
    content: dict[str, Any], lines: Iterable[str] | None = None, offset: int = 0
) -> CallToolResult:
    """A page of `lines`, or else of the JSON. Lists in `content` that do not fit are cut, and
    `cut` names them."""
    whole = json.dumps(content, indent=0, ensure_ascii=False) if lines is None else "\n".join(lines)
    page, more = page_of(whole, offset)
    content = {k: shorten(v, 1000) if isinstance(v, str) else v for k, v in content.items()}
    lists = sorted(
        (k for k, v in content.items() if isinstance(v, list)), key=lambda k: size_of(content[k])
    )
    shown, room = dict(content), _CONTENT_BYTES - size_of(content | dict.fromkeys(lists))
    for name in lists:
        shown[name] = first_that_fit(content[name], room)
        room -= size_of(shown[name])
    cut = [name for name in lists if shown[name] != content[name]]
    return paged(page, shown | ({"cut": cut} if cut else {}), more)


async def off_loop(operation: Callable[..., Result], *arguments: object) -> Result:
    with plain_os_errors():
        return await anyio.to_thread.run_sync(operation, *arguments)
