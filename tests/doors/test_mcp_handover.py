"""What another process sees between a tool's call and the start of its worker."""

import json
import sys

import pytest

from findout.server import app
from support.answers import script
from support.deciding import FILLER, calling
from support.project import FINDOUT
from support.runs import git
from support.workflow import Repo

pytestmark = pytest.mark.slow


def answer_a_thread(project):
    thread = project.workspace.research("Does it work?", backend="host")
    return "thread_answer", {"id": thread.id, "answer": script("test")["frame"][0]}


def start_a_survey(project):
    project.write("notes.md", FILLER)
    return "survey_start", {"question": "Which queue?", "sources": ["notes.md"]}


def start_a_step(project):
    git(project.folder, "init", "--quiet")
    Repo(project.folder).commit()
    return "quick", {"task": "Add a file", "checks": ["test -e new.txt"]}


@pytest.mark.parametrize("dies", [False, True])
@pytest.mark.parametrize(
    ("kind", "prepare"),
    [("research", answer_a_thread), ("survey", start_a_survey), ("run", start_a_step)],
)
def test_a_run_is_running_while_its_worker_starts(
    project, tmp_path, monkeypatch, kind, prepare, dies
):
    tool, arguments = prepare(project)
    seen, python = tmp_path / "seen.json", tmp_path / "python"
    look = f'"{FINDOUT}" {kind} status "$5" -C "$4" --json > "{seen}"'
    then = "exit 1" if dies else f'exec "{sys.executable}" "$@"'
    python.write_text(f"#!/bin/sh\n{look}\n{then}\n")
    python.chmod(0o755)
    with monkeypatch.context() as patch, calling(app.build(project.folder, "all")) as call:
        patch.setattr(sys, "executable", str(python))
        replied = call(tool, arguments | {"wait_seconds": 60}).structured_content
    meanwhile = json.loads(seen.read_text())
    after = project.cli(kind, "status", meanwhile["id"], "--json").json
    assert (meanwhile["status"], after["status"]) == ("running", "failed" if dies else "paused")
    assert (replied["error"] or {}).get("code") == ("worker_failed" if dies else None)
