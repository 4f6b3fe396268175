"""Planning a phase: research, questions, plans, and how they will be judged."""

from findout.project.checks.gather import gather, require_sound
from findout.project.files.layout import phase_number
from findout.project.files.plan import Plan, read_plans, waves
from findout.project.files.roadmap_writing import mark_phase
from findout.project.files.state import update_state
from findout.project.planning import evaluation, planner
from findout.project.planning.clarify import Chosen, Clarified, clarify
from findout.project.planning.known import Subject
from findout.project.planning.planner import Proposed
from findout.project.planning.research import Researched, require_phase, research_phase
from findout.project.runs import history
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line
from findout.store.workspace import Store


class Listed(Record):
    id: str
    path: str
    title: str
    wave: int
    hypothesis: str
    predicted_outcome: str
    checks: list[str]


class Planned(Outcome):
    """`plans` are those that have yet to be executed, and `written` the ids of the new ones."""

    phase: str
    plans: list[Listed]
    written: list[str] = []
    research: str | None = None
    clarifications: list[Chosen] = []
    eval: str

    def lines(self) -> list[str]:
        lines = [f"Research: {self.research}"] if self.research else []
        lines += [f"Chosen: {each}" for each in self.clarifications]
        for plan in self.plans:
            about = (f"Hypothesis: {plan.hypothesis}", f"Predicted: {plan.predicted_outcome}")
            lines += [f"Plan {plan.id}, wave {plan.wave}: {one_line(plan.title)}"]
            lines += [f"  {one_line(each)}" for each in (*about, *plan.checks, plan.path)]
        if not self.written:
            said = "they were only checked" if self.plans else "none is left to execute"
            lines.append(f"Phase {self.phase} has plans already, and {said}. No model was asked.")
        return [*lines, f"How it will be judged: {self.eval}"]


def step_for(store: Store, phase: str, *, research_only: bool, eval_only: bool) -> str:
    """Which step `plan-phase` stands for. With plans in place, it needs no back end."""
    if research_only and eval_only:
        raise FindoutError("usage", "Research only cannot go with eval only.", "Give one.")
    if research_only:
        return "research-phase"
    is_under_way = _under_way(store, phase)
    has_plans = Subject.of(store, phase_number(phase)).folder.plans
    return "check-plans" if eval_only or (has_plans and not is_under_way) else "plan-phase"


def waiting_run(store: Store, phase: str) -> str:
    if run_id := _under_way(store, phase):
        return run_id
    raise FindoutError(
        "nothing_asked",
        f"No questions wait about phase {phase}.",
        f"Run `findout plan-phase {phase}` first, and give --answers if it pauses for them.",
    )


def _under_way(store: Store, phase: str) -> str | None:
    return history.unfinished(store, "plan-phase", {"phase": phase_number(phase)})


@step("plan-phase", needs="answers", refuse=require_phase)
def plan_phase(run: Run, phase: str) -> Planned:
    """A phase that has plans keeps them, even if they were written while this waited."""
    subject = Subject.of(run.store, phase)
    if subject.folder.plans and run.journal.find("plans_proposed", phase) is None:
        return check_plans(run, phase)
    had = run.once("had", None, lambda: {"research": subject.folder.has("RESEARCH")})
    more: dict[str, object] = {}
    if run.config.workflow.research and not had["research"]:
        more["research"] = run.part("research", Researched, lambda r: research_phase(r, phase)).path
    if run.config.research_gates.plan_clarification:
        more["clarifications"] = run.part("clarify", Clarified, lambda r: clarify(r, phase)).choices
    proposed = run.part("plans", Proposed, lambda inner: planner.propose(inner, phase))
    run.journal.step("plans_proposed", phase, dict)
    planner.write(run, phase, proposed)
    return check_plans(run, phase).model_copy(update=more | {"written": sorted(proposed.texts)})


def _require_sound(store: Store, phase: str) -> list[list[Plan]]:
    """The plans that have yet to be executed, in waves."""
    subject = Subject.of(store, phase)
    if not (plans := read_plans(subject.folder)):
        raise FindoutError(
            "no_plans",
            f"Phase {subject.phase.number} has no plans.",
            f"Run `findout plan-phase {subject.phase.number}`, or write one in "
            f"{subject.folder.path}.",
        )
    unfinished = subject.unfinished()
    for plan in (each for each in plans if each.id in unfinished):
        require_sound(store, plan)
    ordered = waves(plans, planner.plan_ids(subject.layout))
    return [[plan for plan in wave if plan.id in unfinished] for wave in ordered]


@step("check-plans", needs="nothing", refuse=_require_sound)
def check_plans(run: Run, phase: str) -> Planned:
    store, subject = run.store, Subject.of(run.store, phase)
    number = subject.phase.number
    listed = [
        Listed(
            id=plan.id,
            path=store.portable(plan.path),
            title=plan.title,
            wave=wave,
            hypothesis=plan.hypothesis,
            predicted_outcome=plan.predicted_outcome,
            checks=[check.in_words() for check in gather(store, plan).all],
        )
        for wave, plans in enumerate(_require_sound(store, phase), 1)
        for plan in plans
    ]
    with store.lock("project"):
        path = evaluation.write_plan(subject)
        if listed:
            open_ids = {each.id for each in listed}
            titles = {p.id: (p.title, p.id not in open_ids) for p in read_plans(subject.folder)}
            mark_phase(subject.layout, number, done=False, plans=titles)
            update_state(subject.layout, phase=subject.title, status="Ready to execute")
    return Planned(
        phase=number,
        plans=listed,
        eval=store.portable(path),
        next=run.store.command("execute-phase", number)
        if listed
        else run.store.command("progress"),
    )
