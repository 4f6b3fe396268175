"""What a step's function works with. It always runs from the top, and repeats nothing done."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from threading import Lock
from typing import TypeVar

from pydantic import ValidationError

from findout.agents.asking import Answer, InvalidAnswer
from findout.agents.backend import Question, Task
from findout.agents.calls import Edit
from findout.agents.oracle import Oracle, accept_from_host
from findout.agents.pending import Ask, Awaited, Paused
from findout.agents.schemas import trimmed
from findout.project.runs import questions
from findout.project.runs.history import History
from findout.research import gates
from findout.research.attendant import Attendant
from findout.research.pending import Gate
from findout.research.steering.checkpoint import Resolution
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.records import KeyProblem, Problem, Record, describe
from findout.store.repository import Repository
from findout.store.worktree import Worktree, without_litter
from findout.survey.run.together import together

Kept = TypeVar("Kept", bound=Record)
Item = TypeVar("Item")
Result = TypeVar("Result")


class Rejected(Exception):
    """A person rejected a gate, which abandons the run."""


class Run:
    """One sitting of a run. Its threads may all use it at once."""

    def __init__(
        self, history: History, attendant: Attendant, persons_changes: frozenset[Path] = frozenset()
    ) -> None:
        self.persons_changes = persons_changes
        self.store, self.id, self.journal = history.store, history.id, history.journal
        self.settings, self.config = history.settings, history.store.config()
        self.attendant, self.waiting = attendant, dict[str, Awaited]()
        self._history, self._scope, self._prompting = history, "", Lock()
        self.oracle = Oracle(self.store, self.journal, self.settings, attendant)

    @property
    def has_model(self) -> bool:
        return self.settings.backend is not None

    def tell(self, text: str) -> None:
        """A note that is not said again when the run goes on."""

        def told() -> Data:
            self.attendant.note(text)
            return {"text": text}

        self.once("told", text, told)

    def within(self, *names: object) -> "Run":
        """The same run, in which asks, edits, questions and `once` have names of their own."""
        inner = copy(self)
        inner._scope = self._named("/".join(map(str, names))) + "/"
        return inner

    def once(self, kind: str, inputs: object, do: Callable[[], Data]) -> Data:
        return self.journal.step(kind, [self._scope, inputs], do)

    def recall(self, kind: str, inputs: object) -> Data | None:
        """What `once` gave, if it has been done."""
        return self.journal.find(kind, [self._scope, inputs])

    def part(self, name: str, kept: type[Kept], do: Callable[["Run"], Kept]) -> Kept:
        """Once it has ended it is not entered again, so it may read files that later change."""
        inner = self.within(name)
        done = inner.once("part", None, lambda: {"part": inner._scope, **do(inner).to_json()})
        return kept.model_validate({key: done[key] for key in done.keys() - {"part"}})

    def together(self, do: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Each in a thread. All end before any pause or error is raised."""
        return together(do, items, self.oracle.cancel)

    def ask(
        self,
        role: str,
        number: int | str,
        schema: type[Kept],
        prompt: Callable[[], str],
        check: Callable[[Kept], object] | None = None,
    ) -> Kept:
        """`check` raises InvalidAnswer, KeyProblem or FindoutError to have the answer repaired."""

        def question() -> Question:
            return Question(role, prompt(), trimmed(schema.model_json_schema()))

        def checked(_: str, given: object) -> Answer:
            return _checked(given, schema, check)

        with self._pausing():
            try:
                answer = self.oracle.answer(role, self._named(number), question, check=checked)
            except Paused as paused:
                assert isinstance(paused.pending, Ask)
                answer = self._offered(paused.pending, checked)
        return schema.model_validate(answer)

    def edit(
        self,
        role: str,
        number: int | str,
        repository: Repository,
        commit: str,
        prompt: Callable[[], str],
    ) -> Edit:
        """An agent edits `commit` in a worktree of its own. `after` is the tree that it left."""
        name = self._named(number)
        folder = self.store.cache / "worktrees" / f"{self.id}-{digests.of_value([role, name])[:6]}"

        def task() -> Task:
            # Not again, or showing a waiting task would undo what the host has edited.
            was_made = self.journal.find("worktree", folder.name)
            if not (was_made and Worktree.reopened(folder)):
                if was_made:
                    self.attendant.note(f"The worktree {folder} was gone, and is made afresh.")
                with self.store.lock("worktrees"):
                    Worktree.afresh(repository.top, folder, commit)
                self.journal.step("worktree", folder.name, lambda: {"name": folder.name})
            return Task(role, prompt(), folder)

        def kept() -> Data:
            with self._pausing():
                edit = self.oracle.edit(role, name, task)
            tree = without_litter(repository, edit.before, edit.after)
            changed = [each.path for each in repository.changes(edit.before, tree)]
            with self.store.lock("worktrees"):
                Worktree.discard(repository.top, folder)
            return edit.to_json() | {"after": tree, "changed": changed, "summary": _said(edit)}

        return Edit.model_validate(self.once("edited", [role, number], kept))

    def require(self, gate: Gate) -> None:
        """Returns only if the gate is approved. One approval lasts the whole run."""
        if not self.passes(gate):
            raise Rejected

    def passes(self, gate: Gate) -> bool:
        """False if a person rejected it. With nobody to say, the run pauses."""
        with self._prompting, self._pausing():
            if gate.id in self.waiting:
                raise Paused(gate)
            return gates.passes(gate, self._history, self.attendant)

    def choose(
        self, name: str, context: str, asked: questions.Asked, *, open: bool = True
    ) -> Resolution:
        """Put questions to the person. If `open`, their own words can stand for an option."""
        pending_id = f"ck-{digests.of_value([self.id, self._named(name)])[:10]}"
        checkpoint = questions.checkpoint_of(pending_id, context, asked, open=open)
        with self._prompting, self._pausing():
            while not (recorded := self.journal.find("checkpoint", pending_id)):
                if self.settings.unattended:
                    questions.resolve(self.journal, checkpoint, {}, by="default", how="unattended")
                    continue
                gates.record_pause(self._history, Paused(checkpoint))  # so Ctrl-C leaves it paused
                if (given := self.attendant.steer(checkpoint)) is None:
                    raise Paused(checkpoint)
                try:
                    questions.resolve(self.journal, checkpoint, given, by="human", how="terminal")
                except FindoutError as error:
                    self.attendant.note(error.message)
        return Resolution.model_validate(recorded)

    def _named(self, number: int | str) -> str:
        return f"{self._scope}{number}"

    @contextmanager
    def _pausing(self) -> Iterator[None]:
        try:
            yield
        except Paused as paused:
            self.waiting[paused.pending.id] = paused.pending
            raise

    def _offered(self, ask: Ask, check: Callable[[str, object], Answer]) -> Answer:
        """The host's answer is checked here, where the step knows what it may be."""
        last = self._history.last_word(ask.id)
        if last is None or last.kind != "offered":
            raise Paused(ask)
        try:
            accept_from_host(self.journal, ask, ask.id, last.data["given"], check)
        except FindoutError as error:
            self.journal.note("refused", {"ask": ask.id, "error": error.to_json()})
            raise Paused(ask) from None
        return dict(self.journal.step("answer", ask.id, dict)["answer"])


def _checked(given: object, schema: type[Kept], check: Callable[[Kept], object] | None) -> Answer:
    if not isinstance(given, dict):
        raise InvalidAnswer("the answer must be a JSON object.")
    try:
        json.dumps(given, ensure_ascii=False).encode()
        # Models often fill the keys that they have no use for with null.
        answer = schema.model_validate({k: v for k, v in given.items() if v is not None})
        if check:
            check(answer)
    except ValidationError as error:
        raise InvalidAnswer(f"{describe(error, schema)}.") from None
    except KeyProblem as problem:
        raise InvalidAnswer(f"{Problem(problem.location, str(problem))}.") from None
    except FindoutError as error:
        raise InvalidAnswer(f"{error.message} {error.next}") from None
    except (UnicodeError, RecursionError):
        raise InvalidAnswer("the answer is not plain JSON text.") from None
    return answer.to_json()


def _said(edit: Edit) -> str:
    """A `command:` back end may print the host's form of an answer."""
    try:
        return str(json.loads(edit.summary)["summary"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return edit.summary
