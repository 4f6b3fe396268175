import json
import socket

import pytest

from findout import FindoutError
from findout.setup.doctor import diagnose
from findout.store import git
from findout.store.workspace import Store
from findout.store.worktree import Worktree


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


@pytest.fixture
def only_program(tmp_path, monkeypatch):
    def install(name, script):
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    return install


@pytest.mark.parametrize(
    ("version", "state"),
    [("2.25.1", "warning"), ("2.39.5 (Apple Git-154)", "ok"), ("2.31.0.windows.1", "ok")],
)
def test_the_version_of_git_is_checked(project, only_program, version, state):
    only_program("git", f"echo 'git version {version}'")
    check = found(project)["git"]
    assert (check.state, version[:4] in check.detail) == (state, True)


def test_an_old_git_is_never_asked_whether_a_checkout_may_be_discarded(project, only_program):
    only_program("git", 'case "$*" in *version) echo git version 2.30.2;; *) echo "$2";; esac')
    for use in (Worktree, lambda folder: git.commit_of(folder, "HEAD")):
        with pytest.raises(FindoutError, match=r"needs 2\.31"):
            use(project.folder)


@pytest.mark.parametrize(
    ("said", "fix"),
    [
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "AppArmor"),
        ("setting up uid map: Permission denied", "AppArmor"),
        ("Unknown option --as-pid-1", "newer bubblewrap"),
    ],
)
def test_a_bubblewrap_that_does_not_start_is_quoted_with_its_fix(project, only_program, said, fix):
    only_program("bwrap", f"echo 'bwrap: {said}' >&2; exit 1")
    check = found(project)["isolation"]
    assert (said in check.detail, fix in check.fix) == (True, True)


@pytest.mark.parametrize(
    ("said", "fix"),
    [
        ("OCI runtime error: the requested cgroup controller `cpu` is not available", "delegating"),
        ("Range of CPUs is from 0.01 to 2.00", "Lower research_sandbox_cpus"),
    ],
)
def test_an_engine_that_cannot_cap_the_cpus_is_not_blamed_on_the_image(
    project, only_program, said, fix
):
    described = json.dumps([{"Id": "sha256:1"}])
    only_program(
        "podman", f"[ $1 = run ] || {{ echo '{described}'; exit; }}; echo '{said}' >&2; exit 1"
    )
    assert fix in found(project)["engine"].fix
