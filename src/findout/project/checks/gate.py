"""The approval of checks: their commands, the grants and the sandbox."""

from collections.abc import Iterator, Sequence

from findout.project.checks.exports import Exports
from findout.project.checks.model import Checks
from findout.research import gates
from findout.research.pending import Gate
from findout.store.journal import Journal
from findout.store.workspace import Store

UNGUARDED = (
    "Nothing is measured, so speed is not guarded. To guard it, set a target with `findout "
    'product-plan`, or add {"run": "COMMAND"} to verification.measures in .planning/config.json.'
)


def conditions_of(store: Store, exports: Exports) -> dict[str, object]:
    return {**gates.rig_covers(store, exports.rig), "setup": exports.setup}


def checks_gate(
    store: Store, exports: Exports, every: Sequence[Checks], about: Sequence[str]
) -> Gate:
    covers = {
        "checks": sorted({check.run for each in every for check in each.all if check.run}),
        "may_change": sorted(f"{e.subject}: {name}" for e in every for name in e.may_change),
        **conditions_of(store, exports),
    }
    lines = [
        "findout is about to run these checks on exports of the project's commits. This one "
        "approval covers them on whatever code an agent writes in this run, unseen.",
        *about,
        "",
        *_listed(every),
        *([] if any(check.contract for each in every for check in each.now) else [UNGUARDED]),
        *([f"Setup: {_indented(exports.setup)}"] if exports.setup else []),
    ]
    return gates.gate_to_run(store, exports.rig, covers, lines)


def is_covered(gate: Gate, journal: Journal) -> bool:
    """Whether this run's approvals, taken together, already allow all that the gate does."""
    lists = ("checks", "may_change")

    def conditions(covers: dict[str, object]) -> dict[str, object]:
        return {key: value for key, value in covers.items() if key not in lists}

    approved = [
        entry["covers"]
        for entry in journal.all("gate")
        if entry["approved"] and conditions(entry["covers"]) == conditions(gate.covers)
    ]
    return all(
        any(item in covers.get(key, ()) for covers in approved)
        for key in lists
        for item in gate.covers[key]
    )


def _listed(every: Sequence[Checks]) -> Iterator[str]:
    standing = dict.fromkeys(check for each in every for check in each.all if check.standing)
    for checks in every:
        own = [check for check in checks.all if not check.standing]
        yield from (f"{checks.subject}: {_indented(check.in_words())}" for check in own)
        if checks.may_change:
            names = _indented(", ".join(checks.may_change))
            yield f"{checks.subject}: the agent MAY CHANGE OR DELETE {names}"
        yield from (f"{checks.subject}: no check: {why}" for why in checks.ignored)
    yield from (_indented(check.in_words()) for check in standing)


def _indented(text: str) -> str:
    """So that a command's own lines cannot pass for the gate's."""
    return text.replace("\n", "\n    | ")
