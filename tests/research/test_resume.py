import json
import secrets
import shutil
import signal
from pathlib import Path

import pytest

from findout import FindoutError, Workspace
from support import needs
from support.answers import script
from support.project import processes_named, wait_until

pytestmark = pytest.mark.slow

SEEDED = "sh -c 'echo score: $(($(wc -l < \"$FINDOUT_DATA\") * {} + {{seed}} % 7))'"


def outcome(thread):
    return thread.status, [each.model_dump() for each in thread.iterations]


def test_a_crash_after_any_journal_entry_resumes_to_the_same_end(project):
    project.write("data.txt", "a\nb\nc\nd\n")
    designs = [{"files": {"note.txt": "x"}, "run": SEEDED.format(sign)} for sign in (-9, 9)]
    replies = script(design=designs)
    workspace = project.workspace
    thread = workspace.research(
        "Does it work?", data="data.txt", backend="host", max_iterations=2, gates=False
    )

    def finish(thread):
        while thread.status == "paused":
            turn = len(thread.iterations) if thread.pending.role in ("hypothesize", "design") else 0
            thread = workspace.answer(thread.id, replies[thread.pending.role][turn])
        return thread

    expected = outcome(finish(thread))
    journal = project.thread_folder / "journal.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    trials, memory = [t["seed"] for t in project.journal("trial")], project.read("KNOWHOW.md")
    assert (expected[0], len(lines) > 40) == ("supported", True)
    for kept in range(1, len(lines)):
        shutil.rmtree(project.thread_folder)
        journal.parent.mkdir()
        journal.write_bytes(b"".join(lines[:kept]) + lines[kept][:20])
        assert outcome(finish(workspace.resume(thread.id))) == expected
        assert journal.read_bytes().startswith(b"".join(lines[:kept]))
        assert [trial["seed"] for trial in project.journal("trial")] == trials
        assert (len(project.journal("answer")), project.read("KNOWHOW.md")) == (7, memory)
        assert (project.thread_folder / "FINDING.md").exists()


@pytest.fixture
def slow_plan(project):
    """Each trial logs its seed, and from the third on waits for the file `out/go`."""
    project.write(
        "slow.sh",
        """
        echo $FINDOUT_SEED >> out/log
        while [ $(wc -l < out/log) -gt 2 ] && [ ! -e out/go ]; do sleep 0.02; done
        echo score: 1
        """,
    )
    marker = secrets.token_hex(8)
    return project.plan(f"sh slow.sh {marker}", sandbox={"write": ["out"]}), marker


def stall(project, *arguments):
    process = project.start("research", *arguments, "--json")
    wait_until(lambda: len(project.read("out/log").split()) == 3)
    return process


@needs.each_sandbox
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_process_and_repeats_only_the_trial_in_flight(
    project, slow_plan, sandbox, stop
):
    plan, marker = slow_plan
    process = stall(project, "--plan", plan, "--no-gates", "--sandbox", sandbox)
    thread_id = project.thread_folder.name
    running = project.workspace.status(thread_id)
    assert (running.status, running.current.trials, running.current.estimate) == ("running", 2, 1)
    process.send_signal(stop)
    process.communicate()
    wait_until(lambda: not processes_named(marker), seconds=10)
    assert project.workspace.status(thread_id).error.code == "interrupted"
    project.write("out/go", "")
    assert project.workspace.resume(thread_id).status == "supported"
    seeds = [str(trial["seed"]) for trial in project.journal("trial")]
    assert project.read("out/log").split() == [*seeds[:3], *seeds[2:]]


def test_two_resumes_do_not_both_run(project, slow_plan):
    thread = project.workspace.research(plan=slow_plan[0])
    first = stall(project, "resume", thread.id)
    second = project.cli("research", "resume", thread.id, "--json")
    project.write("out/go", "")
    assert (second.status, second.json["error"]["code"]) == (1, "already_running")
    assert json.loads(first.communicate()[0])["pending"]["gate"] == "kg_write"
    assert len(project.read("out/log").split()) == len(project.journal("trial"))


def test_trials_of_a_script_that_has_since_changed_are_set_aside(project, slow_plan):
    process = stall(project, "--plan", slow_plan[0], "--no-gates")
    process.kill()
    process.communicate()
    project.write("slow.sh", "echo score: 0")
    (verdict,) = project.workspace.resume(project.thread_folder.name).iterations
    assert (verdict.verdict, verdict.details["wins"], "restarted" in verdict.labels) == (
        "refuted",
        0,
        True,
    )


def test_a_thread_will_not_go_on_with_other_data(project):
    project.write("data.txt", "a\nb\nc\nd\n")
    backend = project.scripted_model(
        **script(design=[{"run": SEEDED.format(sign)} for sign in (-9, 9)])
    )
    thread = project.workspace.resume(
        project.workspace.research("Q?", data="data.txt", backend=backend).id
    )
    project.write("data.txt", "other\n")
    assert project.workspace.resume(thread.id).error.code == "data_changed"


def test_a_moved_workspace_with_no_cache_resumes(project, tmp_path):
    project.write("run.sh", "echo score: 1")
    thread = project.workspace.research(plan=project.plan("sh run.sh"))
    moved = shutil.copytree(
        project.folder, tmp_path / "moved", ignore=shutil.ignore_patterns(".cache")
    )
    project.write("run.sh", "exit 1")
    assert Workspace(moved).resume(thread.id).iterations[0].verdict == "supported"


def test_resuming_a_finished_thread_keeps_notes_and_resuming_nothing_fails(project):
    thread = project.run_plan("echo score: 1")
    Path(thread.finding).write_text("my notes")
    assert project.workspace.resume(thread.id[:6]) == thread
    assert Path(thread.finding).read_text() == "my notes"
    for missing in ("nothing", "", "../threads/" + thread.id):
        with pytest.raises(FindoutError, match="no thread"):
            project.workspace.resume(missing)
