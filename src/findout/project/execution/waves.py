"""Plans in dependency waves: agents work side by side, and their work merges in order."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from findout.project.checks.checker import Checker
from findout.project.checks.model import Checks
from findout.project.execution.attempts import Attempt, attempt
from findout.project.execution.landing import Landed, Work, check_ahead, land
from findout.project.execution.results import PlanResult, summary_of
from findout.project.files.done import Checked, Ledger, record
from findout.project.files.layout import Layout
from findout.project.files.plan import Plan
from findout.project.runs.run import Run
from findout.project.runs.trunk import Trunk
from findout.research.gates import gate_over
from findout.research.pending import Gate
from findout.store import digests
from findout.store.clock import now, today
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.journal import Data
from findout.store.text import one_line

_MOST_AT_ONCE = 8
_THERE = ("merged", "done")


@dataclass
class Waves:
    """`checks` has each plan's. `kept` are those of finished plans, which later work must pass."""

    run: Run
    trunk: Trunk
    checker: Checker
    milestone: str
    checks: dict[str, Checks]
    kept: list[Checks]
    summary_path: Callable[[str], Path]
    results: dict[str, PlanResult] = field(default_factory=dict)
    _stopped: dict[str, FindoutError] = field(default_factory=dict)

    def execute(self, waves: Sequence[Sequence[Plan]]) -> list[PlanResult]:
        """If one plan's back end or merge is held up, the others go on before that is raised."""
        size = _MOST_AT_ONCE if self.run.config.parallelization else 1
        for wave in waves:
            ready = [plan for plan in wave if not self._is_blocked(plan)]
            for start in range(0, len(ready), size):
                self._side_by_side(ready[start : start + size])
        if self._stopped:
            raise self._stopped[min(self._stopped)]
        return [*self.results.values()]

    def _is_blocked(self, plan: Plan) -> bool:
        unmerged = {name for name, each in self.results.items() if each.status not in _THERE}
        if needs := [name for name in plan.depends_on if name in {*unmerged, *self._stopped}]:
            why = f"It needs {', '.join(needs)}, which did not merge."
            self.results[plan.id] = PlanResult(
                id=plan.id, title=plan.title, status="blocked", why=why
            )
        return bool(needs)

    def _side_by_side(self, plans: Sequence[Plan]) -> None:
        attempts = zip(plans, self.run.together(self._attempt, plans), strict=True)
        tried = [(plan, each) for plan, each in attempts if each]
        queue, ahead = [], [*self.kept]
        for plan, each in tried:
            if each.outcome.passed:
                queue.append((self.checks[plan.id].keeping(*ahead), _work(plan, each)))
                ahead.append(self.checks[plan.id])
        if queue:
            names = ", ".join(work.name for _, work in queue)
            self.run.tell(f"Checking {names} again, as merged into {self.trunk.branch}.")
        if len(queue) > 1:
            check_ahead(self.run, self.trunk, self.checker, queue)
        for plan, each in tried:
            with self._holding_errors(plan):
                self._settle(plan, each)

    def _attempt(self, plan: Plan) -> Attempt | None:
        def work(run: Run) -> Attempt:
            checks = self.checks[plan.id].keeping(*self.kept)
            return attempt(run, self.trunk, self.checker, plan, checks, self._begun(plan)["base"])

        with self._holding_errors(plan):
            return self._scope(plan).part("attempt", Attempt, work)
        return None

    def _settle(self, plan: Plan, tried: Attempt) -> None:
        settled = self._scope(plan).part("settle", PlanResult, lambda _: self._result(plan, tried))
        self.results[plan.id] = settled
        if settled.status in _THERE:
            self.kept.append(self.checks[plan.id])

    def _result(self, plan: Plan, tried: Attempt) -> PlanResult:
        run, outcome, work = self.run, tried.outcome, _work(plan, tried)
        if not outcome.passed:
            has_work = work.commit != work.base
            branch = self.trunk.keep(plan.id, work.commit) if has_work else None
            landed = Landed(cause=outcome.cause, why=outcome.why, branch=branch)
        else:
            if gate := _persons_gate(plan, work):
                run.require(gate)
            checks = self.checks[plan.id].keeping(*self.kept)
            landed = land(run, self.trunk, self.checker, checks, work)
        files = [each.path for each in self.trunk.repository.changes(work.base, work.commit)]
        commit, is_merged = landed.merged or work.commit, landed.merged is not None
        about = (self.milestone, plan.id, plan.digest, commit, is_merged, landed.cause or "")
        if not is_merged and self._is_done(plan):  # a late failure undoes no other run's work
            why = "Another run saw it pass meanwhile, so this try, which did not, is left out."
            return PlanResult(
                id=plan.id, title=plan.title, status="done", why=why, branch=landed.branch
            )
        record(run.journal, Checked("plan", *about))
        if is_merged:
            self._write_summary(plan, tried, files)
        run.tell(f"{plan.id}: " + (f"merged into {self.trunk.branch}" if is_merged else "failed"))
        return PlanResult(
            id=plan.id,
            title=plan.title,
            status="merged" if is_merged else "failed",
            cause=landed.cause,
            why=landed.why,
            commit=landed.merged,
            branch=landed.branch,
            files=files,
            tries=tried.tries,
            output=_shown_with(tried)[-2000:],
        )

    def _is_done(self, plan: Plan) -> bool:
        ledger = Ledger.of(Layout.of(self.run.store))
        last = ledger.latest("plan", plan.id, plan.digest)
        return bool(last and last.ok and not ledger.is_off_branch(last))

    def _write_summary(self, plan: Plan, tried: Attempt, files: list[str]) -> None:
        path = self.summary_path(plan.id)
        took = datetime.fromisoformat(now()) - datetime.fromisoformat(self._begun(plan)["at"])
        minutes = math.ceil(took.total_seconds() / 60)
        self._scope(plan).once("earlier_summary", None, lambda: _set_aside(path))
        write_atomic(path, summary_of(plan, tried, files, today(), minutes))

    def _scope(self, plan: Plan) -> Run:
        """A plan that is edited while the run waits is another plan."""
        return self.run.within(plan.id, plan.digest[:8])

    def _begun(self, plan: Plan) -> Data:
        return self._scope(plan).once(
            "begun", None, lambda: {"base": self.trunk.tip(), "at": now()}
        )

    @contextmanager
    def _holding_errors(self, plan: Plan) -> Iterator[None]:
        try:
            yield
        except FindoutError as error:
            self._stopped[plan.id] = error


def _work(plan: Plan, tried: Attempt) -> Work:
    assert tried.outcome.base
    return Work(plan.id, plan.title, tried.outcome.base, tried.outcome.commit)


def _shown_with(tried: Attempt) -> str:
    if tried.outcome.cause == "no_change" and tried.said[-1]:
        return f"It said: {tried.said[-1]}"
    return next((each.output for each in tried.outcome.results if each.blocks), "")


def _set_aside(summary: Path) -> Data:
    """A SUMMARY from before may hold a person's words."""
    if not summary.exists():
        return {}
    name = f"{summary.stem}-{digests.of_file(summary)[:8]}.md"
    write_atomic(summary.parent / "set-aside" / name, summary.read_bytes())
    return {"name": name}


def _persons_gate(plan: Plan, work: Work) -> Gate | None:
    """For a plan that says that a person must look at the work."""
    asked = [task for task in plan.tasks if task.type.startswith("checkpoint")]
    if plan.autonomous and not asked:
        return None
    covers = {"plan": plan.digest, "commit": work.commit}
    lines = [
        f"Plan {plan.id} passed its checks, and asks for a person before it merges.",
        *(f"{task.type}: {one_line(task.name or task.action)}" for task in asked),
        f"The plan: {plan.path}",
        f"The work: git diff {work.base[:12]} {work.commit[:12]}",
    ]
    return gate_over("execute", covers, lines)
