"""Runs that were given no budget. The models are scripts."""

import re
import time
from datetime import UTC, datetime

import pytest

from findout.agents.watcher import Watcher
from findout.research import operations as threads
from findout.research.attendant import Attendant
from findout.research.brief import Request
from findout.research.synthesis.run import synthesize
from findout.store import journal as journals
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from findout.survey.run import operations as surveys
from support import searches
from support.answers import script
from support.runs import ANSWER, Run
from support.stand_in_cli import claude_says, codex_says
from support.workflow import MENDED, RUN_TESTS, Repo, edit, repository

RISE = "The tide gauge at the harbour shows a rise of 3.2 mm a year since 1990."
UNATTENDED = threads.attended_by(Attendant())


@pytest.fixture
def hours_pass(monkeypatch):
    skipped, real = [], time.time
    monkeypatch.setattr(time, "time", lambda: real() + 3600 * sum(skipped))
    monkeypatch.setattr(
        journals, "now", lambda: datetime.fromtimestamp(time.time(), UTC).isoformat()
    )
    return skipped.append


def test_what_was_reported_counts_and_no_back_end_is_left_out(project, clis):
    clis.install("codex", codex_says())
    clis.install("claude", claude_says(cost=30))
    for number, backend in enumerate(("codex", "claude", "claude")):
        assert Run(project, backend, default="50usd").ask(number) == ANSWER
    for default, said in (("50usd", r"\$50.00 is spent \(\$60"), ("300tokens", "300 tokens")):
        with pytest.raises(FindoutError, match=f"default budget of {said}"):
            Run(project, "codex", default=default).ask(3)
    assert len(clis.calls) == 3


def test_a_day_of_work_stops_a_thread_and_only_a_person_lifts_that(project, hours_pass):
    class Slow(Attendant):
        def decide(self, gate):
            hours_pass(100)
            return True

        def verdict(self, verdict):
            hours_pass(25)

    store, model = Store.open(project.folder), project.scripted_model(**script())
    drive = threads.attended_by(Slow())
    thread = threads.start(store, Request("Why?", backend=model), drive)
    assert "The default budget of 24h is spent" in thread.error.message
    assert re.search(f"research resume {thread.id} .*--budget LIMITS", thread.error.next)
    project.configure(scheduler={"default_budget": "none"})
    for more in ({}, {"budget": "none", "by_agent": True}):
        again = threads.resume(store, thread.id, drive, how="unattended", **more)
        assert (again.error.message, len(project.asked())) == (thread.error.message, 3)
    assert threads.resume(store, thread.id, drive, how="unattended", budget="none").error is None


def test_time_spent_waiting_for_the_host_or_dead_is_not_counted(project, hours_pass):
    class Dying(Attendant):
        def verdict(self, verdict):
            raise KeyboardInterrupt

    store, replies = Store.open(project.folder), script()
    thread = project.workspace.research("Why?", backend="host", gates=False)
    while thread.pending:
        hours_pass(100)
        try:
            given = replies[thread.pending.role][0]
            thread = threads.answer(store, thread.id, given, threads.attended_by(Dying()))
        except KeyboardInterrupt:
            hours_pass(100)
            thread = project.workspace.resume(thread.id)
    assert thread.status == "supported"


def test_a_gate_that_is_shown_again_at_a_terminal_costs_a_project_no_time(project, hours_pass):
    class Away(Attendant):
        def decide(self, gate):
            hours_pass(100)
            return True

    (repo := repository(project)).roadmap("Spaces")
    repo.phase_plan("01-01", RUN_TESTS)
    agent = repo.agent({"execute": [edit({"words.py": MENDED})]})
    assert repo.run("execute-phase", agent, gates=True, phase="1").status == "paused"
    assert repo.run("execute-phase", gates=True, attendant=Away(), phase="1").status == "done"


@pytest.mark.slow
def test_autopilot_has_the_budget_for_edits(project):
    (repo := repository(project)).roadmap("Spaces")
    repo.phase_plan("01-01", RUN_TESTS)
    repo.configure(scheduler={"default_edit_budget": "1call"})
    agent = repo.agent({"execute": [edit({"words.py": MENDED})], "code_review": [{"findings": []}]})
    for _ in range(2):
        assert "default budget of 1 call is" in repo.run("autopilot", agent).error.message
    assert len(repo.asked()) == 1
    assert repo.run("autopilot", budget="9calls").status == "done"


@pytest.mark.slow
def test_a_change_search_stops_at_the_default_and_ends_at_a_budget_that_was_given(project):
    searches.commit_program(project)
    project.configure(scheduler={"default_edit_budget": "1call"})
    agent = searches.scripted_agent(project, *(searches.setting("first", n) for n in (5, 4)))
    shown = project.cli("research", "Cheaper", *searches.FLAGS, "--backend", agent, "--json").json
    assert "default budget: 1 call" in shown["pending"]["shown"]
    stopped = project.cli("research", "resume", shown["id"], "--no-gates", "--json").json
    assert "default budget of 1 call is" in stopped["error"]["message"]
    ended = project.cli("research", "resume", shown["id"], "--budget", "2calls,8h")
    assert "The budget of 2 calls ended the search." in ended.out
    assert len(project.journal("verdict")) == 2


def test_a_survey_and_a_synthesis_stop_at_the_default(project):
    repo, store = Repo(project.folder), Store.open(project.folder)
    repo.write("docs/tides.md", RISE)
    repo.configure(scheduler={"default_budget": "2calls"})
    claim = {"passage": "p1", "quote": RISE, "statement": "The tide has risen 3.2 mm a year."}
    plan = {"effort": "simple", "aspects": [{"question": "Tide?", "broad_query": "tide"}]}
    agent = repo.agent({"plan": [plan], "research": [{"claims": [claim]}], "extract": ["No."]})
    request = surveys.Request("Is the tide rising?", ["docs"], backend=agent)
    survey = surveys.start(store, request, surveys.watched_by(Watcher()))
    assert (survey.status, "--budget none" in survey.next) == ("partial", True)
    assert "default budget of 2 calls" in survey.error.message
    for _ in range(2):
        with pytest.raises(FindoutError, match="default budget of 2 calls"):
            synthesize(store, "tide rise", Attendant(), backend=agent)
    assert len(repo.asked("extract")) == 2


def test_a_default_that_cannot_be_read_is_refused(project):
    ran = project.cli("settings", "set", "scheduler.default_budget", "50")
    assert (ran.status, "24h,50usd" in ran.out + ran.err) == (1, True)
