"""`verify-phase`: a phase's checks on the head of the main branch, and its reflections."""

from dataclasses import dataclass, field
from typing import Literal

from findout.project.checks import outcome as found
from findout.project.checks.checker import Checker, approve
from findout.project.checks.gather import standing, why_not_runnable
from findout.project.checks.model import Checks
from findout.project.files.plan import Plan
from findout.project.files.reports import Reflection, reflection_text
from findout.project.monitoring.boundary import close_phase
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import deferred, tables
from findout.project.verification.signing import way_out
from findout.project.verification.work import BY_HAND, PhaseWork
from findout.store.clock import now

_UNEXECUTED = "it has not been executed"
_CLAIMED = "it stays claimed"

Status = Literal["passed", "gaps_found", "human_needed", "deferred"]


class Verified(Outcome):
    """`result` is VERIFICATION.md's status, and `verdicts` are the plans' reflections."""

    phase: str
    result: Status
    score: str
    verdict: found.Reflected
    verdicts: dict[str, str]
    gaps: list[str]
    deferred: list[str]
    notes: list[str]
    commit: str
    path: str

    def lines(self) -> list[str]:
        return [
            f"Phase {self.phase}: {self.result} on {self.commit[:12]}, {self.score}.",
            *(f"  Reflection on {plan}: {verdict}" for plan, verdict in self.verdicts.items()),
            *(f"  Gap: {gap}" for gap in self.gaps),
            *(f"  Deferred: {each}" for each in self.deferred),
            *self.notes,
            f"Report: {self.path}",
        ]


@dataclass(frozen=True)
class _Judged:
    reflection: Reflection
    outcomes: list[found.Outcome] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


def verify(run: Run, work: PhaseWork) -> Verified:
    project = work.project
    checker = approve(run, list(work.checks.values()), [f"To verify phase {work.number}."])
    judged = [_judge(run, work, checker, plan) for plan in work.plans]
    theirs = _standing(work, checker)
    outcomes = [*(outcome for each in judged for outcome in each.outcomes), theirs]
    gaps = [*(gap for each in judged for gap in each.gaps), *tables.gaps_in([theirs])]
    tracked = deferred.tracked(project)
    deferred.remember(run, project, tracked)
    put_off = [each for each in tracked if each.phase == work.number]
    waiting = [each for each in put_off if not each.closed]
    status: Status = "deferred" if waiting else "passed"
    status = "human_needed" if any(each.check is None for each in waiting) else status
    claims = [gap for gap in gaps if _CLAIMED in gap]
    only_claimed = bool(claims) and claims == gaps
    status = "human_needed" if only_claimed else "gaps_found" if gaps else status
    words = [word for plan in work.plans if (word := work.persons_word(plan))]
    reflections = [each.reflection for each in judged]
    verdict = _overall({each.verdict for each in reflections})
    tiers = {each.check.tier for outcome in outcomes for each in outcome.results}
    path = work.folder.document("VERIFICATION")
    fields = {
        "phase": work.folder.path.name,
        "verified": run.once("verified_at", project.tip, lambda: {"at": now()})["at"],
        "status": status,
        "score": tables.score(outcomes),
        "verification_level": "proxy" if "proxy" in tiers else "sanity",
        "commit": project.tip,
        "run": run.id,
        "gaps": gaps or None,
    }
    sections = {
        "Checks": tables.results_table(outcomes),
        "Gaps": tables.listed(gaps),
        "Output of Failed Checks": tables.failures(outcomes),
        "Deferred": tables.listed(each.in_words() for each in put_off),
        "Not Checked": tables.listed([*words, *_unchecked(work)]),
        "Reflection": reflection_text(reflections),
    }
    title = f"Phase {work.number}: Verification"
    tables.publish(run, ("phase", work.number), path, fields, title, sections)
    # A bare claim is no miss, and no reason to plan again, so it is not held against the plans.
    digest = "" if only_claimed else work.digest
    project.record(run, "phase", work.number, digest, ok=not gaps, status=status, verdict=verdict)
    deferred.list_in_state(project)
    closed = close_phase(run.store, work.number)
    layout, dead_ends = project.layout, run.store.planning / "DEAD-ENDS.md"
    written = [path, layout.state, layout.roadmap, layout.requirements, layout.genome, dead_ends]
    project.trunk.commit_documents(run, written, f"Record the verification of phase {work.number}")
    unexecuted = any(gap.endswith(_UNEXECUTED) for gap in gaps)
    mend = ("execute-phase" if unexecuted else "iterate", work.number)
    then = run.store.command(*mend) if gaps else run.store.command("progress")
    return Verified(
        ok=not gaps,
        next=run.store.command("verify-work", work.number) if only_claimed else then,
        phase=work.number,
        result=status,
        score=tables.score(outcomes),
        verdict=verdict,
        verdicts={each.plan: each.verdict for each in reflections},
        gaps=gaps,
        deferred=[each.in_words() for each in waiting],
        notes=[
            *([way_out(run.store, work.number)] if claims else []),
            *(f"By a person's word: {word}" for word in words),
            *project.uncommitted_note(),
            *closed.lines,
        ],
        commit=project.tip,
        path=run.store.portable(path),
    )


def _judge(run: Run, work: PhaseWork, checker: Checker, plan: Plan) -> _Judged:
    own = work.checks[plan.id].only(lambda check: not check.standing)
    state, attempt, tip = work.state(plan), work.attempt(plan), work.project.tip
    if why := why_not_runnable(own):
        if not (work.is_claimed(plan) or work.persons_word(plan)):
            return _Judged(_unknown(plan, why), gaps=[f"{plan.id}: {why}"])
        files = checker.check(own, tip)
        gaps = [*tables.gaps_in([files]), *_missing(work, plan)]
        gaps += [f"{plan.id}: {_CLAIMED}, since {why}"] * work.is_claimed(plan)
        return _Judged(_unknown(plan, why), [files], gaps)
    tried = attempt[1] if attempt else []
    if state != "done":
        judged = _unexecuted(run, work, checker, plan, own)
        if not (judged.gaps and attempt) or attempt[0].ok:
            return judged
        # The work is not on the branch, so what its own checks found is the evidence.
        failed = tried[-1] if tried and not tried[-1].passed else None
        why = failed.why if failed else f"its work did not land ({attempt[0].status})"
        reflection = _reflected(plan, failed, failed.verdict) if failed else _unknown(plan, why)
        if failed and any(each.passed for each in tried):  # it was the merge that failed
            reflection = _reflected(plan, failed, "unknown")
        return _Judged(reflection, judged.outcomes, [f"{plan.id} failed: {why}"])
    today = checker.check(own, tip)
    shown = next((each for each in reversed(tried) if each.passed and each.shows_work), None)
    verdict = "unknown" if shown is None else "confirmed" if today.passed else "partial"
    evidence = shown if shown and today.passed else today
    gaps = tables.gaps_in([today]) + (_missing(work, plan) if work.persons_word(plan) else [])
    return _Judged(_reflected(plan, evidence, verdict), [today], gaps)


def _unexecuted(run: Run, work: PhaseWork, checker: Checker, plan: Plan, own: Checks) -> _Judged:
    """Work done by hand or by another tool counts once a check fails without it, and passes."""
    project, is_claimed = work.project, work.is_claimed(plan)
    # Once shown is enough: a shallow clone has no commit without the work to show it on again.
    was_shown = work.state(plan) in ("changed", "claimed") and not is_claimed
    was_edited = was_shown and work.state(plan) == "changed"
    base = work.base if was_edited else work.base_of_unexecuted(plan)
    base = (is_claimed and work.before_its_commits(plan)) or base
    today = checker.check_since(own, project.tip, base)
    gaps = tables.gaps_in([today]) + ([] if was_shown else _missing(work, plan))
    if base is None and not is_claimed and any(check.compares for check in own.now):
        gaps.append(
            f"{plan.id}: no earlier commit has other code for its measure to compare with"
            + ". In a shallow clone, run `git fetch --unshallow`" * was_shown
        )
    if not (is_claimed or was_shown) and (gaps or not today.shows_work):
        why = _not_executed(work, plan)
        return _Judged(_unknown(plan, why), [today], [f"{plan.id}: {why}", *gaps])
    if is_claimed and not (gaps or today.shows_work):
        unshown = f"{plan.id}: {_CLAIMED}, since no check was seen to fail without its work"
        return _Judged(_reflected(plan, today, "unknown"), [today], [unshown])
    can_tell = today.shows_work or (base and gaps)
    verdict = today.verdict if can_tell else "unknown"
    if not gaps:
        project.record(run, "plan", plan.id, plan.digest, ok=True, status=BY_HAND, verdict=verdict)
    return _Judged(_reflected(plan, today, verdict), [today], gaps)


def _not_executed(work: PhaseWork, plan: Plan) -> str:
    tried = work.project.ledger.history("plan", plan.id)
    if tried and not tried[-1].ok and tried[-1].digest != plan.digest:
        return f"it failed ({tried[-1].status}) and was then edited. As it now reads, {_UNEXECUTED}"
    return _UNEXECUTED


def _missing(work: PhaseWork, plan: Plan) -> list[str]:
    names = work.missing_files(plan)
    return [f"{plan.id}: {name} is in its files_modified, and does not exist" for name in names]


def _standing(work: PhaseWork, checker: Checker) -> found.Outcome:
    checks, tip = (
        standing(work.project.store).only(lambda each: not each.compares),
        work.project.tip,
    )
    return checker.check_since(checks, tip, work.base)


def _reflected(plan: Plan, outcome: found.Outcome, verdict: str) -> Reflection:
    actual = outcome.actual
    if verdict == "unknown" and outcome.passed:
        actual += ", but none was seen to fail without the work"
    evidence = tuple(outcome.evidence)
    return Reflection(plan.hypothesis, plan.predicted_outcome, actual, verdict, evidence, plan.id)


def _unknown(plan: Plan, why: str) -> Reflection:
    return Reflection(plan.hypothesis, plan.predicted_outcome, why, "unknown", (), plan.id)


def _overall(verdicts: set[str]) -> found.Reflected:
    if verdicts == {"confirmed"}:
        return "confirmed"
    if verdicts & {"confirmed", "partial"}:
        return "partial"
    return "falsified" if "falsified" in verdicts else "unknown"


def _unchecked(work: PhaseWork) -> list[str]:
    return [
        f"{plan.id}: {text}"
        for plan in work.plans
        for text in (
            *work.checks[plan.id].ignored,
            *(f'the truth "{truth}" is prose' for truth in plan.truths),
        )
    ]
