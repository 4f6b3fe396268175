"""After a miss: new plans. To lower a target or accept the miss is a person's alone."""

from functools import partial
from pathlib import Path

from findout.agents.choose import refuse_inside_agent
from findout.project.checks.gather import checks_from
from findout.project.files import pages
from findout.project.files.charter import stored_targets, targets_path
from findout.project.files.done import Checked, phase_digest, record
from findout.project.files.front import parse_page
from findout.project.files.plan import read_plans
from findout.project.monitoring.boundary import close_phase
from findout.project.planning import planner
from findout.project.planning.known import SET_ASIDE, Subject
from findout.project.planning.miss import Miss, miss_of, note
from findout.project.planning.phase import Planned, check_plans
from findout.project.planning.planner import Proposed
from findout.project.planning.research import Researched, research_phase
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.research.steering.resurvey import fetch_sources
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.records import Record
from findout.store.text import one_line
from findout.store.workspace import Store


class Iterated(Planned):
    causes: list[str]
    set_aside: list[str]

    def lines(self) -> list[str]:
        aside = [f"Set aside: {', '.join(self.set_aside)}"] * bool(self.set_aside)
        return [f"It missed: {'; '.join(self.causes)}.", *aside, *super().lines()]


class Conceded(Outcome):
    """`how` is `terminal`, or `unattended` if the command was given with none."""

    phase: str
    decision: str
    reason: str
    how: str

    def lines(self) -> list[str]:
        return [one_line(f"Recorded: {self.decision} ({self.reason})")]


class _Lowering(Record):
    """`position` is a product target's. A plan's contract has none."""

    path: str
    position: int | None
    said: str


def _require_miss(store: Store, phase: str, survey: bool = False) -> None:
    miss_of(store, phase)


@step("iterate", needs="answers", refuse=_require_miss)
def iterate(run: Run, phase: str, survey: bool = False) -> Iterated:
    """Plans that have not merged are replaced. With `survey`, the phase is researched again."""
    store, subject = run.store, Subject.of(run.store, phase)
    miss = run.part("miss", Miss, lambda _: miss_of(store, phase))
    shown, research = dict(miss.details), None
    if survey:
        if run.config.research_resurvey_fetch:
            fetched = run.once("fetch", None, lambda: fetch_sources(store, subject.queries[0]))
            for failure in fetched["failures"]:
                run.attendant.note(f"Not fetched: {failure}")
        again = partial(research_phase, phase=phase, miss="\n\n".join(miss.details.values()))
        research = run.part("research", Researched, again).path
    shown["Why it is planned again"] = (
        f"{'; '.join(miss.causes)}. Plans to be replaced: {', '.join(miss.unfinished) or 'none'}."
    )
    propose = partial(
        planner.propose,
        phase=phase,
        also=shown,
        replacing=miss.unfinished,
        falsified=miss.falsified,
    )
    proposed = run.part("plans", Proposed, propose)
    planner.write(run, phase, proposed)
    run.once("set_aside", None, lambda: _set_aside(store, phase, miss, sorted(proposed.texts)))
    found = dict(check_plans(run, phase)) | {"written": sorted(proposed.texts)}
    return Iterated(**found | {"research": research}, causes=miss.causes, set_aside=miss.unfinished)


def _set_aside(store: Store, phase: str, miss: Miss, new: list[str]) -> Data:
    with store.lock("project"):
        subject = Subject.of(store, phase)
        folder = subject.folder
        for name in (each for each in miss.unfinished if each in folder.plans):
            (folder.path / SET_ASIDE).mkdir(exist_ok=True)
            if folder.summary_path(name).exists():
                folder.summary_path(name).rename(folder.path / SET_ASIDE / f"{name}-SUMMARY.md")
            folder.plans[name].rename(folder.path / SET_ASIDE / f"{name}-PLAN.md")
        pages.edit(subject.layout.roadmap, partial(_struck_out, miss.unfinished))
        instead = f", in place of {', '.join(miss.unfinished)}" * bool(miss.unfinished)
        note(subject, f"Planned again: {', '.join(new)}{instead}", "; ".join(miss.causes))
    return {}


def _struck_out(names: list[str], roadmap: str) -> str:
    for name in names:
        roadmap = roadmap.replace(f"- [ ] {name}:", f"- Set aside, {name}:")
    return roadmap


def _require_person(store: Store, phase: str, reason: str) -> None:
    refuse_inside_agent()
    given_text(reason, "reason", limit=LONGEST_LINE, required=True)
    Subject.of(store, phase)


def _refuse_acceptance(store: Store, phase: str, reason: str) -> None:
    _require_person(store, phase, reason)
    miss_of(store, phase)


@step("accept-miss", needs="nothing", refuse=_refuse_acceptance)
def accept(run: Run, phase: str, reason: str) -> Conceded:
    """The phase is closed. Work that failed stays unmerged."""
    subject = Subject.of(run.store, phase)
    miss = run.part("miss", Miss, lambda _: miss_of(run.store, phase))
    unmerged = f"; not merged: {', '.join(miss.unfinished)}" * bool(miss.unfinished)
    conceded = _concede(run, subject, f"accepted that {'; '.join(miss.causes)}{unmerged}", reason)
    about = (subject.layout.milestone, subject.phase.number, phase_digest(subject.folder))
    record(run.journal, Checked("accepted", *about, commit="", ok=True, status=reason))
    close_phase(run.store, phase)
    return conceded


def _refuse_lowering(store: Store, phase: str, name: str, target: float, reason: str) -> None:
    _require_person(store, phase, reason)
    _lowering(store, phase, name, target)


@step("lower-target", needs="nothing", refuse=_refuse_lowering)
def lower(run: Run, phase: str, name: str, target: float, reason: str) -> Conceded:
    """`name` is a plan's id, for its contract, or the name of one of the product's targets."""
    store, subject = run.store, Subject.of(run.store, phase)
    found = run.part("target", _Lowering, lambda _: _lowering(store, phase, name, target))
    conceded = _concede(run, subject, f"lowered the target of {name} {found.said}", reason)
    mark = f" (a person lowered the target {found.said})"

    def marked(words: object) -> str:
        return f"{str(words).removesuffix(mark)}{mark}"

    def lowered(text: str) -> str:
        page = parse_page(text, store.root / found.path)
        if found.position is None:
            contract = page.fields["contract"] | {"target": target}
            outcome = marked(page.get("predicted_outcome"))
            return page.with_fields(contract=contract, predicted_outcome=outcome).text
        targets = list(stored_targets(store))
        old = targets[found.position]
        targets[found.position] = old | {"name": marked(old["name"]), "target": target}
        return page.with_fields(targets=targets).text

    with store.lock("project"):
        pages.edit(store.root / found.path, lowered)
    again = (
        ("execute-phase", subject.phase.number) if found.position is None else ("verify-product",)
    )
    return conceded.model_copy(update={"next": run.store.command(*again)})


def _lowering(store: Store, phase: str, name: str, target: float) -> _Lowering:
    known: dict[str, tuple[Path, int | None, Data]] = {
        plan.id: (plan.path, None, plan.fields["contract"])
        for plan in read_plans(Subject.of(store, phase).folder)
        if isinstance(plan.fields.get("contract"), dict)
    }
    for at, each in enumerate(stored_targets(store)):
        if isinstance(each, dict) and {"name", "target"} <= each.keys():
            known[str(each["name"]).split(" (a person lowered")[0]] = (
                targets_path(store),
                at,
                each,
            )
    if name not in known:
        raise FindoutError(
            "no_such_target",
            f"Neither phase {phase} nor the product has a measured target {one_line(name)[:80]!r}.",
            f"Name one of: {'; '.join(known)}." if known else "Edit the plan's checks instead.",
        )
    path, position, terms = known[name]
    old = next(c.contract for c in checks_from(store, name, {"contract": terms}).all if c.contract)
    if target >= old.target if old.wants_high else target <= old.target:
        raise FindoutError(
            "usage",
            f"The target is {old.metric} {old.goal}, so {target:g} does not lower it.",
            "Give a number that is easier to meet.",
        )
    checks_from(store, name, {"contract": terms | {"target": target}})
    said = f"from {old.target:.12g} to {target:.12g}"
    return _Lowering(path=store.portable(path), position=position, said=said)


def _concede(run: Run, subject: Subject, what: str, reason: str) -> Conceded:
    how = "terminal" if run.attendant.at_terminal else "unattended"
    seen = "" if run.attendant.at_terminal else ", by a command given with no terminal,"
    conceded = Conceded(
        phase=subject.phase.number,
        decision=f"A person{seen} {what}",
        reason=reason,
        how=how,
        next=run.store.command("progress"),
    )
    with run.store.lock("project"):
        note(subject, conceded.decision, reason)
    return conceded
