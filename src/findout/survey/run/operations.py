"""What can be done with a survey. The CLI and the server both come through here."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from findout.agents.choose import configured_backend, default_backend, require_agent_may_choose
from findout.agents.oracle import accept_from_host
from findout.agents.watcher import Watcher
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.text import read_text
from findout.store.workspace import Store
from findout.survey import scaling
from findout.survey.run import history as histories
from findout.survey.run.answers import check_answer
from findout.survey.run.history import History
from findout.survey.run.records import NO_MODEL, Brief, Settings
from findout.survey.run.view import Listed, Survey, SurveyList, view_of
from findout.web.quality.rating import Rater
from findout.web.search import choice

# What to do with a survey while it is held: advance it here, or leave that to a worker.
Drive = Callable[[History], None]

# Another researcher's answer may have set off a search.
_SECONDS_AN_ANSWER_WAITS = 40
_NO_BACKEND = (
    "Give --backend, such as claude, ollama:MODEL or openai:MODEL. With host, you or your agent "
    "answer; with none, code picks sentences and no model is needed."
)


@dataclass(frozen=True)
class Request:
    """With `sources`, it stays offline unless `web` is set or `providers` are named."""

    question: str
    sources: Sequence[str | os.PathLike[str]] = ()
    web: bool = False
    providers: Sequence[str] = ()
    effort: str | None = None
    backend: str | None = None
    budget: str | None = None
    by_agent: bool = False


def watched_by(watcher: Watcher, progress: Callable[[str, int, int], None] | None = None) -> Drive:
    def drive(history: History) -> None:
        from findout.survey.run.loop import advance  # a look at a status need not wait for it

        watcher.note(f"Survey: {history.id}")
        advance(history, watcher, progress)

    return drive


def start(store: Store, request: Request, drive: Drive, watcher: Watcher | None = None) -> Survey:
    """A request that is refused writes nothing."""
    config, question = store.config(), scaling.checked_question(request.question)
    if not all(os.fspath(each).strip() for each in request.sources):
        raise FindoutError("usage", "A source's path is empty.", "Name a file or a folder.")
    is_online = request.web or request.providers or not request.sources
    brief = Brief(
        id=histories.new_id(question),
        question=question,
        sources=tuple(store.portable(store.locate(each)) for each in request.sources),
        providers=tuple(choice.chosen(config.search, request.providers) if is_online else ()),
        effort=scaling.effort_named(request.effort) if request.effort else None,
    )
    backend = request.backend or configured_backend(config, by_agent=request.by_agent)
    if request.by_agent and request.providers:
        allowed = choice.chosen(config.search)
        if others := [name for name in brief.providers if name not in allowed]:
            raise FindoutError(
                "person_only",
                f"Only a person can add {others[0]} to the providers that are searched.",
                f"Choose among {', '.join(allowed)}, or ask them to set search.providers.",
            )
    if backend is None:  # the user's documents go to no model that they did not choose
        backend = NO_MODEL if request.sources else _default_backend(store, watcher or Watcher())
    first = Settings(default_budget=config.scheduler.default_for(edit=False))
    settings = _checked(store, first, backend, request.budget, request.by_agent)
    Rater.of(store)  # so that broken rules are refused now
    with store.lock(brief.id):
        opening = {"run": "survey", "brief": brief.to_json(), "settings": settings.to_json()}
        journal = Journal.create(histories.folder_of(store, brief.id) / "journal.jsonl", opening)
        drive(history := History(store, journal))
    return view_of(history, is_running=False)


def resume(
    store: Store,
    survey_id: str,
    drive: Drive,
    *,
    backend: str | None = None,
    budget: str | None = None,
    by_agent: bool = False,
) -> Survey:
    """One that is done is left as it is, unless its report has gone."""
    with histories.held(store, survey_id) as history:
        survey = view_of(history, is_running=False)
        if survey.status == "done" and Path(survey.report or "").is_file():
            return survey
        history.journal.note(
            "settings", _checked(store, history.settings, backend, budget, by_agent).to_json()
        )
        drive(history)
    return view_of(history, is_running=False)


def answer(
    store: Store, survey_id: str, given: object, drive: Drive, ask_id: str | None = None
) -> Survey:
    """For any ask that waits. With no `ask_id`, for the one that is `pending`."""
    with histories.held(store, survey_id, _SECONDS_AN_ANSWER_WAITS) as history:
        if not (waiting := history.waiting):
            raise FindoutError(
                "nothing_asked", f"{survey_id} is not waiting for an answer.", "Read its status."
            )
        ask = next((each for each in waiting if each.id == ask_id), waiting[0])
        accept_from_host(history.journal, ask, ask_id or ask.id, given, check_answer)
        drive(history)
    return view_of(history, is_running=False)


def status(store: Store, survey_id: str) -> Survey:
    # Before and after, since it may start or end while its journal is read.
    was_running = histories.is_survey(store, survey_id) and store.is_locked(survey_id)
    history = histories.read_history(store, survey_id)
    return view_of(history, is_running=was_running or store.is_locked(survey_id))


def list_surveys(store: Store) -> SurveyList:
    found = []
    for name in histories.survey_ids(store):
        try:
            survey = status(store, name)
            why = survey.error.message if survey.error else None
            found.append(Listed(id=name, status=survey.status, question=survey.question, why=why))
        except FindoutError as error:
            found.append(Listed(id=name, status="unreadable", question=error.message))
    return SurveyList(surveys=found)


def report(store: Store, survey_id: str) -> tuple[Survey, str]:
    survey = status(store, survey_id)
    if survey.report is None or not Path(survey.report).is_file():
        cause = survey.error.message if survey.error else f"It is {survey.status}."
        raise FindoutError(
            "no_report",
            f"{survey_id} has no report. {'Its file has gone.' if survey.report else cause}",
            survey.next or ("Wait for it." if survey.status == "running" else "Resume it."),
        )
    return survey, read_text(Path(survey.report), 10**8)


def _default_backend(store: Store, watcher: Watcher) -> str:
    try:
        return default_backend(store.config(), watcher)
    except FindoutError as error:
        raise FindoutError(error.code, error.message, _NO_BACKEND) from None


def _checked(
    store: Store, before: Settings, backend: str | None, budget: str | None, by_agent: bool
) -> Settings:
    settings = before.with_budget(budget, by_agent=by_agent) if budget else before
    if backend:
        if by_agent:
            require_agent_may_choose(backend, store.config())
        chosen = {"backend": backend.strip(), "backend_folder": store.portable(Path.cwd())}
        settings = settings.model_copy(update=chosen)
    try:
        if settings.has_model:
            settings.open_backend(store)
    except FindoutError as error:
        advice = _NO_BACKEND if "--plan" in error.next else error.next
        raise FindoutError(error.code, error.message, advice) from None
    return settings
