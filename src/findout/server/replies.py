"""Tool replies: text for the agent to read, and the CLI's JSON as structured content."""

from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from mcp.types import CallToolResult, TextContent

from findout.store.errors import FindoutError, plain_os_errors

Result = TypeVar("Result")

# A reply holds a page twice, as text and as structured content, and should stay under 25 KB.
PAGE_BYTES = 9_000


def reply(text: str, content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(type="text", text=text)], structured_content=content, is_error=is_error
    )


def error_reply(error: FindoutError) -> CallToolResult:
    return reply(f"{error.code}: {error}", {"error": error.to_json()}, is_error=True)


def paged(text: str, content: dict[str, Any], more: int | None) -> CallToolResult:
    rest = f"\n\n[There is more: call again with offset={more}.]" if more else ""
    return reply(text + rest, content | {"next_offset": more})


async def off_loop(operation: Callable[..., Result], *arguments: object) -> Result:
    with plain_os_errors():
        return await anyio.to_thread.run_sync(operation, *arguments)


async def answered(operation: Callable[..., CallToolResult], *arguments: object) -> CallToolResult:
    try:
        return await off_loop(operation, *arguments)
    except FindoutError as error:
        return error_reply(error)
