"""What happens once a phase has been verified, whether or not it passed."""

from findout.project.files.charter import mark_requirements, read_requirements
from findout.project.files.in_git import left_to_commit
from findout.project.files.plan import read_plans
from findout.project.files.roadmap_writing import mark_phase
from findout.project.files.state import update_state
from findout.project.monitoring import genome
from findout.project.monitoring.drift import drift_in
from findout.project.monitoring.progress import Situation
from findout.project.monitoring.reflections import Promoted, promote, reflections_of
from findout.project.monitoring.standing import Standing, percent
from findout.store.clock import today
from findout.store.records import Record
from findout.store.workspace import Store

_STATUS = {
    "unplanned": "Ready to plan",
    "planned": "Ready to execute",
    "partial": "In progress",
    "claimed": "Ready to verify",
    "executed": "Ready to verify",
    "gaps": "Gaps found",
}


class Closed(Record):
    """`lines` are what a person should be told."""

    done: bool
    promoted: Promoted
    drift: float
    lines: list[str]


def close_phase(store: Store, number: str) -> Closed:
    """Doing it twice changes nothing more, so it may be repeated after a crash."""
    with store.lock("project"):
        project = Situation.of(store)
        phase = project.roadmap.phase(number)
        standing = next(each for each in project.phases if each.number == phase.number)
        _bring_up_to_date(project, standing)
    promoted = promote(store, phase.number, reflections_of(project.layout.folder(phase.number)))
    genome.snapshot(store, once_a_day=False)
    drifted, lines = drift_in(project.layout, project.roadmap), promoted.lines
    if drifted.exceeded:
        figures = f"{drifted.weighted:.2f}, over {drifted.threshold:g}"
        lines.append(f"The work has drifted ({figures}). `findout drift` shows why.")
    lines = [*lines, *left_to_commit(store)]
    done = standing.state == "done"
    return Closed(done=done, promoted=promoted, drift=drifted.weighted, lines=lines)


def _bring_up_to_date(project: Situation, closed: Standing) -> None:
    layout, phases, current = project.layout, project.phases, project.current
    plans = {
        plan.id: (plan.title, closed.plans[plan.id] == "done")
        for plan in read_plans(layout.folder(closed.number))
    }
    mark_phase(layout, closed.number, done=closed.state == "done", plans=plans, date=today())
    done = {each.number for each in phases if each.state == "done"}
    for each in read_requirements(layout):
        serving = {p.number for p in project.roadmap.phases if each.id in p.requirements}
        serving = serving or {each.phase}
        if closed.number in serving and each.status.lower() != "deferred":
            mark_requirements(layout, [each.id], "Done" if serving <= done else "In Progress")
    at = current or closed
    update_state(
        layout,
        phase=f"Phase {at.number} of {len(phases)} ({at.name})",
        status=_STATUS[current.state] if current else "Ready to integrate",
        progress=min(99, percent(phases, "done")),
    )
