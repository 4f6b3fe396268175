"""A plan's state when runs meet, when history is rewritten, and when git lacks the record."""

from pathlib import Path

import anyio
import pytest

from findout.project.execution import claim
from findout.project.monitoring.progress import progress
from findout.project.runs import operations
from findout.research.attendant import Attendant
from findout.server import app
from findout.store import git
from findout.store.errors import FindoutError
from support.workflow import MENDED, RUN_TESTS, edit, repository


@pytest.fixture
def repo(project):
    repo = repository(project)
    repo.roadmap("Count")
    repo.phase_plan("01-01", RUN_TESTS)
    repo.commit("Plan")
    return repo


def execute(repo, turn=None):
    agent = repo.agent({"execute": [turn or edit({"words.py": MENDED})]})
    return repo.run("execute-phase", agent, phase="1")


def state(repo):
    return progress(repo.store).phases[0].plans["01-01"]


def test_a_phase_that_another_run_is_executing_is_refused(repo):
    with claim.executing(repo.store, "1", "autopilot-0123456789"):
        with pytest.raises(FindoutError, match="autopilot-0123456789 is executing phase 1"):
            execute(repo)
        with (
            pytest.raises(FindoutError, match="autopilot-0123"),
            claim.executing(repo.store, "1", "b"),
        ):
            pass
    assert execute(repo).status == "done"


def test_work_that_a_person_committed_meanwhile_is_already_there(repo):
    run = repo.run("execute-phase", "host", phase="1")
    Path(run.pending.folder, "words.py").write_text(MENDED)
    (repo.folder / "words.py").write_text(MENDED)
    repo.git("commit", "-m", "By hand", "words.py")
    run = operations.answer(
        repo.store, run.id, {"summary": "Done."}, operations.attended_by(Attendant())
    )
    assert "already there" in run.outcome["plans"][0]["why"]
    assert state(repo) == "done"
    assert "01-01:" not in repo.git("log", "--format=%s")


def test_squashed_work_is_checked_again_and_work_that_is_gone_is_done_again(repo):
    before = repo.git("rev-parse", "HEAD")
    execute(repo)
    repo.git("reset", "--soft", before)
    repo.git("commit", "-m", "Squashed")
    assert state(repo) == "claimed"
    assert progress(repo.store).next.startswith("findout verify-phase 1")
    assert repo.run("verify-phase", None, phase="1").status == "done"
    assert state(repo) == "done"
    repo.git("reset", "--hard", before)
    assert state(repo) == "planned"
    assert execute(repo).outcome["plans"][0]["status"] == "merged"
    assert (state(repo), repo.on_main("words.py")) == ("done", MENDED)


def test_a_squash_that_keeps_the_summary_and_drops_the_work_is_not_done(repo):
    before = repo.git("rev-parse", "HEAD")
    execute(repo)
    repo.git("reset", "--soft", before)
    repo.git("checkout", before, "--", "words.py")
    repo.git("commit", "-m", "Squashed")
    verified = repo.run("verify-phase", None, phase="1")
    assert (verified.status, state(repo)) == ("failed", "claimed")
    assert "test_words" in verified.outcome["gaps"][0]


def test_the_targets_are_committed_and_the_runs_are_named_until_they_are(repo):
    (repo.folder / ".planning/PRODUCT-QUALITY.md").write_text("# Quality\n")
    execute(repo)
    assert repo.on_main(".planning/PRODUCT-QUALITY.md") == "# Quality\n"
    assert ".planning/runs && git commit" in progress(repo.store).warnings[-1]
    repo.commit("The record")
    assert progress(repo.store).warnings == []


def test_a_phase_that_is_twice_in_the_roadmap_stops_execution(repo):
    path = repo.folder / ".planning/ROADMAP.md"
    path.write_text(path.read_text() + "\n### Phase 2: A\n\n### Phase 2: B\n")
    with pytest.raises(FindoutError, match="ROADMAP"):
        execute(repo)


def test_no_change_leads_to_another_plan(repo):
    repo.configure(execution_retries=0)
    repo.roadmap("Count")
    run = repo.run("execute-phase", repo.agent({"execute": [edit()] * 3}), phase="1")
    assert run.next.startswith("findout iterate 1")


def test_another_owners_repository_gives_gits_cause(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(FindoutError, match="dubious ownership"):
        git.top_level(repo.folder)


def test_the_project_toolset_has_the_tools_that_its_replies_name(repo):
    tools = {each.name for each in anyio.run(app.build(repo.folder, "project").list_tools)}
    assert {name for name in tools if name.startswith("thread_")} == {"thread_answer"}
