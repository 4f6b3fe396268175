"""`refine`: rounds of critique and change. A round that makes anything worse is not merged."""

from functools import partial

from pydantic import Field

from findout.project.checks.checker import Checker, approve
from findout.project.checks.gather import guard_on, standing
from findout.project.checks.model import Checks
from findout.project.execution.attempts import commit_edit
from findout.project.execution.landing import Work, land
from findout.project.files import pages
from findout.project.files.layout import padded
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.project.verification.diff import Diff
from findout.project.verification.review import PROMPTS
from findout.project.verification.work import PhaseWork, Project
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import count, one_line, shorten
from findout.store.workspace import Store


class Critique(Record):
    change: str = Field(default="", max_length=4000, description="Empty if none is worth making.")


class Round(Record):
    """Kept as `commit`, or reverted for a `cause`. With no `change`, the critic was content."""

    change: str
    commit: str | None = None
    cause: str | None = None
    why: str = ""
    branch: str | None = None

    @property
    def result(self) -> str:
        if self.commit:
            return f"kept as {self.commit[:12]}"
        where = f" (it is on the branch {self.branch})" if self.branch else ""
        return f"reverted, {self.cause}: {self.why}{where}"

    def in_words(self) -> str:
        return f"{shorten(one_line(self.change), 200)}: {self.result}"


class Refined(Outcome):
    phase: str
    rounds: list[Round]
    kept: int
    guarded: bool
    path: str | None

    def lines(self) -> list[str]:
        unguarded = "No measure guards this phase, so only its checks judged each round."
        if not self.rounds:
            return [f"Phase {self.phase}: the critic found nothing worth changing."]
        return [
            f"Phase {self.phase}: kept {self.kept} of {count(len(self.rounds), 'round')}.",
            *(f"  {number}. {each.in_words()}" for number, each in enumerate(self.rounds, 1)),
            *([] if self.guarded else [unguarded]),
            f"Report: {self.path}",
        ]


def _refuse_unfinished(store: Store, phase: str, rounds: int | None = None) -> None:
    work = Project(store).phase(phase)
    if left := [plan.id for plan in work.plans if work.state(plan) != "done"]:
        raise FindoutError(
            "not_ready",
            f"Plan {left[0]} is not done, and only work that passed can be refined.",
            f"Run `findout execute-phase {work.number}`, or verify-phase if you did it by hand.",
        )
    Diff.of(work)


@step("refine", needs="edits", refuse=_refuse_unfinished)
def refine(run: Run, phase: str, rounds: int | None = None) -> Refined:
    work = Project.for_run(run).phase(phase)
    checks = _to_keep(work)
    most = rounds or run.config.verification.refine_rounds
    about = f"Up to {count(most, 'round')} of refining phase {work.number}, to merge if they pass."
    checker, done = approve(run, [checks], [about]), list[Round]()
    for number in range(1, most + 1):
        one = partial(_round, phase=phase, checker=checker, checks=checks, earlier=done)
        if not (made := run.part(f"round-{number}", Round, one)).change:
            break
        done.append(made)
        run.tell(f"Round {number}: {made.in_words()}")
    path = work.folder.document("REFINEMENT")
    _write(run, work, done)
    work.project.trunk.commit_documents(run, [path], f"Record the refining of phase {work.number}")
    return Refined(
        next=run.store.command("verify-phase", work.number),
        phase=work.number,
        rounds=done,
        kept=sum(each.commit is not None for each in done),
        guarded=any(check.contract for check in checks.all),
        path=run.store.portable(path) if done else None,
    )


def _to_keep(work: PhaseWork) -> Checks:
    """The checks of all finished work. A gain that this phase measured becomes a guard."""
    own = [check for checks in work.checks.values() for check in checks.now if not check.standing]
    kept = (guard_on(check) if check.compares else check for check in own)
    others = (
        phase.checks[plan.id].only(lambda check: not check.contract)
        for phase in work.project.phases
        for plan in phase.plans
        if phase.state(plan) == "done"
    )
    checks = Checks(
        subject=f"refine-{padded(work.number)}", all=tuple(dict.fromkeys(kept)), refining=True
    )
    return checks.keeping(standing(work.project.store), *others)


def _round(run: Run, phase: str, checker: Checker, checks: Checks, earlier: list[Round]) -> Round:
    work = Project.for_run(run).phase(phase)
    trunk, wanted = work.project.trunk, checks.in_words()

    def criticism() -> str:
        diff = Diff.of(work).pieces()[0]
        return PROMPTS.render(
            "critique", plans=work.plans, checks=wanted, rounds=earlier, diff=diff
        )

    change = run.ask("critique", 1, Critique, criticism).change.strip()
    if not change:
        return Round(change="")
    base = run.once("base", None, lambda: {"commit": trunk.tip()})["commit"]
    prompt = partial(PROMPTS.render, "refine", change=change, checks=wanted)
    title = f"Refine phase {work.number}: {change}"
    commit, _ = commit_edit(run, trunk, "refine", 1, base, prompt, title)
    outcome = checker.check_work(checks, commit, base)
    if not outcome.passed:
        branch = None if commit == base else trunk.keep(checks.subject, commit)
        return Round(change=change, cause=outcome.cause, why=outcome.why, branch=branch)
    landed = land(run, trunk, checker, checks, Work(checks.subject, title, base, commit))
    return Round(
        change=change,
        commit=landed.merged,
        cause=landed.cause,
        why=landed.why,
        branch=landed.branch,
    )


def _write(run: Run, work: PhaseWork, rounds: list[Round]) -> None:
    def added(text: str) -> str:
        for number, each in enumerate(rounds, 1):
            row = {
                "Run": run.id,
                "Round": str(number),
                "Change": each.change,
                "Result": each.result,
            }
            text = text or f"# Phase {work.number}: Refinement\n"
            text = pages.with_row(text, "Rounds", row, title="Rounds")
        return text

    with run.store.lock("project"):
        pages.edit(work.folder.document("REFINEMENT"), added)
