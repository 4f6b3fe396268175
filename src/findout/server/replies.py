"""Tool replies: text for the agent to read, and the CLI's JSON as structured content."""

from typing import TYPE_CHECKING, Any

from mcp.types import CallToolResult, TextContent

from findout.store.errors import FindoutError
from findout.store.text import one_line, shorten

if TYPE_CHECKING:
    from findout.research.view import Thread, ThreadList

PAGE_CHARACTERS = 10_000
THREADS_A_PAGE = 40


def reply(text: str, content: dict[str, Any], *, is_error: bool = False) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(type="text", text=text)], structured_content=content, is_error=is_error
    )


def error_reply(error: FindoutError) -> CallToolResult:
    return reply(f"{error.code}: {error}", {"error": error.to_json()}, is_error=True)


def thread_reply(thread: "Thread") -> CallToolResult:
    from findout.research.text import pending_lines, thread_lines

    lines = [f"Thread: {thread.id}", *thread_lines(thread)]
    if thread.pending:
        lines += ["", *pending_lines(thread.pending)]
    next_step = _next_step(thread)
    return reply(
        "\n".join([*lines, "", f"Next: {next_step}"]), thread.to_json() | {"next": next_step}
    )


def list_reply(found: "ThreadList", offset: int) -> CallToolResult:
    end = offset + THREADS_A_PAGE
    page = [
        {"id": each.id, "status": each.status, "question": shorten(one_line(each.question), 150)}
        for each in found.threads[offset:end]
    ]
    unreadable = [each.to_json() for each in found.unreadable[:THREADS_A_PAGE]]
    more = end if end < len(found.threads) else None
    lines = [f"{each['status']}: {each['id']} ({each['question']})" for each in page]
    lines += [f"unreadable: {each['id']} ({each['error']['message']})" for each in unreadable]
    lines += [f"There are more: call again with offset={more}."] if more else []
    return reply(
        "\n".join(lines) or "No threads.",
        {"threads": page, "unreadable": unreadable, "next_offset": more},
    )


def report_reply(thread: "Thread", text: str, offset: int) -> CallToolResult:
    end = offset + PAGE_CHARACTERS
    more = end if end < len(text) else None
    page = text[offset:end]
    content = {
        "id": thread.id,
        "status": thread.status,
        "finding": thread.finding,
        "text": page,
        "next_offset": more,
    }
    return reply(
        page + (f"\n\n[There is more: call again with offset={more}.]" if more else ""), content
    )


def _next_step(thread: "Thread") -> str:
    if thread.error:
        return f"{thread.error.next} (or call thread_status with retry=true)"
    if thread.pending and thread.pending.kind == "ask":
        return (
            f'Call thread_answer with id="{thread.id}", ask="{thread.pending.id}" and your answer.'
        )
    if thread.pending:
        return (
            "Only a person can approve this gate. Show them the text above, and ask them to run "
            f"`{thread.next}`. Do not run it for them. Then call thread_status."
        )
    if thread.status == "running":
        return f'Call thread_status with id="{thread.id}". The work goes on meanwhile.'
    return f'Call thread_report with id="{thread.id}" for the full finding.'
