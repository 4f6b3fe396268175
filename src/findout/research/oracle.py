"""Asking a run's model, or its host, once: the answer is a journal step."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from findout.agents.asking import Answer, InvalidAnswer, ask
from findout.agents.backend import Backend, Question, Reply
from findout.agents.choose import HOST
from findout.research.attendant import Attendant
from findout.research.brief import Settings
from findout.research.pending import Ask, Paused
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.journal import Data, Journal
from findout.store.text import shorten
from findout.store.workspace import Store

# Takes a role and what it said. Returns the answer to record, or raises InvalidAnswer.
Check = Callable[[str, object], Answer]


class Oracle:
    def __init__(
        self, store: Store, journal: Journal, settings: Settings, attendant: Attendant, check: Check
    ) -> None:
        self._store, self._journal, self._settings = store, journal, settings
        self._attendant, self._check = attendant, check
        self._backend: Backend | None = None

    def answer(self, role: str, number: int, question: Callable[[], Question]) -> Answer:
        # Not keyed by the prompt: a later findout may word it differently, and must still resume.
        ask_id = f"ask-{digests.of_value([self._journal.entries[0].hash, role, number])[:10]}"
        return dict(
            self._journal.step("answer", ask_id, lambda: self._ask(ask_id, question()))["answer"]
        )

    def _ask(self, ask_id: str, question: Question) -> Data:
        self._backend = self._backend or self._settings.open_backend(self._store)
        if self._backend is None:
            raise Paused(Ask(ask_id, **asdict(question)))
        call = {"ask": ask_id, "role": question.role, "backend": self._settings.backend}

        def rejected(reply: Reply, problem: str) -> None:
            said = {"reply": shorten(reply.text, 20_000), "problem": problem}
            self._journal.note("rejected_answer", call | _usage(reply) | said)
            self._attendant.note(f"The {question.role} answer was rejected: {problem}")

        self._attendant.note(f"Asking {self._settings.backend} to {question.role}.")
        answer, reply = ask(
            self._backend,
            question,
            lambda given: self._check(question.role, given),
            retries=self._store.config().research_spawn_retries,
            on_rejected=rejected,
        )
        if reply.note:
            self._attendant.note(f"Note: {reply.note}.")
        return call | _usage(reply) | {"prompt": question.prompt, "answer": answer}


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


def _usage(reply: Reply) -> dict[str, Any]:
    return {
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "note": reply.note,
    }
