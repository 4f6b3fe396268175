"""A survey's tool calls: record what was given, hand the rest to a worker, and wait a while."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.research.text import pending_lines
from findout.research.worker import Leave, handing_over
from findout.server import replies
from findout.server.attending import Attended
from findout.server.pages import first_that_fit, page_of
from findout.server.replies import paged
from findout.server.tools import Reply
from findout.store.errors import FindoutError
from findout.store.text import one_line, shorten
from findout.store.workspace import Store
from findout.survey.run import operations
from findout.survey.run.view import Survey, survey_lines

_PROMPT_BYTES = 9_400
_LISTS = ("dropped", "not_used", "failed_searches", "sources", "findings", "gaps", "aspects")


async def start(context: Context, store: Store, wait: float, asked: operations.Request) -> Reply:
    def begin() -> str:
        with _handing_over(store) as to_worker:
            return operations.start(store, replace(asked, by_agent=True), to_worker).id

    return await _attend(context, store, wait, begin)


async def answer(
    context: Context, store: Store, wait: float, id: str, given: dict[str, Any], ask: str | None
) -> Reply:
    def begin() -> str:
        with _handing_over(store) as to_worker:
            return operations.answer(store, id, given, to_worker, ask).id

    return await _attend(context, store, wait, begin)


async def status(
    context: Context, store: Store, wait: float, id: str, retry: bool, ask: str | None, offset: int
) -> Reply:
    def begin() -> str:
        if retry and operations.status(store, id).error:
            resume(store, id, None, None)
        return id

    return await _attend(context, store, wait, begin, ask, offset)


def resume(store: Store, id: str, budget: str | None, backend: str | None) -> None:
    with _handing_over(store) as to_worker:
        operations.resume(store, id, to_worker, backend=backend, budget=budget, by_agent=True)


def report(store: Store, id: str, offset: int) -> CallToolResult:
    survey, text = operations.report(store, id)
    page, more = page_of(text, offset)
    return paged(page, survey.model_dump(include={"id", "status", "report"}) | {"text": page}, more)


def _handing_over(store: Store) -> AbstractContextManager[Leave]:
    return handing_over(store, lock_name=lambda survey_id: survey_id)


async def _attend(
    context: Context,
    store: Store,
    wait: float,
    begin: Callable[[], str],
    ask: str | None = None,
    offset: int = 0,
) -> Reply:
    return await Attended(
        store.is_locked,
        partial(operations.status, store),
        lambda survey: f"{survey.searches} searches, {len(survey.sources)} sources read",
        lambda _: None,  # a survey has no gates
        lambda survey: _reply(_showing(survey, ask), offset),
    ).attend(context, wait, begin)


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
