import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from findout.agents.budget import Meter
from findout.agents.pending import Paused
from findout.research.attendant import Attendant
from findout.research.synthesis.run import synthesize
from findout.store import journal as journals
from findout.store.budgets import Budget, parse_budget
from findout.store.errors import FindoutError
from findout.store.journal import Journal
from findout.store.workspace import Store
from support.answers import script
from support.runs import ANSWER, Run
from support.stand_in_cli import claude_refuses, claude_says, codex_says

pytestmark = pytest.mark.slow


def outcome(run, number):
    try:
        return run.ask(number)["answer"]
    except Paused as paused:
        return paused.pending.id
    except FindoutError as error:
        return error.code


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("8h", {"seconds": 28_800}),
        ("1h30m, 40 calls", {"seconds": 5400, "calls": 40}),
        ("90 minutes", {"seconds": 5400}),
        ("500k-tokens,$2.50", {"tokens": 500_000, "usd": 2.5}),
        ("1,500,000 tokens,2USD", {"tokens": 1_500_000, "usd": 2}),
        ("1.1M tokens", {"tokens": 1_100_000}),
        ("none", {}),
    ],
)
def test_a_budget_is_read_as_people_write_it(text, limits):
    assert parse_budget(text) == Budget(**limits)


@pytest.mark.parametrize(
    "text",
    ["", "40", ".50", "0calls", "-1h", "1.5calls", "1h,2h", "2,5usd", "5eur", "9" * 400 + "h"],
)
def test_a_doubtful_budget_is_refused(text):
    with pytest.raises(FindoutError, match="40calls"):
        parse_budget(text)


@pytest.mark.parametrize(
    ("budget", "more"), [("2calls", "3calls"), ("200tokens", "300tokens"), ("0.5usd", "0.6usd")]
)
def test_a_budget_is_a_total_that_survives_a_resume(project, clis, budget, more):
    clis.install("claude", claude_says())
    for limit, paid in ((budget, 2), (budget, 2), (more, 3)):
        run = Run(project, "claude", limit)
        assert [outcome(run, n) for n in range(4)] == ["42"] * paid + ["budget_spent"] * (4 - paid)
        assert len(clis.calls) == paid


def test_repairs_count_and_refusals_do_not(project, clis):
    clis.install("claude", claude_refuses(429, wait=-1), claude_says({"wrong": 1}))
    assert outcome(Run(project, "claude", "2calls"), 0) == "budget_spent"
    assert len(clis.calls) == 3


def test_threads_that_ask_at_once_share_one_journal_and_one_budget(project, clis):
    clis.install("claude", f"sleep 0.2; {claude_says()}")
    run = Run(project, "claude", "5calls")
    with ThreadPoolExecutor(12) as pool:
        outcomes = list(pool.map(lambda n: outcome(run, n // 2), range(16)))
    assert (outcomes.count("42"), outcomes.count("budget_spent"), len(clis.calls)) == (10, 6, 5)
    assert [each["answer"] for each in Journal(run.journal.path).all("answer")] == [ANSWER] * 5


def test_each_thread_pauses_for_the_host_with_its_own_ask(project):
    run = Run(project, "host")
    with ThreadPoolExecutor(4) as pool:
        asks = set(pool.map(lambda n: outcome(run, f"part {n}"), range(4)))
    assert [ask[:4] for ask in asks] == ["ask-"] * 4


def test_money_is_never_spent_where_it_cannot_be_counted(project, clis):
    clis.install("codex", codex_says())
    clis.install("claude", claude_says(cost=0))
    assert outcome(Run(project, "codex", "1usd"), 0) == "budget_unmeasured"
    assert outcome(Run(project, "host", "1000tokens"), 0) == "budget_unmeasured"
    project.configure(scheduler={"backend_priority": ["codex", "claude"]})
    run = Run(project, "auto", "1usd")
    assert [outcome(run, n) for n in range(2)] == ["42", "budget_unmeasured"]
    assert clis.calls == ["claude"]


def test_a_price_in_the_config_makes_a_cost_known(project, clis):
    project.configure(scheduler={"prices": {"codex:m": {"input": 1000, "output": 20_000}}})
    clis.install("codex", codex_says())
    run = Run(project, "codex:m", "1usd")
    assert [outcome(run, n) for n in range(3)] == ["42", "42", "budget_spent"]
    assert run.recorded("answer", "cost_usd") == [0.5, 0.5]
    assert run.recorded("answer", "cost_from") == ["prices"] * 2


@pytest.mark.parametrize(
    ("cached", "cost"), [({"cached_input": 100}, 0.428), ({"cached_input": 0}, 0.42), ({}, 0.5)]
)
def test_cached_input_has_its_own_price_or_the_run_says_that_it_has_none(
    project, clis, cached, cost
):
    project.configure(scheduler={"prices": {"codex": {"input": 1000, "output": 20_000, **cached}}})
    said = codex_says().replace('"output_tokens"', '"cached_input_tokens": 80, "output_tokens"')
    clis.install("codex", said)
    run = Run(project, "codex")
    run.ask()
    assert run.recorded("answer", "cost_usd") == [cost]
    assert any("no cached_input" in note for note in run.heard.notes) == (not cached)


def test_only_the_time_in_which_a_run_ran_is_counted(tmp_path, monkeypatch):
    def at(minute):
        monkeypatch.setattr(time, "time", lambda: 60.0 * minute)
        monkeypatch.setattr(journals, "now", lambda: f"1970-01-01T00:{minute:02}:00Z")

    at(0)
    journal = Journal.create(tmp_path / "journal", {})
    for minute, kind in ((2, "pause"), (20, "gate"), (23, "trial")):
        at(minute)
        journal.note(kind, {})
    at(40)  # it crashed after that trial
    meter = Meter(journal, Budget(seconds=600))
    at(41)
    journal.note("trial", {})
    at(42)
    assert meter.seconds_left == 600 - 60 * (2 + 3 + 2)
    journal.note("pause", {})
    journal.note("trial", {})  # another thread's, while a person is asked
    at(59)
    journal.note("gate", {"how": "terminal"})
    assert meter.seconds_left == 600 - 60 * (2 + 3 + 2)


def test_no_wait_outlasts_the_time_budget(project, clis):
    clis.install("claude", claude_refuses(429, wait=3000))
    assert outcome(Run(project, "claude", "10m"), 0) == "backend_rate_limit"


def test_a_thread_stops_at_its_budget_and_goes_on_with_a_larger_one(project):
    model = project.scripted_model(**script())
    ran = project.cli("research", "Why?", "--backend", model, "--no-gates", "--budget", "3calls")
    assert ran.status == 1
    assert "stopped: The budget of 3 calls is spent" in ran.out + ran.err
    thread_id = project.thread_folder.name
    assert project.workspace.resume(thread_id).error.code == "budget_spent"
    ran = project.cli("research", "resume", thread_id, "--budget", "4calls", "--json")
    assert (ran.json["status"], ran.json["usage"]["calls"]) == ("supported", 4)
    assert len(project.asked()) == 4


def test_time_runs_out_between_a_plans_trials_and_none_is_repeated(project):
    project.write("slow.sh", "sleep 0.3; echo score: 0.$((6 + FINDOUT_SEED % 4))$FINDOUT_SEED")
    ran = project.cli(
        "research", "--plan", project.plan("sh slow.sh"), "--no-gates", "--budget", "1s", "--json"
    )
    assert ran.json["error"]["code"] == "budget_spent"
    before = project.journal("trial")
    ran = project.cli("research", "resume", ran.json["id"], "--budget", "none", "--json")
    assert ran.json["status"] == "supported"
    assert project.journal("trial")[: len(before)] == before
    assert len(before) < len(project.journal("trial")) == ran.json["iterations"][0]["trials"]


def test_a_synthesis_keeps_its_budget_until_it_is_given_another(project):
    sentence = "Caching halves the latency of the search service under load."
    project.workspace.ingest([project.write("note.md", sentence)])
    (hit,) = project.workspace.retrieve("caching latency")
    claims = {"claims": [{"passage": hit.passage, "quote": sentence, "statement": sentence}]}
    model = project.scripted_model(extract=[claims], synthesize=[json.dumps({})])
    for budget, code in (
        ("1call", "budget_spent"),
        (None, "budget_spent"),
        ("none", "invalid_answer"),
    ):
        with pytest.raises(FindoutError) as refusal:
            synthesize(Store.open(None), "caching", Attendant(), backend=model, budget=budget)
        assert refusal.value.code == code
    assert len(project.asked("extract")) == 1
