"""The roadmap. Phases are only ever added, so hand edits and finished phases stay as they are."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from findout.agents.asking import InvalidAnswer
from findout.project.files import pages
from findout.project.files.charter import read_project, read_requirements, stored_targets
from findout.project.files.layout import NUMBER, Layout, in_order, phase_number
from findout.project.files.roadmap import Phase, Roadmap, parse_roadmap, read_roadmap
from findout.project.files.roadmap_writing import add_phases, roadmap_text
from findout.project.monitoring.advice import for_phase
from findout.project.monitoring.progress import Situation
from findout.project.planning import known, requirements
from findout.project.planning.product import target_in_words
from findout.project.runs import history
from findout.project.runs.run import Run
from findout.project.runs.steps import Outcome, step
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.errors import FindoutError
from findout.store.files import all_or_none, write_atomic
from findout.store.journal import Data
from findout.store.records import Record, Words, did_you_mean
from findout.store.text import one_line
from findout.store.workspace import Store

_NEEDS_NO_PHASE = ("done", "complete", "deferred")


class _Phase(Record):
    name: Words
    goal: Words
    depends_on: Annotated[list[Annotated[str, BeforeValidator(str)]], Field(max_length=30)] = []
    requirements: Annotated[list[Words], Field(max_length=100)]
    success_criteria: Annotated[list[Words], Field(min_length=1, max_length=10)]
    verification_level: Literal["sanity", "proxy", "deferred"] = "sanity"


class _Answer(Record):
    phases: Annotated[list[_Phase], Field(min_length=1, max_length=30)]


class ListedPhase(Record):
    number: str
    name: str
    goal: str
    depends_on: list[str]
    requirements: list[str]
    success_criteria: list[str]


class Shown(Outcome):
    """`uncovered` are the requirements that no phase has."""

    path: str
    phases: list[ListedPhase]
    added: list[str]
    uncovered: list[str]
    warnings: list[str]

    def lines(self) -> list[str]:
        lines = []
        for each in self.phases:
            about = [f"after {', '.join(each.depends_on)}"] * bool(each.depends_on)
            about += [*each.requirements, *["new"] * (each.number in self.added)]
            note = f" ({'; '.join(about)})" * bool(about)
            lines.append(f"Phase {each.number}: {one_line(each.name)}{note}")
            lines += [f"  {one_line(each.goal)}"] * bool(each.goal)
        lines += [f"No phase covers {', '.join(self.uncovered)}."] * bool(self.uncovered)
        return [*lines, *self.warnings, f"Read, and edit: {self.path}"]


def show(store: Store, added: Sequence[str] = ()) -> Shown:
    layout = Layout.of(store)
    roadmap = read_roadmap(layout)
    missing = uncovered(layout, roadmap.phases)
    words: tuple[str, ...] = ("roadmap",) if missing else ("progress",)
    if not missing and (current := Situation.of(store).current):
        words = for_phase(current, reviews=store.config().code_review.enabled).words
    return Shown(
        path=store.portable(roadmap.path),
        phases=[ListedPhase.model_validate(asdict(each)) for each in roadmap.phases],
        added=list(added),
        uncovered=missing,
        warnings=list(roadmap.warnings),
        next=store.command(*words),
    )


def uncovered(layout: Layout, phases: Sequence[Phase]) -> list[str]:
    covered = {name for each in phases for name in each.requirements}
    numbers = {*(each.number for each in phases), *layout.elsewhere}
    return [
        each.id
        for each in read_requirements(layout)
        if not (each.id in covered or each.phase in numbers)
        and each.status.casefold() not in _NEEDS_NO_PHASE
    ]


def needs_phases(store: Store) -> bool:
    layout = Layout.of(store)
    phases = _so_far(layout).phases
    return bool(not phases or uncovered(layout, phases) or history.unfinished(store, "roadmap", {}))


def add(
    store: Store,
    name: str,
    goal: str | None = None,
    after: str | None = None,
    depends_on: Sequence[str] | None = None,
    covers: Sequence[str] | None = None,
    criteria: Sequence[str] | None = None,
) -> Shown:
    """Last, or with a decimal number `after` another. It depends on the one before, by default."""
    goal, criteria = goal or name, criteria or ()
    for label, text in (("name", name), ("goal", goal), *(("criterion", c) for c in criteria)):
        given_text(text, label, limit=LONGEST_LINE, required=True)
    read_project(layout := Layout.of(store))
    with store.lock("project"), all_or_none():
        so_far = _so_far(layout)
        before = so_far.phase(after).number if after else None
        previous = [before] if before else [each.number for each in so_far.phases[-1:]]
        wanted = previous if depends_on is None else depends_on
        phase = Phase(
            number=_inserted_after(layout, before) if before else str(_first_free(layout)),
            name=one_line(name),
            goal=goal,
            depends_on=tuple(so_far.phase(n).number for n in wanted if n.casefold() != "none"),
            requirements=tuple(each.strip().upper() for each in covers or ()),
            success_criteria=tuple(criteria),
        )
        _require_sound(layout, [phase])
        _write(layout, [phase])
    return show(store, [phase.number])


def _refuse(store: Store) -> None:
    read_project(layout := Layout.of(store))
    _so_far(layout)


@step("roadmap", needs="answers", refuse=_refuse)
def plan_roadmap(run: Run) -> Shown:
    store, layout = run.store, Layout.of(run.store)

    def prompt() -> str:
        phases = _so_far(layout).phases
        shown = {
            "Requirements": known.requirement_lines(layout),
            "Targets": "\n".join(map(target_in_words, stored_targets(store))),
            "Phases so far": "\n".join(f"{p.number}. {p.name}: {p.goal}" for p in phases),
            **known.evidence(store),
            **known.memory(store, read_project(layout).what),
        }
        return known.prompt(run, "roadmap", shown, first=first, uncovered=uncovered(layout, phases))

    def numbered(answer: _Answer) -> list[Phase]:
        return [
            Phase(
                number=str(number),
                name=one_line(each.name),
                goal=each.goal,
                depends_on=tuple(map(phase_number, each.depends_on)),
                requirements=tuple(name.upper() for name in each.requirements),
                verification_level=each.verification_level,
                success_criteria=tuple(each.success_criteria),
            )
            for number, each in enumerate(answer.phases, first)
        ]

    def check(answer: _Answer) -> None:
        _require_sound(layout, new := numbered(answer))
        if missing := uncovered(layout, [*_so_far(layout).phases, *new]):
            raise InvalidAnswer(f"no phase covers {', '.join(missing)}.")

    def write() -> Data:
        with store.lock("project"):
            there = {(each.number, each.name) for each in _so_far(layout).phases}
            _write(layout, [each for each in new if (each.number, each.name) not in there])
        return {}

    first: int = run.once("first_phase", None, lambda: {"number": _first_free(layout)})["number"]
    new = numbered(run.ask("roadmap", 1, _Answer, prompt, check))
    run.once("written", None, write)
    return show(store, [each.number for each in new])


def _so_far(layout: Layout) -> Roadmap:
    return read_roadmap(layout) if layout.roadmap.exists() else Roadmap(layout.roadmap, ())


def _used(layout: Layout) -> set[str]:
    """With shipped phases, and those of which only a folder is left."""
    titles = re.findall(
        rf"(?im)^[^\w\n]*(?:x\W+)?Phase +({NUMBER})", pages.read_if_there(layout.roadmap)
    )
    return {*map(phase_number, titles), *layout.folders, *layout.elsewhere}


def _first_free(layout: Layout) -> int:
    return 1 + max((in_order(number)[0] for number in _used(layout)), default=0)


def _inserted_after(layout: Layout, before: str) -> str:
    below = (each for each in _used(layout) if each.startswith(f"{before}."))
    depth = len(in_order(before))
    return f"{before}.{1 + max((in_order(each)[depth] for each in below), default=0)}"


def _require_sound(layout: Layout, new: Sequence[Phase]) -> None:
    ids = [each.id for each in read_requirements(layout)]
    for name in (name for phase in new for name in phase.requirements if name not in ids):
        raise FindoutError(
            "no_such_requirement",
            f"There is no requirement {one_line(name)[:40]}{did_you_mean(name, ids)}.",
            f"Name one that {layout.requirements.name} has.",
        )
    phases = [*_so_far(layout).phases, *new]
    names = [each.name.casefold() for each in phases]
    for twice in (each for each in new if names.count(each.name.casefold()) > 1):
        said = f"Two phases would be called {twice.name!r}."
        raise FindoutError("bad_roadmap", said, "Give each a name of its own.")
    try:
        parse_roadmap(roadmap_text("", "", phases), layout.roadmap, _used(layout))
    except FindoutError as error:  # its line is in a text that was never saved
        cause = re.sub(r"^.*?:\d+: ", "", error.message)
        raise FindoutError(error.code, f"In that roadmap, {cause}", "Correct depends_on.") from None


def _write(layout: Layout, new: Sequence[Phase]) -> None:
    if pages.read_if_there(layout.roadmap).strip():
        add_phases(layout, new)
    else:
        write_atomic(layout.roadmap, roadmap_text(read_project(layout).name, layout.milestone, new))
    requirements.trace(layout, read_roadmap(layout).phases)
