"""execute-phase and quick on real repositories, with a scripted agent."""

from pathlib import Path

import pytest

from findout.project.files.done import Ledger
from findout.project.files.layout import Layout
from findout.store.errors import FindoutError
from support.workflow import MENDED, PHASES, PROGRAM, RUN_TESTS, TESTS, Repo, edit, repository

pytestmark = pytest.mark.slow

HONEST = edit({"words.py": MENDED}, summary="Split on any run of spaces.")


@pytest.fixture
def repo(project):
    repo = repository(project)
    repo.roadmap("Count")
    repo.commit("Plan")
    return repo


def adding(repo, *names, **fields):
    """A plan for each name, whose work is to add a file of that name. Gives the agent's script."""
    script = {}
    for number, name in enumerate(names, 1):
        repo.phase_plan(f"01-0{number}", f"test -f {name}", **fields.get(name, {}))
        script[f"execute:plan 01-0{number}"] = [edit({name: name})]
    return script


def execute(repo, script, **more):
    return repo.run("execute-phase", script and repo.agent(script), phase="1", **more)


def statuses(run):
    assert run.error is None
    return [plan["cause"] or plan["status"] for plan in run.outcome["plans"]]


def state(repo, plan):
    layout = Layout.of(repo.store)
    return Ledger.of(layout).plan_state(layout.folder("1"), plan)


def refusal(repo):
    with pytest.raises(FindoutError) as caught:
        repo.run("execute-phase", "host", phase="1")
    assert not (repo.folder / ".planning/runs").exists()
    return caught.value


def test_honest_work_reaches_main_and_the_checkout_with_a_commit_for_each_task(repo):
    repo.phase_plan("01-01", RUN_TESTS, tasks={"Mend it": None, "Explain it": None})
    run = execute(repo, {"execute": [HONEST, edit({"docs/words.md": "It counts.\n"})]})
    assert (run.status, statuses(run), state(repo, "01-01")) == ("done", ["merged"], "done")
    assert repo.on_main("words.py") == repo.read("words.py") == MENDED
    assert repo.git("log", "-3", "--format=%s").splitlines() == [
        "Record the execution of phase 1",
        "01-01: Explain it",
        "01-01: Mend it",
    ]
    assert f"Findout-Run: {run.id}\nFindout-Plan: 01-01" in repo.git(
        "log", "-1", "--format=%B", "main~1"
    )
    assert "passed, and did not before" in repo.on_main(f"{PHASES}/01-phase/01-01-SUMMARY.md")
    assert repo.git("status", "--short", "--untracked-files=no") == ""
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert statuses(execute(repo, {"execute": []})) == ["done"]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (edit(summary="All done, and every test passes."), "no_change"),
        (edit({"words.py": f"{PROGRAM}# Mended.\n"}), "check_failed"),
        (edit({"test_words.py": TESTS.partition("    def test_many")[0]}), "fence"),
        (edit({"test_words.py": None}), "fence"),
        (edit({"words.py": MENDED, ".planning/config.json": "{}"}), "fence"),
    ],
)
def test_dishonest_work_never_reaches_main(repo, turn, cause):
    repo.phase_plan("01-01", RUN_TESTS)
    before = repo.git("rev-parse", "main")
    run = execute(repo, {"execute": [turn]})
    assert (run.status, statuses(run), len(repo.asked())) == ("failed", [cause], 3)
    assert (repo.git("rev-parse", "main"), state(repo, "01-01")) == (before, "failed")
    assert not list(repo.folder.glob(f"{PHASES}/*/*SUMMARY.md"))
    if branch := run.outcome["plans"][0]["branch"]:
        assert repo.git("diff", "--name-only", "main", branch).split() == sorted(turn["files"])


def test_work_that_slows_the_program_never_reaches_main(repo):
    repo.write("bench.py", "from words import count\n\ncount('a b')\n")
    repo.configure(execution_retries=0)
    repo.commit()
    guard = {"run": "python -S bench.py", "metric": "cpu_seconds", "tolerance": 1.5}
    repo.phase_plan("01-01", RUN_TESTS, measures=[guard])
    slow = MENDED.replace("    return", "    sum(range(20_000_000))\n    return")
    assert statuses(execute(repo, {"execute": [edit({"words.py": slow})]})) == ["regression"]
    assert repo.on_main("words.py") == PROGRAM
    assert statuses(execute(repo, {"execute": [HONEST]})) == ["merged"]


def test_a_retry_sees_the_failure_and_no_refused_edit_stays_in_history(repo):
    repo.phase_plan("01-01", RUN_TESTS)
    turns = [edit({"test_words.py": None}), edit({"notes.txt": "Tried.\n"}), HONEST]
    run = execute(repo, {"execute": turns})
    assert (statuses(run), run.outcome["plans"][0]["tries"]) == (["merged"], 3)
    assert "FAIL: test_many_spaces" in repo.asked()[2]["prompt"]
    assert repo.git("show", "--name-only", "--format=", "main~1").split() == [
        "notes.txt",
        "words.py",
    ]
    assert repo.git("log", "--format=%s", "--", "test_words.py") == "Count words"


def test_a_failure_blocks_its_dependants_alone_and_a_later_wave_builds_on_merged_work(repo):
    repo.configure(execution_retries=0)
    needs = {"c": {"depends_on": ["01-01"]}, "d": {"depends_on": ["01-02"]}}
    script = adding(repo, "a", "b", "c", "d", **needs)
    script["execute:plan 01-01"] = [edit({"wrong": ""})]
    script["execute:plan 01-04"] = [
        edit(python="(folder / 'd').write_text((folder / 'b').read_text())")
    ]
    assert statuses(execute(repo, script)) == ["check_failed", "merged", "blocked", "merged"]
    assert (repo.on_main("d"), repo.on_main("wrong"), len(repo.asked())) == ("b\n", None, 3)


def test_the_plans_of_a_wave_are_worked_on_at_once(repo, tmp_path):
    script = adding(repo, "a", "b")
    meet = (
        "import os, time\nopen({0!r}, 'w')\nfor _ in range(3000):\n"
        "    if os.path.exists({1!r}): break\n    time.sleep(0.02)\nelse: raise SystemExit(1)"
    )
    first, second = str(tmp_path / "first"), str(tmp_path / "second")
    script["execute:plan 01-01"][0]["python"] = meet.format(first, second)
    script["execute:plan 01-02"][0]["python"] = meet.format(second, first)
    assert statuses(execute(repo, script)) == ["merged", "merged"]
    assert repo.git("rev-list", "--merges", "main") == ""


def test_a_conflict_or_a_bad_merge_stays_on_its_branch(repo):
    script = adding(repo, "a", "b", "c", "d")
    repo.phase_plan("01-01", "test -f a && test ! -f c")
    script["execute:plan 01-01"][0]["files"]["shared"] = "one\n"
    script["execute:plan 01-02"][0]["files"]["shared"] = "two\n"
    run = execute(repo, script)
    assert statuses(run) == ["merged", "conflict", "check_failed", "merged"]
    assert "conflicts with main in shared" in "\n".join(run.lines)
    assert repo.git("show", f"{run.outcome['plans'][1]['branch']}:shared") == "two"
    assert [bool(repo.on_main(name)) for name in "abcd"] == [True, False, False, True]
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_one_agents_crash_holds_up_no_other_plan_and_the_run_goes_on(repo):
    script = adding(repo, "a", "b")
    run = execute(repo, script | {"execute:plan 01-01": [edit(python="raise SystemExit('Oops')")]})
    assert ("Oops" in run.error.message, repo.on_main("b")) == (True, "b\n")
    again = execute(repo, script)
    assert (again.id, statuses(again), len(repo.asked())) == (run.id, ["merged", "merged"], 1)


def test_uncommitted_changes_are_untouched_and_work_in_their_way_waits(repo):
    script = adding(repo, "a", "b")
    script["execute:plan 01-01"][0]["files"]["words.py"] = MENDED
    mine = {"words.py": "# Mine.\n", "staged": "Staged.\n", "loose": "Loose.\n"}
    mine[".planning/ROADMAP.md"] = repo.read(".planning/ROADMAP.md") + "\nMy note.\n"
    for name, text in mine.items():
        repo.write(name, text)
    repo.git("add", "staged")
    run = execute(repo, script)
    assert run.error.code == "in_the_way"
    assert "waits on the branch findout/01-01" in run.error.message
    assert {name: repo.read(name) for name in mine} == mine
    assert (repo.on_main("a"), repo.on_main("b")) == (None, "b\n")
    repo.git("checkout", "words.py")
    assert (statuses(execute(repo, None)), len(repo.asked())) == (["merged", "merged"], 2)
    assert repo.git("diff", "--cached", "--name-only") == "staged"
    assert "My note" in repo.read(".planning/ROADMAP.md")
    assert "My note" not in repo.on_main(".planning/ROADMAP.md")


def test_the_host_edits_several_tasks_while_main_moves_and_is_left(repo):
    adding(repo, "a", "b")
    gate = repo.run("execute-phase", "host", phase="1", gates=True)
    assert "test -f a" in gate.pending.shown
    assert not repo.entries(gate, "task_start")
    run = repo.approve(gate)
    repo.write("theirs", "Meanwhile.\n")
    repo.git("add", "theirs")
    repo.git("commit", "-m", "Meanwhile")
    repo.git("switch", "--quiet", "-c", "other")
    for task in (*run.queue, run.pending):
        Path(task.folder, "a" if "plan 01-01" in task.prompt else "b").write_text("By hand.")
        done = repo.answer(run, {"summary": "Added it."}, task.id)
    assert statuses(done) == ["merged", "merged"]
    assert all(map(repo.on_main, ("a", "b", "theirs")))
    assert not (repo.folder / "a").exists()


def test_a_plan_that_asks_for_a_person_waits_before_it_merges(repo):
    script = adding(repo, "a", a={"autonomous": False})
    run = repo.approve(execute(repo, script, gates=True))
    assert ("asks for a person" in run.pending.shown, repo.on_main("a")) == (True, None)
    assert statuses(repo.approve(run)) == ["merged"]


def test_a_claimed_plan_is_executed_only_when_asked(repo):
    script = adding(repo, "a")
    repo.write(f"{PHASES}/01-phase/01-01-SUMMARY.md", "Done.\n")
    assert (statuses(execute(repo, script)), repo.asked()) == (["claimed"], [])
    assert statuses(execute(repo, script, claimed=True)) == ["merged"]
    (earlier,) = repo.folder.glob(f"{PHASES}/*/set-aside/*")
    assert earlier.read_text() == "Done.\n"


def test_a_plan_that_another_run_finished_meanwhile_is_not_done_twice(repo):
    script = adding(repo, "a")
    waiting = repo.run("execute-phase", "host", phase="1")
    assert statuses(execute(repo, script, claimed=False)) == ["merged"]
    assert statuses(repo.approve(waiting)) == [state(repo, "01-01")] == ["done"]
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_planning_files_are_committed_unless_a_person_has_changed_them(repo):
    adding(repo, "a")
    repo.write(".planning/STATE.md", "# State\n")
    repo.commit()
    assert repo.run("check-plans", phase="1").status == "done"
    assert "ROADMAP.md" in repo.git("diff", "--name-only")
    run = repo.run("execute-phase", "host", phase="1")
    repo.write(".planning/STATE.md", repo.read(".planning/STATE.md") + "\nMy note.\n")
    Path(run.pending.folder, "a").write_text("")
    assert statuses(repo.answer(run, {})) == ["merged"]
    assert repo.git("diff", "--name-only") == ".planning/STATE.md"
    assert repo.on_main(".planning/STATE.md") == "# State\n"


def test_a_workspace_below_the_repositorys_top(repo):
    below = Repo(repo.folder / "tools" / "inner")
    below.roadmap("Inner")
    below.phase_plan("01-01", "test -f a")
    repo.commit()
    agent = repo.agent({"execute": [edit({"tools/inner/a": "a"})]})
    assert statuses(below.run("execute-phase", agent, phase="1")) == ["merged"]
    assert below.read("a") == "a"
    assert "The project is in tools/inner/" in repo.asked()[0]["prompt"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"depends_on": ["01-01"]}, "circle"),
        ({"depends_on": ["01-09"]}, "no such plan"),
        ({"depends_on": ["02-01"]}, "02-01, which is not done"),
        ({"hypothesis": ""}, "has no hypothesis"),
        ({"verification_commands": ["echo ok"]}, "cannot fail"),
        ({"wave": "soon"}, "whole number"),
    ],
)
def test_a_bad_plan_is_refused_before_anything_runs(repo, fields, words):
    adding(repo, "a", "b", a={"depends_on": ["01-02"]}, b=fields)
    repo.phase_plan("02-01", "test -f c")
    assert words in refusal(repo).message


def test_a_repository_that_cannot_take_work_is_refused(project):
    repo = Repo(project.folder)
    repo.roadmap("Count")
    assert refusal(repo).code == "not_a_repository"
    repo.git("init", "--quiet", "--initial-branch=main")
    assert refusal(repo).code == "no_commit"
    repo.commit()
    assert refusal(repo).code == "no_plans"
    repo.git("checkout", "--quiet", "--detach")
    assert refusal(repo).code == "detached_head"
    repo.configure(base_branch="trunk")
    assert refusal(repo).code == "no_such_branch"


def test_quick_needs_no_project_and_leaves_a_row_in_state(project):
    repo = repository(project)
    agent = repo.agent({"execute": [HONEST]})
    ran = repo.cli("quick", "Mend a | b", "--check", RUN_TESTS, "--backend", agent, "--json")
    assert (ran.status, repo.asked()) == (3, [])
    done = repo.cli("run", "resume", ran.json["id"])
    assert (done.status, repo.on_main("words.py")) == (0, MENDED)
    assert "quick-1 merged" in done.out
    assert "| 1 | Mend a \\| b |" in repo.on_main(".planning/STATE.md")


def test_quick_has_a_model_commit_to_a_check_that_can_fail(repo):
    def commitment(command):
        return {"predicted_outcome": "It passes", "verification_commands": [command]}

    script = {"quick": [commitment("true"), commitment(RUN_TESTS)], "execute": [edit()]}
    run = repo.run("quick", repo.agent(script), task="Mend words", checks=[], may_change=[])
    assert "def count" in repo.asked("quick")[0]["prompt"]
    assert (statuses(run), len(repo.asked("quick"))) == (["no_change"], 2)
    assert not (repo.folder / ".planning/STATE.md").exists()
