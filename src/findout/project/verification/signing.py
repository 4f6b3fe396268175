"""`verify-work`: a person's word on a deferred check or a claimed plan. No tool offers this."""

from collections.abc import Sequence
from typing import Literal

from findout.agents.choose import refuse_inside_agent
from findout.project.files import pages
from findout.project.files.layout import phase_number
from findout.project.files.plan import Plan
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import deferred
from findout.project.verification.deferred import Tracked
from findout.project.verification.work import ACCEPTED, Project
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.records import Record, did_you_mean
from findout.store.text import one_line
from findout.store.workspace import Store

Word = Literal["passed", "failed", "waived"]


class Listing(Record):
    """`claimed` maps each plan that only a SUMMARY speaks for to its phase."""

    deferred: list[Tracked]
    claimed: dict[str, str] = {}

    def lines(self) -> list[str]:
        lines = [each.in_words() for each in self.deferred] or ["No check is deferred."]
        waiting = [each for each in self.deferred if not each.closed]
        if any(each.check for each in waiting):
            lines.append("To run those that are commands: findout integrate")
        if theirs := [each.id for each in waiting if not each.check]:
            lines.append(f"Once you have checked: findout verify-work --pass {theirs[0]} --by NAME")
        for phase in dict.fromkeys(self.claimed.values()):
            plans = ", ".join(plan for plan, its in self.claimed.items() if its == phase)
            accept = f"findout verify-work {phase} --accept --by NAME"
            lines.append(f"Only claimed: {plans}. If you know that it was done: {accept}")
        return lines


class Signed(Outcome):
    check: str
    result: str

    def lines(self) -> list[str]:
        return [f"{self.check}: {self.result}."]


def listing(store: Store, phase: str | None) -> Listing:
    number = None if phase is None else phase_number(phase)
    project = Project(store)
    found = [each for each in deferred.tracked(project) if number in (None, each.phase)]
    phases = (work for work in project.phases if number in (None, work.number))
    claimed = {plan.id: w.number for w in phases for plan in w.plans if w.is_claimed(plan)}
    return Listing(deferred=found, claimed=claimed)


def way_out(store: Store, phase: str) -> str:
    return (
        "A SUMMARY shows nothing. If you know that the work was done, say so: "
        f"`{store.command('verify-work', phase, '--accept', '--by', 'NAME')}`. "
        f"To have it done: `{store.command('execute-phase', phase, '--claimed')}`."
    )


def acceptable(store: Store, phase: str, by: str, note: str) -> list[Plan]:
    refuse_inside_agent()
    work = Project(store).phase(phase)
    if not (plans := list(filter(work.is_claimed, work.plans))):
        cause = f"No plan of phase {work.number} is only claimed."
        raise FindoutError("usage", cause, "`findout progress` shows what comes next.")
    _require_name(by)
    return plans


def accept(run: Run, phase: str, by: str, note: str) -> Signed:
    """It stands in for a check that fails without the work. The checks must still pass."""
    plans, project = acceptable(run.store, phase, by, note), Project.for_run(run)
    result, number = f"{ACCEPTED}, {_who(run, by)}", phase_number(phase)
    for plan in plans:
        project.record(run, "plan", plan.id, plan.digest, ok=True, status=result, verdict="unknown")
    names = ", ".join(plan.id for plan in plans)
    _write(run, project, number, (names, "The work that the SUMMARY claims was done", result, note))
    return Signed(next=run.store.command("verify-phase", number), check=names, result=result)


def signable(store: Store, check: str, word: Word, by: str, note: str) -> Tracked:
    known = {each.id: each for each in deferred.tracked(Project(store))}
    found = next((known[name] for name in known if name.lower() == check.strip().lower()), None)
    if found is None:
        raise FindoutError(
            "no_such_check",
            f"No deferred check is called {check!r}{did_you_mean(check, known)}.",
            "`findout verify-work` lists them.",
        )
    if found.check and word != "waived":
        raise FindoutError(
            "usage",
            f"{found.id} is a command, and only running it can pass or fail it.",
            "Run `findout integrate`, or give it up with --waive and --note.",
        )
    _require_name(by)
    if word == "waived" and not note.strip():
        raise FindoutError("usage", "A waiver needs a reason.", "Add --note TEXT.")
    return found


def sign(run: Run, check: str, word: Word, by: str, note: str) -> Signed:
    found, project = signable(run.store, check, word, by, note), Project.for_run(run)
    result = f"{word} by a person, {_who(run, by)}"
    deferred.remember(run, project, [found])
    project.record(run, "deferred", found.id, found.digest, ok=word != "failed", status=result)
    _write(run, project, found.phase, (found.id, found.description, result, note))
    return Signed(next=run.store.command("progress"), check=found.id, result=result)


def _require_name(by: str) -> None:
    if not by.strip():
        raise FindoutError("usage", "Nobody is named as having checked it.", "Add --by NAME.")


def _who(run: Run, by: str) -> str:
    return one_line(by) + ("" if run.attendant.at_terminal else ", with no terminal")


def _write(run: Run, project: Project, phase: str, cells: Sequence[str]) -> None:
    folder = project.layout.folders.get(phase)
    path = folder.document("UAT") if folder else run.store.planning / "UAT.md"
    row = dict(zip(("ID", "Check", "Result", "Note"), cells, strict=True))
    row |= {"Commit": project.tip[:12], "Date": today()}

    def added(text: str) -> str:
        return pages.with_row(text or "# Checks by a Person\n", "Results", row, title="Results")

    with run.store.lock("project"):
        pages.edit(path, added)
    deferred.list_in_state(project)
    subject = f"Record a person's word on {row['ID']}"
    project.trunk.commit_documents(run, [path, project.layout.state], subject)
