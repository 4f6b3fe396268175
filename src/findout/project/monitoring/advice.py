"""The next command, from an empty folder to a verified product."""

from collections.abc import Sequence
from dataclasses import dataclass

from findout.project.files.charter import targets_path
from findout.project.files.deferred import Deferred
from findout.project.files.done import Checked, Kind, Ledger
from findout.project.files.layout import Layout
from findout.project.monitoring.standing import Standing
from findout.store import git
from findout.store.errors import FindoutError
from findout.store.text import count
from findout.store.workspace import OWN_NAMES, Store

Words = tuple[str, ...]


@dataclass(frozen=True)
class Advice:
    """`words` are empty when nothing is left to do. `optional` may come first, or instead."""

    stage: str
    words: Words
    why: str
    optional: tuple[Words, ...] = ()


def before_the_roadmap(layout: Layout) -> Advice:
    if not layout.project.exists():
        return Advice("idea", ("init",), "There is no project here yet.")
    if targets_path(layout.store).exists():
        return Advice("roadmap", ("roadmap",), "The product has its targets, and no phases yet.")
    optional: list[Words] = []
    if not (layout.research / "LANDSCAPE.md").exists():
        optional.append(("survey", "TOPIC"))
    if not any(layout.research.glob("deep-dives/*FEASIBILITY.md")):
        optional.append(("feasibility", "METHOD"))
    why = "The product has no targets or phases yet."
    return Advice("product_plan", ("product-plan",), why, (*optional, ("roadmap",)))


def for_phase(phase: Standing, *, reviews: bool) -> Advice:
    number, name = phase.number, f"Phase {phase.number}"

    def advice(step: str, why: str, *optional: str) -> Advice:
        return Advice("phases", (step, number), why, tuple((each, number) for each in optional))

    def those(*states: str) -> str:
        return ", ".join(plan for plan, state in phase.plans.items() if state in states)

    if phase.state == "unplanned":
        first = () if phase.disk_status == "researched" else ("research-phase",)
        return advice("plan-phase", f"{name} has no plans.", *first)
    if those("failed"):
        return advice("iterate", f"Plan {those('failed')} did not pass.", "execute-phase")
    if those("changed"):
        why = f"Plan {those('changed')} was edited after findout checked it."
        return advice("execute-phase", why, "verify-phase")
    if those("planned"):
        return advice("execute-phase", f"{name} has {count(phase.count('planned'), 'plan')} to do.")
    if phase.state == "gaps":
        step = next(
            "verify-phase" if k == "phase" else k for k, ok in phase.checks.items() if not ok
        )
        return advice("iterate", f"{name} did not pass `{step}`.", step)
    if phase.state == "claimed":
        why = f"A summary claims plan {those('claimed')}, and no check has shown its work."
        return advice("verify-phase", why)
    if reviews and "review" not in phase.checks:
        return advice("review", f"{name} is executed, and not reviewed.", "eval", "verify-phase")
    if "eval" not in phase.checks:
        return advice("eval", f"{name} is executed, and not evaluated.", "verify-phase")
    return advice("verify-phase", f"{name} is executed, and not verified.")


def after_the_phases(
    layout: Layout, ledger: Ledger, digest: str, still_open: Sequence[Deferred]
) -> Advice:
    worked = max((each.at for each in ledger.entries if each.kind == "plan"), default="")

    def current(kind: Kind) -> Checked | None:
        found = ledger.latest(kind, "", digest)
        return found if found and found.at >= worked else None

    integration, product = current("integration"), current("product")
    if not integration:
        return Advice("integration", ("integrate",), "The phases have not been checked together.")
    if integration.ok and still_open and not any(each.run for each in still_open):
        why = f"A person must make {count(len(still_open), 'deferred check')}."
        return Advice("integration", ("verify-work",), why)
    if not integration.ok or still_open:
        why = f"{count(len(still_open), 'deferred check')} must still pass."
        if not still_open:
            why = "The phases failed together. Mend what INTEGRATION.md lists first."
        return Advice("integration", ("integrate",), why, (("quick", "TASK"),))
    if not product:
        why = "The product has not been verified."
    elif not product.ok:
        why = "The product did not pass. Mend what PRODUCT-VERIFICATION.md lists first."
    elif not _is_still(layout.store, product.commit):
        why = "The code has changed since the product was verified."
    else:
        return Advice("done", (), "The product is done.")
    return Advice("product_verification", ("verify-product",), why)


def _is_still(store: Store, commit: str) -> bool:
    """Whether the branch that work merges to differs from it only in findout's own files."""
    own = [f":!{name}" for name in OWN_NAMES]
    try:
        ends = (
            git.commit_of(store.root, c) for c in (commit, store.config().base_branch or "HEAD")
        )
        return not git.run(store.root, "diff-tree", "-r", "--name-only", *ends, "--", ".", *own)
    except FindoutError:
        return False
