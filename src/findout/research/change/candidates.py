"""Where patches come from, a plan or an agent, and how each becomes a commit."""

import json
from contextlib import suppress
from pathlib import Path

from findout.agents.backend import Task
from findout.agents.oracle import Oracle
from findout.agents.prompting import Prompts
from findout.lab.output import Failure
from findout.research.change.fence import refusal
from findout.research.change.patches import apply_patch
from findout.research.change.paths import within
from findout.research.change.repeats import repeated_change
from findout.research.change.search import Search
from findout.research.grounding import Grounding
from findout.research.history import History
from findout.research.proposals import Hypothesis
from findout.research.steering.guidance import advice
from findout.store.errors import FindoutError
from findout.store.files import remove, write_atomic
from findout.store.records import Record
from findout.store.text import one_line, shorten
from findout.store.worktree import Worktree, without_litter

_ROLE = "change"
_ITERATIONS_IN_A_PROMPT = 30

_render = Prompts("findout.research.change").render


class Candidate(Record):
    """`commit` is `parent`, the best so far, with the patch. A refused patch has none."""

    hypothesis: Hypothesis
    parent: str
    commit: str | None = None
    changed: tuple[str, ...] = ()
    refused: Failure | None = None


class Candidates:
    def __init__(self, history: History, search: Search, oracle: Oracle) -> None:
        self._history, self._search, self._oracle = history, search, oracle
        self._repository = search.repository_in(history.store)
        self._folder = _worktree_folder(history)

    def make(self, number: int, best: str, grounding: Grounding) -> Candidate:
        if plan := self._history.brief.plan:
            hypothesis = plan.hypothesis[number - 1].hypothesis
            patch = self._search.patches[number - 1]
            try:
                tree = apply_patch(self._repository, best, patch, self._search.folder)
            except FindoutError as error:
                failure = Failure(cause=error.code, why=error.message.removesuffix("."))
                return Candidate(hypothesis=hypothesis, parent=best, refused=failure)
            return self._fenced(number, hypothesis, best, tree)
        edit = self._oracle.edit(_ROLE, number, lambda: self._task(number, best, grounding))
        after = without_litter(self._repository, edit.before, edit.after)
        made = self._repository.changes(edit.before, after)
        hypothesis = _as_hypothesis(edit.summary, [each.path for each in made])
        return self._fenced(number, hypothesis, best, self._repository.with_changes(best, made))

    def _fenced(self, number: int, hypothesis: Hypothesis, best: str, tree: str) -> Candidate:
        history, repository = self._history, self._repository
        changes, diff = repository.changes(best, tree), repository.diff(best, tree)
        write_atomic(history.diff_path(number), diff)
        refused, commit = refusal(self._search, repository, best, tree), None
        refused = refused or repeated_change(history, number, hypothesis.statement)
        if not refused:
            subject = shorten(one_line(hypothesis.statement), 100)
            message = f"{subject}\n\nThread: {history.id}#{number}\n"
            commit = repository.commit(tree, best, message, f"refs/findout/{history.id}/{number}")
        changed = tuple(one_line(each.path) for each in changes)
        return Candidate(
            hypothesis=hypothesis, parent=best, commit=commit, changed=changed, refused=refused
        )

    def _task(self, number: int, best: str, grounding: Grounding) -> Task:
        history, search = self._history, self._search
        # Once only, or showing a waiting task again would undo what the host has edited.
        if not history.journal.find("worktree", number) or not (self._folder / ".git").exists():
            Worktree.at(self._repository.top, self._folder, best)
            for path in search.hidden:
                remove(self._folder / path)
            history.journal.step("worktree", number, lambda: {"commit": best})
        prompt = _render(
            _ROLE,
            goal=history.brief.question,
            search=search,
            contract=search.frame.contract,
            protected=[
                p for p in search.protected if within(p, search.edit) and p not in search.hidden
            ],
            judged=history.judged[-_ITERATIONS_IN_A_PROMPT:],
            grounding=grounding,
            advice=advice(history),
        )
        return Task(_ROLE, prompt, self._folder)


def remove_worktree(history: History) -> None:
    """Before the thread ends, or it stays registered in the person's repository."""
    if ((folder := _worktree_folder(history)) / ".git").exists():
        Worktree(folder).remove()


def _worktree_folder(history: History) -> Path:
    return history.store.cache / "worktrees" / history.id


def _as_hypothesis(summary: str, changed: list[str]) -> Hypothesis:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        summary = str(json.loads(summary)["summary"])
    first, _, rest = summary.strip().partition("\n")
    statement = one_line(first) or one_line(f"An edit of {', '.join(changed[:5]) or 'nothing'}")
    return Hypothesis(statement=shorten(statement, 300), rationale=shorten(one_line(rest), 2000))
