"""A phase's plans: which are left to execute, and whether they may be."""

from dataclasses import dataclass
from pathlib import Path

from findout.project.checks.gather import require_sound
from findout.project.files.done import Ledger
from findout.project.files.layout import Layout, PhaseFolder, phase_number
from findout.project.files.plan import Plan, read_plans, waves
from findout.project.files.roadmap import read_roadmap
from findout.store.errors import FindoutError
from findout.store.workspace import Store


@dataclass(frozen=True)
class Planned:
    layout: Layout
    folder: PhaseFolder
    plans: list[Plan]

    @classmethod
    def of(cls, store: Store, phase: str) -> "Planned":
        layout, number = Layout.of(store), phase_number(phase)
        folder = layout.folder(number)
        if layout.roadmap.exists():
            read_roadmap(layout)  # refused now, and not once the work has merged
        if not folder.plans:
            read_roadmap(layout).phase(number)
            raise FindoutError(
                "no_plans",
                f"Phase {number} has no plans.",
                f"Run `{store.command('plan-phase', number)}`, or write one by hand.",
            )
        return cls(layout, folder, read_plans(folder))

    def states(self) -> dict[str, str]:
        ledger = Ledger.of(self.layout)
        return {
            plan.id: ledger.plan_state(self.folder, plan.id, plan.digest) for plan in self.plans
        }

    def done_by_others(self, run_id: str) -> list[str]:
        """Another run may have finished a plan while this one waited."""
        ledger = Ledger.of(self.layout)
        latest = (ledger.latest("plan", plan.id, plan.digest) for plan in self.plans)
        passed = (each for each in latest if each and each.ok and not ledger.is_off_branch(each))
        return [each.subject for each in passed if each.run != run_id]

    def left(self, states: dict[str, str], *, claimed: bool) -> list[list[Plan]]:
        """In waves. Refuses the whole phase if any of them cannot be executed."""
        layout = self.layout
        others = [each for each in layout.folders.values() if each.number != self.folder.number]
        shipped = [PhaseFolder.at(path, number) for number, path in layout.elsewhere.items()]
        homes = {name: folder for folder in (*shipped, *others) for name in folder.plans}
        skipped = ("done",) if claimed else ("done", "claimed")
        every = waves(self.plans, homes)
        found = [[plan for plan in wave if states[plan.id] not in skipped] for wave in every]
        for plan in (plan for wave in found for plan in wave):
            require_sound(layout.store, plan)
            for name in plan.depends_on:
                if name not in states and homes[name] in others:
                    self._require_finished(plan, name, homes[name])
        return [wave for wave in found if wave]

    def _require_finished(self, plan: Plan, name: str, home: PhaseFolder) -> None:
        if Ledger.of(self.layout).plan_state(home, name) not in ("done", "claimed"):
            raise FindoutError(
                "not_ready",
                f"Plan {plan.id} depends on {name}, which is not done.",
                f"Run `{self.layout.store.command('execute-phase', home.number)}` first.",
            )


def documents(layout: Layout, folder: Path) -> list[Path]:
    """The planning files that go into git with a phase's work."""
    shared = (layout.state, layout.roadmap, layout.requirements, layout.genome)
    names = ("PROJECT.md", "PRODUCT-QUALITY.md", "DEAD-ENDS.md", "BENCHMARKS.md")
    others = [layout.store.planning / name for name in names]
    others += [*layout.research.rglob("*.md"), *layout.store.planning.glob("codebase/*.md")]
    aside = list(folder.glob("set-aside/*.md"))
    moved = (folder / path.name for path in aside)
    return [*folder.glob("*.md"), *aside, *moved, *shared, *others]
