"""Closer looks than `progress` gives: the dashboard, one phase, and the files' health."""

from collections.abc import Callable
from functools import partial

from findout.project.files import charter, reports
from findout.project.files.done import PlanState
from findout.project.files.front import read_page
from findout.project.files.layout import PhaseFolder
from findout.project.files.plan import read_plan, read_plans
from findout.project.files.roadmap import read_roadmap
from findout.project.files.state import read_state
from findout.project.monitoring import advice
from findout.project.monitoring.drift import Drifted, drift_in
from findout.project.monitoring.progress import (
    OpenCheck,
    Problem,
    Progress,
    Situation,
    progress_in,
)
from findout.project.monitoring.reflections import Resolved, all_reflections, reflections_of, tally
from findout.project.monitoring.standing import Standing
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store


class Dashboard(Progress):
    drift: Drifted
    verdicts: dict[str, int]
    reflections: list[Resolved]
    requirements: dict[str, str]


class PlanDetail(Record):
    """`commit` and `run` are where findout last checked it, and `cause` is why it failed."""

    id: str
    title: str
    state: PlanState
    depends_on: tuple[str, ...]
    hypothesis: str
    commit: str
    run: str
    cause: str


class PhaseDetail(Record):
    phase: Standing
    folder: str | None
    success_criteria: tuple[str, ...]
    plans: list[PlanDetail]
    reflections: list[Resolved]
    deferred: list[OpenCheck]
    why: str
    next: str | None


class Health(Record):
    """A problem stops some step. A warning does not."""

    ok: bool
    problems: list[Problem]
    warnings: list[str]


def dashboard(store: Store) -> Dashboard:
    project = Situation.of(store)
    reflections = all_reflections(project.layout)
    return Dashboard(
        **dict(progress_in(project)),
        drift=drift_in(project.layout, project.roadmap),
        verdicts=tally(reflections),
        reflections=reflections,
        requirements={each.id: each.status for each in charter.read_requirements(project.layout)},
    )


def phase_detail(store: Store, number: str) -> PhaseDetail:
    project = Situation.of(store)
    phase = read_roadmap(project.layout).phase(number)
    folder, overall = project.layout.folder(phase.number), progress_in(project)
    standing = next(each for each in overall.phases if each.number == phase.number)
    plans = []
    for plan in read_plans(folder):
        last = project.ledger.latest("plan", plan.id, plan.digest)
        plans.append(
            PlanDetail(
                id=plan.id,
                title=plan.title,
                state=standing.plans[plan.id],
                depends_on=plan.depends_on,
                hypothesis=plan.hypothesis,
                commit=last.commit if last else "",
                run=last.run if last else "",
                cause=last.status if last and not last.ok else "",
            )
        )
    why, step = overall.why, overall.next
    undone = {each.number for each in overall.phases if not each.settled}
    if awaited := [each for each in phase.depends_on if each in undone]:
        why = f"It waits for phase {', '.join(awaited)}. {why}"
    elif phase.number in undone - {overall.current_phase}:
        said = advice.for_phase(standing, reviews=store.config().code_review.enabled)
        why, step = said.why, store.command(*said.words)
    return PhaseDetail(
        phase=standing,
        folder=store.portable(folder.path) if phase.number in project.layout.folders else None,
        success_criteria=phase.success_criteria,
        plans=plans,
        reflections=reflections_of(folder),
        deferred=[each for each in overall.deferred if each.phase == phase.number],
        why=why,
        next=step,
    )


def health(store: Store) -> Health:
    """Reads every file, and goes on past one that it cannot."""
    project = Situation.of(store)
    layout = project.layout
    problems: list[Problem] = []
    warnings: list[str] = []

    def reads(read: Callable[[], object]) -> bool:
        try:
            read()
        except FindoutError as error:
            problems.extend([] if Problem.of(error) in problems else [Problem.of(error)])
            return False
        return True

    for read in (read_state, charter.read_requirements):
        reads(partial(read, layout))
    if not layout.roadmap.exists() or layout.project.exists():
        reads(partial(charter.read_project, layout))
    for folder in layout.folders.values() if reads(lambda: layout.folders) else ():
        for each in _readers(folder) if reads(partial(_readers, folder)) else ():
            reads(each)
    if reads(store.config) and reads(lambda: project.phases):
        for phase in project.phases:
            reads(partial(project.require_sound_plans, phase))
        reads(lambda: warnings.extend(_warnings(project)))
    return Health(ok=not problems, problems=problems, warnings=warnings)


def _readers(folder: PhaseFolder) -> list[Callable[[], object]]:
    readers: dict[str, Callable[..., object]] = {
        "SUMMARY": reports.read_summary,
        "VERIFICATION": read_page,
        "REVIEW": read_page,
        "EVAL": reports.read_eval,
    }
    return [
        *(partial(read_plan, path, name) for name, path in folder.plans.items()),
        *(partial(read, path) for kind, read in readers.items() for path in folder.documents(kind)),
    ]


def _warnings(project: Situation) -> list[str]:
    layout, overall = project.layout, progress_in(project)
    found = [*overall.warnings, *(f"Blocker: {each}" for each in overall.blockers)]
    found += [f"The run {each.id} is {each.status}: {each.next}" for each in overall.runs]
    found += [f"Deferred, and open: {each.id}, {each.description}" for each in overall.deferred]
    known = {each.id for each in charter.read_requirements(layout)}
    for phase, standing in zip(project.roadmap.in_dependency_order(), overall.phases, strict=True):
        name, folder = f"Phase {phase.number}", layout.folder(phase.number)
        found += [f"{name} has no goal, so its drift cannot be told."] * (not phase.goal)
        found += [f"{name} is claimed, and not checked."] * (standing.state == "claimed")
        unknown = (each for each in phase.requirements if known and each not in known)
        found += [f"{name} names {each}, which REQUIREMENTS.md lacks." for each in unknown]
        paired = {folder.summary_path(plan) for plan in folder.plans}
        found += [
            f"{path} has no plan." for path in folder.documents("SUMMARY") if path not in paired
        ]
        plans = {path.name for path in folder.plans.values()}
        strays = (n for n in folder.names if n.upper().endswith("PLAN.MD") and n not in plans)
        found += [f"{folder.path / n} is not read: name it like 01-02-PLAN.md." for n in strays]
    if (drifted := drift_in(layout, project.roadmap)).exceeded:
        found.append(f"The work has drifted ({drifted.weighted:.2f}). `findout drift` shows why.")
    return found
