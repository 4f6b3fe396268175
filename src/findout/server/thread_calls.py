"""A thread tool's call: do one operation, hand the rest to a worker, and wait a while for it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.agents.choose import require_agent_may_choose
from findout.project.runs.history import is_run
from findout.research import operations
from findout.research.brief import Request
from findout.research.synthesis.paused import is_synthesis, paused_synthesis
from findout.research.threads import is_running, lock_name
from findout.research.view import Thread
from findout.research.worker import handing_over
from findout.server import elicitation, replies, survey_calls, thread_replies
from findout.server.attending import Attended
from findout.server.project import run_calls
from findout.server.tools import Reply
from findout.store.errors import FindoutError
from findout.store.text import count
from findout.store.workspace import Store
from findout.survey.run.history import is_survey
from findout.survey.run.operations import list_surveys


async def start(context: Context, store: Store, wait: float, asked: Request) -> Reply:
    def begin() -> str:
        with handing_over(store, lock_name) as to_worker:
            return operations.start(store, replace(asked, by_agent=True), to_worker).id

    return await _attend(context, store, wait, begin)


async def answer(
    context: Context,
    store: Store,
    wait: float,
    thread_id: str,
    given: dict[str, Any],
    ask: str | None,
) -> Reply:
    if is_synthesis(thread_id):
        from findout.server import synthesis_calls

        return await replies.off_loop(synthesis_calls.answer, store, thread_id, given, ask)
    if is_run(store, thread_id):
        return await run_calls.answer(context, store, wait, thread_id, given, ask)
    if is_survey(store, thread_id):
        return await survey_calls.answer(context, store, wait, thread_id, given, ask)

    def begin() -> str:
        with handing_over(store, lock_name) as to_worker:
            return operations.answer(store, thread_id, given, to_worker, ask_id=ask).id

    return await _attend(context, store, wait, begin)


def resume(
    store: Store, run_id: str, budget: str | None, backend: str | None, abandon: bool
) -> None:
    """It may reject a gate, but never approves one."""
    require_agent_may_choose(backend, store.config())
    if is_run(store, run_id):
        run_calls.resume(store, run_id, budget, backend, abandon)
    elif not is_survey(store, run_id):
        with handing_over(store, lock_name) as to_worker:
            operations.resume(
                store,
                run_id,
                to_worker,
                how="unattended",
                approve=not abandon,
                gate_id=None if abandon else operations.NO_GATE,
                backend=backend,
                budget=budget,
                by_agent=True,
            )
    elif abandon:
        raise FindoutError("usage", "Only a thread can be abandoned.", "Leave the survey as it is.")
    else:
        survey_calls.resume(store, run_id, budget, backend)


async def status(
    context: Context,
    store: Store,
    wait: float,
    thread_id: str,
    retry: bool,
    ask: str | None,
    offset: int,
) -> Reply:
    if is_synthesis(thread_id):
        return await replies.off_loop(
            lambda: thread_replies.synthesis_reply(paused_synthesis(store, thread_id), offset)
        )
    if is_run(store, thread_id):
        return await run_calls.status(context, store, wait, thread_id, retry, ask, offset)
    if is_survey(store, thread_id):
        return await survey_calls.status(context, store, wait, thread_id, retry, ask, offset)

    def begin() -> str:
        thread = operations.status(store, thread_id)
        if retry and thread.next and not thread.pending:
            with handing_over(store, lock_name) as to_worker:
                to_worker(thread)
        return thread.id

    return await _attend(context, store, wait, begin)


async def list_threads(store: Store, offset: int) -> CallToolResult:
    return await replies.off_loop(
        lambda: thread_replies.list_reply(
            operations.list_threads(store), list_surveys(store), offset
        )
    )


async def report(store: Store, thread_id: str, offset: int) -> CallToolResult:
    if is_survey(store, thread_id):
        return await replies.off_loop(survey_calls.report, store, thread_id, offset)
    return await replies.off_loop(
        lambda: thread_replies.report_reply(*operations.report(store, thread_id), offset)
    )


def _approve(store: Store, decision: elicitation.Decision) -> None:
    with handing_over(store, lock_name) as to_worker:
        operations.resume(
            store,
            decision.thread_id,
            to_worker,
            how="elicitation",
            gate_id=decision.gate_id,
            answers=decision.answers,
        )


async def _attend(context: Context, store: Store, wait: float, begin: Callable[[], str]) -> Reply:
    return await Attended(
        partial(is_running, store),
        partial(operations.status, store),
        _progress,
        partial(_approve, store),
        thread_replies.thread_reply,
    ).attend(context, wait, begin)


def _progress(thread: Thread) -> str | None:
    current = thread.current
    return f"h{current.number}: {count(current.trials, 'trial')}" if current else None
