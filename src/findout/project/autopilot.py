"""`autopilot`: each phase's steps in turn, within one run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

from findout.project.checks.checker import approve
from findout.project.checks.gather import gather
from findout.project.course import Course, Leg
from findout.project.execution.phase import documents
from findout.project.execution.results import Executed
from findout.project.execution.steps import execute_phase
from findout.project.files.layout import Layout
from findout.project.files.plan import read_plans
from findout.project.planning.iterate import Iterated, iterate
from findout.project.planning.phase import Planned, plan_phase
from findout.project.refinement import Refined, refine
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.project.runs.trunk import Trunk
from findout.project.verification import steps as verification
from findout.store.records import Record

Ended = TypeVar("Ended", bound=Outcome)


class Taken(Record):
    step: str
    ok: bool
    said: list[str]


class Flown(Record):
    number: str
    name: str
    status: Literal["done", "planned", "failed"]
    steps: list[Taken]


class Piloted(Outcome):
    """`stopped_at` is the phase that failed. `product` are the steps after the last phase."""

    phases: list[Flown]
    stopped_at: str | None = None
    not_started: list[str] = []
    product: list[Taken] = []

    def lines(self) -> list[str]:
        lines = []
        for phase in self.phases:
            lines += [f"Phase {phase.number} {phase.status}: {phase.name}", *_told(phase.steps)]
        lines += ["The product:", *_told(self.product)] if self.product else []
        if self.stopped_at:
            rest = f" Not started: phase {', '.join(self.not_started)}." * bool(self.not_started)
            lines.append(f"Stopped at phase {self.stopped_at}, which did not pass.{rest}")
        return lines or ["No phase is left to do."]


@step("autopilot", needs="edits", refuse=Course.of)
def autopilot(run: Run, **choices: object) -> Piloted:
    """`choices` are those of `Course.of`."""
    trunk = Trunk.for_run(run)
    course = run.part("course", Course, lambda _: Course.of(run.store, **choices))
    run.once("approved_ahead", None, partial(_approve_ahead, run, course))
    flown: list[Flown] = []
    for at, leg in enumerate(course.phases):
        flown.append(run.part(f"phase-{leg.number}", Flown, partial(_fly, trunk=trunk, leg=leg)))
        if flown[-1].status == "failed":
            return Piloted(
                ok=False,
                next=run.store.command("iterate", leg.number),
                phases=flown,
                stopped_at=leg.number,
                not_started=[each.number for each in course.phases[at + 1 :]],
            )
    log = _Log(run)
    if course.product and log.take("integrate", verification.Integrated, verification.integrate).ok:
        log.take("verify-product", verification.ProductVerified, verification.verify_product)
    ok = all(each.ok for each in log.taken)
    return Piloted(ok=ok, next=run.store.command("progress"), phases=flown, product=log.taken)


@dataclass
class _Log:
    run: Run
    taken: list[Taken] = field(default_factory=list)

    def take(self, name: str, kept: type[Ended], do: Callable[..., Ended], *given: object) -> Ended:
        def begun(inner: Run) -> Ended:
            inner.oracle.meter.require_time()
            inner.tell(" ".join(["==", name, *map(str, given[:1])]))
            return do(inner, *given)

        ended = self.run.part(f"{len(self.taken)}-{name}", kept, begun)
        self.taken.append(Taken(step=name, ok=ended.ok, said=ended.lines()))
        return ended


def _fly(run: Run, trunk: Trunk, leg: Leg) -> Flown:
    log, number = _Log(run), leg.number
    iterations = run.config.max_phase_iterations if leg.may_plan else 0
    if "plan-phase" in leg.steps:
        log.take("plan-phase", Planned, plan_phase, number)
    if "execute-phase" not in leg.steps:
        return Flown(number=number, name=leg.name, status="planned", steps=log.taken)
    passed = False
    for turn in range("iterate" in leg.steps, iterations + 1):
        if turn:
            log.take("iterate", Iterated, iterate, number, turn > 1)
        if passed := _judge(log, leg, _execute(log, number)):
            break
    layout = Layout.of(run.store)
    subject = f"Record the planning files of phase {number}"
    trunk.commit_documents(run, documents(layout, layout.folder(number).path), subject)
    status: Literal["done", "failed"] = "done" if passed else "failed"
    return Flown(number=number, name=leg.name, status=status, steps=log.taken)


def _execute(log: _Log, number: str) -> Executed:
    """A plan that only met a conflict is done again, on top of what merged."""
    while True:
        executed = log.take("execute-phase", Executed, execute_phase, number)
        has_merged = any(plan.status == "merged" for plan in executed.plans)
        if not (has_merged and executed.causes == {"conflict"}):
            return executed


def _judge(log: _Log, leg: Leg, executed: Executed) -> bool:
    """Verification comes last and always, since it writes the reflections and the snapshot."""
    first, number = len(log.taken), leg.number
    if executed.ok:
        if "refine" in leg.steps:
            log.take("refine", Refined, refine, number)
        if "review" in leg.steps and any(plan.status != "claimed" for plan in executed.plans):
            log.take("review", verification.Reviewed, verification.review, number)
        log.take("eval", verification.Evaluated, verification.evaluate, number)
    log.take("verify-phase", verification.Verified, verification.verify_phase, number)
    return executed.ok and all(each.ok for each in log.taken[first:])


def _approve_ahead(run: Run, course: Course) -> dict[str, object]:
    """The plans that exist are approved at one gate, so that the night needs nobody."""
    numbers = [leg.number for leg in course.phases if "execute-phase" in leg.steps]
    layout = Layout.of(run.store)
    plans = [plan for number in numbers for plan in read_plans(layout.folder(number))]
    if plans:
        about = f"Autopilot, phase {', '.join(numbers)}. Plans written later are shown then."
        approve(run, [gather(run.store, plan) for plan in plans], [about])
    return {"plans": [plan.id for plan in plans]}


def _told(steps: list[Taken]) -> list[str]:
    """In full where a step failed or ended the phase, and for what was merged."""
    lines = []
    for each in steps:
        lines.append(f"  {each.step}: {'ok' if each.ok else 'failed'}")
        if not each.ok or each is steps[-1] or each.step == "execute-phase":
            lines += [f"    {line}" for line in each.said]
    return lines
