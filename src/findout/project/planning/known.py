"""What is already known, as each role is shown it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from findout.agents.prompting import Prompts
from findout.decision.desk import Desk
from findout.decision.record import read_decision
from findout.memory.dead_ends import Entry
from findout.memory.operations import entry_lines
from findout.project.files import pages
from findout.project.files.charter import read_project, read_requirements
from findout.project.files.done import Ledger
from findout.project.files.layout import Layout, PhaseFolder
from findout.project.files.plan import Plan, read_plans
from findout.project.files.roadmap import Phase, read_roadmap
from findout.project.monitoring.genome import for_planner
from findout.project.monitoring.standing import standing
from findout.project.planning.codebase import Codebase
from findout.project.planning.excerpts import excerpts_for
from findout.project.runs.run import Run
from findout.research.grounding import ground
from findout.research.operations import list_threads
from findout.store.errors import FindoutError
from findout.store.text import one_line, shorten
from findout.store.workspace import Store
from findout.survey.run import landscape

# A heading, and what stands under it.
Known = dict[str, str]

# Beside a phase's plans: those that were replaced.
SET_ASIDE = "set-aside"

_PROMPTS = Prompts("findout.project.planning")
# In characters. A tool's reply or a local model's context holds less than the others do.
_ROOM, _NARROW_ROOM = 64_000, 20_000


@dataclass(frozen=True)
class Subject:
    """The phase that a step is about."""

    layout: Layout
    phase: Phase
    folder: PhaseFolder

    @classmethod
    def of(cls, store: Store, number: str) -> "Subject":
        layout = Layout.of(store)
        phase = read_roadmap(layout).phase(number)
        return cls(layout, phase, layout.folder(phase.number, phase.name))

    @property
    def title(self) -> str:
        return f"Phase {self.phase.number}: {self.phase.name}"

    @property
    def queries(self) -> list[str]:
        return [f"{self.phase.name}. {self.phase.goal}", *self.phase.success_criteria[:5]]

    def unfinished(self) -> list[str]:
        """The plans that `execute-phase` would take up."""
        states = standing(self.layout, self.phase, Ledger.of(self.layout)).plans
        return [name for name, state in states.items() if state not in ("done", "claimed")]

    def set_aside(self) -> list[Plan]:
        return read_plans(PhaseFolder.at(self.folder.path / SET_ASIDE, self.phase.number))

    def document(self, kind: str) -> str:
        return pages.read_if_there(self.folder.document(kind))

    def research(self) -> str:
        """Without the statements that were dropped."""
        return re.sub(r"(?ms)^## (?:Dropped|Method)\b.*?(?=^## |\Z)", "", self.document("RESEARCH"))

    def known(self) -> Known:
        return {
            "The phase": self.phase.text,
            "Its requirements": requirement_lines(self.layout, self.phase.requirements),
            "Choices that have been made for it": self.document("CONTEXT"),
        }


def room_of(run: Run) -> int:
    return _NARROW_ROOM if run.settings.takes_short_prompts else _ROOM


def prompt(run: Run, role: str, known: Mapping[str, str], *, work: str = "", **more: object) -> str:
    """With the files that bear on `work`, if that is given."""
    layout, room = Layout.of(run.store), room_of(run)
    project = read_project(layout).text if layout.project.exists() else "It has no PROJECT.md."
    files = excerpts_for(Codebase(run.store.root), work, room // 2) if work else None
    shown = _within(known, room * 3 // 4)
    return _PROMPTS.render(role, project=project, known=shown, files=files, room=room, **more)


def _within(known: Mapping[str, str], room: int) -> Known:
    """What a short section does not need goes to the longer ones."""
    kept: Known = {}
    for heading in sorted(known, key=lambda heading: len(known[heading])):
        kept[heading] = shorten(known[heading].strip(), room // (len(known) - len(kept)))
        room -= len(kept[heading])
    return {heading: kept[heading] for heading in known}


def requirement_lines(layout: Layout, only: tuple[str, ...] | None = None) -> str:
    return "\n".join(
        one_line(f"{each.id} ({each.priority or 'no priority'}, {each.status}): {each.title}.")
        + f" {one_line(each.text)}"
        for each in read_requirements(layout)
        if only is None or each.id in only
    )


def memory(store: Store, about: str) -> Known:
    found = ground(store, about, passages=1)
    dead_ends = [each for each in found.dead_ends if isinstance(each, Entry)]
    return {
        "This project's ways of working (GENOME)": for_planner(store),
        "Lessons from earlier work (KNOWHOW)": "\n".join(
            f"- {each.name} ({each.applicability})" for each in found.lessons
        ),
        "Dead ends: refuted, and not to be taken up again": "\n".join(entry_lines(dead_ends)),
    }


def evidence(store: Store) -> Known:
    """What surveys, the decision and threads have shown, each after its id in brackets."""
    text = pages.read_if_there(landscape.path_in(store))
    text = re.sub(r"<!-- end of survey-\S+ -->", "", text)
    newest_first = re.split(r"(?=<!-- survey-)", text)[::-1]
    verdicts = (
        f"[{thread.id}] {each.verdict}: {one_line(each.hypothesis)} ({each.measured})"
        for thread in list_threads(store).threads
        for each in thread.iterations
    )
    return {
        "The landscape": re.sub(r"<!-- (survey-\S+) \w+ -->", r"[\1]", "".join(newest_first)),
        "Decided": _decision(store),
        "Verdicts of threads": "\n".join(verdicts),
    }


def _decision(store: Store) -> str:
    if not (store.root / ".research" / "DECISION.md").exists():
        return ""
    try:
        state = Desk(store).state()
    except FindoutError as error:
        return f"There is a decision that cannot be read: {error.message}"
    decided = read_decision(state) if state.project.phase == "decided" else None
    return f"[decision] {decided.decision}\nBecause: {decided.rationale}" if decided else ""
