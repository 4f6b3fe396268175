"""Which phases autopilot takes, and which steps in each. It is all that a dry run shows."""

from typing import Any

from findout.project.files.done import Ledger
from findout.project.files.layout import Layout, in_order
from findout.project.files.roadmap import Roadmap, read_roadmap
from findout.project.monitoring.standing import Standing, standings
from findout.project.runs.trunk import Trunk
from findout.store.config import Config
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.workspace import Store


class Choices(Record):
    first: str | None = None
    last: str | None = None
    skip_plan: bool = False
    skip_execute: bool = False
    skip_review: bool = False
    milestone: bool = False


class Leg(Record):
    """`steps` are those of the first pass. After a miss it iterates, if it `may_plan`."""

    number: str
    name: str
    state: str
    steps: list[str]
    may_plan: bool


class Course(Record):
    """`product`: integrate and verify-product follow the last phase."""

    phases: list[Leg]
    product: bool

    @classmethod
    def of(cls, store: Store, **given: Any) -> "Course":
        choices, layout = Choices(**given), Layout.of(store)
        if choices.skip_execute and (choices.skip_plan or choices.milestone):
            other = "--skip-plan" if choices.skip_plan else "--milestone"
            raise FindoutError("usage", f"--skip-execute cannot go with {other}.", "Give just one.")
        roadmap = read_roadmap(layout)
        Trunk.of(store)
        every = standings(layout, roadmap, Ledger.of(layout))
        ticked = {phase.number for phase in roadmap.phases if phase.ticked}
        # A phase that a person ticked, and that has no plans, was done by other means.
        left = [
            e
            for e in every
            if e.state not in ("done", "accepted") and (e.plans or e.number not in ticked)
        ]
        chosen = _in_range(left, roadmap, choices)
        for phase in chosen:
            _require_ready(store, phase, [e for e in left if e not in chosen], choices)
        legs = [_leg(phase, choices, store.config()) for phase in chosen]
        return cls(phases=[leg for leg in legs if leg.steps], product=choices.milestone)

    def lines(self) -> list[str]:
        lines = [
            f"Phase {leg.number} ({leg.name}), {leg.state}: {', '.join(leg.steps)}"
            for leg in self.phases
        ] or ["No phase is left to do."]
        then = ["Then: integrate, verify-product"] * self.product
        return [*lines, *then, "This was a dry run: nothing was asked, run or written."]


def _in_range(phases: list[Standing], roadmap: Roadmap, choices: Choices) -> list[Standing]:
    low, high = (
        in_order(roadmap.phase(end).number) if end else None
        for end in (choices.first, choices.last)
    )
    if low and high and low > high:
        said = f"Phase {choices.first} comes after phase {choices.last}."
        raise FindoutError("usage", said, "Swap --phase-from and --phase-to.")
    places = ((each, in_order(each.number)) for each in phases)
    return [each for each, at in places if (low or at) <= at <= (high or at)]


def _require_ready(
    store: Store, phase: Standing, outside: list[Standing], choices: Choices
) -> None:
    if choices.skip_plan and not phase.plans:
        raise FindoutError(
            "no_plans",
            f"Phase {phase.number} has no plans, and --skip-plan writes none.",
            f"Run `{store.command('plan-phase', phase.number)}`, or end before that phase.",
        )
    unbuilt = (each.number for each in outside if each.state not in ("claimed", "executed"))
    if not choices.skip_execute and (needs := [n for n in unbuilt if n in phase.depends_on]):
        raise FindoutError(
            "not_ready",
            f"Phase {phase.number} depends on phase {needs[0]}, which is not done.",
            "Widen the range to hold it.",
        )


def _leg(phase: Standing, choices: Choices, config: Config) -> Leg:
    may_plan = not choices.skip_plan
    has_missed = bool(phase.count("failed") and config.max_phase_iterations)
    wanted = {
        "plan-phase": may_plan and not phase.plans,
        "iterate": may_plan and has_missed,
        "execute-phase": True,
        "refine": config.refinement_loop,
        "review": config.code_review.enabled and not choices.skip_review,
        "eval": True,
        "verify-phase": True,
    }
    steps = [name for name, on in wanted.items() if on]
    steps = [name for name in steps if name == "plan-phase" or not choices.skip_execute]
    return Leg(
        number=phase.number, name=phase.name, state=phase.state, steps=steps, may_plan=may_plan
    )
