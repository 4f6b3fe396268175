import shlex
import sys
from pathlib import Path

import pytest

from findout.agents.oracle import accept_from_host
from findout.agents.pending import Paused
from findout.store.errors import FindoutError
from findout.store.worktree import Worktree
from support.runs import Run, check, git, worktree
from support.stand_in_cli import claude_refuses, claude_says, codex_says


def files(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_git_says_what_changed_and_a_finished_task_is_not_done_again(project):
    folder = worktree(project)
    project.write(
        ".planning/agent.py",
        """
        import json, os, sys
        task = json.load(sys.stdin)
        os.chdir(task["folder"])
        os.rename("old.txt", "née.txt")
        open("new.txt", "w").write(task["role"] + ": " + task["prompt"])
        print("I changed nothing.")
        """,
    )
    backend = f"command:{shlex.quote(sys.executable)} -S .planning/agent.py"
    edit = Run(project, backend).edit(folder)
    assert (edit.changed, edit.summary) == (["new.txt", "née.txt", "old.txt"], "I changed nothing.")
    assert git(folder, "show", f"{edit.after}:new.txt") == "change: Greet the world."
    assert git(project.folder, "status", "--porcelain") == ""
    Worktree(folder).restore(edit.before)
    assert Run(project, "command:false").edit(folder) == edit
    assert files(folder) == ["old.txt"]


def test_the_next_back_end_starts_clean_and_the_half_done_edit_is_kept(project, clis):
    folder = worktree(project)
    (folder / "earlier.txt").write_text("not committed")
    project.configure(scheduler={"backend_priority": ["ollama:m", "claude", "codex"]})
    clis.install("claude", f"rm earlier.txt; echo half >half.txt; {claude_refuses(429, 3600)}")
    clis.install("codex", f"ls >seen.txt; {codex_says()}")
    run = Run(project, "auto")
    edit = run.edit(folder)
    assert (edit.backend, edit.changed) == ("codex", ["seen.txt"])
    assert (folder / "seen.txt").read_text().split() == ["earlier.txt", "old.txt", "seen.txt"]
    (discarded,) = run.recorded("discarded_edit", "tree")
    assert git(folder, "show", f"{discarded}:half.txt") == "half"
    assert "Leaving out ollama:m: ollama:m cannot edit files." in run.heard.notes


def test_what_a_crash_left_is_undone_on_resuming(project, clis):
    folder = worktree(project)
    clis.install("claude", "exit 1", f"touch whole.txt; {claude_says()}")
    with pytest.raises(FindoutError):
        Run(project, "claude").edit(folder)
    (folder / "half.txt").touch()
    assert Run(project, "claude").edit(folder).changed == ["whole.txt"]


def test_the_host_edits_at_its_own_pace_and_may_commit(project):
    folder = worktree(project)
    for name in ("first.txt", "second.txt"):
        with pytest.raises(Paused) as paused:
            Run(project, "host").edit(folder)
        (folder / name).touch()
    git(folder, "add", "first.txt")
    git(folder, "commit", "-qm", "The first")
    task, run = paused.value.pending, Run(project, "host")
    assert (task.kind, task.folder, task.prompt) == ("task", str(folder), "Greet the world.")
    for given, task_id in (({"files": {}}, task.id), ("done", task.id), ({}, "task-0")):
        with pytest.raises(FindoutError):
            accept_from_host(run.journal, task, task_id, given, check)
    accept_from_host(run.journal, task, task.id, {"summary": "Both."}, check)
    edit = run.edit(folder)
    assert (edit.changed, edit.summary) == (["first.txt", "second.txt"], "Both.")


def test_no_agent_is_let_into_a_persons_checkout(project, clis, tmp_path):
    inner = worktree(project) / "inner"
    inner.mkdir()
    clis.install("claude", claude_says())
    for folder in (project.folder, inner, tmp_path, tmp_path / "missing"):
        with pytest.raises(FindoutError, match="git worktree add"):
            Run(project, "claude").edit(folder)
    assert clis.calls == []


@pytest.fixture
def overstory(project, clis, monkeypatch):
    program = Path(__file__).parents[1] / "support" / "stand_in_overstory.py"
    clis.install("ov", f'exec {shlex.join([sys.executable, "-S", str(program)])} "$@"')
    project.configure(
        overstory={"runtime": "codex", "poll_interval_ms": 10, "install_prompt": True}
    )
    agent = 'head -1 "$1" >>old.txt; printf "\\0\\1" >b.bin; mkdir .mulch; touch .mulch/notes'
    monkeypatch.setenv("OV_AGENT", f"{agent}; git add -A; git commit -qm 'Greet it'")
    monkeypatch.setenv("OV_LOG", str(clis.folder / "log"))
    return clis.folder / "log"


def test_overstory_works_in_a_copy_and_only_its_edit_comes_back(project, overstory, monkeypatch):
    monkeypatch.setenv("OV_ENDS", "completed")
    folder = worktree(project)
    (folder / "old.txt").write_text("not committed\n")
    run = Run(project, "overstory")
    edit = run.edit(folder)
    assert (edit.changed, edit.summary) == (["b.bin", "old.txt"], "Greet it")
    assert (folder / "old.txt").read_text() == "not committed\nGreet the world.\n"
    assert (run.recorded("task", "input_tokens"), run.recorded("task", "cost_usd")) == (
        [100],
        [None],
    )
    assert " ".join(overstory.read_text().split()) == "init sling codex status status costs stop"
    assert "overstory" not in git(project.folder, "branch", "--all")


@pytest.mark.parametrize(("state", "words"), [("zombie", "died"), ("stalled", "did not finish")])
def test_an_overstory_agent_that_never_finishes_is_stopped(
    project, overstory, monkeypatch, state, words
):
    monkeypatch.setenv("OV_ENDS", state)
    seconds = 0.3 if state == "stalled" else 60
    project.configure(overstory={"poll_interval_ms": 10}, research_task_timeout_seconds=seconds)
    folder = worktree(project)
    with pytest.raises(FindoutError, match=words):
        Run(project, "overstory").edit(folder)
    assert (overstory.read_text().split()[-1], files(folder)) == ("stop", ["old.txt"])
