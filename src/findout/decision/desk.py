"""Reading and changing one decision's files, one writer at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from findout.decision import criteria, reviews
from findout.decision.project import Project, is_root
from findout.decision.state import State
from findout.evidence.calls import Spell, as_tool
from findout.evidence.findings import Findings
from findout.evidence.policy import read_settings
from findout.store.authored import write_all
from findout.store.clock import today
from findout.store.errors import FindoutError
from findout.store.locks import folder_locked
from findout.store.workspace import Store


class Desk:
    """Keep one for many calls: it remembers the findings. Sources and threads are also looked for
    in the folder above, if that is a root, and in `nearby`."""

    def __init__(self, store: Store, spell: Spell = as_tool, nearby: Sequence[Store] = ()) -> None:
        self.store, self.spell = store, spell
        above = []
        with suppress(FindoutError):
            above = [Store(store.root.parent)] if is_root(read_settings(store.root.parent)) else []
        self.findings = Findings(store, nearby=[*above, *nearby], spell=spell)

    def state(self) -> State:
        return State(Project.open(self.store.root, self.spell), self.findings)

    @contextmanager
    def writing(self) -> Iterator[State]:
        self.state()  # the folder must exist to be locked
        with folder_locked(self.store.root):
            yield self.state()

    def write(self, state: State, files: Mapping[Path, str], project: Project | None = None) -> str:
        """The phase goes last, so that it never claims what a crash left unwritten. Returns it."""
        project = project or state.project
        if state.path(criteria.FILE) not in files:
            project = _sealed_if_locked(state, project)
        settings = project.file if project != state.project else {}
        write_all(self.store.root, {**files, **settings})
        return project.phase

    @contextmanager
    def changing_findings(self) -> Iterator[Findings]:
        """A workspace may have findings and no decision, as a survey leaves it."""
        has_project = read_settings(self.store.root) is not None and bool(self.state())
        yield self.findings
        if has_project:
            with self.writing() as state, suppress(FindoutError):  # `status` names a bad file
                self.write(state, marked_reviews(state, state.review_text))


def marked_reviews(state: State, text: str) -> dict[Path, str]:
    marked = (
        reviews.with_answers_marked(text, state.withdrawn) if "disputed" in text.lower() else text
    )
    return {} if marked == state.review_text else {state.path(reviews.FILE): marked}


def sealed(state: State, project: Project) -> Project:
    found = state.criteria
    pairs = [{"name": each.name, "weight": each.weight} for each in found]
    seal = {"digest": criteria.seal_of(found), "date": today(), "criteria": pairs}
    return project.changed(criteria_seal=seal)


def _sealed_if_locked(state: State, project: Project) -> Project:
    """Criteria that research.md locked have no seal, and get one at the next write."""
    with suppress(FindoutError):
        if state.says_locked and not state.seal:
            return sealed(state, project)
    return project
