"""Asking a run's model, or its host, once: the answer is a journal step."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from pydantic import Field

from findout.agents.asking import Answer, InvalidAnswer, ask
from findout.agents.backend import Backend, Question, Reply
from findout.agents.budget import Budget, Meter
from findout.agents.choose import HOST, default_backend, open_backend
from findout.agents.pending import Ask, Paused
from findout.agents.usage import Usage, total
from findout.agents.watcher import Watcher
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Data, Journal
from findout.store.records import Record
from findout.store.text import shorten
from findout.store.workspace import Store

# Takes a role and what it said. Returns the answer to record, or raises InvalidAnswer.
Check = Callable[[str, object], Answer]


class ModelSettings(Record):
    """Who answers a run, and how much it may use. A person may change these on resuming."""

    backend: str | None = None
    backend_folder: str = "."
    budget: Budget = Field(default_factory=Budget)

    def open_backend(self, store: Store) -> Backend | None:
        """None for `host`. Contacts nothing, so call it to refuse bad settings before a run."""
        timeout = store.config().research_backend_timeout_seconds
        return open_backend(self.backend, folder=store.root / self.backend_folder, timeout=timeout)


class Oracle:
    """Make one for each sitting of a run. Its threads may all ask at once."""

    def __init__(
        self,
        store: Store,
        journal: Journal,
        settings: ModelSettings,
        watcher: Watcher,
        check: Check,
    ) -> None:
        self._store, self._journal, self._settings = store, journal, settings
        self._watcher, self._check = watcher, check
        self.meter = Meter(journal, settings.budget)

    def answer(self, role: str, number: int | str, question: Callable[[], Question]) -> Answer:
        """`number` tells a role's asks apart. Raises Paused if the host is to answer."""
        # Not keyed by the prompt: a later findout may word it differently, and must still resume.
        ask_id = f"ask-{digests.of_value([self._journal.entries[0].hash, role, number])[:10]}"
        return dict(
            self._journal.step("answer", ask_id, lambda: self._ask(ask_id, question()))["answer"]
        )

    @cached_property
    def _backend(self) -> Backend | None:
        return self._settings.open_backend(self._store)

    def _ask(self, ask_id: str, question: Question) -> Data:
        with self.meter.call():
            if self._backend is None:
                raise Paused(Ask(ask_id, **asdict(question)))
            call = {"ask": ask_id, "role": question.role, "backend": self._settings.backend}

            def rejected(reply: Reply, problem: str) -> None:
                said = {"reply": shorten(reply.text, 20_000), "problem": problem}
                self._journal.note("rejected_answer", call | _usage(reply) | said)
                self._watcher.note(f"The {question.role} answer was rejected: {problem}")

            self._watcher.note(f"Asking {self._settings.backend} to {question.role}.")
            answer, reply = ask(
                self._backend,
                question,
                lambda given: self._check(question.role, given),
                retries=self._store.config().research_spawn_retries,
                on_rejected=rejected,
            )
        if reply.note:
            self._watcher.note(f"Note: {reply.note}.")
        return call | _usage(reply) | {"prompt": question.prompt, "answer": answer}


class Answered(Record):
    """`usage` covers rejected tries too."""

    answer: Answer
    backend: str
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
    name = backend or default_backend(store.config(), watcher or Watcher())
    settings = ModelSettings(backend=name, backend_folder=store.portable(Path.cwd()))
    opened = settings.open_backend(store)
    if opened is None:
        raise FindoutError(
            "no_backend", "The host can answer only inside a run.", "Choose another --backend."
        )
    calls: list[Data] = []
    answer, reply = ask(
        opened,
        question,
        check,
        retries=store.config().research_spawn_retries,
        on_rejected=lambda reply, _: calls.append(_usage(reply)),
    )
    return Answered(answer=answer, backend=name, usage=total([*calls, _usage(reply)]))


def accept_from_host(
    journal: Journal, waiting: Ask, ask_id: str, given: object, check: Check
) -> None:
    if waiting.id != ask_id:
        raise FindoutError(
            "stale_ask",
            f"That answer is for {ask_id or 'an earlier ask'}, but the run now waits for "
            f"{waiting.id} ({waiting.role}).",
            "Read its status, and answer the ask that it shows.",
        )
    try:
        answer = check(waiting.role, given)
    except InvalidAnswer as invalid:
        raise FindoutError(
            "invalid_answer",
            f"That {waiting.role} answer was not accepted: {invalid}",
            "Correct it and answer again; the ask is still waiting.",
        ) from None
    step = {"ask": waiting.id, "role": waiting.role, "backend": HOST, "answer": answer}
    journal.step("answer", waiting.id, lambda: step)


def _usage(reply: Reply) -> Data:
    return {
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "note": reply.note,
    }
