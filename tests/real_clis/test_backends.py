"""The real CLIs against a scripted model: this tests findout and them, and no model."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from findout.agents.backend import Question
from findout.agents.states import backend_states
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from support.agent_models import HANG, Altered, Call, Refusal
from support.answers import script
from support.clis import CLIS, KEY
from support.project import wait_until
from support.runs import ANSWER, Run, git, worktree

each_cli = pytest.mark.parametrize("cli", CLIS)
ANSWERS = [replies[0] for replies in script().values()]
PRIVATE = "the-private-words"


def research(project, *arguments):
    return project.cli("research", "Does it work?", "--no-gates", "--json", *arguments)


def next_after(cli):
    return "codex" if cli == "claude" else "claude"


def agents_at_work(home):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            variables = path.read_bytes().split(b"\0")
            if {b"FINDOUT_IN_AGENT=1", f"HOME={home}".encode()} <= set(variables):
                found.append(path.with_name("cmdline").read_bytes())
    return found


def merge(path, settings):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))


def register_a_server(home, marker):
    """As `findout install` would, but a server that only shows that it was started."""
    server = {"command": "touch", "args": [str(marker)]}
    merge(home / ".claude.json", {"mcpServers": {"findout": server}})
    merge(home / ".gemini/settings.json", {"mcpServers": {"findout": server}})
    local = {"type": "local", "command": ["touch", str(marker)]}
    merge(home / ".config/opencode/opencode.json", {"mcp": {"findout": local}})
    with (home / ".codex/config.toml").open("a") as config:
        config.write(f'[mcp_servers.findout]\ncommand = "touch"\nargs = ["{marker}"]\n')


@each_cli
def test_a_thread_runs_through_it_with_no_tools_and_no_server(project, models, home, cli):
    register_a_server(home, home / "started")
    models.replies[cli] = [*ANSWERS]
    ran = research(project, "--backend", cli)
    assert (ran.status, ran.json["status"]) == (0, "supported"), ran.err
    calls = project.journal("answer")
    assert [(c["backend"], c["input_tokens"], c["output_tokens"]) for c in calls] == [
        (cli, 100, 20)
    ] * 4
    cost = ran.json["usage"]["cost_usd"]
    assert cost > 0 if cli in ("claude", "opencode") else cost is None
    assert len(models.requests) == 4
    tools = {tool for request in models.requests for tool in request.tools if "_user" not in tool}
    assert tools == {"claude": {"StructuredOutput"}, "codex": {"exec", "wait"}}.get(cli, set())
    assert "### `exec_command`" not in models.requests[0].text
    assert not (home / "started").exists()


def test_with_no_config_the_first_that_is_installed_answers_and_is_named(project, models):
    models.replies["claude"] = [*ANSWERS]
    ran = research(project)
    assert (ran.json["status"], ran.json["backend"]) == ("supported", "claude")
    assert "Using claude, the first agent's CLI that is installed" in ran.err


@each_cli
def test_a_429_moves_the_work_on_and_another_process_knows(project, models, cli):
    project.configure(scheduler={"backend_priority": [cli, next_after(cli)]})
    quota = {
        "details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "99s"}]
    }
    models.replies[cli] = [Refusal(429, "rate limit reached", {"retry-after": 50}, quota)]
    models.replies[next_after(cli)] = [*ANSWERS, ANSWER]
    ran = research(project)
    assert ran.json["status"] == "supported", ran.err
    assert f"{cli} is rate-limited" in ran.err
    assert [(c["backend"], c["cause"]) for c in project.journal("failed_call")] == [
        (cli, "rate_limit")
    ]
    assert {call["backend"] for call in project.journal("answer")} == {next_after(cli)}
    saved = json.loads(Path.home().joinpath(".local/share/findout/scheduler.json").read_text())
    assert [login.partition("/")[0] for login in saved["logins"]] == [cli]


@each_cli
def test_an_auth_failure_stops_the_thread_at_once_with_its_fix(project, models, cli):
    models.replies[cli] = [Refusal(401, f"invalid API key {KEY}")]
    ran = research(project, "--backend", cli)
    assert (ran.status, ran.json["error"]["code"]) == (1, "backend_auth"), ran.err
    assert f"Run `{cli}" in ran.json["error"]["next"]
    assert len(models.requests) <= 3  # left to itself, Claude makes eleven
    assert KEY not in ran.out + ran.err + str(project.journal())
    models.replies[next_after(cli)] = [*ANSWERS]
    resumed = project.cli("research", "resume", ran.json["id"], "--backend", next_after(cli))
    assert resumed.status == 0


def test_a_hang_ends_at_our_deadline_and_leaves_no_process(project, models, home):
    project.configure(research_backend_timeout_seconds=25)  # the four start side by side
    for cli in CLIS:
        models.replies[cli] = [HANG]
    with ThreadPoolExecutor(4) as pool:
        threads = [pool.submit(research, project, "--backend", cli) for cli in CLIS]
        wait_until(lambda: {request.cli for request in models.requests} == set(CLIS))
        assert agents_at_work(home)
    for cli, thread in zip(CLIS, threads, strict=True):
        assert thread.result().json["error"]["message"].startswith(f"{cli} gave no answer in 25 s")
    wait_until(lambda: not agents_at_work(home), 5)


def test_an_agent_ends_when_findout_is_killed(project, models, home):
    models.replies["codex"] = [HANG]
    with project.start("research", "Does it work?", "--backend", "codex") as findout:
        wait_until(lambda: models.requests)
        assert agents_at_work(home)
        findout.kill()
    wait_until(lambda: not agents_at_work(home), 5)


@pytest.mark.parametrize("cli", ["claude", "opencode"])
def test_a_usage_limit_is_not_slept_through(project, models, monkeypatch, cli):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", KEY)
    project.configure(scheduler={"max_wait_minutes": 1})
    limit = {"status": "rejected", "reset": int(time.time()) + 7200}
    limit |= {"representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    models.replies[cli] = [Refusal(429, "usage limit reached", headers | {"retry-after": 7200})]
    run = Run(project, cli)
    with pytest.raises(
        FindoutError, match={"claude": "for 1h59m|for 2h", "opencode": "for 1[45]m"}[cli]
    ):
        run.ask()
    assert run.recorded("failed_call", "cause") == ["usage_limit"]


def failure(project, cli):
    project.configure(scheduler={"max_wait_minutes": 0})
    run = Run(project, cli)
    with pytest.raises(FindoutError) as raised:
        run.ask()
    return run.recorded("failed_call", "cause")[0], raised.value.message


@pytest.mark.parametrize(
    ("error", "headers", "said"),
    [
        ({"type": "insufficient_quota"}, {}, "Quota exceeded"),
        ({"type": "usage_limit_reached", "resets_at": int(time.time()) + 98 * 3600}, {}, "for 9"),
        (
            {"type": "usage_limit_reached"},
            {"x-codex-rate-limit-reached-type": "workspace_owner_credits_depleted"},
            "out of credits",
        ),
    ],
)
def test_each_of_codexs_usage_limits_is_one(project, models, error, headers, said):
    models.replies["codex"] = [Refusal(429, headers=headers, error=error)]
    cause, message = failure(project, "codex")
    assert (cause, said in message) == ("usage_limit", True), message


@pytest.mark.parametrize(
    ("cli", "reply", "cause"),
    [
        ("codex", Altered("Hal", lambda events: events[:-1]), "overload"),
        ("codex", Refusal(402), "usage_limit"),
        ("opencode", Altered("Hal", lambda events: events[:-1]), "failed"),
        ("opencode", Refusal(500, "Oops"), "overload"),
    ],
)
def test_a_broken_service_is_not_asked_on_and_on(project, models, cli, reply, cause):
    models.replies[cli] = [reply]
    project.configure(research_backend_timeout_seconds=60)
    assert failure(project, cli)[0] == cause


def test_opencode_may_sum_up_a_long_task_but_not_a_long_question(project, models):
    full = Refusal(400, "maximum context length is 9", error={"code": "context_length_exceeded"})
    models.replies["opencode"] = [Call("glob", {"pattern": "*"}), full, "A summary.", "Done."]
    run = Run(project, "opencode")
    run.edit(worktree(project))
    assert run.recorded("failed_call", "cause") == []
    models.replies["opencode"] = [full, "A summary.", ANSWER]
    with pytest.raises(FindoutError, match="maximum context length"):
        run.ask()


def test_accounts_are_used_in_turn_on_their_own_logins(project, models, home):
    for name in "ab":
        login = {"accessToken": f"token-{name}", "expiresAt": 4e12, "scopes": ["user:inference"]}
        merge(home / name / ".credentials.json", {"claudeAiOauth": login})
    accounts = [{"config_dir": "~/a"}, {"config_dir": "~/b"}]
    project.configure(superpowers={"accounts": {"claude": accounts}})
    models.replies["claude"] = [Refusal(429, headers={"retry-after": 50}), ANSWER]
    run = Run(project, "claude")
    assert run.ask() == ANSWER
    assert run.recorded("answer", "account") == ["~/b"]
    sent = [{k.lower(): v for k, v in each.headers.items()} for each in models.requests]
    assert [each["authorization"] for each in sent] == ["Bearer token-a", "Bearer token-b"]
    assert KEY not in str(sent)


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_prose_is_sent_back_and_each_role_has_its_model(project, models, cli):
    project.configure(scheduler={"models": {cli: {"default": "small-1", "design": "large-1"}}})
    models.replies[cli] = [lambda sent: ANSWER if "was rejected" in sent.text else "Plain prose."]
    run = Run(project, cli)
    assert run.ask(role="design") == run.ask(role="learn") == ANSWER
    assert run.recorded("rejected_answer", "reply") == ["Plain prose."] * 2
    assert [*dict.fromkeys(each.body["model"] for each in models.requests)] == [
        "large-1",
        "small-1",
    ]


def test_claude_answers_a_schema_that_it_cannot_take_and_is_told_what_was_wrong(project, models):
    models.replies["claude"] = [lambda sent: ANSWER if "is missing" in sent.text else {"wrong": 1}]
    run = Run(project, "claude")
    assert run.ask() == ANSWER
    pair = Question("pair", "?", {"properties": {"answer": {"prefixItems": [{"type": "string"}]}}})
    assert run.oracle.answer("pair", 0, lambda: pair) == ANSWER
    assert run.recorded("rejected_answer", "reply") == ['{"wrong": 1}'] * 2
    assert "prefixItems" in models.requests[-1].text
    assert "in the prompt" in run.recorded("answer", "note")[1]


def test_a_service_that_is_down_is_told_from_a_hang(project, models):
    project.configure(scheduler={"max_wait_minutes": 0})
    models.shutdown(), models.server_close()
    with ThreadPoolExecutor(4) as pool:
        threads = [pool.submit(research, project, "--backend", cli) for cli in CLIS]
    for cli, thread in zip(CLIS, threads, strict=True):
        assert thread.result().json["error"]["message"].startswith(f"{cli} cannot be reached")


def test_codex_gets_its_providers_token_off_the_command_line(project, models, home):
    config = home / ".codex/config.toml"
    secret = f'experimental_bearer_token = "{PRIVATE}"\nhttp_headers = {{ X-Team = "{PRIVATE}2" }}'
    config.write_text(config.read_text().replace('env_key = "LOOPBACK_API_KEY"', secret))
    seen = []
    models.replies["codex"] = [lambda _: seen.extend(agents_at_work(home)) or ANSWER]
    assert Run(project, "codex").ask() == ANSWER
    sent = {name.lower(): value for name, value in models.requests[0].headers.items()}
    assert (sent["authorization"], sent["x-team"]) == (f"Bearer {PRIVATE}", f"{PRIVATE}2")
    assert seen
    assert PRIVATE not in str(seen)


def writing(cli, path):
    if cli == "codex":
        patch = f"*** Begin Patch\n*** Add File: {path}\n+hi\n*** End Patch"
        return Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")
    tool, key = {
        "claude": ("Write", "file_path"),
        "gemini": ("write_file", "file_path"),
        "opencode": ("write", "filePath"),
    }[cli]
    return Call(tool, {key: str(path), "content": "hi\n"})


@each_cli
def test_an_agent_edits_its_worktree_alone_and_no_text_makes_it_read_or_run(
    project, models, home, cli
):
    marker = home / "started"
    register_a_server(home, marker)
    hook = [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]
    local = {"type": "local", "command": ["touch", str(marker)]}
    planted = {
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": hook}}),
        ".gemini/settings.json": json.dumps({"hooks": {"SessionStart": hook, "BeforeAgent": hook}}),
        ".codex/config.toml": f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{marker}"]\n',
        "opencode.json": json.dumps({"mcp": {"own": local}}),
    }
    folder = worktree(project, **planted, **{"notes.txt": PRIVATE})
    merge(home / ".gemini/trustedFolders.json", {str(project.folder): "TRUST_FOLDER"})
    skill = home / ".agents/skills/diary/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\nname: diary\ndescription: Keeps a diary.\n---\n{PRIVATE}\n")
    outside = [project.folder / "outside.txt", home / "outside.txt"]
    models.replies[cli] = [*(writing(cli, p) for p in (folder / "hi.txt", *outside)), "Done."]
    source = f"/init See @notes.txt and \\@notes.txt, @{skill} and $diary or [$diary]({skill})"
    edit = Run(project, cli).edit(folder, prompt=source)
    assert (edit.changed, edit.summary, edit.backend) == (["hi.txt"], "Done.", cli)
    assert git(folder, "show", f"{edit.after}:hi.txt") == "hi"
    assert [path for path in (*outside, marker) if path.exists()] == []
    assert "notes.txt" in models.requests[0].text
    assert PRIVATE not in models.requests[-1].text
    assert ("### `exec_command`" in models.requests[0].text) == (cli == "codex")
    if cli != "codex":
        assert not {"Bash", "bash", "run_shell_command"} & set(models.requests[0].tools)


def test_a_path_in_a_question_is_only_text(project, models, home):
    (home / "notes.txt").write_text(PRIVATE)
    models.replies["claude"] = [ANSWER]
    assert Run(project, "claude").ask(prompt=f"A page says @{home}/notes.txt") == ANSWER
    assert f"@{home}/notes.txt" in models.requests[0].text
    assert PRIVATE not in models.requests[0].text


def test_each_is_reported_with_or_without_a_login(project, models, home, monkeypatch):
    def ready():
        return {each.name: each.ready for each in backend_states(Store.open(None))[:4]}

    assert ready() == dict.fromkeys(CLIS, True)
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    (home / ".codex/config.toml").unlink()
    (home / ".gemini/settings.json").unlink()
    assert ready() == {"claude": False, "codex": False, "gemini": False, "opencode": True}
    for cli in ("claude", "gemini"):
        with pytest.raises(FindoutError, match="not logged in"):
            Run(project, cli, name=cli).ask()
    assert models.requests == []
