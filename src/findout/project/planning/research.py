"""A phase's RESEARCH.md, from the library and the repository."""

from typing import Annotated

from pydantic import Field

from findout.project.files.pages import bulleted
from findout.project.files.reports import write_report
from findout.project.planning import known, statements
from findout.project.planning.known import Subject
from findout.project.planning.statements import Grounds, Said, Statement
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.store.records import Record, Words
from findout.store.workspace import Store

_NOTHING = "Nothing in the library was found to bear on it. `ingest` and `survey` add sources."


class _Answer(Record):
    findings: Annotated[list[Said], Field(max_length=20)]
    pitfalls: Annotated[list[Said], Field(max_length=20)] = []
    open_questions: Annotated[list[Words], Field(max_length=10)] = []


class Researched(Outcome):
    path: str
    by_model: bool
    passages: int
    statements: list[Statement]

    def lines(self) -> list[str]:
        if not self.passages:
            return [f"{_NOTHING} No model was asked.", f"Wrote {self.path}"]
        lines = [statements.tally(self.statements)]
        if not self.by_model:
            lines.append("No model was used: these are the library's nearest sentences.")
        return [*lines, f"Wrote {self.path}"]


def require_phase(store: Store, phase: str, **_: object) -> None:
    Subject.of(store, phase)


@step("research-phase", needs="optional", refuse=require_phase)
def research_phase(run: Run, phase: str, miss: str = "") -> Researched:
    """`miss` is what went wrong, when a phase is researched again."""
    store, subject = run.store, Subject.of(run.store, phase)
    queries = [*subject.queries, *filter(None, [miss[:1000]])]
    grounds = run.part(
        "grounds", Grounds, lambda _: Grounds.gather(store, queries, known.room_of(run) // 3)
    )

    def prompt() -> str:
        shown = subject.known() | {"What went wrong": miss} | known.memory(store, queries[0])
        return known.prompt(run, "research_phase", shown, grounds=grounds)

    by_model = run.has_model and bool(grounds.passages)  # or it could only give opinions
    if by_model:
        answer = run.ask("research_phase", 1, _Answer, prompt)
        findings = grounds.checked(store, answer.findings)
        pitfalls, questions = grounds.checked(store, answer.pitfalls), answer.open_questions
    else:
        findings, pitfalls, questions = grounds.nearest(store, " ".join(queries)), [], []
    path, every = subject.folder.document("RESEARCH"), [*findings, *pitfalls]
    again = " after a miss" * bool(miss)
    sections = {
        f"Findings{again}": statements.bullets(findings) or _NOTHING,
        f"Pitfalls{again}": statements.bullets(pitfalls),
        f"The model's open questions{again}": bulleted(questions),
        f"Dropped{again}": statements.dropped(every),
        f"Method{again}": f"{statements.tally(every)} {statements.CAVEAT}",
    }
    with store.lock("project"):
        kept = {heading: text or None for heading, text in sections.items()}
        write_report(path, {}, f"Research for {subject.title}", kept)
    return Researched(
        path=store.portable(path),
        by_model=by_model,
        passages=len(grounds.passages),
        statements=every,
        next=run.store.command("plan-phase", subject.phase.number),
    )
