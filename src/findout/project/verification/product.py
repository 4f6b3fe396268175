"""`verify-product`: whether the whole of it is done, and if not, why not."""

from findout.project.checks.checker import approve
from findout.project.checks.targets import read_targets
from findout.project.files import pages
from findout.project.files.charter import Requirement, read_requirements
from findout.project.files.done import product_digest
from findout.project.files.roadmap import Phase, read_roadmap
from findout.project.monitoring.standing import standings
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome
from findout.project.verification import tables
from findout.project.verification.integration import check_everything
from findout.project.verification.work import Project

_VERIFIED, _ACCEPTED = "verified", "accepted by a person"
_IN_WORDS = {
    "unplanned": "not planned",
    "planned": "not executed",
    "partial": "partly executed",
    "claimed": "claimed, and never checked",
    "executed": "not verified",
    "gaps": "left with gaps",
    "accepted": _ACCEPTED,
    "done": _VERIFIED,
}


class ProductVerified(Outcome):
    """It holds for `commit`, and for no later code."""

    done: bool
    reasons: list[str]
    notes: list[str]
    commit: str
    path: str

    def lines(self) -> list[str]:
        return [
            f"The product is {'done' if self.done else 'not done'}, as of {self.commit[:12]}.",
            *(f"  {reason}" for reason in self.reasons),
            *self.notes,
            f"Report: {self.path}",
        ]


def verify(run: Run, project: Project) -> ProductVerified:
    layout = project.layout
    roadmap, targets = read_roadmap(layout), read_targets(layout)
    measurable = targets.only(lambda check: check.run)
    integrated = check_everything(run, project, measurable)
    measured = approve(run, [measurable]).check(measurable, project.tip)
    states = dict.fromkeys((each.number for each in project.phases), "not in the roadmap")
    states |= {e.number: _IN_WORDS[e.state] for e in standings(layout, roadmap, project.ledger)}
    traced = [(each, _phases_for(each, roadmap.phases)) for each in read_requirements(layout)]
    reasons = [
        *(f"Phase {n} is {s}." for n, s in states.items() if s not in (_VERIFIED, _ACCEPTED)),
        *filter(None, (_untraced(each, found, states) for each, found in traced)),
        *integrated.gaps,
        *tables.gaps_in([measured]),
        *integrated.open,
    ]
    notes = [
        *integrated.notes,
        *(f"By a person's word: {each}" for each in integrated.closed if "a person" in each),
        *([] if traced else ["REQUIREMENTS.md lists no requirement, so none was traced."]),
        *([] if targets.all else ["The product has no targets, so none was measured."]),
    ]
    path = run.store.planning / "PRODUCT-VERIFICATION.md"
    status = "not_done" if reasons else "done"
    rows = [
        (each.id, each.title, ", ".join(f"{n} ({states.get(n, 'unknown')})" for n in found))
        for each, found in traced
    ]
    sections = {
        "Scope": f"This holds for commit {project.tip[:12]}. Any change to the code outdates it.",
        "Why It Is Not Done": tables.listed(reasons),
        "Phases": pages.table(("Phase", "State"), states.items()),
        "Requirements": pages.table(("ID", "Title", "Phases"), rows) if rows else None,
        "Targets": tables.results_table([measured]),
        "Deferred": tables.listed([*integrated.closed, *integrated.open]),
        "Notes": tables.listed(notes),
    }
    fields = {"status": status, "commit": project.tip}
    tables.publish(run, ("product", ""), path, fields, "Product Verification", sections)
    project.record(run, "product", "", product_digest(layout), ok=not reasons, status=status)
    written = [path, run.store.root / integrated.path, layout.state]
    project.trunk.commit_documents(run, written, "Record the product's verification")
    only_open = reasons == integrated.open
    return ProductVerified(
        ok=not reasons,
        next=run.store.command("verify-work" if only_open else "progress") if reasons else None,
        done=not reasons,
        reasons=reasons,
        notes=notes,
        commit=project.tip,
        path=run.store.portable(path),
    )


def _phases_for(requirement: Requirement, phases: tuple[Phase, ...]) -> list[str]:
    named = (phase.number for phase in phases if requirement.id in phase.requirements)
    return list(dict.fromkeys(filter(None, (requirement.phase, *named))))


def _untraced(requirement: Requirement, numbers: list[str], states: dict[str, str]) -> str | None:
    if not numbers:
        return f"{requirement.id} is in no phase."
    if any(states.get(number) == _VERIFIED for number in numbers):
        return None
    state = states.get(numbers[0], "not in the roadmap")
    return f"{requirement.id} rests on phase {numbers[0]}, which is {state}."
