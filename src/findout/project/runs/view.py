"""A run as the doors show it."""

import shlex
from typing import Any, Literal

from findout.agents.choose import HOST
from findout.agents.pending import Ask, Assignment
from findout.agents.usage import Usage, usage_in
from findout.project.runs.history import History
from findout.research.pending import Gate, Pending
from findout.research.steering.checkpoint import Checkpoint
from findout.research.view import Problem
from findout.store.records import Record
from findout.store.text import aside, one_line, visible

Status = Literal["done", "failed", "paused", "running", "abandoned"]

_CUT_OFF = {"code": "interrupted", "message": "The run was interrupted.", "next": ""}


class RunView(Record):
    """A failed run with an `error` can go on. One without has ended, and `outcome` says how.

    `refused` is why the last answer to `pending` was not accepted.
    """

    id: str
    step: str
    status: Status
    started: str
    pending: Pending | None
    queue: list[Pending]
    refused: Problem | None
    error: Problem | None
    next: str | None
    backend: str | None
    usage: Usage
    outcome: dict[str, Any]
    lines: list[str]

    def to_json(self) -> dict[str, Any]:
        return self.outcome | self.model_dump(mode="json", exclude={"outcome", "lines"})


class Listed(Record):
    """`step` is the reason, if its status is `unreadable`."""

    id: str
    status: str
    step: str
    started: str = ""
    why: str | None = None  # it stopped short


class RunList(Record):
    runs: list[Listed]


def view(history: History, *, running: bool = False, ask: str | None = None) -> RunView:
    """`ask` is shown as `pending`, if it is among those that wait."""
    ending = history.ending or {}
    waiting = [] if running else sorted(history.waiting, key=lambda each: each.id != ask)
    status: Status = "running" if running else "paused" if waiting else "failed"
    status = ending.get("status", status)
    pending = waiting[0] if waiting else None
    next_step = None if status == "running" else _command(history, pending)
    error = None
    if status == "failed" and not ending:
        stop = history.error or _CUT_OFF
        if stop["code"] in ("budget_spent", "budget_unmeasured"):
            next_step = f"{next_step} --budget LIMITS"
        error = Problem(**{**stop, "next": f"{stop['next']} To go on: {next_step}".strip()})
    last = history.last_word(pending.id) if pending else None
    return RunView(
        id=history.id,
        step=history.start["step"],
        status=status,
        started=history.journal.entries[0].at,
        pending=pending,
        queue=waiting[1:],
        refused=Problem(**last.data["error"]) if last and last.kind == "refused" else None,
        error=error,
        next=ending.get("outcome", {}).get("next") if ending else next_step,
        backend=history.settings.backend,
        usage=usage_in(history.journal),
        outcome=ending.get("outcome", {}),
        lines=ending.get("lines", []),
    )


def run_lines(run: RunView) -> list[str]:
    """Where it stands, without what it waits for or what to do next."""
    used = [f"Used: {run.usage.in_words()}."] if run.usage.calls and run.backend != HOST else []
    standing = f"{run.status}: {run.id}"
    if run.error:
        word = "stopped" if run.error.code == "budget_spent" else "failed"
        standing = f"{word}: {visible(run.error.message)}"
    elif run.pending:
        standing = f"paused {_for(run.pending)}: {run.id}"
    queued = [f"Also waiting: {each.id}, {_for(each)}" for each in run.queue]
    return [*map(visible, run.lines), *used, standing, *queued]


def list_lines(found: RunList) -> list[str]:
    return [
        f"{each.status:10}  {each.started[:16].replace('T', ' '):16}  {each.id}"
        + f"  {one_line(each.step)}" * (each.status == "unreadable")
        + aside(each.why)
        for each in found.runs
    ] or ["No runs yet. `findout progress` shows what to do next."]


def _for(pending: Pending) -> str:
    if isinstance(pending, Gate):
        return "at the gate"
    if isinstance(pending, Checkpoint):
        return "for your choices"
    return f"for an {'answer' if isinstance(pending, Ask) else 'edit'} ({pending.role})"


def _command(history: History, pending: Pending | None) -> str:
    store = history.store
    answer = ("answer", history.id, "--file", "answer.json", "--ask", pending.id if pending else "")
    if isinstance(pending, Assignment):  # typed in the worktree, which has a .planning of its own
        return shlex.join(("findout", *answer, "-C", str(store.root)))
    if isinstance(pending, Ask):
        return store.command(*answer)
    answers = ("--answers", "answers.json") if isinstance(pending, Checkpoint) else ()
    return store.command("run", "resume", history.id, *answers)
