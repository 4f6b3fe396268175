import json
import socket

import pytest

from findout.setup.doctor import diagnose
from findout.store.workspace import Store


def found(project):
    diagnosis = diagnose(Store.open(project.folder))
    assert [check for check in diagnosis.checks if check.state != "ok" and not check.fix] == []
    assert diagnosis.ok == all(check.state != "broken" for check in diagnosis.checks)
    return {check.name: check for check in diagnosis.checks}


def test_a_bare_machine_is_not_broken_and_nothing_is_written(project, tmp_path):
    ran = project.cli("doctor")
    assert ran.status == 0
    assert "isolates NOTHING" in ran.out
    assert "Fix: On Linux, install bubblewrap" in ran.out
    assert "Fix: findout install HARNESS" in ran.out
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_it_contacts_nothing_and_shows_no_secret(project, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **_: attempts.append(args))
    monkeypatch.setattr(socket.socket, "connect", lambda *args: attempts.append(args))
    monkeypatch.delenv("FINDOUT_SEARCH", raising=False)
    for name in ("TAVILY", "BRAVE", "OPENAI", "ANTHROPIC", "GRD_EMBED"):
        monkeypatch.setenv(f"{name}_API_KEY", "sk-secret")
    monkeypatch.setenv("SEARXNG_URL", "http://me:sk-secret@127.0.0.1:1")
    project.configure(research_backend="openai:m", research_semantic="local", token="sk-secret")
    checks = found(project)
    assert (checks["tavily"].state, checks["brave"].state, attempts) == ("ok", "ok", [])
    assert "sk-secret" not in str(checks)


@pytest.mark.parametrize(
    ("config", "name", "state", "said"),
    [
        ({"research_sandbox": "bubblewrap"}, "isolation", "broken", "bwrap is not installed"),
        ({"research_backend": "codex"}, "codex", "broken", "not installed"),
        ({"research_backend": "cluade"}, "setting", "broken", "did you mean 'claude'"),
        ({"research_backend": "host"}, "default", "ok", "host, which research_backend names"),
        ({}, "codex", "off", "not installed"),
        ({"research_python": "no-python"}, "python", "broken", "no-python"),
        ({"research_semantic": "api"}, "semantic", "broken", "GRD_EMBED_API_KEY"),
        ({"search": {"providers": ["brave"]}}, "brave", "broken", "BRAVE_API_KEY"),
        ({"research_gates": {"execute": False}}, "gate", "warning", "without approval"),
        ({"research_sandbx": "auto"}, "unknown key", "warning", "did you mean research_sandbox"),
        ({"research_spawn_retries": 9}, "setting", "broken", "research_spawn_retries"),
    ],
)
def test_each_fault_is_named_with_its_fix(project, monkeypatch, config, name, state, said):
    monkeypatch.delenv("FINDOUT_SEARCH", raising=False)
    project.configure(**config)
    check = found(project)[name]
    assert check.state == state
    assert said in f"{check.detail} {check.fix}"


def test_a_config_that_does_not_parse_leaves_the_rest_unchecked_and_says_so(project):
    project.write(".planning/config.json", "{\n oops")
    ran = project.cli("doctor", "--json")
    assert (ran.status, ran.json["ok"]) == (1, False)
    checks = {check["name"]: check["detail"] for check in ran.json["checks"]}
    assert "line 2" in checks["config.json"]
    assert "Not checked" in checks["sandbox"]


def test_an_entry_whose_command_has_gone_is_mended_by_its_fix(project):
    entry = {"command": "/old/venv/bin/findout", "args": ["mcp"]}
    project.write(".cursor/mcp.json", json.dumps({"mcpServers": {"findout": entry}}))
    check = found(project)["cursor"]
    assert check.state == "broken"
    assert project.cli(*check.fix.split("`")[1].split()[1:]).status == 0
    assert found(project)["cursor"].state == "ok"
