"""How far each phase has come. What only a file claims is kept apart from what was checked."""

from typing import Literal

from findout.project.files.done import Checked, Kind, Ledger, PlanState, plan_digests
from findout.project.files.layout import Layout, PhaseFolder
from findout.project.files.roadmap import Phase, Roadmap
from findout.store import digests
from findout.store.records import Record

PhaseState = Literal[
    "unplanned", "planned", "partial", "claimed", "executed", "gaps", "accepted", "done"
]

_JUDGED: tuple[Kind, ...] = ("review", "eval", "phase", "accepted")


class Standing(Record):
    """`checks` says which of review, eval and phase passed, since the plans were last executed.

    `disk_status` is GRD's, which counts files and reads none.
    """

    number: str
    name: str
    goal: str
    depends_on: tuple[str, ...]
    state: PhaseState
    plans: dict[str, PlanState]
    checks: dict[str, bool]
    disk_status: str

    @property
    def settled(self) -> bool:
        """Done, or a person has accepted that it missed."""
        return self.state in ("done", "accepted")

    def count(self, *states: PlanState) -> int:
        return sum(state in states for state in self.plans.values())

    def share(self, *states: PlanState) -> float:
        """Its verification is one more step after its plans."""
        whole = self.settled or self.state in states
        return 1 if whole else self.count(*states) / (len(self.plans) + 1)


def standings(layout: Layout, roadmap: Roadmap, ledger: Ledger) -> list[Standing]:
    """In the order in which they can be worked on."""
    return [standing(layout, each, ledger) for each in roadmap.in_dependency_order()]


def standing(layout: Layout, phase: Phase, ledger: Ledger) -> Standing:
    folder = layout.folder(phase.number, phase.name)
    read = plan_digests(folder)
    plans = {name: ledger.plan_state(folder, name, digest) for name, digest in read.items()}
    executed = max((e.at for name in plans for e in ledger.history("plan", name)), default="")
    digest = digests.of_value(read)
    latest = (ledger.latest(kind, phase.number, digest) for kind in _JUDGED)
    checks: dict[str, Checked] = {e.kind: e for e in latest if e and e.at >= executed}
    moved = (ledger.latest("plan", name, each) for name, each in read.items())
    if any(map(ledger.is_off_branch, moved)):  # what passed then was other code
        checks = {kind: e for kind, e in checks.items() if kind == "accepted" or not e.ok}
    if "phase" in checks and checks["phase"].ok:  # which ran the checks of these plans too
        plans = {n: "done" if s in ("claimed", "changed") else s for n, s in plans.items()}
    passed = {kind: each.ok for kind, each in checks.items() if kind != "accepted"}
    state = _state(set(plans.values()), passed)
    return Standing(
        number=phase.number,
        name=phase.name,
        goal=phase.goal,
        depends_on=phase.depends_on,
        state="accepted" if "accepted" in checks and state != "done" else state,
        plans=plans,
        checks=passed,
        disk_status=_disk_status(folder) if phase.number in layout.folders else "no_directory",
    )


def percent(phases: list[Standing], *states: PlanState) -> int:
    return int(100 * sum(each.share(*states) for each in phases) / len(phases)) if phases else 0


def _state(plans: set[PlanState], checks: dict[str, bool]) -> PhaseState:
    if not plans:
        return "unplanned"
    if "failed" in plans:
        return "gaps"
    if plans & {"planned", "changed"}:
        return "planned" if plans == {"planned"} else "partial"
    if not all(checks.values()):
        return "gaps"
    return "done" if "phase" in checks else "claimed" if "claimed" in plans else "executed"


def _disk_status(folder: PhaseFolder) -> str:
    summaries = sum(folder.summary_name(plan) in folder.names for plan in folder.plans)
    if folder.plans:
        return (
            "complete" if summaries == len(folder.plans) else "partial" if summaries else "planned"
        )
    return (
        "researched"
        if folder.has("RESEARCH")
        else "discussed"
        if folder.has("CONTEXT")
        else "empty"
    )
