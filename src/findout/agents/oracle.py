"""Asking a run's model, or its host, once: an answer or an edit is a journal step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from threading import Lock

from findout.agents.asking import Answer, InvalidAnswer
from findout.agents.backend import Question, Task
from findout.agents.budget import Meter
from findout.agents.calls import Calls, Edit, EditingCalls, measure
from findout.agents.choose import HOST, default_backend
from findout.agents.model_settings import ModelSettings
from findout.agents.pending import Ask, Assignment, Paused
from findout.agents.prompting import advised
from findout.agents.scheduler import Cancelled, Scheduler
from findout.agents.usage import Usage, total
from findout.agents.watcher import Watcher
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Data, Journal
from findout.store.records import Record
from findout.store.workspace import Store
from findout.store.worktree import Worktree

# Takes a role and what it said. Returns the answer to record, or raises InvalidAnswer.
Check = Callable[[str, object], Answer]


def _no_answers(role: str, given: object) -> Answer:
    raise InvalidAnswer(f"nothing here checks a {role} answer.")


class Oracle:
    """Make one for each sitting of a run. Its threads may all ask at once."""

    def __init__(
        self,
        store: Store,
        journal: Journal,
        settings: ModelSettings,
        watcher: Watcher,
        check: Check = _no_answers,
    ) -> None:
        self._store, self._journal, self._settings = store, journal, settings
        self._watcher, self._check = watcher, check
        self._schedulers: dict[str | None, Scheduler | None] = {}
        self._opening, self._cancelled = Lock(), Cancelled(store, journal.path.parent.name)
        self.meter = Meter(journal, settings.budget, settings.default_budget)

    def answer(
        self,
        role: str,
        number: int | str,
        question: Callable[[], Question],
        *,
        backend: str | None = None,
        check: Check | None = None,
    ) -> Answer:
        """`number` tells a role's asks apart. `backend` and `check` replace the run's own.

        Raises Paused if the host is to answer.
        """
        ask_id = self._id("ask", role, number)
        checked = check or self._check

        def ask() -> Data:
            with self._admitted(ask_id, backend) as scheduler:
                asked = advised(self._store, question())
                if scheduler is None:
                    raise Paused(Ask(ask_id, **asdict(asked)))
                calls = Calls(ask_id, role, self._journal.note, self._watcher, self.meter)
                retries = self._store.config().research_spawn_retries
                return calls.answer(scheduler, asked, lambda given: checked(role, given), retries)

        return dict(self._journal.step("answer", ask_id, ask)["answer"])

    def edit(self, role: str, number: int | str, task: Callable[[], Task]) -> Edit:
        """Have an agent change a worktree's files. Raises Paused if the host is to.

        A step that is done touches no file again: `Worktree.restore(edit.after)` does that.
        """
        task_id = self._id("task", role, number)

        def assign() -> Data:
            with self._admitted(task_id) as scheduler:
                given = advised(self._store, task())
                worktree = Worktree(given.folder.resolve())
                before = self._journal.step(
                    "task_start", task_id, lambda: {"ask": task_id, "tree": worktree.snapshot()}
                )["tree"]
                if scheduler is None:
                    raise Paused(Assignment(task_id, role, given.prompt, str(worktree.folder)))
                run = (task_id, role, self._journal.note, self._watcher, self.meter)
                calls = EditingCalls(*run, worktree=worktree, before=before)
                return calls.edit(scheduler, Task(role, given.prompt, worktree.folder))

        return Edit.model_validate(self._journal.step("task", task_id, assign))

    def cancel(self) -> None:
        """End other threads' waits and programs, as at Ctrl-C. A request to an API runs out."""
        self._cancelled.set()

    def _id(self, kind: str, role: str, number: int | str) -> str:
        # Not keyed by the prompt: a later findout may word it differently, and must still resume.
        return f"{kind}-{digests.of_value([self._journal.entries[0].hash, role, number])[:10]}"

    @contextmanager
    def _admitted(self, ask_id: str, backend: str | None = None) -> Iterator[Scheduler | None]:
        # Not before: a run that only replays its journal needs no back end.
        with self._opening:
            if backend not in self._schedulers:
                chosen = self._settings.model_copy(update={"backend": backend} if backend else {})
                self._schedulers[backend] = chosen.scheduler(
                    self._store, self._watcher, self._cancelled
                )
        try:
            self.meter.admit(ask_id)
            yield self._schedulers[backend]
        except FindoutError:
            self.meter.release(ask_id)
            raise


class Answered(Record):
    """`usage` covers rejected tries too."""

    answer: Answer
    backend: str
    model: str | None
    usage: Usage


def ask_once(
    store: Store,
    question: Question,
    check: Callable[[object], Answer],
    *,
    backend: str | None = None,
    watcher: Watcher | None = None,
) -> Answered:
    """One question outside any run: nothing is journalled, so `host` cannot answer it."""
    config, watcher = store.config(), watcher or Watcher()
    settings = ModelSettings(
        backend=backend or default_backend(config, watcher),
        backend_folder=store.portable(Path.cwd()),
    )
    scheduler = settings.scheduler(store, watcher)
    if scheduler is None:
        raise FindoutError(
            "no_backend", "The host can answer only inside a run.", "Choose another --backend."
        )
    notes: list[tuple[str, Data]] = []
    calls = Calls("", question.role, lambda kind, data: notes.append((kind, data)), watcher)
    last = calls.answer(scheduler, advised(store, question), check, config.research_spawn_retries)
    return Answered.model_validate(last | {"usage": total([*notes, ("answer", last)])})


def accept_from_host(
    journal: Journal,
    waiting: Ask | Assignment,
    ask_id: str,
    given: object,
    check: Check = _no_answers,
) -> None:
    """The answer to an assignment is `{"summary"?}`, once its files have been edited."""
    if waiting.id != ask_id:
        raise FindoutError(
            "stale_ask",
            f"That answer is for {ask_id or 'an earlier ask'}, but the run now waits for "
            f"{waiting.id} ({waiting.role}).",
            "Read its status, and answer the ask that it shows.",
        )
    step: Data = {"ask": waiting.id, "role": waiting.role, "backend": HOST}
    try:
        if isinstance(waiting, Ask):
            step["answer"] = check(waiting.role, given)
        else:
            step |= _host_edit(journal, waiting, given).to_json()
    except InvalidAnswer as invalid:
        raise FindoutError(
            "invalid_answer",
            f"That {waiting.role} answer was not accepted: {invalid}",
            "Correct it and answer again; the ask is still waiting.",
        ) from None
    journal.step("answer" if isinstance(waiting, Ask) else "task", waiting.id, lambda: step)


def _host_edit(journal: Journal, waiting: Assignment, given: object) -> Edit:
    summary = given.get("summary", "") if isinstance(given, dict) else None
    if not isinstance(given, dict) or not isinstance(summary, str) or given.keys() - {"summary"}:
        raise InvalidAnswer(f'edit the files in {waiting.folder}, then answer {{"summary": TEXT}}.')
    start = journal.find("task_start", waiting.id)
    assert start
    return measure(Worktree(Path(waiting.folder)), start["tree"], HOST, summary)
