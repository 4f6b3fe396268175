"""A synthesis as a journalled run: asking again with the same library goes on where it stopped."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import Field

from findout.agents.backend import Question
from findout.agents.choose import configured_backend, default_backend
from findout.agents.oracle import Oracle, accept_from_host
from findout.agents.pending import Ask, Paused
from findout.agents.schemas import trimmed
from findout.agents.usage import Usage, usage_in
from findout.library.hits import Hit
from findout.library.operations import Library
from findout.memory.dead_ends import read_dead_ends
from findout.research import threads
from findout.research.attendant import Attendant
from findout.research.brief import Request, Settings, make_brief, settings_for
from findout.research.prompting import render
from findout.research.proposals import Hypothesis
from findout.research.synthesis import proposed
from findout.research.synthesis.content import Candidate, Content
from findout.research.synthesis.document import document_text
from findout.research.synthesis.extractive import extract
from findout.research.synthesis.paused import (
    document_name,
    existing_journal,
    folder_of,
    journal_path,
)
from findout.store import digests
from findout.store.errors import FindoutError
from findout.store.files import write_atomic
from findout.store.imprint import imprinted
from findout.store.journal import Data, Journal
from findout.store.text import read_text
from findout.store.workspace import Store

_PASSAGES = 12


class Synthesis(Content):
    id: str
    topic: str
    status: Literal["done", "paused"]
    by: Literal["model", "code"]
    document: str | None = None
    seeded: list[str] = []
    newly_seeded: list[str] = []
    pending: Ask | None = None
    next: str | None = None
    usage: Usage = Field(default_factory=Usage)


def synthesize(
    store: Store,
    topic: str,
    attendant: Attendant,
    *,
    backend: str | None = None,
    seed: bool = False,
    budget: str | None = None,
    by_agent: bool = False,
) -> Synthesis:
    topic = topic.strip()
    if seed and not backend:
        backend = default_backend(store.config(), attendant, by_agent=by_agent)
    elif by_agent:  # with no seeding, code alone can write it
        backend = backend or configured_backend(store.config())
    settings = settings_for(
        store, Request(topic, backend=backend, budget=budget, by_agent=by_agent)
    )
    if settings.backend:
        settings.open_backend(store)
    hits = Library(store, attendant.progress).retrieve(topic, _PASSAGES).hits
    if not hits:
        raise _nothing(f"Nothing in the library bears on {topic!r}.")
    start = {"topic": topic, "by": "model" if settings.backend else "code"}
    run_id = f"synthesis-{digests.of_value([start, sorted(hit.passage for hit in hits)])[:12]}"
    path = journal_path(store, run_id)
    with store.lock(run_id, wait_seconds=0.5):
        opening = {
            "run": "synthesis",
            "id": run_id,
            **start,
            "hits": [hit.to_json() for hit in hits],
        }
        journal = Journal(path) if path.exists() else Journal.create(path, opening)
        if earlier := journal.all("request"):
            kept = Settings.model_validate(earlier[-1]["settings"])
            kept = kept if budget is None else kept.with_budget(budget, by_agent=by_agent)
            settings = settings.with_budgets_of(kept)
        wishes = {"settings": settings.to_json(), "seed": seed}
        if journal.all("request")[-1:] != [wishes]:
            journal.note("request", wishes)
        return _Run(store, journal, attendant).advance()


def answer(
    store: Store, run_id: str, given: object, attendant: Attendant, ask_id: str | None
) -> Synthesis:
    path = existing_journal(store, run_id)
    with store.lock(run_id, wait_seconds=0.5):
        journal = Journal(path)
        if journal.entries[-1].kind != "pause":
            raise FindoutError(
                "nothing_asked", f"{run_id} has asked nothing.", "Run `findout synthesize` again."
            )
        waiting = Ask(**journal.entries[-1].data)
        accept_from_host(journal, waiting, ask_id or waiting.id, given, proposed.check_answer)
        return _Run(store, journal, attendant).advance()


def _nothing(message: str) -> FindoutError:
    return FindoutError(
        "nothing_found", message, "Ingest sources on the topic, or word it as they do."
    )


class _Run:
    def __init__(self, store: Store, journal: Journal, attendant: Attendant) -> None:
        self._store, self._journal, self._library = store, journal, Library(store)
        self._start, self._request = journal.entries[0].data, journal.all("request")[-1]
        self._topic: str = self._start["topic"]
        self._hits = [Hit.model_validate(hit) for hit in self._start["hits"]]
        self._settings = Settings.model_validate(self._request["settings"])
        self._oracle = Oracle(store, journal, self._settings, attendant, proposed.check_answer)

    def advance(self) -> Synthesis:
        about = {key: self._start[key] for key in ("id", "topic", "by")}
        try:
            content = self._step(
                "content", self._by_model if about["by"] == "model" else self._by_code
            )
        except Paused as paused:
            assert isinstance(paused.pending, Ask)
            if self._journal.entries[-1].data != asdict(paused.pending):
                self._journal.note("pause", asdict(paused.pending))
            words = ("answer", about["id"], "--file", "answer.json", "--ask", paused.pending.id)
            return Synthesis(
                **about,
                status="paused",
                pending=paused.pending,
                usage=usage_in(self._journal),
                next=self._store.command(*words),
            )
        document = self._write(content)
        wanted = (
            content.candidates[: self._store.config().research_max_candidates]
            if self._request["seed"]
            else []
        )
        known = threads.thread_ids(self._store)
        seeded = [self._seed(content, candidate) for candidate in wanted]
        resume = self._store.command("research", "resume", seeded[0]) if seeded else None
        return Synthesis(
            **about,
            **dict(content),
            status="done",
            document=str(document),
            seeded=seeded,
            newly_seeded=[name for name in seeded if name not in known],
            usage=usage_in(self._journal),
            next=resume,
        )

    def _step(self, kind: str, make: Callable[[], Content]) -> Content:
        return Content.model_validate(self._journal.step(kind, None, lambda: make().to_json()))

    def _by_code(self) -> Content:
        content = extract(self._library, self._topic, self._hits)
        if not content.claims:
            raise _nothing(f"No sentence in the library bears on {self._topic!r}.")
        return content

    def _by_model(self) -> Content:
        located = self._step("claims", self._claims)
        dead_ends = read_dead_ends(self._store)
        answer = self._ask("synthesize", 0, claims=located.claims, dead_ends=dead_ends[-12:])
        return proposed.Layers(located, self._topic).build(
            proposed.SynthesizeAnswer.model_validate(answer), dead_ends
        )

    def _claims(self) -> Content:
        attempt = len(
            self._journal.all("no_claims")
        )  # so that asking again does not replay a failure
        answer = proposed.ExtractAnswer.model_validate(
            self._ask("extract", attempt, hits=self._hits)
        )
        content = proposed.locate_claims(
            self._library, self._hits, ((c.passage, c.quote, c.statement) for c in answer.claims)
        )
        if not content.claims:
            self._journal.note("no_claims", content.to_json())
            cause = (
                f" The first was dropped because {content.dropped[0].reason}."
                if content.dropped
                else ""
            )
            raise FindoutError(
                "nothing_found",
                f"The model gave no claim with a located quote, so nothing was written.{cause}",
                "Run it again, with another --backend if you like.",
            )
        return content

    def _ask(self, role: str, number: int, **context: object) -> Data:
        def question() -> Question:
            schema = trimmed(proposed.ANSWERS[role].model_json_schema())
            return Question(role, render(role, topic=self._topic, **context), schema)

        return self._oracle.answer(role, number, question)

    def _write(self, content: Content) -> Path:
        """An earlier synthesis of the topic is kept beside it, and so are edits to this one."""
        name = document_name(self._topic)
        path, replaced = folder_of(self._store) / f"{name}.md", None
        with self._store.lock("synthesis"):
            with suppress(FindoutError):
                earlier = read_text(path)
                if self._start["id"] in earlier:
                    return path
            if path.exists():
                replaced = path.with_name(f"{name}.{digests.of_file(path)[:8]}.md")
                write_atomic(replaced, path.read_bytes())
            front_matter = {
                "type": "synthesis",
                "topic_id": name,
                "input_query": self._topic,
                "generated_at": self._journal.entries[-1].at,
                "run": self._start["id"],
                "source_node_ids": list(dict.fromkeys(claim.passage for claim in content.claims)),
                "supersedes": replaced and replaced.name,
            }
            text = document_text(content, front_matter, by_model=self._start["by"] == "model")
            write_atomic(path, imprinted(text))
        return path

    def _seed(self, content: Content, candidate: Candidate) -> str:
        """A thread that waits to be resumed. Nothing runs, and a statement is seeded only once."""
        for thread_id in threads.thread_ids(self._store):
            with suppress(FindoutError):
                first = threads.read_thread(self._store, thread_id).brief.hypothesis
                if first and first.statement == candidate.statement:
                    return thread_id
        cites = tuple(
            dict.fromkeys(claim.passage for claim in content.claims if claim.id in candidate.claims)
        )
        hypothesis = Hypothesis(
            statement=candidate.statement, rationale=candidate.rationale, cites=cites
        )
        brief = make_brief(
            self._store, Request(candidate.statement, backend=self._settings.backend)
        )
        settings = self._settings.with_budgets_of(brief.settings)  # not this run's
        seeded = brief.model_copy(update={"hypothesis": hypothesis, "settings": settings})
        with threads.create_thread(self._store, seeded) as history:
            return history.id
