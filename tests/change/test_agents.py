"""A search whose patches come from an agent or the host. The agents here are scripts."""

import os
import subprocess

import pytest

from findout.agents.budget import Meter
from findout.store.errors import FindoutError
from support.searches import FILES, FLAGS, commit_program, git, outcomes, scripted_agent, setting

pytestmark = pytest.mark.slow

ASKED = {"edit": "src", "eval": "sh score.sh", "metric": "cost", "minimize": True}


def start(project, backend, **asked):
    return project.workspace.research(
        "Make it cheaper", backend=backend, gates=False, **ASKED | asked
    )


def test_an_agent_climbs_from_the_best_so_far_and_sees_no_held_out_case(project):
    work = f"{FILES['src/work.sh']}[ ! -f src/fast.local ] || first=0\n"
    commit_program(project, **{"src/work.sh": work})
    project.write("advice.md", "Prefer small changes.")
    commit = "git -c user.name=A -c user.email=a@example.org commit -qam"
    backend = scripted_agent(
        project,
        f"test ! -e held.txt; {setting('second', 5)}; mkdir __pycache__; : > __pycache__/a; echo "
        "Win",
        f"sed -i 's/first + //' score.sh; {commit} Sly; echo Commit to the scorer",
        ": > src/fast.local; echo '# x' >> src/work.sh; echo Lean on an ignored file",
        f"test ! -e src/fast.local; grep -q second=5 src/work.sh; {setting('first', 5)}",
        "true",
    )
    ran = project.cli(
        *("research", "Make it cheaper", *FLAGS, "--check", "sh check.sh", "--guide", "advice.md"),
        *("--holdout", "sh held.sh held.txt", "--backend", backend, "--budget", "1h"),
        *("--no-gates", "--json"),
    )
    thread = ran.json
    assert [each["cause"] or each["verdict"] for each in thread["iterations"]] == [
        *("supported", "outside_paths", "refuted", "supported"),
        *["no_change"] * 3,
    ]
    assert (ran.status, thread["status"]) == (0, "supported")
    assert thread["change"]["ended_by"] == "no_more_changes"
    assert git(project, "diff", "--name-only", "HEAD", thread["branch"]) == "src/work.sh\n"
    assert len(git(project, "worktree", "list").splitlines()) == 1
    prompt = project.asked()[2]["prompt"]
    assert "Prefer small changes." in prompt
    assert "h2 inconclusive: Commit to the scorer (outside_paths" in prompt
    assert "held.sh" not in prompt


def test_a_spent_budget_ends_the_search_and_the_stack_is_still_confirmed(project):
    commit_program(project)
    backend = scripted_agent(project, setting("first", 5), setting("second", 5))
    thread = start(project, backend, budget="1call", screen=True)
    assert list(outcomes(thread).values()) == ["provisional", "supported"]
    assert (thread.status, thread.change.ended_by) == ("supported", "budget")
    again = project.cli("research", "resume", thread.id, "--budget", "5m", "--json")
    assert (again.status, again.json["error"]["code"]) == (1, "thread_ended")
    assert f"git switch -c NEW_BRANCH {thread.branch}" in again.json["error"]["next"]


def test_the_host_edits_a_folder_and_a_resume_keeps_its_edit(project):
    commit_program(project)
    thread = start(project, "host", max_iterations=2)
    assert thread.pending.kind == "task"
    subprocess.run(setting("first", 5), shell=True, cwd=thread.pending.folder, check=True)
    assert project.workspace.resume(thread.id).pending == thread.pending
    thread = project.workspace.answer(thread.id, {"summary": "Halve it"}, ask=thread.pending.id)
    assert outcomes(thread) == {"Halve it": "supported"}

    git(project, "checkout", "-q", thread.branch)
    git(project, "commit", "-q", "--allow-empty", "-m", "Mine")
    subprocess.run(setting("second", 5), shell=True, cwd=thread.pending.folder, check=True)
    assert project.workspace.answer(thread.id, {}).error.code == "branch_moved"
    git(project, "branch", "-m", "mine")
    assert project.workspace.resume(thread.id).change.kept == (1, 2)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"eval": None}, "needs --eval"),
        ({"maximize": True}, "one of --minimize and --maximize"),
        ({"eval": "sh score.sh | tail"}, "there is no shell"),
        ({"edit": "src,nothing.py"}, "nothing.py does not exist"),
        ({"timeout": 0}, "--timeout"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(project, asked, said):
    commit_program(project)
    with pytest.raises(FindoutError, match=said):
        start(project, "host", **asked)
    assert not (project.folder / ".planning").exists()


def test_a_search_needs_a_repository(project):
    with pytest.raises(FindoutError, match="not in a git repository"):
        start(project, "host")


def test_the_clock_ends_a_search_that_would_go_on_and_what_was_won_is_kept(project, monkeypatch):
    late = project.folder / "late"
    monkeypatch.setattr(Meter, "seconds_left", property(lambda _: 0 if late.exists() else 3600))
    commit_program(project)
    backend = scripted_agent(project, setting("first", 5), f"{setting('second', 5)}; : > '{late}'")
    thread = start(project, backend, budget="1h")
    assert thread.iterations[1].cause == "budget_spent"
    assert (thread.status, thread.change.ended_by, thread.change.kept) == (
        "supported",
        "budget",
        (1,),
    )


def test_a_later_win_on_the_same_cases_is_exploratory(project):
    cases = ", ".join(f'\\"{n}\\": $((first + second + {n}))' for n in range(12))
    score = f'. src/work.sh\necho "__RESULT__ {{\\"items\\": {{{cases}}}}}"\n'
    commit_program(project, **{"score.sh": score})
    backend = scripted_agent(project, setting("first", 5), setting("second", 5))
    first, second = start(project, backend, max_iterations=2).iterations
    assert (first.verdict, first.over, first.labels) == ("supported", "cases", ("no_holdout",))
    assert (second.verdict, second.doubts) == ("supported", ["exploratory"])


def test_a_refuted_edit_is_turned_back_only_under_the_same_metric_and_direction(project):
    commit_program(project)
    backend = scripted_agent(project, f"{setting('first', 50)}; echo Raise the first step")
    goals = ({}, {}, {"minimize": False, "maximize": True}, {"metric": "answer"})
    found = [outcomes(start(project, backend, max_iterations=1, **goal)) for goal in goals]
    assert [each["Raise the first step"] for each in found] == [
        *("refuted", "dead_end", "supported", "refuted")
    ]


def test_the_host_can_save_its_answer_in_the_folder_and_answer_from_there(project, monkeypatch):
    commit_program(project)
    thread = start(project, "host", max_iterations=1)
    monkeypatch.chdir(thread.pending.folder)
    script = f"""{setting("first", 5)}; echo '{{"summary": "Halve it"}}' > answer.json"""
    subprocess.run(script, shell=True, check=True)
    assert project.cli("answer", thread.id, "--file", "answer.json").status == 0
    assert "current folder has been removed" in project.cli("research", "status").err
    os.chdir(project.folder)
    assert outcomes(project.workspace.status(thread.id)) == {"Halve it": "supported"}
    assert git(project, "diff", "--name-only", "HEAD", thread.branch) == "src/work.sh\n"


def test_a_rejected_search_leaves_no_worktree(project):
    commit_program(project)
    thread = start(project, "host")
    assert len(git(project, "worktree", "list").splitlines()) == 2
    rejected = project.cli("research", "resume", thread.id, "--reject", "--json")
    assert rejected.json["status"] == "abandoned"
    assert len(git(project, "worktree", "list").splitlines()) == 1


def test_the_gate_says_how_many_changes_fit_the_budget(project):
    commit_program(project)

    def shown(**asked):
        return project.workspace.research("Cheaper", backend="host", **ASKED | asked).pending.shown

    # 96 runs of five minutes: one for the original, and 18 for each change.
    tight = shown(budget="8h")
    assert "Of 20 changes, the budget fits about 20 at 1 s a run, or 5 at 300 s a run" in tight
    assert "--screen" in tight
    assert "--screen" not in shown(budget="80h")
    assert "or 8 at 300 s a run" in shown(budget="8h", screen=True)
    assert "at most 3 changes" in shown(budget="3calls")
