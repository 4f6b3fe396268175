"""A thread as the CLI, the server and the Python API present it."""

from typing import Literal

from pydantic import Field

from findout.agents.pending import Ask, Assignment
from findout.agents.usage import Usage, usage_in
from findout.lab.contract import Contract, Design
from findout.lab.experiment import Tally, recorded_trials
from findout.lab.verdict import Interval, Verdict
from findout.research.change.progress import Progress, progress_of
from findout.research.history import Ending, History
from findout.research.pending import Pending
from findout.research.proposals import Mode
from findout.research.steering.checkpoint import Checkpoint
from findout.store.records import Record

Status = Ending | Literal["paused", "running", "failed"]


class Problem(Record):
    code: str
    message: str
    next: str


class JudgedIteration(Verdict):
    number: int
    hypothesis: str
    cites: tuple[str, ...]
    takeaway: str | None


class CurrentIteration(Record):
    """The one that has no verdict yet."""

    number: int
    hypothesis: str
    trials: int = 0
    max_trials: int | None = None
    estimate: float | None = None
    interval: Interval | None = None


class Wait(Record):
    """Every back end is cooling down."""

    reason: str
    until: str


class Thread(Record):
    id: str
    question: str
    status: Status
    mode: Mode | None
    design: Design | None
    contract: Contract | None
    max_iterations: int
    iterations: list[JudgedIteration]
    current: CurrentIteration | None
    pending: Pending | None
    queue: list[Pending] = []
    error: Problem | None
    next: str | None
    folder: str
    finding: str | None
    backend: str | None = None
    usage: Usage = Field(default_factory=Usage)
    waiting: Wait | None = None
    branch: str | None = None
    change: Progress | None = None


class UnreadableThread(Record):
    id: str
    error: Problem


class PausedSynthesis(Record):
    id: str
    topic: str
    status: Literal["paused"] = "paused"
    pending: Ask
    next: str


class ThreadList(Record):
    threads: list[Thread]
    unreadable: list[UnreadableThread]
    syntheses: list[PausedSynthesis] = []


def status_of(history: History, *, running: bool) -> Status:
    if running:
        return "running"
    return history.ending or ("paused" if history.pending or history.is_unstarted else "failed")


def view(history: History, *, running: bool = False) -> Thread:
    frame, status = history.frame, status_of(history, running=running)
    pending = history.pending if status == "paused" else None
    resume = history.store.command("research", "resume", history.id)
    error = None
    if status == "failed":
        stop = history.error or {
            "code": "interrupted",
            "message": "The run was interrupted.",
            "next": "",
        }
        if stop["code"] in ("budget_spent", "budget_unmeasured"):
            resume += " --budget LIMITS"
        way = "To go on"
        if stop["code"] == "no_metric":  # resuming would only fail again
            way, resume = "To close this one", f"{resume} --reject"
        error = Problem(**{**stop, "next": f"{stop['next']} {way}: {resume}".strip()})
    next_step = resume if status in ("paused", "failed") else None
    if isinstance(pending, Ask | Assignment):
        next_step = history.store.command(
            "answer", history.id, "--file", "answer.json", "--ask", pending.id
        )
    elif isinstance(pending, Checkpoint):
        next_step = history.store.command(
            "research", "resume", history.id, "--answers", "answers.json"
        )
    finding, change = history.folder / "FINDING.md", progress_of(history)
    return Thread(
        id=history.id,
        question=history.brief.question,
        status=status,
        mode=frame.mode if frame else None,
        design=history.design,
        contract=frame.contract if frame else None,
        max_iterations=history.max_iterations,
        iterations=[
            JudgedIteration(
                **dict(change.qualified(verdict) if change else verdict),
                number=iteration.number,
                hypothesis=iteration.hypothesis.statement,
                cites=iteration.hypothesis.cites,
                takeaway=iteration.takeaway.content if iteration.takeaway else None,
            )
            for iteration, verdict in history.judged
        ],
        current=None if history.ending else _current(history),
        pending=pending,
        error=error,
        next=next_step,
        folder=str(history.folder),
        finding=str(finding) if history.has_concluded and finding.exists() else None,
        backend=history.settings.backend,
        usage=usage_in(history.journal),
        waiting=Wait.model_validate(history.wait) if running and history.wait else None,
        branch=change.branch if change else None,
        change=change,
    )


def _current(history: History) -> CurrentIteration | None:
    frame, last = history.frame, history.latest
    if frame is None or last is None or last.verdict:
        return None
    current = CurrentIteration(number=last.number, hypothesis=last.hypothesis.statement)
    trials = recorded_trials(history.journal, last.number)
    if not trials or last.procedure is None:
        return current
    tally = Tally(frame.contract, last.procedure.design, history.frame_at(last.number).experiments)
    for trial in trials:
        tally.add(trial)
    so_far = tally.verdict()
    measured = {"estimate": so_far.estimate, "interval": so_far.interval}
    return current.model_copy(
        update={"trials": len(trials), "max_trials": tally.most_trials, **measured}
    )
