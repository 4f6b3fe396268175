"""After `findout install`, the real CLIs find the server."""

import json
import subprocess

import pytest

from support.agent_models import Call
from support.project import FINDOUT


def run(*argv, stdin=""):
    done = subprocess.run(argv, input=stdin, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def trust(project, home, monkeypatch):
    folder = str(project.folder)
    (home / ".claude.json").write_text(
        json.dumps({"projects": {folder: {"hasTrustDialogAccepted": True}}})
    )
    with (home / ".codex/config.toml").open("a", encoding="utf-8") as file:
        file.write(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n')
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")


@pytest.mark.parametrize(
    ("cli", "scope", "state"),
    [
        ("claude", "user", "Connected"),
        ("claude", "project", "Pending approval"),
        ("codex", "user", "enabled"),
        ("codex", "project", "enabled"),
        ("gemini", "user", "Connected"),
        ("gemini", "project", "Connected"),
        ("opencode", "user", "connected"),
        ("opencode", "project", "connected"),
    ],
)
def test_each_cli_lists_the_server(project, home, monkeypatch, cli, scope, state):
    trust(project, home, monkeypatch)
    assert project.cli("install", cli, "--scope", scope).status == 0
    listed = run(cli, "mcp", "list")
    assert FINDOUT in listed
    assert f" {state}" in listed.replace("\x1b[90m", " ")


def test_claude_code_calls_a_tool_and_forgets_the_server_after_uninstall(project, models):
    note = project.write("note.md", "# Note\n\nThe heron stands on one leg to keep warm.\n")
    project.workspace.ingest([note])
    assert project.cli("install", "claude").status == 0
    tool = "mcp__findout__retrieve"
    models.replies["claude"] = [Call(tool, {"query": "heron"}), "Done."]
    run("claude", "-p", "--allowedTools", tool, stdin="Look it up.")
    assert "stands on one leg" in models.requests[-1].text

    assert project.cli("uninstall", "claude").status == 0
    assert "No MCP servers" in run("claude", "mcp", "list")
