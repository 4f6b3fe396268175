"""How a search starts, and its checkpoints. The agents here are scripts."""

import sys
from pathlib import Path

import pytest

from findout.research import operations
from findout.research.attendant import Attendant
from findout.research.change.goal import is_about_speed
from findout.store.errors import FindoutError
from findout.store.workspace import Store
from support.searches import FLAGS, commit_program, scripted_agent, setting

pytestmark = pytest.mark.slow

HEADLINE = {"edit": "src", "eval": "sh score.sh"}


def refusal(project, goal="Make it faster", **asked):
    with pytest.raises(FindoutError) as caught:
        project.workspace.research(goal, **HEADLINE | asked)
    assert not (project.folder / ".planning/research/threads").exists()
    return caught.value


def test_a_goal_of_speed_needs_no_metric_and_the_gate_says_what_is_measured(project):
    commit_program(project)
    thread = project.workspace.research("make X faster", backend="host", **HEADLINE)
    assert (thread.contract.metric, thread.contract.comparator) == ("wall_seconds", "<")
    assert "with no --metric, this minimizes wall_seconds" in thread.pending.shown


def test_only_a_goal_that_is_plainly_speed_counts():
    speed = ("Speed up the parser", "cut the build time", "faster, without losing accuracy")
    other = ("make the fast path more accurate", "use less memory even if slow", "fix the typo")
    assert all(map(is_about_speed, speed))
    assert not any(map(is_about_speed, (*other, "converge faster to a lower loss")))


def test_what_cannot_work_is_refused_before_a_thread_exists(project):
    commit_program(project)
    assert "--metric" in refusal(project, "Raise the accuracy", backend="host").message
    advice = refusal(project).next
    assert "--backend host" in advice
    assert "ollama" not in advice
    project.configure(research_executor="tcp://127.0.0.1:9")
    assert refusal(project, backend="host").code == "no_cluster"


def test_a_mistyped_metric_gets_one_piece_of_advice(project):
    commit_program(project)
    asked = HEADLINE | {"metric": "cots", "minimize": True}
    thread = project.workspace.research("Cut", backend="host", gates=False, **asked)
    assert thread.error.message.endswith("it printed no cots (did you mean 'cost'?).")
    assert thread.next.endswith("--reject")
    assert "To go on" not in thread.error.next


def test_a_person_skips_guides_funds_and_stops_a_search(project):
    commit_program(project)
    project.configure(research_gates={"execute": False, "kg_write": False})
    turns = (setting("first", 9), setting("first", 5), setting("second", 5))
    options = ("--backend", scripted_agent(project, *turns), "--budget", "2calls", "--screen")
    started = project.cli("research", "Cut", *FLAGS, *options, "--interactive", "--json").json
    assert "+first=9" in started["pending"]["context"]
    store, drive = Store.open(project.folder), operations.attended_by(Attendant())
    for given in (
        "Skip this change",
        {"label": "Continue", "text": "Be bolder"},
        {"label": "Adjust budget", "text": "9calls"},
        "Stop",
    ):
        answers = {"q1": given}
        thread = operations.resume(store, started["id"], drive, how="unattended", answers=answers)
    assert thread.status == "supported"
    assert [each.cause for each in thread.iterations] == ["skipped", *["provisional"] * 2, None]
    assert (thread.change.ended_by, thread.change.kept) == ("stopped", (2, 3))
    assert "Be bolder" in project.asked()[1]["prompt"]


def test_an_agent_cannot_raise_a_budget_that_a_person_set(project):
    commit_program(project)
    thread = project.workspace.research("go faster", backend="host", budget="1h", **HEADLINE)

    def as_an_agent(budget):
        options = {"how": "unattended", "gate_id": "none", "by_agent": True, "budget": budget}
        operations.resume(Store.open(project.folder), thread.id, lambda _: None, **options)

    as_an_agent("30m,5calls")
    for larger in ("none", "1h,5calls", "30m"):
        with pytest.raises(FindoutError, match="only a person can raise"):
            as_an_agent(larger)


def test_another_name_for_the_same_python_needs_no_second_approval(project):
    commit_program(project)
    names = [Path(sys.executable).with_name(name) for name in ("python3", "python")]
    project.configure(research_python=str(names[0]))
    thread = project.workspace.research("go faster", backend="host", **HEADLINE)
    project.configure(research_python=str(names[1]))
    assert project.workspace.resume(thread.id).pending.kind == "task"
