"""A step's tool call: record what was given, hand the rest to a worker, and wait a while."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from findout.agents.pending import Ask, Assignment
from findout.project.runs import history, operations
from findout.project.runs.operations import Options
from findout.project.runs.view import RunView, list_lines, run_lines
from findout.project.runs.worker import handing_over
from findout.research.text import pending_lines
from findout.server import elicitation, replies
from findout.server.attending import Attended
from findout.server.pages import page_of
from findout.server.tools import Reply
from findout.store.errors import FindoutError
from findout.store.text import count
from findout.store.workspace import Store


async def start(
    context: Context,
    store: Store,
    wait: float,
    name: str,
    arguments: dict[str, Any],
    *,
    backend: str | None = None,
    budget: str | None = None,
    unattended: bool = False,
) -> Reply:
    options = Options(backend, budget, unattended=unattended, by_agent=True)

    def begin() -> str:
        with handing_over(store) as to_worker:
            return operations.start(store, name, arguments, options, to_worker).id

    return await _attend(context, store, wait, begin)


async def answer(
    context: Context, store: Store, wait: float, id: str, given: dict[str, Any], ask: str | None
) -> Reply:
    answered: list[str] = []

    def begin() -> str:
        with handing_over(store) as to_worker:
            run = operations.answer(store, id, given, to_worker, ask)
        answered.extend([run.pending.id] if run.pending else [])
        return run.id

    def settled(run_id: str) -> RunView:
        run = operations.status(store, run_id)
        if {*answered} & {each.id for each in run.queue}:
            run = operations.status(store, run_id, answered[0])
        if run.refused and run.pending and run.pending.id in answered:
            raise FindoutError(**run.refused.to_json())
        return run

    return await _attend(context, store, wait, begin, settled)


async def status(
    context: Context, store: Store, wait: float, id: str, retry: bool, ask: str | None, offset: int
) -> Reply:
    def begin() -> str:
        run = operations.status(store, id)
        if retry and run.error:
            with handing_over(store) as to_worker:
                to_worker(run)
        return run.id

    return await _attend(
        context, store, wait, begin, lambda run_id: operations.status(store, run_id, ask), offset
    )


def listing(store: Store, offset: int) -> CallToolResult:
    found = operations.list_runs(store)
    newest_first = found.model_copy(update={"runs": found.runs[::-1]})
    return replies.fitted(newest_first.to_json(), list_lines(newest_first), offset)


def resume(store: Store, id: str, budget: str | None, backend: str | None, abandon: bool) -> None:
    """It may abandon a run, but never approves a gate."""
    options = Options(backend, budget, by_agent=True)
    with handing_over(store) as to_worker:
        operations.resume(store, id, to_worker, options, how=None, reject=abandon)


async def _attend(
    context: Context,
    store: Store,
    wait: float,
    begin: Callable[[], str],
    status: Callable[[str], RunView] | None = None,
    offset: int = 0,
) -> Reply:
    def approve(decision: elicitation.Decision) -> None:
        with handing_over(store) as to_worker:
            operations.resume(
                store,
                decision.thread_id,
                to_worker,
                Options(),
                how="elicitation",
                shown=decision.gate_id,
                answers=decision.answers,
            )

    return await Attended(
        partial(history.is_running, store),
        status or partial(operations.status, store),
        lambda run: f"{run.step}: {count(run.usage.calls, 'call')} so far",
        approve,
        lambda run: _reply(run, offset),
    ).attend(context, wait, begin)


def _reply(run: RunView, offset: int) -> CallToolResult:
    if not (pending := run.pending):
        next_step = _next_step(run, None)
        lines = [*run_lines(run), "", f"Next: {next_step}"]
        return replies.fitted(run.to_json() | {"next": next_step}, lines, offset)
    more = None
    if isinstance(pending, Ask | Assignment):
        prompt, more = page_of(pending.prompt, offset, 7000)
        pending = replace(pending, prompt=prompt)
    next_step = _next_step(run, more)
    content = run.model_copy(update={"pending": pending}).to_json()
    content["queue"] = [{"id": each.id, "kind": each.kind} for each in run.queue]
    lines = [*run_lines(run), "", *pending_lines(pending), "", f"Next: {next_step}"]
    return replies.reply("\n".join(lines), content | {"next": next_step, "next_offset": more})


def _next_step(run: RunView, more: int | None) -> str:
    named, pending = f'id="{run.id}"', run.pending
    if run.error and run.error.code in ("budget_spent", "budget_unmeasured"):
        return (
            f"{run.error.next} (or, if you set the budget yourself, call run_resume with `budget`, "
            "in the toolset `more`)"
        )
    if run.error:
        return f"{run.error.next} (or, once the cause is gone, run_status with retry=true)"
    if run.status == "running":
        return f"Call run_status with {named}. The work goes on meanwhile."
    if pending is None:
        return run.next or "Call progress to see where the project stands."
    if pending.kind == "gate":
        return (
            "Only a person can approve this gate. Show them the text above, and ask them to run "
            f"`{run.next}`. Do not run it for them. Then call run_status."
        )
    named += f', ask="{pending.id}"'
    if more:
        return f"The prompt goes on: call run_status with {named} and offset={more}."
    if pending.kind == "checkpoint":
        return (
            f"Put these questions to the person. Call thread_answer with {named} and their answers."
        )
    others = " Others wait too, in any order; run_status shows each by `ask`." * bool(run.queue)
    return f"Call thread_answer with {named} and your answer.{others}"
