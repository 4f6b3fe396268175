"""`integrate`: every phase's checks and the deferred ones, on the head of the main branch."""

from findout.project.checks.checker import approve
from findout.project.checks.gather import standing
from findout.project.checks.model import Checks
from findout.project.files.done import product_digest
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import deferred, tables
from findout.project.verification.work import Project
from findout.store.errors import FindoutError
from findout.store.workspace import Store


class Integrated(Outcome):
    """`closed` and `open` are deferred checks."""

    score: str
    gaps: list[str]
    closed: list[str]
    open: list[str]
    notes: list[str]
    commit: str
    path: str

    def lines(self) -> list[str]:
        return [
            f"Integration {'passed' if self.ok else 'failed'} on {self.commit[:12]}: {self.score}.",
            *(f"  Gap: {gap}" for gap in self.gaps),
            *(f"  Deferred: {each}" for each in (*self.closed, *self.open)),
            *self.notes,
            f"Report: {self.path}",
        ]


def planned_project(store: Store) -> Project:
    project = Project(store)
    if not project.phases:
        raise FindoutError(
            "no_plans",
            f"No phase in {store.planning} has a plan, so there is nothing to check.",
            "`findout progress` shows the next step.",
        )
    return project


def integrate(run: Run, project: Project) -> Integrated:
    found = check_everything(run, project)
    written = [run.store.root / found.path, project.layout.state]
    project.trunk.commit_documents(run, written, "Record the integration")
    return found


def check_everything(run: Run, project: Project, also_approve: Checks | None = None) -> Integrated:
    every, gaps, notes, unfinished = [standing(run.store)], [], project.uncommitted_note(), set()
    for work in project.phases:
        for plan in work.plans:
            if (state := work.state(plan)) == "done":
                every.append(work.checks[plan.id].only(lambda c: not c.standing))
                if word := work.persons_word(plan):
                    notes.append(f"By a person's word: {word}")
            elif work.is_accepted:
                notes.append(f"Not checked: {plan.id}, whose miss a person accepted.")
            else:
                gaps.append(f"{plan.id} is {state}, not done")
                unfinished.add(work.number)
    tracked = deferred.tracked(project)
    deferred.remember(run, project, tracked)
    due = {
        each: each.check
        for each in tracked
        if each.check and each.phase not in unfinished and not each.closed.startswith("waived")
    }
    later = Checks(subject="deferred", all=tuple(due.values()))
    shown = [*(checks.only(lambda c: c.tier != "deferred") for checks in every), later]
    checker = approve(run, [*shown, *filter(None, [also_approve])], ["To check the whole project."])
    outcomes = [checker.check(checks, project.tip) for checks in (*every, later)]
    for each, result in zip(due, outcomes[-1].results, strict=True):
        ok = result.status == "passed"
        project.record(run, "deferred", each.id, each.digest, ok=ok, status=result.status)
    deferred.list_in_state(project)
    tracked = deferred.tracked(project.afresh())
    gaps += tables.gaps_in(outcomes)
    path = run.store.planning / "INTEGRATION.md"
    fields = {
        "status": "gaps_found" if gaps else "passed",
        "score": tables.score(outcomes),
        "commit": project.tip,
    }
    sections = {
        "Checks": tables.results_table(outcomes),
        "Gaps": tables.listed(gaps),
        "Output of Failed Checks": tables.failures(outcomes),
        "Deferred": tables.listed(each.in_words() for each in tracked),
        "Notes": tables.listed(notes),
    }
    tables.publish(run, ("integration", ""), path, fields, "Integration", sections)
    project.record(run, "integration", "", product_digest(project.layout), ok=not gaps)
    waiting = [each.in_words() for each in tracked if not each.closed]
    return Integrated(
        ok=not gaps,
        next=run.store.command(
            "progress" if gaps else "verify-work" if waiting else "verify-product"
        ),
        score=tables.score(outcomes),
        gaps=gaps,
        closed=[each.in_words() for each in tracked if each.closed],
        open=waiting,
        notes=notes,
        commit=project.tip,
        path=run.store.portable(path),
    )
