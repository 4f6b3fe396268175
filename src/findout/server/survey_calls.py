"""A survey's tool calls: record what was given, hand the rest to a worker, and wait a while."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anyio
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.agents.choose import HOST, configured_backend
from findout.research.text import pending_lines
from findout.research.worker import run_detached
from findout.server import replies
from findout.server.pages import first_that_fit, page_of
from findout.server.replies import off_loop, paged
from findout.store.errors import FindoutError
from findout.store.text import one_line, shorten
from findout.store.workspace import Store
from findout.survey.run import operations
from findout.survey.run.history import History
from findout.survey.run.view import Survey, survey_lines

_POLL_SECONDS = 0.05
_PROGRESS_SECONDS = 1.0
_PROMPT_BYTES = 9_400
_LISTS = ("dropped", "not_used", "failed_searches", "sources", "findings", "gaps", "aspects")


async def start(
    context: Context, store: Store, wait: float, asked: operations.Request
) -> CallToolResult:
    def begin() -> str:
        proposer = asked.backend or configured_backend(store.config()) or HOST
        request = replace(asked, backend=proposer, by_agent=True)
        return _hand_over(store, operations.start(store, request, _leave_to_worker))

    return await _attend(context, store, wait, begin)


async def answer(
    context: Context, store: Store, wait: float, id: str, given: dict[str, Any], ask: str | None
) -> CallToolResult:
    def begin() -> str:
        return _hand_over(store, operations.answer(store, id, given, _leave_to_worker, ask))

    return await _attend(context, store, wait, begin)


async def status(
    context: Context, store: Store, wait: float, id: str, retry: bool, ask: str | None, offset: int
) -> CallToolResult:
    def begin() -> str:
        if retry and operations.status(store, id).error:
            _hand_over(store, operations.resume(store, id, _leave_to_worker))
        return id

    return await _attend(context, store, wait, begin, ask, offset)


def report(store: Store, id: str, offset: int) -> CallToolResult:
    survey, text = operations.report(store, id)
    page, more = page_of(text, offset)
    return paged(page, survey.model_dump(include={"id", "status", "report"}) | {"text": page}, more)


def _leave_to_worker(history: History) -> None:
    """The server only records what it was given."""


def _hand_over(store: Store, survey: Survey) -> str:
    run_detached(store, survey.id)
    return survey.id


async def _attend(
    context: Context,
    store: Store,
    wait: float,
    begin: Callable[[], str],
    ask: str | None = None,
    offset: int = 0,
) -> CallToolResult:
    try:
        survey_id = await off_loop(begin)
        started = reported = time.monotonic()
        while time.monotonic() - started < wait and await off_loop(store.is_locked, survey_id):
            await anyio.sleep(_POLL_SECONDS)
            if time.monotonic() - reported > _PROGRESS_SECONDS:
                reported = time.monotonic()
                so_far = await off_loop(operations.status, store, survey_id)
                message = f"{so_far.searches} searches, {len(so_far.sources)} sources read"
                await context.report_progress(reported - started, None, message)
        return _reply(_showing(await off_loop(operations.status, store, survey_id), ask), offset)
    except FindoutError as error:
        return replies.error_reply(error)


def _showing(survey: Survey, ask_id: str | None) -> Survey:
    """With that ask as `pending`, since a reply has room for only one."""
    if ask_id is None or survey.status == "running":
        return survey
    waiting = {ask.id: ask for ask in (survey.pending, *survey.queue) if ask}
    if ask_id not in waiting:
        raise FindoutError(
            "stale_ask", f"{survey.id} is not waiting for that ask.", "Call again without `ask`."
        )
    return survey.model_copy(update={"pending": waiting.pop(ask_id), "queue": [*waiting.values()]})


def _reply(survey: Survey, offset: int) -> CallToolResult:
    lines, content, more = [*survey_lines(survey)], survey.to_json(), None
    content |= {"question": shorten(survey.question, 200), "dropped_count": len(survey.dropped)}
    room = 250 if survey.pending else 2000
    content |= {name: first_that_fit(content[name], room) for name in _LISTS}
    content["queue"] = [{"id": ask.id, "kind": ask.kind, "role": ask.role} for ask in survey.queue]
    if survey.pending:
        prompt, more = page_of(survey.pending.prompt, offset, _PROMPT_BYTES)
        content["pending"]["prompt"] = prompt
        lines = [lines[0], "", *pending_lines(replace(survey.pending, prompt=prompt))]
    content["answer"] = page_of(survey.answer, 0, 2500)[0]
    lines += ["", content["answer"]] if survey.answer else []
    content["next"] = _next_step(survey, more)
    text = "\n".join([*lines, "", f"Next: {content['next']}"])
    return replies.reply(text, content | {"next_offset": more})


def _next_step(survey: Survey, more: int | None) -> str:
    named = f'id="{survey.id}"'
    if survey.pending and more:
        return (
            f'The prompt goes on: call thread_status with {named}, ask="{survey.pending.id}" and '
            f"offset={more}."
        )
    if survey.pending:
        others = ", ".join(ask.id for ask in survey.queue)
        return f'Call thread_answer with {named}, ask="{survey.pending.id}" and your answer.' + (
            f" These wait too, in any order; thread_status shows each by `ask`: {others}."
        ) * bool(others)
    if survey.status == "running":
        return f"Call thread_status with {named}. The work goes on meanwhile."
    read = f"Call thread_report with {named} for the report." if survey.report else ""
    if survey.error and survey.error.code == "budget_spent":
        return (
            f"{read} To go on, a person runs `{survey.next}`. If you set the budget yourself, call "
            f"run_resume (of the toolset `more`) with {named} and a larger total as `budget`."
        ).strip()
    if survey.error:
        return (
            f"{read} {one_line(survey.error.next)} (or call thread_status with retry=true)".strip()
        )
    return read
