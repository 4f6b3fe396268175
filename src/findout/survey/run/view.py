"""A survey as the doors show it."""

from collections.abc import Iterator
from typing import Literal

from findout.agents.pending import Ask
from findout.agents.usage import Usage, usage_in
from findout.store.budgets import Budget
from findout.store.records import Record
from findout.store.text import count, one_line
from findout.survey.run.history import History
from findout.survey.run.records import Dropped, NotUsed
from findout.survey.scaling import Effort
from findout.web.search.results import Failure

Status = Literal["done", "partial", "paused", "running", "failed"]

_CUT_OFF = {
    "code": "interrupted",
    "message": "Its process ended before the survey did.",
    "next": "Resume it. No finished step is done again.",
}


class Problem(Record):
    code: str
    message: str
    next: str


class AspectState(Record):
    question: str
    phase: str | None
    claims: int


class Survey(Record):
    """`partial` has a report, but its budget ended it early. `failed` may have one too."""

    id: str
    status: Status
    question: str
    by: Literal["model", "code"]
    report: str | None = None
    landscape: str | None = None
    landscape_problem: str | None = None
    answer: str = ""
    findings: list[str] = []
    dropped: list[Dropped] = []
    gaps: list[str] = []
    pending: Ask | None = None
    queue: list[Ask] = []
    effort: Effort | None = None
    aspects: list[AspectState] = []
    searches: int
    sources: list[str]
    not_used: list[NotUsed]
    failed_searches: list[Failure]
    usage: Usage
    error: Problem | None = None
    next: str | None = None


class Listed(Record):
    """`question` is the reason, if its status is `unreadable`."""

    id: str
    status: str
    question: str
    why: str | None = None  # it stopped short


class SurveyList(Record):
    surveys: list[Listed]


def view_of(history: History, *, is_running: bool) -> Survey:
    rest = None if is_running else history.rest
    ended = rest.data if rest and rest.kind == "stop" else {}
    waiting = history.waiting if rest else []
    error = ended.get("error") if ended or waiting or is_running else _CUT_OFF
    status: Status = "running" if is_running else "paused" if waiting else "done"
    if error:
        status = "partial" if error["code"] == "budget_spent" and "report" in ended else "failed"
    words = ["survey", "resume", history.id] if error else []
    if error and error["code"] == "budget_spent":
        words += ["--budget", _doubled(history.settings.budget)]
    if waiting:
        words = ["answer", history.id, "--file", "answer.json", "--ask", waiting[0].id]
    plan = (history.journal.all("plan") or [{"effort": None, "aspects": []}])[-1]
    phases = {each["researcher"]: each["phase"] for each in history.this_attempt("gathered")}
    claims = {each["researcher"]: len(each["claims"]) for each in history.this_attempt("checked")}
    so_far = [each for step in history.this_attempt("checked") for each in step["dropped"]]
    return Survey(
        id=history.id,
        status=status,
        question=history.brief.question,
        by="model" if history.settings.has_model else "code",
        report=str(history.folder / ended["report"]) if "report" in ended else None,
        landscape=str(history.store.root / ended["landscape"]) if "landscape" in ended else None,
        landscape_problem=ended.get("landscape_problem"),
        **{key: ended[key] for key in ("answer", "findings", "gaps") if key in ended},
        dropped=ended.get("dropped", so_far),
        pending=next(iter(waiting), None),
        queue=waiting[1:],
        effort=plan["effort"],
        aspects=[
            AspectState(question=each["question"], phase=phases.get(at), claims=claims.get(at, 0))
            for at, each in enumerate(plan["aspects"])
        ],
        searches=history.searches,
        sources=history.sources_read,
        not_used=history.not_used,
        failed_searches=list(dict.fromkeys(history.failed_searches)),
        usage=usage_in(history.journal),
        error=error,
        next=history.store.command(*words) if words else None,
    )


def survey_lines(survey: Survey) -> Iterator[str]:
    """Where it stands, without the report or an ask."""
    yield f"Survey: {survey.id} ({survey.status})"
    if survey.by == "code":
        yield "With no model, it only picks sentences. For an answer, start one with --backend."
    if survey.status in ("running", "paused"):
        for number, each in enumerate(survey.aspects, 1):
            state = f"{each.phase or 'starting'}, {count(each.claims, 'claim')}"
            yield f"  Researcher {number} ({state}): {one_line(each.question)[:150]}"
    dropped = f"{count(len(survey.dropped), 'statement')} dropped"
    yield f"Searches: {survey.searches}. {count(len(survey.sources), 'source')} read, {dropped}."
    if survey.landscape:
        yield f"Added to the project's landscape: {survey.landscape}"
    if survey.landscape_problem:
        yield f"The project's landscape was left as it is: {one_line(survey.landscape_problem)}"
    if survey.error:
        yield f"Stopped: {one_line(survey.error.message)}"
    else:
        yield from (f"A search failed: {each.message}" for each in survey.failed_searches[:3])


def _doubled(budget: Budget) -> str:
    limits = (f"{2 * n:.10g}{'s' if unit == 'seconds' else unit}" for unit, n in budget if n)
    return ",".join(limits) or "none"
