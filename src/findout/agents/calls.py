"""One question or task, seen through to a valid answer or a measured edit."""

from collections.abc import Callable
from dataclasses import dataclass

from findout.agents.asking import Answer, InvalidAnswer, for_repair, json_in
from findout.agents.backend import Question, Task
from findout.agents.budget import Meter
from findout.agents.scheduler import Observer, Scheduler
from findout.agents.watcher import Watcher
from findout.store.errors import FindoutError
from findout.store.journal import Data
from findout.store.records import Record
from findout.store.text import shorten
from findout.store.worktree import Worktree

LONGEST_KEPT = 20_000


class Edit(Record):
    """`before` and `after` are git trees. `summary` is the agent's word; `changed` is git's."""

    backend: str
    summary: str
    before: str
    after: str
    changed: list[str]


@dataclass(frozen=True)
class Calls(Observer):
    """The tries at one ask. `note` records each that did not give the result."""

    ask: str
    role: str
    note: Callable[[str, Data], None]
    watcher: Watcher
    meter: Meter | None = None

    @property
    def about(self) -> Data:
        return {"ask": self.ask, "role": self.role}

    def before_trying(self) -> None:
        if self.meter:
            self.meter.admit(self.ask)

    def failed(self, call: Data) -> None:
        self.note("failed_call", self.about | call)

    def waits(self, wait: Data) -> None:
        self.before_trying()  # or a run could wait an hour to find its budget spent
        self.note("wait", self.about | wait)

    def seconds_left(self) -> float | None:
        return self.meter.seconds_left if self.meter else None

    def answer(
        self,
        scheduler: Scheduler,
        question: Question,
        check: Callable[[object], Answer],
        retries: int,
    ) -> Data:
        asked = question
        for _ in range(retries + 1):
            reply, call = scheduler.run(asked, self)
            try:
                answer = check(json_in(reply, question.schema))
            except InvalidAnswer as invalid:
                problem = str(invalid)
                said = {"reply": shorten(reply.text, LONGEST_KEPT), "problem": problem}
                self.note("rejected_answer", self.about | call | said)
                self.watcher.note(f"The {self.role} answer was rejected: {problem}")
                asked = for_repair(question, reply, problem)
            else:
                if reply.note:
                    self.watcher.note(f"Note: {reply.note}.")
                return self.about | call | {"prompt": question.prompt, "answer": answer}
        raise FindoutError(
            "invalid_answer",
            f"The model gave no valid {self.role} answer in {retries + 1} tries: {problem}",
            "Ask it again, or choose another --backend.",
        )


@dataclass(frozen=True, kw_only=True)
class EditingCalls(Calls):
    """Each try starts from `before`, so nobody builds on half of another's edit."""

    worktree: Worktree
    before: str

    def before_trying(self) -> None:
        super().before_trying()
        self._undo()

    def failed(self, call: Data) -> None:
        super().failed(call)
        self._undo()

    def edit(self, scheduler: Scheduler, task: Task) -> Data:
        reply, call = scheduler.run(task, self)
        edit = measure(self.worktree, self.before, call["backend"], reply.text)
        return self.about | call | {"prompt": task.prompt} | edit.to_json()

    def _undo(self) -> None:
        if (tree := self.worktree.snapshot()) != self.before:
            self.note("discarded_edit", self.about | {"tree": tree})
            self.worktree.restore(self.before)


def measure(worktree: Worktree, before: str, backend: str, summary: str) -> Edit:
    after = worktree.snapshot()
    return Edit(
        backend=backend,
        summary=shorten(summary.strip(), LONGEST_KEPT),
        before=before,
        after=after,
        changed=worktree.changed(before, after),
    )
