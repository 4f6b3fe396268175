"""A portfolio's threads in order, and PORTFOLIO.md."""

from collections.abc import Iterable
from typing import Literal

from findout.lab.verdict import Verdict
from findout.research.view import Thread
from findout.store.markdown import inline, table
from findout.store.records import Record
from findout.store.text import one_line, shorten

Action = Literal[
    "ran",
    "paused",
    "skipped-terminal",
    "skipped-interrupted",
    "skipped-running",
    "failed",
    "not-found",
]

_ORDER = ("supported", "paused", "running", "refuted", "exhausted", "failed", "abandoned")


class Standing(Record):
    """`verdict` and `measured` are of the last supported iteration, else of the last one.

    A held-out evaluation that failed takes the place of both.
    """

    id: str
    action: Action
    question: str = ""
    status: str = "failed"
    verdict: str | None = None
    measured: str | None = None
    doubts: list[str] = []
    iterations: int = 0
    error: str | None = None
    next: str | None = None


class Portfolio(Record):
    ran: int
    paused: int
    supported: int
    skipped: int
    failed: int
    no_gates: bool
    concurrency: int
    report: str
    threads: list[Standing]


def standing_of(thread: Thread, action: Action) -> Standing:
    supported = [each for each in thread.iterations if each.verdict == thread.status == "supported"]
    last: Verdict | None = next(reversed(supported or thread.iterations), None)
    if thread.change and thread.change.fails_holdout:
        last = thread.change.holdout
    return Standing(
        id=thread.id,
        action=action,
        question=thread.question,
        status=thread.status,
        verdict=last.verdict if last else None,
        measured=last.measured if last else None,
        doubts=last.doubts if last else [],
        iterations=len(thread.iterations),
        error=thread.error.message if thread.error else None,
        next=thread.error.next if thread.error else thread.next,
    )


def ranked(standings: Iterable[Standing]) -> list[Standing]:
    """Not by estimate: threads have different metrics."""

    def place(each: Standing) -> tuple[int, bool, int, str]:
        order = _ORDER.index(each.status) if each.status in _ORDER else len(_ORDER)
        doubted = each.status == "supported" and bool(each.doubts)
        effort = each.iterations if each.status in ("supported", "paused") else 0
        return order, doubted, effort, each.id

    return sorted(standings, key=place)


def document(standings: list[Standing]) -> str:
    supported = ", ".join(inline(each.id) for each in standings if each.status == "supported")
    columns = ["#", "thread", "status", "verdict", "iters", "action", "question", "estimate"]
    rows = []
    for at, each in enumerate(standings, 1):
        cells = (at, each.id, each.status, each.verdict or "", each.iterations, each.action)
        rows.append([inline(str(cell)) for cell in (*cells, each.question, _estimate(each))])
    blocks = [
        "# Research Portfolio",
        f"supported: {supported or '(none)'}",
        table(columns, rows),
    ]
    if waiting := [f"- {inline(line)}" for line in _next_steps(standings)]:
        blocks += ["## Next", "\n".join(waiting)]
    return "\n\n".join(blocks) + "\n"


def portfolio_lines(portfolio: Portfolio) -> list[str]:
    lines = []
    for at, each in enumerate(portfolio.threads, 1):
        lines.append(f"{at}. {each.status}: {one_line(each.id)} ({each.action})")
        details = (shorten(one_line(each.question), 150), _estimate(each))
        lines += [f"   {detail}" for detail in details if detail]
    steps = _next_steps(portfolio.threads)
    return [*lines, "", *steps, f"Portfolio: {portfolio.report}"]


def _estimate(standing: Standing) -> str:
    doubts = f" ({', '.join(standing.doubts)})" if standing.doubts else ""
    return (standing.measured or "") + doubts


def _next_steps(standings: list[Standing]) -> list[str]:
    return [
        one_line(f"{each.id}: {each.error or 'It waits.'} Next: {each.next}")
        for each in standings
        if each.next
    ]
