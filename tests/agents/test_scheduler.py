import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest

from findout.agents.backend import Question
from findout.agents.ledger import Ledger
from findout.agents.oracle import ask_once
from findout.agents.refusals import Unavailable
from findout.agents.states import backend_states, default_in_words
from findout.agents.watcher import Watcher
from findout.store.errors import FindoutError
from findout.store.scheduler_config import Limits, Prediction
from findout.store.workspace import Store, per_user_folder
from support.answers import script
from support.needs import PUBLIC_DATA, public_data
from support.project import FINDOUT, processes_named, wait_until
from support.runs import ANSWER, SCHEMA, Run, check
from support.stand_in_cli import claude_refuses, claude_says, codex_refuses, codex_says

pytestmark = pytest.mark.slow

BOTH = {"backend_priority": ["claude", "codex"]}
ANSWERS = [replies[0] for replies in script().values()]


def refusal_of(run, number=0):
    with pytest.raises(FindoutError) as refusal:
        run.ask(number)
    return refusal.value


def test_a_limit_moves_work_on_and_other_processes_keep_away(project, clis):
    project.configure(scheduler=BOTH)
    clis.install("claude", claude_refuses(429, wait=3600))
    clis.install("codex", codex_says(), *map(codex_says, ANSWERS))
    run = Run(project, "auto")
    assert run.ask() == ANSWER
    assert run.recorded("failed_call", "cause") == ["rate_limit"]
    ran = project.cli("research", "Does it work?", "--no-gates")
    assert ran.status == 0
    assert ran.err.count("claude is rate-limited until") == 1
    assert "Used: 4 calls, 480 tokens, cost unknown." in ran.out
    assert clis.calls == ["claude"] + ["codex"] * 5


def test_a_person_clears_a_cooldown_and_a_waiting_run_goes_on(project, clis, monkeypatch):
    clis.install("claude", claude_refuses(429, wait=3000), *map(claude_says, ANSWERS))
    process = project.start("research", "Does it work?", "--backend", "claude", "--no-gates")
    try:
        wait_until(lambda: project.journal("wait"))
        monkeypatch.setenv("FINDOUT_AGENT_PATH", "")  # or doctor's look at it takes a reply
        assert "Cleared 1 cooldown." in project.cli("doctor", "--clear-cooldowns").err
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.communicate()


def test_a_limit_that_is_only_on_standard_error_is_a_limit(project, clis):
    project.configure(scheduler=BOTH)
    clis.install("claude", "echo '429 Too Many Requests' >&2; exit 1")
    clis.install("codex", codex_says())
    run = Run(project, "auto")
    assert run.ask() == ANSWER
    assert run.recorded("failed_call", "cause") == ["rate_limit"]


def test_the_first_choice_is_taken_again_when_its_cooldown_ends(project, clis):
    project.configure(scheduler=BOTH | {"prediction": {"window_minutes": 0.01}})
    clis.install("claude", claude_refuses(529), claude_says())
    clis.install("codex", codex_says())
    run = Run(project, "auto")
    run.ask(0)
    time.sleep(0.6)
    run.ask(1)
    assert run.recorded("answer", "backend") == ["codex", "claude"]
    assert run.recorded("answer", "cost_usd") == [None, 0.25]


@pytest.mark.parametrize(
    ("turn", "cause"), [(claude_refuses(401), "auth"), ("sleep 86397", "timeout")]
)
def test_a_bad_login_or_a_hang_is_set_aside_for_this_sitting_only(project, clis, turn, cause):
    project.configure(scheduler=BOTH | {"idle_timeout_seconds_by_backend": {"claude": 1}})
    clis.install("claude", turn, claude_says())
    clis.install("codex", codex_says())
    run = Run(project, "auto")
    run.ask(0), run.ask(1), Run(project, "auto").ask(2)
    assert clis.calls == ["claude", "codex", "codex", "claude"]
    assert (run.recorded("failed_call", "cause"), run.heard.countdown) == ([cause], [])
    assert ("claude auth login" if cause == "auth" else "nothing for 1 s") in str(run.heard.notes)
    assert processes_named("sleep\x0086397") == []


def test_a_short_limit_is_waited_out_before_the_fall_back_is_thought_of(project, clis):
    project.configure(
        scheduler={"backend_priority": ["claude"], "free_fallback": {"backend": "codex"}}
    )
    clis.install("codex", codex_says())
    clis.install("claude", claude_refuses(429, wait=2.5), claude_says())
    run = Run(project, "auto")
    run.ask()
    left = [seconds for _, seconds in run.heard.countdown]
    assert (clis.calls, left[-1]) == (["claude", "claude"], 0)
    assert left == sorted(left, reverse=True)
    assert run.recorded("wait", "reason") == ["claude is rate-limited"]


def test_a_long_limit_goes_to_the_fall_back_and_that_is_said(project, clis):
    fallback = {"backend": "codex", "model": "free-1"}
    project.configure(scheduler={"backend_priority": ["claude"], "free_fallback": fallback})
    clis.install("claude", claude_refuses(429, wait=3 * 3600))
    clis.install("codex", codex_says())
    run = Run(project, "auto")
    run.ask()
    assert "--model=free-1" in clis.lines[-1]
    assert any("falling back to codex:free-1" in note for note in run.heard.notes)
    assert refusal_of(Run(project, "claude"), 1).code == "backend_rate_limit"  # it was named
    assert clis.calls.count("codex") == 1


def test_the_fall_back_has_its_own_patience_after_a_long_outage(project, clis):
    fallback = {"backend": "codex"}
    limits = {"max_wait_minutes": 0.01, "prediction": {"window_minutes": 0.002}}
    project.configure(
        scheduler={"backend_priority": ["claude"], "free_fallback": fallback} | limits
    )
    clis.install("claude", claude_refuses(529))
    clis.install("codex", codex_refuses("Selected model is at capacity."), codex_says())
    assert Run(project, "auto").ask() == ANSWER
    assert (clis.calls[0], clis.calls.count("codex")) == ("claude", 2)


def test_slow_failures_that_outlast_their_cooldowns_come_to_an_end(project, clis):
    limits = {"max_wait_minutes": 0.005, "prediction": {"window_minutes": 0.0001}}
    project.configure(scheduler=BOTH | limits | {"models": {"cluade": {}}})
    clis.install("claude", f"sleep 0.05; {claude_refuses(529)}")
    clis.install("codex", f"sleep 0.05; {codex_refuses('overloaded')}")
    run = Run(project, "auto")
    assert refusal_of(run).message.startswith("No back end can take the work. claude is overloaded")
    assert "scheduler.models.cluade names no back end" in run.heard.notes[0]


def test_a_service_that_keeps_naming_no_wait_is_given_up_on(project, clis):
    project.configure(scheduler={"max_wait_minutes": 0.5})
    clis.install("claude", claude_refuses(429, wait=-1))
    assert refusal_of(Run(project, "claude")).code == "backend_rate_limit"
    assert len(clis.calls) == 4


def test_when_all_fail_each_is_named_and_a_saved_cooldown_never_blocks_a_retry(project, clis):
    project.configure(scheduler=BOTH)
    clis.install("claude", claude_refuses(429, wait=3 * 3600), claude_says())
    clis.install("codex", codex_refuses("unexpected status 401 Unauthorized"))
    error = refusal_of(Run(project, "auto"))
    assert all(words in error.message for words in ("cooling down for", "codex is not logged in"))
    assert "codex login" in error.next
    assert Run(project, "auto").ask() == ANSWER
    assert Run(project, "auto").ask(1) == ANSWER
    assert clis.calls == ["claude", "codex", "codex", "claude", "claude"]


@pytest.mark.parametrize("rotation", [True, False])
def test_accounts_go_before_other_back_ends(project, clis, tmp_path, monkeypatch, rotation):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "would-win")
    accounts = {"claude": [{"config_dir": f"~/{name}"} for name in ("a", "gone", "b")]}
    project.configure(
        scheduler=BOTH, superpowers={"accounts": accounts, "account_rotation": rotation}
    )
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    clis.install("claude", claude_refuses(429, wait=3600), claude_says())
    clis.install("codex", codex_says())
    run = Run(project, "auto")
    run.ask()
    assert run.recorded("answer", "account") == ["~/b" if rotation else None]
    assert clis.lines[0].startswith(f"claude {tmp_path / 'a'}  -p")
    assert ("Leaving out claude (~/gone)" in str(run.heard.notes)) == rotation


def test_each_role_has_its_model_and_a_panel_may_ask_any_back_end(project, clis):
    project.configure(scheduler={"models": {"claude": {"default": "small", "design": "--big"}}})
    clis.install("claude", claude_says())
    clis.install("codex", codex_says())
    run = Run(project, "claude")
    run.ask(role="design"), run.ask(role="learn")
    run.oracle.answer("vote", "second", lambda: Question("vote", "?", SCHEMA), backend="codex")
    assert run.recorded("answer", "model") == ["--big", "small", None]
    assert "--model=--big " in clis.lines[0]
    assert clis.calls == ["claude", "claude", "codex"]


def test_rates_in_the_config_move_work_on_before_any_refusal(project, clis):
    project.configure(scheduler=BOTH | {"backend_limits": {"claude": {"rpm": 2}}})
    clis.install("claude", claude_says())
    clis.install("codex", codex_says())
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda number: Run(project, "auto", name=f"run{number}").ask(), range(5)))
    assert sorted(clis.calls) == ["claude"] * 2 + ["codex"] * 3


def test_tokens_a_minute_are_foreseen_from_the_mean_call(monkeypatch):
    now = 1000
    monkeypatch.setattr("time.time", lambda: now)
    ledger = Ledger(Prediction(min_samples=2, safety_margin_tasks=2, ewma_alpha=0.5), Watcher())
    for now, tokens in ((1000, 300), (1010, 100)):  # noqa: B007
        assert ledger.take_turn("a", Limits(tpm=750)) == 0
        ledger.succeeded("a", "", tokens, paced=True)
    assert ledger.take_turn("a", Limits(tpm=750)) == 50  # 400 used, and two calls of 200
    now = 1060
    assert ledger.take_turn("a", Limits(tpm=750)) == 0
    assert ledger.take_turn("a", Limits(tpm=650)) == 10  # the call under way counts


def test_cooldowns_double_up_to_the_window(monkeypatch):
    now, lengths = 1000, []
    monkeypatch.setattr("time.time", lambda: now)
    ledger = Ledger(Prediction(window_minutes=1.5), Watcher())
    for _ in range(5):
        for _ in range(3):  # calls that were under way together
            ledger.cool("a", "", Unavailable("rate_limit", "", ""))
        lengths.append(ledger.cooldowns("a")[""].until - now)
        now += lengths[-1]
    assert lengths == [15, 30, 60, 90, 90]


def test_damaged_cooldowns_are_forgotten_aloud_and_later_ones_are_refused(project, clis):
    clis.install("claude", claude_says())
    saved = per_user_folder() / "scheduler.json"
    saved.parent.mkdir()
    saved.write_text('{"format": 1, "logins": [')
    run = Run(project, "claude")
    assert run.ask() == ANSWER
    assert sum("is damaged" in note for note in run.heard.notes) == 1
    saved.write_text('{"format": 2}')
    assert refusal_of(run, 1).code == "newer_format"


def test_a_wait_counts_down_at_a_terminal_shows_in_status_and_survives_ctrl_c(project, clis):
    clis.install("claude", claude_refuses(429, wait=600))
    terminal = pexpect.spawn(FINDOUT, ["research", "Does it work?"], encoding="utf-8", timeout=60)
    terminal.expect("Using claude, the first")
    terminal.expect(r"Waiting (9m\d*)s?: claude is rate-limited")
    terminal.expect(rf"Waiting (?!{terminal.match[1]}s?:)9m")
    thread = project.workspace.status(project.thread_folder.name)
    assert (thread.status, thread.waiting.reason) == ("running", "claude is rate-limited")
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    assert "Traceback" not in terminal.before
    clis.install("codex", *map(codex_says, ANSWERS))
    resumed = project.cli("research", "resume", thread.id, "--backend", "codex", "--no-gates")
    assert resumed.status == 0


@pytest.mark.parametrize("turn", [claude_refuses(429, wait=3000), "sleep 86396"])
def test_a_run_can_call_off_its_other_threads(project, clis, turn):
    clis.install("claude", turn)
    run = Run(project, "claude")
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(refusal_of, run)
        wait_until(lambda: run.heard.countdown or processes_named("sleep\x0086396"))
        run.oracle.cancel()
    assert asked.result().code == "interrupted"
    wait_until(lambda: not processes_named("sleep\x0086396"), 5)


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("echo 'unknown option --safe-mode' >&2; exit 2", "status 2 and no answer. unknown option"),
        ("""echo '{"type": "result", "usage": 7}'""", "not in a form that this findout knows"),
        ('echo "bad $MY_TOKEN" >&2; exit 1', "bad [key]"),
        ("yes", "printed over 32 MB"),
    ],
)
def test_a_cli_that_misbehaves_is_a_plain_error(project, clis, monkeypatch, turn, words):
    monkeypatch.setenv("MY_TOKEN", "hunter-two-two")
    clis.install("claude", turn)
    assert words in refusal_of(Run(project, "claude")).message


def test_a_prompt_that_a_cli_would_cut_is_refused(project, clis):
    clis.install("claude", claude_says())
    with pytest.raises(FindoutError, match="over 4 MB"):
        Run(project, "claude").ask(prompt="é" * 2_000_001)
    assert clis.calls == []


def test_an_agent_that_findout_started_cannot_start_another(project, clis):
    clis.install(
        "claude", f"cd '{project.folder}'; {FINDOUT} research Why --json >inner; {claude_says()}"
    )
    Run(project, "claude").ask()
    assert json.loads(project.read("inner"))["error"]["code"] == "recursion"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cluade", "did you mean 'claude'"),
        ("gemini", "@google/gemini-cli"),
        ("overstory", "only edits"),
    ],
)
def test_a_back_end_that_cannot_answer_starts_no_thread(project, clis, name, words):
    with pytest.raises(FindoutError, match=words):
        project.workspace.research("Does it work?", backend=name)
    assert list(project.folder.iterdir()) == []


@public_data
def test_grds_own_config_is_read_and_states_follow_it(project, clis):
    (config,) = (PUBLIC_DATA / "grd-planning").rglob("config.json")
    shutil.copy(config, project.write(".planning/config.json", ""))
    clis.install("claude", claude_refuses(429, wait=3600), "true")
    clis.install("codex", codex_says(), "false")
    store = Store.open(None)
    answered = ask_once(store, Question("review", "?", SCHEMA), lambda given: check("", given))
    assert (answered.backend, answered.usage.calls, answered.usage.tokens) == ("codex", 1, 120)
    claude, codex, opencode, gemini, *_ = backend_states(store)
    assert [each.used for each in (claude, codex, opencode, gemini)] == [True, True, True, False]
    assert (claude.ready, bool(claude.cooling_until)) == (False, True)
    assert (codex.fix, opencode.ready) == ("Run `codex login`.", False)
    assert default_in_words(store).endswith("then opencode as the fall-back")
