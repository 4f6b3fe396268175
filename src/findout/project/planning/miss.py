"""How a phase missed, and the record of what was done about it."""

from findout.project.checks.outcome import Outcome
from findout.project.files import pages
from findout.project.files.done import Ledger
from findout.project.files.plan import read_plans
from findout.project.files.state import add_decision
from findout.project.monitoring.standing import standing
from findout.project.planning.known import Subject
from findout.project.runs import history
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.markdown import inline
from findout.store.records import Record
from findout.store.text import shorten
from findout.store.workspace import Store

_REPORTS = {"phase": "VERIFICATION", "review": "REVIEW", "eval": "EVAL"}
_LONGEST_FEEDBACK = 1500


class Miss(Record):
    """`unfinished` are the plans that have not merged, and `details` what the checks said."""

    causes: list[str]
    details: dict[str, str]
    unfinished: list[str]
    falsified: list[str]


def miss_of(store: Store, phase: str) -> Miss:
    """From the journals, and never from what a report claims."""
    subject = Subject.of(store, phase)
    ledger, number, folder = Ledger.of(subject.layout), subject.phase.number, subject.folder
    stands = standing(subject.layout, subject.phase, ledger)
    if stands.state == "accepted":
        cause = f"A person has accepted phase {number} as it is."
        raise FindoutError("no_miss", cause, "For more work on it, use `findout roadmap insert`.")
    causes, details, unfinished, falsified = [], {}, subject.unfinished(), []
    for plan in (*read_plans(folder), *reversed(subject.set_aside())):
        if (last := ledger.latest("plan", plan.id, plan.digest)) and not last.ok:
            if plan.id in folder.plans:
                causes.append(f"plan {plan.id} failed ({last.status.replace('_', ' ')})")
            said = _last_outcome(store, last.run, plan.id)
            details[f"Plan {plan.id}, which failed"] = (
                f"Hypothesis: {plan.hypothesis}\nPredicted: {plan.predicted_outcome}\n"
                f"Objective: {plan.objective}\n"
                + shorten(said.feedback if said else last.status, _LONGEST_FEEDBACK)
            )
            falsified += [plan.hypothesis] * bool(said and said.verdict == "falsified")
    for kind in ("phase", "review", "eval"):
        if stands.checks.get(kind) is False:
            causes.append(f"its {_REPORTS[kind].lower()} did not pass")
            details[f"Its {_REPORTS[kind]}.md"] = subject.document(_REPORTS[kind])
    if not causes and stands.state == "claimed":
        raise FindoutError(
            "no_miss",
            f"Phase {number} has not missed, but only a SUMMARY says that it was done.",
            f"Run `findout verify-phase {number}`. If no check can show the work, and you know "
            f"that it was done: `findout verify-work {number} --accept --by NAME`.",
        )
    if not causes:
        raise FindoutError(
            "no_miss",
            f"Phase {number} has not missed: no check of its plans, as they now read, has failed.",
            "`findout progress` shows what comes next, and `findout roadmap add` adds more work.",
        )
    return Miss(causes=causes, details=details, unfinished=unfinished, falsified=falsified)


def note(subject: Subject, decision: str, why: str) -> None:
    """Hold the project's lock. It goes where people and the planner will read it."""
    line = pages.bulleted([f"{today()}: {decision} ({why})"])

    def added(text: str) -> str:
        text = text if text.strip() else f"# Context for {inline(subject.title)}\n"
        return (
            text if line in text else pages.with_added(text, "Iterations", line, title="Iterations")
        )

    pages.edit(subject.folder.document("CONTEXT"), added)
    add_decision(subject.layout, subject.phase.number, decision, why)


def _last_outcome(store: Store, run_id: str, plan: str) -> Outcome | None:
    entries = reversed(history.read(store, run_id).journal.entries)
    checked = (e.data for e in entries if e.kind in ("work_checked", "merge_checked"))
    found = next((each for each in checked if each.get("subject") == plan), None)
    return Outcome.model_validate(found) if found else None
