"""STATE.md's decisions and blockers, for scripts and agents."""

from dataclasses import asdict

from findout.project.files import state
from findout.project.files.layout import Layout, phase_number
from findout.store.authored import LONGEST_LINE, given_text
from findout.store.errors import FindoutError
from findout.store.records import Record
from findout.store.text import one_line
from findout.store.workspace import Store


class Notes(Record):
    """As STATE.md has them. `progress` works out where things really stand."""

    milestone: str
    current_phase: str
    total_phases: int | None
    current_plan: str
    status: str
    progress_percent: int | None
    last_activity: str
    decisions: tuple[dict[str, str], ...]
    blockers: tuple[str, ...]

    @property
    def lines(self) -> list[str]:
        said = {"Milestone": self.milestone, "Phase": self.current_phase, "Status": self.status}
        return [
            *(f"{label}: {value}" for label, value in said.items() if value),
            *(f"Decided: {' / '.join(filter(None, each.values()))}" for each in self.decisions),
            *([f"Blocker: {each}" for each in self.blockers] or ["No blockers."]),
        ]


def show(store: Store) -> Notes:
    said = asdict(state.read_state(project_in(store)))
    renamed = {"phase": "current_phase", "plan": "current_plan", "progress": "progress_percent"}
    return Notes(**{renamed.get(key, key): value for key, value in said.items()})


def add_decision(store: Store, summary: str, rationale: str = "", phase: str = "") -> Notes:
    layout, summary = project_in(store), _line(summary, "decision")
    rationale = _line(rationale, "rationale") if rationale else ""
    number = phase_number(phase) if phase else state.read_state(layout).phase
    with store.lock("project"):
        state.add_decision(layout, number, summary, rationale)
    return show(store)


def add_blocker(store: Store, text: str) -> Notes:
    layout, text = project_in(store), _line(text, "blocker")
    with store.lock("project"):
        state.add_blocker(layout, text)
    return show(store)


def resolve_blocker(store: Store, text: str) -> Notes:
    layout, text = project_in(store), _line(text, "blocker")
    with store.lock("project"):
        state.resolve_blocker(layout, text)
    return show(store)


def project_in(store: Store) -> Layout:
    layout = Layout.of(store)
    if not any(p.exists() for p in (layout.project, layout.roadmap, layout.state, layout.genome)):
        raise FindoutError("no_project", f"{store.root} holds no project.", "Run `findout init`.")
    return layout


def _line(text: str, name: str) -> str:
    return one_line(given_text(text, name, limit=LONGEST_LINE, required=True))
